import { statSync } from 'node:fs';
import { uptime } from 'node:os';
import * as v from 'valibot';
import { RULES } from '../../diagnose/rules/index.js';
import { type EventOf, LOG_FORMAT, type RunEvent } from '../../model/events.js';
import { readInput } from '../../platform/read-input.js';
import { MIB } from '../../text/format.js';
import { UsageError } from '../../text/usage-error.js';
import { LINE_FEED } from '../../wire/bytes.js';
import { History } from '../history.js';
import { isRunning } from './log-folder.js';

const MAX_LOG_BYTES = 32 * MIB;
const DAMAGE: RunEvent = { type: 'remark', t: 0, remark: 'log-damaged' };
const texts = v.array(v.string());
const code = v.pipe(
  v.string(),
  v.check((text): boolean => RULES.has(text)),
);
const HEADER = v.object({ type: v.literal('start'), format: v.number() });
const START = v.object({
  name: v.string(),
  command: texts,
  cwd: v.string(),
  startedAt: v.pipe(v.number(), v.minValue(0), v.maxValue(8e15)),
  pid: v.number(),
  versions: v.record(v.string(), v.string()),
});
/** The fields without which an event cannot be used. Events of a type that is unknown here are passed over. */
const EVENT_FIELDS = new Map<unknown, v.GenericSchema>([
  ['message', v.object({ from: v.picklist(['client', 'server']), kind: v.string(), size: v.number() })],
  ['stray', v.object({ text: v.string() })],
  [
    'broken',
    v.object({
      breakage: code,
      lost: v.array(v.object({})),
      excerpt: v.object({ before: v.string(), marked: v.string(), after: v.string() }),
    }),
  ],
  ['remark', v.object({ remark: code })],
  ['exit', v.object({ code: v.nullable(v.number()), signal: v.nullable(v.string()) })],
  ['violation', v.object({ violation: code, problem: v.string(), evidence: v.string() })],
  ['unfinished', v.object({ seen: v.object({}) })],
  ['stderr', v.object({ lines: texts })],
  ['spawn-error', v.object({ problem: v.object({ kind: code }) })],
  ['checkpoint', v.object({ open: v.array(v.object({})), stderr: texts })],
]);

/** A run log, also one that was cut off or is still being written. */
export class RecordedRun {
  readonly history: History;
  readonly events: RunEvent[] = [];
  private offset: number;
  private isLive = false;

  constructor(readonly path: string) {
    const bytes = this.readFile();
    this.offset = bytes.indexOf(LINE_FEED) + 1 || bytes.length;
    this.history = new History(readStart(path, new TextDecoder().decode(bytes.subarray(0, this.offset))));
    this.isLive = this.isProxyRunning();
    this.take(bytes);
  }

  /** Milliseconds into the run, if its proxy is still going. */
  get now(): number | undefined {
    return this.isLive && !this.history.latest('end') ? Date.now() - this.history.start.startedAt : undefined;
  }

  /** The events that have been written since the last look. */
  catchUp(): RunEvent[] {
    const count = this.events.length;
    this.isLive = this.isProxyRunning();
    if ((statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) > this.offset) this.take(this.readFile());
    return this.events.slice(count);
  }

  /** After a restart of the machine, the proxy's pid may belong to another process. */
  private isProxyRunning(): boolean {
    const { pid, startedAt } = this.history.start;
    return startedAt > Date.now() - 1000 * uptime() && isRunning(pid);
  }

  private readFile(): Buffer {
    return readInput(this.path, 'run log', MAX_LOG_BYTES);
  }

  private take(bytes: Buffer): void {
    const lines = bytes.toString('utf8', this.offset).split('\n');
    // A last line with no newline is still being written, or was cut off, unless it is whole.
    const last = readEvent(lines.at(-1) ?? '');
    if (!last) lines.pop();
    // The writer replaces a checkpoint that has no newline.
    const isLastFinal = last !== undefined && last.type !== 'checkpoint';
    this.offset = isLastFinal ? bytes.length : Math.max(this.offset, bytes.lastIndexOf(LINE_FEED) + 1);
    for (const line of lines) {
      const event = readEvent(line);
      if (event && event.type !== 'checkpoint') this.events.push(event);
      if (event || line.trim() !== '') this.history.apply(event ?? DAMAGE);
    }
  }
}

function readStart(path: string, line: string): EventOf<'start'> {
  const start = parse(line);
  if (!v.is(HEADER, start))
    throw new UsageError(`${path} is not an mcp-doctor run log. For a client's log, use: mcp-doctor explain < FILE`);
  if (start.format > LOG_FORMAT) {
    throw new UsageError(
      `${path} has log format ${start.format}, from a newer mcp-doctor. This one reads format ${LOG_FORMAT}.`,
    );
  }
  if (!v.is(START, start)) throw new UsageError(`the first line of ${path} is damaged`);
  return start as unknown as EventOf<'start'>;
}

function readEvent(line: string): RunEvent | undefined {
  const event = parse(line) as RunEvent | undefined;
  if (typeof event?.t !== 'number') return undefined;
  const fields = EVENT_FIELDS.get(event.type);
  return !fields || v.is(fields, event) ? event : undefined;
}

function parse(line: string): unknown {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

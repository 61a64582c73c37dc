import * as v from 'valibot';
import { type EventOf, LOG_FORMAT, type RunEvent } from '../observe/events.js';
import { History } from '../observe/history.js';
import { readInput } from '../read-input.js';
import { MIB } from '../text/format.js';
import { UsageError } from '../usage-error.js';
import { isRunning } from './log-folder.js';

export interface RecordedRun {
  history: History;
  events: RunEvent[];
  damagedLines: number;
  /** Milliseconds into the run, if its proxy is still going. */
  now: number | undefined;
}

const MAX_LOG_BYTES = 32 * MIB;
const texts = v.array(v.string());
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
      lost: v.array(v.object({})),
      excerpt: v.object({ before: v.string(), marked: v.string(), after: v.string() }),
    }),
  ],
  ['violation', v.object({ problem: v.string(), evidence: v.string() })],
  ['unfinished', v.object({ seen: v.object({}) })],
  ['stderr', v.object({ lines: texts })],
  ['spawn-error', v.object({ problem: v.object({}) })],
  ['checkpoint', v.object({ open: v.array(v.object({})), stderr: texts })],
]);

/** Reads a run log, also one that was cut off or is still being written. */
export function readLog(path: string): RecordedRun {
  const [first = '', ...lines] = new TextDecoder().decode(readInput(path, 'run log', MAX_LOG_BYTES)).split('\n');
  const history = new History(readStart(path, first));
  const events: RunEvent[] = [];
  let damagedLines = 0;
  for (const [at, line] of lines.entries()) {
    const event = readEvent(line);
    if (event) {
      history.apply(event);
      events.push(event);
    } else if (at < lines.length - 1 && line.trim() !== '') {
      damagedLines++;
    }
  }
  const isLive = !history.ended && isRunning(history.start.pid);
  return { history, events, damagedLines, now: isLive ? Date.now() - history.start.startedAt : undefined };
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

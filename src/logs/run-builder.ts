import { isWholeCommandLine } from '../hosts/common.js';
import type { EventBody, EventOf, Excerpt, LogOutcome, RunEvent, SpawnProblem, Violation } from '../model/events.js';
import type { History } from '../record/history.js';
import { findFatalError, readAllErrors } from '../runtimes/fatal-error.js';
import { clip } from '../text/format.js';
import type { Mask } from '../text/secrets.js';
import type { Id } from '../wire/message.js';
import { parseJson } from '../wire/message.js';
import { CALL_TOOL, CANCELLED, INITIALIZE } from '../wire/methods.js';
import type { LogNote } from './attempts.js';
import { mergeIn } from './merged-lines.js';
import { unfold } from './tidy.js';

export interface RebuiltRun {
  history: History;
  events: RunEvent[];
}

/** Asks the disk why an entry's command does not start, where that entry is known and still does not. */
export type ExplainSpawn = () => SpawnProblem | undefined;

const UNFOLDED_CHARACTERS = 20_000;
const STDERR_CHARACTERS = 1000;
const REFUSAL = /"error":\{"code":(?<code>-?\d+),"message":"(?<text>(?:[^"\\]|\\.){0,300})/;
export const UNNAMED_PROGRAM = 'the program';
const SAME_MOMENT_MS = 1000;
const UNQUOTED = '(text not logged)';

function statusIn(note: LogNote | undefined): number | null {
  return note?.details.isClean ? 0 : note?.details.code ? Number(note.details.code) : null;
}

function spawnProblem(program: string, errno: string): SpawnProblem {
  if (errno.startsWith('Unknown')) return { kind: 'spawn-error' };
  if (errno !== 'ENOENT') return { kind: 'not-executable', file: program, isFolder: false };
  if (program !== UNNAMED_PROGRAM && isWholeCommandLine(program)) return { kind: 'command-has-arguments' };
  return /[/\\]/.test(program)
    ? { kind: 'program-missing', resolved: program }
    : { kind: 'command-not-found', path: '' };
}

/** Takes the notes of one attempt in order, and records the events that they stand for. */
export class RunBuilder {
  private readonly events: RunEvent[] = [];
  private t = 0;
  private calls = 0;
  private hasConnected = false;
  private hasWaited = false;
  private ending: LogNote | undefined;
  private complaint: string | undefined;
  /** A stray line that the log cuts short may have had a reply behind it. Only a missing reply shows that. */
  private suspect: string | undefined;

  constructor(
    private readonly history: History,
    private readonly mask: Mask,
    private readonly explainSpawn?: ExplainSpawn,
  ) {}

  take(note: LogNote): void {
    const { sign, at, details } = note;
    if ((this.ending?.sign === 'quit' && sign !== 'connected') || (details.ifConnected && !this.hasConnected)) return;
    // Each note gets a moment of its own, so that their order survives.
    this.t = Math.max(this.t + 0.001, at === undefined ? 0 : at - this.history.start.startedAt);
    if (details.seconds) this.t = Math.max(this.t, Number(details.seconds) * 1000);
    if (sign === 'stderr') this.onStderr(details.text ?? '');
    else if (sign === 'stray')
      this.onStray(
        details.json ? String(parseJson(details.json) ?? details.json) : (details.text ?? UNQUOTED),
        details.cut !== undefined,
      );
    else if (sign === 'waiting') this.hasWaited = true;
    else if (sign === 'connected') this.onConnected();
    else if (sign === 'refused' && this.hasConnected) this.complaint ??= details.line;
    else if (sign === 'call') this.request(`call-${++this.calls}`, CALL_TOOL, details.tool);
    else if (sign === 'called') this.reply(this.open.find(({ tool }) => tool === (details.tool ?? tool))?.id);
    else if (sign === 'bad-list') this.onBadList(details.text ?? '');
    else if (sign === 'client' || sign === 'server') this.onMessage(sign, details.message ?? '');
    else if (sign === 'complaint' || (sign === 'timeout' && this.hasConnected && this.open.length === 0))
      this.complaint ??= details.text ?? details.line;
    else if (sign === 'timeout' && this.hasConnected) this.timeOut(this.open[0]?.id);
    else if (sign !== 'start' && sign !== 'command' && sign !== 'own-node') this.end(note);
  }

  finish(more: Pick<LogOutcome, 'isFollowed' | 'isOwnNode'>): RebuiltRun {
    const { history, events, hasConnected } = this;
    const { sign, details } = this.ending ?? {};
    const isTimeout = sign === 'timeout' || (this.hasWaited && !hasConnected && sign !== 'closed');
    const said = clip(this.mask(details?.text ?? ''), 300);
    if (sign === 'no-program') {
      const errno = details?.code ?? (details?.isDenied ? 'EACCES' : 'ENOENT');
      this.record({
        type: 'spawn-error',
        quote: clip(this.mask(details?.line ?? ''), 300),
        errno,
        problem: this.explainSpawn?.() ?? spawnProblem(history.start.command[0] ?? '', errno),
      });
    } else if (sign === 'no-env-file') {
      this.record({ type: 'entry-mistake', code: 'missing-env-file', problem: said, file: '', line: 0, fatal: true });
    } else if (sign === 'bad-entry') {
      const problem = `an argument or a variable of the entry is not a string (${said})`;
      this.record({ type: 'entry-mistake', code: 'invalid-entry', problem, file: '', line: 0, fatal: true });
    } else if (sign === 'refused') {
      const error = { code: Number(details?.code), message: said };
      this.message({ from: 'server', kind: 'error', id: this.opening(), method: INITIALIZE, error });
    } else if (sign === 'bad-opening') {
      this.violate('malformed-result', this.opening(), INITIALIZE, said.replace(/\s+/g, ' '));
    } else if (sign === 'bad-version') {
      this.violate('unsupported-version', this.opening(), INITIALIZE, said);
    } else if (sign === undefined && hasConnected && this.lastTrace()) {
      if (this.open.length > 0) this.timeOut(this.open.at(-1)?.id);
      else this.complaint ??= this.lastTrace();
    } else if (isTimeout) {
      this.timeOut(this.opening());
    } else if (sign === 'quit') {
      for (const { id } of this.open)
        this.message({ from: 'client', kind: 'notification', method: CANCELLED, about: id });
      this.record({ type: 'hang-up', how: 'eof' });
    } else if (
      (sign === 'closed' || (!hasConnected && this.seemsToHaveDied())) &&
      history.exchange.timedOut.length + history.stdout.broken.all().length === 0
    ) {
      // An exit with no status stands for one that is only inferred.
      this.record({
        type: 'exit',
        code: statusIn(this.ending),
        signal: details?.isKilled ? 'a signal' : null,
        stdoutHeld: false,
      });
    }
    const complaint = this.complaint && clip(this.mask(this.complaint), 200);
    this.record({
      type: 'log-outcome',
      hasConnected,
      hasQuit: sign === 'quit',
      hasClosed: sign === 'closed',
      complaint,
      ...more,
    });
    this.record({ type: 'end' });
    return { history, events };
  }

  /** The error in which the text ends, if it ends in a trace. */
  private lastTrace(): string | undefined {
    const lines = this.history.stderr
      .lines()
      .filter(({ t, text }) => t > (this.history.exchange.lastReplyAt ?? 0) && text.trim() !== '');
    const error = readAllErrors(lines.map(({ text }) => text)).at(-1);
    return error && error.span[1] >= lines.length - 1 ? error.line : undefined;
  }

  private get open(): ReturnType<History['exchange']['openRequests']> {
    return this.history.exchange.openRequests();
  }

  /** The first ending is the real one, though a later line may add its status. */
  private end(note: LogNote): void {
    const first = this.ending;
    const addsStatus = first?.sign === note.sign && statusIn(first) === null && statusIn(note) !== null;
    // A client that gives up closes the connection, and may log that before its reason.
    const isReason =
      first?.sign === 'closed' &&
      statusIn(first) === null &&
      note.sign === 'timeout' &&
      (note.at ?? Infinity) - (first.at ?? 0) < SAME_MOMENT_MS;
    if (!first || addsStatus || isReason) this.ending = note;
  }

  /** In a host's log, a server that has only greeted may still be starting. */
  private seemsToHaveDied(): boolean {
    const lines = this.history.stderr.lines().map(({ text }) => text);
    return this.history.start.host ? findFatalError(lines)?.isError === true : lines.length > 0;
  }

  private onBadList(reason: string): void {
    this.request('list', 'tools/list', undefined);
    this.violate('malformed-result', 'list', 'tools/list', clip(this.mask(reason), 300));
  }

  private violate(violation: Violation, id: Id, method: string, problem: string): void {
    this.reply(id);
    this.record({ type: 'violation', violation, problem, evidence: problem, request: { id, method }, fatal: true });
  }

  private onStderr(text: string): void {
    const lines = text
      .replace(/\n$/, '')
      .split(/\r?\n/)
      .flatMap((line) => (line.length < UNFOLDED_CHARACTERS ? unfold(line) : line));
    const merge = lines.map((line) => mergeIn(line, false)).find(Boolean);
    if (merge && !this.history.start.host) this.lose(merge, undefined);
    else this.record({ type: 'stderr', lines: lines.map((line) => clip(this.mask(line), STDERR_CHARACTERS)) });
  }

  private onStray(text: string, isCut: boolean): void {
    const merge = mergeIn(text, true);
    const shown = clip(this.mask(text.trimEnd()), 300) + (isCut ? '…' : '');
    this.suspect = isCut && !merge ? shown : undefined;
    if (merge) this.lose(merge, this.hasConnected ? this.open[0]?.id : this.opening());
    else this.record({ type: 'stray', line: 0, text: shown, size: text.length });
  }

  private onConnected(): void {
    if (!this.hasConnected) this.reply(this.opening());
    // On a reload, a host logs the end of the old process among the lines of the new one.
    if (this.ending?.sign === 'closed') this.complaint = undefined;
    this.hasConnected = true;
    this.ending = undefined;
  }

  /** A message is often cut, so its members are picked out of the text. */
  private onMessage(from: 'client' | 'server', text: string): void {
    const member = (name: string, last = false): string | undefined =>
      Array.from(text.matchAll(new RegExp(`\\b${name}"?[:=] ?"?([^",}\\s]+)`, 'g')), (match) => match[1]).at(
        last ? -1 : 0,
      );
    const method = member('method');
    const id = member('id', from === 'client' && /"id":[^,]+\}$/.test(text));
    if (from === 'client' && method === CANCELLED) {
      // The request itself may lie before the part of the log that was read, and a client's first is its handshake.
      if (member('requestId') === '0' && !this.hasConnected && this.open.length === 0)
        this.request('0', INITIALIZE, undefined);
      if (/timed out|-32001/.test(text) || !member('requestId')) this.timeOut(member('requestId') ?? this.open[0]?.id);
    } else if (from === 'client' && method && id !== undefined) {
      this.request(id, method, method === CALL_TOOL ? member('name') : undefined);
    } else if (from === 'server' && !/^(?:\{(?:"jsonrpc":"2.0",)?"method"|method=)/.test(text)) {
      const request = this.open.find((one) => one.id === id || one.id === member('id', true)) ?? this.open[0];
      const refusal = request?.method === INITIALIZE ? REFUSAL.exec(text)?.groups : undefined;
      this.hasConnected ||= request?.method === INITIALIZE && !refusal;
      const listError = request?.method === 'tools/list' ? REFUSAL.exec(text)?.groups : undefined;
      if (listError && listError.code !== '-32601') this.complaint ??= `tools/list failed: ${listError.text}`;
      if (refusal) this.end({ sign: 'refused', at: undefined, details: refusal });
      else this.reply(request?.id);
    }
  }

  /** The id of the handshake, which most logs do not show. */
  private opening(): Id {
    const known = this.history.exchange.opening(INITIALIZE)?.id;
    if (known === undefined) this.message({ from: 'client', kind: 'request', id: 0, method: INITIALIZE }, 0);
    return known ?? 0;
  }

  private request(id: Id, method: string, tool: string | undefined): void {
    // The handshake may lie before the part of the log that was read.
    if (!this.hasConnected && /^(?:tools|resources|prompts)\//.test(method)) this.onConnected();
    this.suspect = undefined;
    this.message({ from: 'client', kind: 'request', id, method, tool });
  }

  private reply(id: Id | undefined): void {
    const method = this.history.exchange.requests.client.find(id)?.method;
    if (method) this.message({ from: 'server', kind: 'result', id, method });
  }

  private timeOut(id: Id | undefined): void {
    if (!this.open.some((request) => request.id === id)) return;
    if (this.suspect) this.lose({ before: '', marked: this.suspect, after: '' }, id);
    else this.message({ from: 'client', kind: 'notification', method: CANCELLED, about: id, timedOut: true });
  }

  private lose({ marked, after }: Excerpt, id: Id | undefined): void {
    const lost = [{ kind: 'result' as const, id, method: this.history.exchange.requests.client.find(id)?.method }];
    const excerpt = { before: '', marked: this.mask(marked), after: this.mask(after) };
    this.record({
      type: 'broken',
      line: 0,
      breakage: 'merged-line',
      lost,
      excerpt,
      foreign: 'before',
      recoverable: true,
    });
  }

  /** A log does not give a message's size. */
  private message(parts: Omit<EventOf<'message'>, 'type' | 'size' | 't'>, t = this.t): void {
    this.record({ type: 'message', ...parts, size: 0 }, t);
  }

  private record(body: EventBody, t = this.t): void {
    this.events.push({ ...body, t });
    this.history.apply({ ...body, t });
  }
}

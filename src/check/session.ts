import type { Address } from '../model/addresses.js';
import { addressText } from '../model/addresses.js';
import type { EventBody, EventOf, RunEvent, TrackedRequest } from '../model/events.js';
import { CHECK, PATIENCE, POLL, SHUTDOWN } from '../model/timing.js';
import type { Launch } from '../platform/child.js';
import { launchMask } from '../platform/launch-mask.js';
import { isRunnable } from '../platform/processes.js';
import { socketsOf } from '../platform/sockets.js';
import { startStopwatch } from '../platform/stopwatch.js';
import { holdsReplyTo } from '../record/breakage.js';
import { quoteGraceMs } from '../record/echoes.js';
import type { RunSettings } from '../record/files/start-event.js';
import { spawnErrorEvent, startEvent } from '../record/files/start-event.js';
import type { History } from '../record/history.js';
import { Observer } from '../record/observer.js';
import type { Reading } from '../record/stdout-reader.js';
import { MIB } from '../text/format.js';
import type { Mask } from '../text/secrets.js';
import { type Id, idToJson, isReply, type JsonObject, type Message, textAt, valueAt } from '../wire/message.js';
import { METHOD_NOT_FOUND } from '../wire/methods.js';
import { recordOrigins } from './facts/record-origins.js';
import { startTrace, type Trace } from './facts/trace.js';
import { Inspector } from './inspector.js';
import { type Server, startServer } from './server-process.js';

export interface SessionOptions {
  start?: Partial<RunSettings>;
  locate?: boolean;
  signal: AbortSignal;
  /** Replaces the launch's own mask, to hide further secrets. */
  mask?: Mask;
  /** Puts a Content-Length header before each message. */
  withHeaders?: boolean;
}

const MAX_EVENTS_KEPT = 30_000;
export const MAX_LINES_OF_A_CALL = 20;
const OWN_ANSWERS: Record<string, JsonObject> = { ping: {}, 'roots/list': { roots: [] } };

/** One server process, with the check as its client. Everything passes through the same observer as in the proxy. */
export class Session {
  readonly observer: Observer;
  readonly events: RunEvent[] = [];
  readonly mask: Mask;
  /** Whether the handshake succeeded. */
  hasOpened = false;
  isModern = false;
  stderrBytes = 0;
  /** The server's log messages, and the last of its requests that we refused, since the last call began. */
  duringCall = { logged: [] as string[], refused: [] as string[] };
  /** The response with which a remote server refused us. */
  refusal: Response | undefined;
  /** For how long the server lingered after its stdin closed, in milliseconds. */
  idleBeforeExit = 0;
  inspector: Inspector | undefined;
  private readonly stopwatch = startStopwatch();
  private readonly replies = new Map<TrackedRequest, Message>();
  private server: Server | undefined;
  private trace: Trace | undefined;
  private ticker: NodeJS.Timeout | undefined;
  private wake: (() => void) | undefined;
  private eventsKept = 0;
  private nextId = 0;
  private hasExited = false;
  private isSettled = false;
  private stdoutEndedAt = Infinity;
  private lookedAtUnfinished = true;

  constructor(
    private readonly launch: Launch,
    private readonly options: SessionOptions,
  ) {
    this.mask = options.mask ?? launchMask(launch);

    const start = startEvent(
      launch,
      { client: 'check', startedAt: Date.now() - this.now, ...options.start },
      this.mask,
    );
    this.observer = new Observer(start, {
      mask: this.mask,
      onEvent: (event) => this.keep(event),
      onReading: (reading) => this.onReading(reading),
    });
  }

  get history(): History {
    return this.observer.history;
  }

  get keptAllEvents(): boolean {
    return this.eventsKept <= MAX_EVENTS_KEPT;
  }

  get isStopped(): boolean {
    return this.options.signal.aborted;
  }

  get now(): number {
    return this.stopwatch();
  }

  /** No reply can come any more, or the user has stopped the check. */
  get isOver(): boolean {
    const isMute = this.now - this.stdoutEndedAt > PATIENCE.exitAfterEof;
    return !this.server || this.hasExited || isMute || this.isStopped || this.isSettled;
  }

  async start(): Promise<void> {
    const { launch } = this;
    this.trace = this.options.locate && !launch.remote ? startTrace(launch, true) : undefined;
    const server = launch.remote
      ? (await import('./remote/connect.js')).connect(launch.remote, launch.env, this)
      : await startServer({ ...launch, env: this.trace?.hook(launch.env) ?? launch.env });
    if ('errno' in server) {
      this.observer.record(spawnErrorEvent(launch, server.errno, this.mask));
      return;
    }
    this.server = server;
    this.inspector = this.trace && new Inspector(launch, server, this.trace, (ms, isDone) => this.pause(ms, isDone));
    server.stdout.on('data', (chunk) => this.inspector?.takes(chunk) || this.onStdout(chunk));
    server.stdout.on('end', () => {
      this.stdoutEndedAt = this.now;
    });
    server.stderr.on('data', (chunk) => this.inspector?.takes(chunk) || this.onStderr(chunk));
    void server.exited.then(() => {
      this.hasExited = true;
      this.record({ type: 'exiting' });
      this.wake?.();
    });
    this.ticker = setInterval(() => this.tick(), POLL.process);
  }

  /** The ports on which the server listens now. Only Linux shows them. */
  ports(): Address[] {
    if (process.platform !== 'linux') return [];
    return (this.server?.processes() ?? [])
      .flatMap(socketsOf)
      .flatMap(({ state, address }) => (state === 'listening' ? [address] : []));
  }

  stopWaiting(): void {
    this.isSettled = true;
  }

  record(event: EventBody): void {
    this.observer.record({ ...event, t: this.now });
  }

  notify(method: string): void {
    this.write(JSON.stringify({ jsonrpc: '2.0', method }));
  }

  ask(method: string, params: JsonObject, id: string | number = this.nextId++): TrackedRequest {
    this.write(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
    return this.history.exchange.requests.client.find(id) ?? { id, method, at: this.now };
  }

  /** The reply, or nothing once it is lost, the server has gone or the deadline has passed. */
  async replyTo(request: TrackedRequest, deadline: () => number): Promise<Message | undefined> {
    await this.until(
      () => request.outcome === 'answered' || this.isLost(request) || this.isOver || this.now >= deadline(),
    );
    return this.replies.get(request);
  }

  /** A broken line gets a grace period, since it may only quote a reply that is about to come. */
  isLost(request: TrackedRequest): boolean {
    const { history } = this;
    const unfinished = history.stdout.unfinished;
    if (request.outcome === 'lost') {
      const seen = history.stdout.broken.all().findLast((broken) => holdsReplyTo(broken, request.id));
      return !seen || this.now - seen.t >= quoteGraceMs(seen);
    }
    if (unfinished?.type !== 'broken' || !holdsReplyTo(unfinished, request.id)) return false;
    const mayYetEnd = unfinished.breakage === 'missing-newline' && !history.stdout.sendsHeaders();
    return this.now - unfinished.t >= (mayYetEnd ? PATIENCE.newline : quoteGraceMs(unfinished));
  }

  async pause(ms: number, isDone?: () => boolean): Promise<void> {
    const end = this.now + ms;
    const alarm = setTimeout(() => this.wake?.(), ms + 1);
    await this.until(() => this.hasExited || this.now >= end || (isDone?.() ?? false));
    clearTimeout(alarm);
  }

  /** From here on, nothing that the server does would reach a client. */
  hangUp(how: EventOf<'hang-up'>['how']): void {
    if (this.hasExited || this.history.life.hangUp) return;
    if (this.stdoutEndedAt < this.now) this.record({ type: 'remark', remark: 'stdout-closed' });
    this.record({ type: 'hang-up', how });
  }

  /** Closes stdin, watches what comes late, and leaves no process behind. Returns whether it had to use a signal. */
  async close(how: EventOf<'hang-up'>['how'], graceMs: number, wantsStacks = false): Promise<boolean> {
    const { server, observer } = this;
    let wasSignalled = false;
    if (server) {
      this.hangUp(how);
      if (wantsStacks) this.recordSockets(server);
      if (wantsStacks) await this.recordStacks(this.history.exchange.lastReplyAt !== undefined);
      const processes = server.processes();
      server.stdin.end();
      await this.awaitExit(this.isSettled ? 0 : graceMs, processes);
      if (wantsStacks) await this.recordStacks(true);
      for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
        if (this.hasExited) break;
        wasSignalled = true;
        this.record({ type: 'signal', signal });
        server.signalGroup(signal);
        await this.pause(SHUTDOWN.grace);
      }
      const { leftRunning, ...ending } = await server.ended;
      if (leftRunning.length > 0)
        this.record({ type: 'remark', remark: 'left-running', detail: leftRunning.join(', ') });
      observer.flushStdout();
      this.record({ type: 'exit', ...ending });
    }
    clearInterval(this.ticker);
    if (this.trace) recordOrigins(this.trace, observer, this.now);
    this.trace?.remove();
    this.record({ type: 'end' });
    return wasSignalled;
  }

  /** On a busy machine a server waits for its turn, so only the time in which none of its threads wants to run counts. */
  private async awaitExit(graceMs: number, processes: number[]): Promise<void> {
    const latest = this.now + CHECK.extensions * graceMs;
    const isStarved = (): boolean =>
      this.hasOpened && this.history.life.hangUp?.how === 'eof' && processes.some(isRunnable);
    while (
      !this.hasExited &&
      this.idleBeforeExit < graceMs &&
      this.now < latest &&
      !(this.isStopped && this.idleBeforeExit > SHUTDOWN.grace)
    ) {
      const from = this.now;
      await this.pause(POLL.screen);
      if (!isStarved()) this.idleBeforeExit += Math.min(this.now - from, POLL.screen + 2 * POLL.process);
    }
  }

  private recordSockets(server: Server): void {
    for (const { state, address } of server.processes().flatMap(socketsOf)) {
      const attempt =
        state === 'listening' ? ({ kind: 'listen' } as const) : ({ kind: 'connection', outcome: 'pending' } as const);
      this.record({ type: 'attempt', ...attempt, subject: addressText(address) });
    }
  }

  /** A reply that sits in a buffer only shows at the exit, so a dump that ends the process may have to wait. */
  private async recordStacks(mayEnd: boolean): Promise<void> {
    const { inspector } = this;
    if (!inspector || this.hasExited || this.history.latest('stacks')) return;
    const dumper = inspector.findDumper();
    const ends = dumper?.runtime.language?.dump?.endsProcess;
    if (ends && !mayEnd) return;
    if (ends) this.record({ type: 'signal', signal: 'SIGQUIT' });
    const stacks = await (dumper ? inspector.askProcess(dumper) : inspector.askHooks());
    this.record({ type: 'stacks', stacks: [], ...stacks, waitingOn: stacks?.waitingOn?.map(this.mask) });
  }

  private async until(isDone: () => boolean): Promise<void> {
    while (!isDone()) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
  }

  private tick(): void {
    this.observer.catchUp();
    if (!this.lookedAtUnfinished)
      this.lookedAtUnfinished = this.observer.noteUnfinished(this.now - POLL.process) !== undefined;
    this.wake?.();
  }

  private onStderr(chunk: Buffer): void {
    this.stderrBytes += chunk.length;
    this.observer.serverErrors(chunk, this.now);
  }

  private onStdout(chunk: Buffer): void {
    this.observer.serverOutput(chunk, this.now);
    this.lookedAtUnfinished = !this.observer.hasUnfinishedOutput;
    this.wake?.();
  }

  private onReading(reading: Reading): void {
    if (reading.kind !== 'message') return;
    const { message } = reading;
    const request = isReply(message) ? this.history.exchange.requests.client.findLoosely(message.id) : undefined;
    if (request && !this.replies.has(request)) this.replies.set(request, message);
    if (message.method === 'notifications/message') this.onLog(message.body.params);
    if (message.kind === 'request' && message.id !== undefined) this.answer(message.id, message.method ?? '');
  }

  private onLog(params: unknown): void {
    const data = valueAt(params, 'data');
    const text = `${textAt(params, 'level')}: ${typeof data === 'string' ? data : JSON.stringify(data)}`;
    if (this.duringCall.logged.length < MAX_LINES_OF_A_CALL)
      this.duringCall.logged.push(this.observer.quoter.text(text, 500));
  }

  private answer(id: Id, method: string): void {
    if (!Object.hasOwn(OWN_ANSWERS, method)) this.duringCall.refused = [method];
    if ((this.server?.stdin.writableLength ?? 0) > MIB) return;
    const [member, value] = Object.hasOwn(OWN_ANSWERS, method)
      ? ['result', OWN_ANSWERS[method]]
      : ['error', { code: METHOD_NOT_FOUND, message: 'mcp-doctor check does not offer this' }];
    this.write(`{"jsonrpc":"2.0","id":${idToJson(id)},"${member}":${JSON.stringify(value)}}`);
  }

  private write(json: string): void {
    if (!this.server?.stdin.writable && !this.hasExited) return;
    // On a busy machine the server can act before the write returns, and what it tries then belongs to this request.
    const sentAt = this.now;
    this.server?.stdin.write(
      this.options.withHeaders ? `Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}` : `${json}\n`,
    );
    this.observer.clientOutput(Buffer.from(`${json}\n`), sentAt);
  }

  private keep(event: RunEvent): void {
    this.eventsKept += event.type === 'stderr' ? event.lines.length : 1;
    if (this.eventsKept <= MAX_EVENTS_KEPT || event.type === 'exit') this.events.push(event);
  }
}

import { toFinding } from '../diagnose/diagnose.js';
import { exitFaults } from '../diagnose/exit.js';
import { spawnFaults } from '../diagnose/spawn.js';
import type { Fault, Finding } from '../diagnose/types.js';
import type { BrokenSeen, RunEvent, StraySeen, TrackedRequest } from '../observe/events.js';
import type { Observer } from '../observe/observer.js';
import type { Reading } from '../observe/stdout-reader.js';
import { KIB } from '../text/format.js';
import type { Mask } from '../text/secrets.js';
import { visibleLines } from '../text/visible.js';
import { isBlank, LINE_FEED, NEWLINE } from '../wire/bytes.js';
import { isReply, type Message } from '../wire/message.js';
import { DISCOVER } from '../wire/methods.js';
import { ByteBatch } from './byte-batch.js';
import type { WatchContext } from './context.js';
import { Gate } from './gate.js';
import { errorReply } from './tell.js';

export interface GoBetweenParts {
  observer: Observer;
  mask: Mask;
  more(): string | undefined;
  locate(finding: Finding): Finding;
  /** Brings what the preload hooks know up to date. */
  catchUp(): void;
}

/** How long a whole reply may wait for its newline before --tell-client calls it lost. */
const NEWLINE_PATIENCE_MS = 2000;
/** After an idle server dies, a request that is on its way still gets the reason. */
const LINGER_MS = 2000;
const MAX_MOVED_BYTES = 256 * KIB;

/** Runs the gate in time: batches what it lets through, and answers for a server that has gone. */
export class GoBetween {
  private readonly gate: Gate;
  private readonly forClient = new ByteBatch();
  private readonly forStderr = new ByteBatch();
  private releaseTimer: NodeJS.Timeout | undefined;
  private newlineTimer: NodeJS.Timeout | undefined;
  private readonly findings = new WeakMap<Fault, Finding>();
  private hasClientLeft = false;
  private onCaughtUp: (() => void) | undefined;

  constructor(
    private readonly context: WatchContext,
    private readonly parts: GoBetweenParts,
  ) {
    this.gate = new Gate(parts.observer.history, {
      toClient: (bytes) => this.forClient.add(bytes),
      toStderr: (bytes) => this.moveToStderr(bytes),
      explain: (request, fault, lostReply) => this.explain(request, fault, lostReply),
    });
  }

  take(reading: Reading): void {
    this.gate.take(reading);
  }

  noteEvent({ type }: RunEvent): void {
    if (type === 'hang-up' || type === 'signal') this.hasClientLeft = true;
  }

  noteStdout(): void {
    clearTimeout(this.newlineTimer);
    this.newlineTimer = undefined;
  }

  /** Stdout has paused in the middle of a line. */
  noteUnfinished(seen: StraySeen | BrokenSeen): void {
    if (seen.type !== 'broken' || seen.lost.length === 0) return;
    const { observer } = this.parts;
    const { repair, tellClient } = observer.history.start;
    const giveUp = (): void => {
      if (this.context.isBackedUp()) this.newlineTimer = this.after(NEWLINE_PATIENCE_MS, giveUp);
      else observer.flushStdout();
    };
    if (seen.recoverable && (repair || observer.history.sendsHeaders())) observer.flushStdout();
    else if (tellClient && seen.lost.some(isReply)) this.newlineTimer = this.after(NEWLINE_PATIENCE_MS, giveUp);
  }

  /** Writes what the gate has let through. */
  flush(): void {
    this.onCaughtUp?.();
    const passed = this.forClient.take();
    if (passed) this.context.toClient(passed);
    const moved = this.forStderr.take();
    if (moved) this.context.stderr.write(Buffer.from(visibleLines(this.parts.mask(moved.toString()))));
    clearTimeout(this.releaseTimer);
    const deadline = this.gate.nextDeadline;
    if (deadline !== undefined)
      this.releaseTimer = this.after(deadline - this.context.now(), () => this.gate.release(deadline));
  }

  stdoutEnded(): void {
    this.gate.release(Infinity);
    this.flush();
  }

  /** Answers what is open, and stays for the request whose error the user will see. */
  async serverEnded(): Promise<void> {
    const { history } = this.parts.observer;
    this.gate.release(Infinity);
    const [fault] = history.start.tellClient ? [...spawnFaults(history), ...exitFaults(history)] : [];
    if (fault) {
      this.gate.endLine();
      await new Promise<void>((done) => {
        const isOpening = history.lastRequest === undefined || history.lastRequest.method === DISCOVER;
        if (!isOpening) setTimeout(done, LINGER_MS);
        this.onCaughtUp = () => {
          // Probing clients hide an error on the probe, and show the one on the initialize that follows.
          const answered = [...history.requests.client.open.values()];
          for (const request of answered) this.gate.answer(request, fault);
          if (this.hasClientLeft || answered.some(({ method }) => method !== DISCOVER)) done();
        };
        this.flush();
      });
    }
    this.onCaughtUp = undefined;
    this.gate.close();
    this.flush();
  }

  private explain(request: TrackedRequest, fault: Fault, lostReply: Message | undefined): Buffer {
    const { observer, locate, more } = this.parts;
    const finding = this.findings.get(fault) ?? locate(toFinding(fault, 'cause'));
    this.findings.set(fault, finding);
    observer.record({ type: 'told-client', t: this.context.now(), id: request.id });
    const reachedServer = fault.verdict !== 'spawn-failed' && request.at <= fault.at;
    return errorReply(request, { fault, finding, more: more(), reachedServer, lostReply });
  }

  private moveToStderr(bytes: Buffer): void {
    if (this.context.stderr.isFull || isBlank(bytes)) return;
    const isWholeLine = bytes[bytes.length - 1] === LINE_FEED && bytes.length <= MAX_MOVED_BYTES;
    this.forStderr.add(isWholeLine ? bytes : Buffer.concat([bytes.subarray(0, MAX_MOVED_BYTES), NEWLINE]));
  }

  private after(ms: number, step: () => void): NodeJS.Timeout {
    const timer = setTimeout(() => {
      this.context.guard(() => {
        this.parts.catchUp();
        if (timer === this.releaseTimer || timer === this.newlineTimer) step();
        this.flush();
      });
    }, ms);
    return timer;
  }
}

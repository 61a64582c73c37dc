import type { EventBody } from '../observe/events.js';
import { MIB } from '../text/format.js';
import { messageOf } from '../usage-error.js';
import type { Happening, RelayContext } from './context.js';
import type { Watch } from './watch.js';

/** If the server has said nothing by now, the analysis loads while it starts. */
const LOAD_AFTER_MS = 200;
/** Inspecting in batches keeps the work out of the way of each round trip. */
const BATCH_MS = 20;
const BATCH_BYTES = MIB;
const MAX_QUEUED_BYTES = 8 * MIB;

/**
 * Stands between the relay and the analysis, so that the relay never waits for it and never suffers from it.
 * What happens is queued, also while the analysis is still loading.
 */
export class Inspection {
  private queue: Happening[] = [];
  private queuedBytes = 0;
  private bytesSinceRequest = 0;
  private watch: Watch | undefined;
  private loading: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private hasFailed = false;
  private readonly origin = performance.now();
  private readonly startedAt = Date.now();

  /** With `isInLine`, stdout reaches the client only through the analysis. */
  constructor(
    private readonly context: RelayContext,
    private readonly isInLine: boolean,
  ) {
    setTimeout(() => this.load(), isInLine ? 0 : LOAD_AFTER_MS).unref();
  }

  /** A promise to wait for before reading on, if the queue has outgrown an analysis that is still loading. */
  bytes(source: 'client' | 'stdout' | 'stderr', chunk: Buffer): Promise<void> | undefined {
    this.queuedBytes += chunk.length;
    // A large reply is best inspected just after the next request, while the server is busy with that.
    const isDue = this.queuedBytes >= BATCH_BYTES || (source === 'client' && this.bytesSinceRequest >= BATCH_BYTES);
    this.bytesSinceRequest = source === 'client' ? 0 : this.bytesSinceRequest + chunk.length;
    this.add({ source, chunk, t: this.now() }, isDue || (this.isInLine && source !== 'stderr'));
    return this.queuedBytes >= MAX_QUEUED_BYTES ? this.load() : undefined;
  }

  event(event: EventBody): void {
    this.add({ source: 'relay', event, t: this.now() }, true);
  }

  spawnFailed(errno: string): void {
    this.add({ source: 'spawn', errno, t: 0 }, true);
  }

  /** Runs one more step of the analysis, once it has caught up. */
  async finish(step: (watch: Watch) => Promise<void> | void): Promise<void> {
    await this.load();
    this.drain();
    try {
      if (this.watch && !this.hasFailed) await step(this.watch);
    } catch (error) {
      this.fail(error);
    }
  }

  private readonly now = (): number => Math.round((performance.now() - this.origin) * 10) / 10;

  private add(happening: Happening, isUrgent: boolean): void {
    this.queue.push(happening);
    if (this.watch || this.hasFailed) {
      if (isUrgent) this.drain();
      else this.timer ??= setTimeout(() => this.drain(), BATCH_MS);
    } else if (happening.source === 'stdout' && !this.loading) {
      void this.load();
    }
  }

  private load(): Promise<void> {
    this.loading ??= import('./watch.js')
      .then(({ Watch }) => {
        const guard = (step: () => void): void => {
          this.drain();
          this.guard(step);
        };
        this.watch = new Watch({ ...this.context, now: this.now, startedAt: this.startedAt, guard });
      })
      .catch((error) => this.fail(error))
      .then(() => this.drain());
    return this.loading;
  }

  private drain(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const happenings = this.queue;
    this.queue = [];
    this.queuedBytes = 0;
    for (const happening of happenings) {
      this.guard(() => this.watch?.take(happening));
      if (this.hasFailed && this.isInLine && happening.source === 'stdout') this.context.toClient(happening.chunk);
    }
    if (happenings.length > 0) this.guard(() => this.watch?.caughtUp());
  }

  private guard(step: () => void): void {
    try {
      if (!this.hasFailed) step();
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    if (!this.hasFailed)
      this.context.stderr.say(`inspection stopped (${JSON.stringify(messageOf(error))}). The connection goes on.`);
    this.hasFailed = true;
  }
}

import type { EventBody } from '../model/events.js';
import { PROXY } from '../model/timing.js';
import { startStopwatch } from '../platform/stopwatch.js';
import { MIB } from '../text/format.js';
import { messageOf } from '../text/usage-error.js';
import type { ByteSource, Clock, Happening, ProxyRun } from './context.js';
import type { LiveAnalysis } from './live-analysis.js';
import { tuneEngine } from './tune-engine.js';

const BATCH_BYTES = MIB;
const MAX_QUEUED_BYTES = 8 * MIB;

/**
 * Stands between the relay and the analysis, so that the relay never waits for it and never suffers from it.
 * What happens is queued, also while the analysis is still loading.
 */
export class AnalysisQueue implements Clock {
  readonly startedAt = Date.now();
  readonly now = startStopwatch();
  private queue: Happening[] = [];
  private queuedBytes = 0;
  private hasUnsent = false;
  private bytesSinceRequest = 0;
  private analysis: LiveAnalysis | undefined;
  private loading: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private hasFailed = false;
  private noteBatch: ((chunks: number) => void) | undefined;

  constructor(private readonly run: ProxyRun) {
    setTimeout(() => this.load(), PROXY.loadAnalysis).unref();
  }

  /** Whether no earlier output waits for the filter, so that later output may go round it. */
  get isFilterIdle(): boolean {
    return !this.hasUnsent && (this.hasFailed || (this.analysis?.isFilterIdle ?? true));
  }

  /** A promise to wait for before reading on, if the queue has outgrown an analysis that is still loading. */
  bytes(source: ByteSource, chunk: Buffer, t = this.now()): Promise<void> | undefined {
    this.queuedBytes += chunk.length;
    this.hasUnsent ||= source === 'unsent';
    // A large reply is best inspected just after the next request, while the server is busy with that.
    const isDue = this.queuedBytes >= (source === 'client' ? BATCH_BYTES : MAX_QUEUED_BYTES);
    const followsLargeReply = source === 'client' && this.bytesSinceRequest >= BATCH_BYTES;
    this.bytesSinceRequest = source === 'client' ? 0 : this.bytesSinceRequest + chunk.length;
    this.add({ source, chunk, t }, isDue || followsLargeReply || this.hasUnsent);
    return this.queuedBytes >= MAX_QUEUED_BYTES ? this.load() : undefined;
  }

  event(event: EventBody): void {
    this.add({ source: 'relay', event, t: this.now() }, true);
  }

  spawnFailed(errno: string): void {
    this.add({ source: 'spawn', errno, t: 0 }, true);
  }

  after(ms: number, step: () => void): NodeJS.Timeout {
    return setTimeout(() => {
      this.drain();
      this.guard(step);
    }, ms);
  }

  /** Runs one more step of the analysis, once it has caught up. */
  async finish(step: (analysis: LiveAnalysis) => Promise<void> | void): Promise<void> {
    await this.load();
    this.drain();
    try {
      if (this.analysis && !this.hasFailed) await step(this.analysis);
    } catch (error) {
      this.fail(error);
    }
  }

  private add(happening: Happening, isUrgent: boolean): void {
    this.queue.push(happening);
    if (this.analysis || this.hasFailed) {
      if (isUrgent) this.drain();
      else this.timer ??= setTimeout(() => this.drain(), PROXY.batch);
    } else if (happening.source === 'stdout' || happening.source === 'unsent') {
      void this.load();
    }
  }

  private load(): Promise<void> {
    this.noteBatch ??= tuneEngine();
    this.loading ??= import('./live-analysis.js')
      .then(({ LiveAnalysis }) => {
        this.analysis = new LiveAnalysis(this.run, this);
      })
      .catch((error) => this.fail(error))
      .then(() => this.drain());
    return this.loading;
  }

  private drain(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const happenings = this.queue;
    this.noteBatch?.(happenings.length);
    this.queue = [];
    this.queuedBytes = 0;
    this.hasUnsent = false;
    for (const happening of happenings) {
      this.guard(() => this.analysis?.take(happening));
      if (this.hasFailed && happening.source === 'unsent') this.run.client.write(happening.chunk);
    }
    if (happenings.length > 0) this.guard(() => this.analysis?.caughtUp());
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
      this.run.stderr.say(`inspection stopped (${JSON.stringify(messageOf(error))}). The connection goes on.`);
    this.hasFailed = true;
  }
}

import type { BrokenSeen, StraySeen } from '../model/events.js';
import { PATIENCE } from '../model/timing.js';
import type { Observer } from '../record/observer.js';
import type { Reading } from '../record/stdout-reader.js';
import type { Mask } from '../text/secrets.js';
import { ClientFeed } from './client-feed.js';
import type { Clock, ProxyRun } from './context.js';
import { Repairing } from './repairing.js';
import { StdoutFilter } from './stdout-filter.js';
import { type Explain, Telling } from './telling.js';

/** Sets up the filter for --tell-client and --repair, and runs its waits on the clock. */
export class Intervention {
  private readonly feed: ClientFeed;
  private readonly filter: StdoutFilter;
  private readonly telling: Telling | undefined;
  private releaseTimer: NodeJS.Timeout | undefined;
  private newlineTimer: NodeJS.Timeout | undefined;
  private hasClientLeft = false;
  private stopLingering: (() => void) | undefined;

  constructor(
    private readonly run: ProxyRun,
    private readonly clock: Clock,
    private readonly observer: Observer,
    mask: Mask,
    explain: Explain,
  ) {
    const { history } = observer;
    this.feed = new ClientFeed(run, mask);
    this.telling = run.options.tellClient ? new Telling(history, this.feed, explain) : undefined;
    const repairing = run.options.repair ? new Repairing(history, this.feed) : undefined;
    const policies = [this.telling ?? [], repairing ?? []].flat();
    this.filter = new StdoutFilter(history, policies, this.feed);
  }

  get isIdle(): boolean {
    return !this.feed.hasResponded && this.filter.nextDeadline === undefined;
  }

  take(reading: Reading): void {
    this.filter.take(reading);
  }

  noteStdout(): void {
    clearTimeout(this.newlineTimer);
    this.newlineTimer = undefined;
  }

  /** A signal counts only once the server has gone, since it may have survived an earlier one. */
  noteDeparture(isFinal: boolean): void {
    this.hasClientLeft ||= isFinal || this.stopLingering !== undefined;
  }

  /** Stdout has paused in the middle of a line. */
  noteUnfinished(seen: StraySeen | BrokenSeen): void {
    const patience = seen.type === 'broken' && seen.lost.length > 0 ? this.filter.patienceFor(seen) : undefined;
    if (patience === 0) this.observer.flushStdout();
    else if (patience !== undefined) this.awaitNewline(patience);
  }

  /** Writes what the filter has let through. */
  flush(): void {
    if (this.stopLingering && (this.telling?.answerOpenRequests() || this.hasClientLeft)) this.stopLingering();
    this.feed.flush();
    clearTimeout(this.releaseTimer);
    const deadline = this.filter.nextDeadline;
    if (deadline === undefined) return;
    this.releaseTimer = this.clock.after(deadline - this.clock.now(), () => {
      this.filter.release(deadline);
      this.flush();
    });
  }

  stdoutEnded(): void {
    this.filter.release(Infinity);
    this.flush();
  }

  passUnendedText(): void {
    this.feed.close();
  }

  /** Answers the open requests, and keeps the proxy alive for a request whose error the user will see. */
  async serverEnded(): Promise<void> {
    this.filter.release(Infinity);
    const lingerMs = this.telling?.serverEnded() ?? 0;
    if (lingerMs > 0) {
      await new Promise<void>((resolve) => {
        if (lingerMs !== Infinity) setTimeout(resolve, lingerMs);
        this.stopLingering = resolve;
        this.flush();
      });
    }
    this.stopLingering = undefined;
    this.feed.close();
  }

  private awaitNewline(ms: number): void {
    const timer = this.clock.after(ms, () => {
      if (timer !== this.newlineTimer) return;
      // While the client is behind, the server's silence means nothing.
      if (this.run.client.isBackedUp) return this.awaitNewline(PATIENCE.newlineBeforeTelling);
      this.observer.flushStdout();
      this.flush();
    });
    this.newlineTimer = timer;
  }
}

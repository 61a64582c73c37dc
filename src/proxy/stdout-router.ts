import { PROXY } from '../model/timing.js';
import type { AnalysisQueue } from './analysis-queue.js';
import type { ClientOutlet } from './client-outlet.js';
import type { ProxyOptions } from './options.js';
import { type Routed, Shortcut } from './shortcut.js';
import { SoundStart } from './sound-start.js';

/** Sends the server's stdout either straight to the client or to the filter. The analysis sees all of it. */
export class StdoutRouter {
  hasOutput = false;
  private readonly shortcut: Shortcut | undefined;
  private readonly soundStart: SoundStart | undefined;
  private pause: NodeJS.Timeout | undefined;

  constructor(
    options: ProxyOptions,
    private readonly client: ClientOutlet,
    private readonly queue: AnalysisQueue,
  ) {
    if (options.repair) this.soundStart = new SoundStart();
    else if (options.tellClient) this.shortcut = new Shortcut();
  }

  noteClient(chunk: Buffer): void {
    this.soundStart?.noteClient(chunk);
    if (!this.shortcut || this.shortcut.hasOwnFraming) return;
    this.shortcut.noteClient(chunk);
    // What the server wrote before the client showed its framing may be in the filter.
    if (this.shortcut.hasOwnFraming && this.hasOutput) {
      this.flush();
      void this.queue.finish((analysis) => analysis.releaseStdout());
    }
  }

  /** A promise to wait for before reading on, if the analysis is behind. */
  take(chunk: Buffer): Promise<void> | undefined {
    this.hasOutput = true;
    if (this.soundStart)
      return this.send({ chunks: [chunk], isClear: this.soundStart.clears(chunk) && this.queue.isFilterIdle });
    if (!this.shortcut || (this.queue.isFilterIdle && this.shortcut.isPlain(chunk))) {
      this.client.write(chunk);
      return this.queue.bytes('stdout', chunk);
    }
    const routed = this.shortcut.route(chunk, this.queue.isFilterIdle);
    if (routed) return this.send(routed);
    this.pause ??= setTimeout(() => this.flush(), PROXY.idleLine);
    this.pause.refresh();
    return undefined;
  }

  /** Gives the filter the start of a line whose rest is not coming soon. */
  flush(): void {
    if (this.shortcut?.isHolding) void this.send(this.shortcut.release(false));
  }

  private send({ chunks, isClear }: Routed): Promise<void> | undefined {
    if (isClear) for (const chunk of chunks) this.client.write(chunk);
    let caughtUp: Promise<void> | undefined;
    for (const chunk of chunks) caughtUp = this.queue.bytes(isClear ? 'stdout' : 'unsent', chunk);
    return caughtUp;
  }
}

import { KIB } from '../text/format.js';
import { LINE_FEED, withoutLineEnd } from '../wire/bytes.js';
import type { EventOf } from './events.js';
import type { Quoter } from './quoter.js';

/** Of a burst, only this much of the end is kept: the fatal error comes last. */
const BURST_BYTES = 64 * KIB;
const BURST_LINES = 400;
const LINE_CHARACTERS = 1000;

/** Gathers stderr between two looks at it, at a cost that does not grow with a flood. */
export class StderrCapture {
  private chunks: Buffer[] = [];
  private size = 0;
  private skippedBytes = 0;
  private arrivedAt: number | undefined;

  constructor(private readonly quoter: Quoter) {}

  push(chunk: Buffer, t: number): void {
    this.arrivedAt = t;
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size < 4 * BURST_BYTES) return;
    this.skippedBytes += this.size - BURST_BYTES;
    this.keep(Buffer.concat(this.chunks).subarray(-BURST_BYTES));
  }

  /** The lines since the last call. An unfinished line is shown, and held until it ends. */
  take(): EventOf<'stderr'> | undefined {
    const t = this.arrivedAt;
    if (t === undefined) return undefined;
    const bytes = Buffer.concat(this.chunks);
    const finished = bytes.lastIndexOf(LINE_FEED) + 1;
    const lines: string[] = [];
    let end = finished;
    while (end > 0 && lines.length < BURST_LINES) {
      const start = end === 1 ? 0 : bytes.lastIndexOf(LINE_FEED, end - 2) + 1;
      lines.push(this.quoter.start(withoutLineEnd(bytes.subarray(start, end)), LINE_CHARACTERS));
      end = start;
    }
    const rest = bytes.subarray(finished);
    const unfinished = rest.length > 0 ? this.quoter.end(rest, LINE_CHARACTERS) : undefined;
    const skippedBytes = this.skippedBytes + end || undefined;
    this.keep(rest);
    this.skippedBytes = 0;
    this.arrivedAt = undefined;
    return { type: 'stderr', t, lines: lines.reverse(), unfinished, skippedBytes };
  }

  private keep(bytes: Buffer): void {
    this.chunks = [bytes];
    this.size = bytes.length;
  }
}

import type { EventOf } from '../model/events.js';
import { KIB } from '../text/format.js';
import { LINE_FEED } from '../wire/bytes.js';
import type { Quoter } from './quoter.js';
import { lastLines } from './stack-folding.js';

/** Of a burst, only this much of the end is looked at: the fatal error comes last, above its stack. */
const BURST_BYTES = 512 * KIB;
export const STDERR_LINES_KEPT = 400;
const LINE_CHARACTERS = 1000;
/** Enough of a line to tell a stack frame. */
const GLANCE_BYTES = 300;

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
    if (this.size < 2 * BURST_BYTES) return;
    while (this.size - (this.chunks[0]?.length ?? 0) >= BURST_BYTES) {
      const dropped = this.chunks.shift()?.length ?? 0;
      this.size -= dropped;
      this.skippedBytes += dropped;
    }
  }

  /** The lines since the last call. An unfinished line is shown, and held until it ends. */
  take(): EventOf<'stderr'> | undefined {
    const t = this.arrivedAt;
    if (t === undefined) return undefined;
    const bytes = Buffer.concat(this.chunks);
    const starts = [0];
    for (let at = bytes.indexOf(LINE_FEED); at !== -1; at = bytes.indexOf(LINE_FEED, at + 1)) starts.push(at + 1);
    const finished = starts.pop() ?? 0;
    const lineAt = (start: number): Buffer => bytes.subarray(start, bytes.indexOf(LINE_FEED, start) + 1);
    const glance = (start: number): string => lineAt(start).toString('latin1', 0, GLANCE_BYTES);
    const kept = lastLines(starts, STDERR_LINES_KEPT, glance).map(lineAt);
    const lines = kept.map((line) => this.quoter.line(line, LINE_CHARACTERS));
    const rest = bytes.subarray(finished);
    const unfinished = rest.length > 0 ? this.quoter.end(rest, LINE_CHARACTERS) : undefined;
    const skippedBytes = kept.reduce((left, line) => left - line.length, this.skippedBytes + finished) || undefined;
    this.chunks = [rest];
    this.size = rest.length;
    this.skippedBytes = 0;
    this.arrivedAt = undefined;
    return { type: 'stderr', t, lines, unfinished, skippedBytes };
  }
}

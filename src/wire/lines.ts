import { KIB, MIB } from '../text/format.js';
import { LINE_FEED } from './bytes.js';
import { MAX_LINE_BYTES } from './limits.js';

export interface LineSink {
  /** A whole line, with its newline. */
  line(bytes: Buffer): void;
  /** A part of a line that is too long to hold. */
  overflow(bytes: Buffer, isFirst: boolean): void;
}

/** Small chunks each pin a buffer, so a line that arrives in many is joined now and then. */
const MAX_LOOSE_CHUNKS = 1024;
const MIN_RECYCLED_BYTES = MIB;
/** The slack lets a slightly longer line use the same memory. */
const SLACK_BYTES = 64 * KIB;

/** Cuts chunks into lines, without copying a line that lies within one chunk. */
export class LineSplitter {
  heldBytes = 0;
  private held: Buffer[] = [];
  private looseChunks = 0;
  private overflowing = false;
  private joined: WeakRef<Buffer> | undefined;
  private spare: WeakRef<ArrayBufferLike> | undefined;

  constructor(private readonly sink: LineSink) {}

  push(chunk: Buffer): void {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(LINE_FEED, start);
      const end = newline === -1 ? chunk.length : newline + 1;
      this.add(end - start === chunk.length ? chunk : chunk.subarray(start, end), newline !== -1);
      start = end;
    }
  }

  /** The start of a line whose newline has not come. */
  peek(): Buffer {
    if (this.held.length !== 1) this.held = [this.joinHeld()];
    this.looseChunks = 0;
    return this.held[0] as Buffer;
  }

  take(): Buffer {
    const bytes = this.peek();
    this.release();
    return bytes;
  }

  /** Lets the next long line overwrite this one. Fresh memory for 4 MB costs as much as checking it. */
  recycle(line: Buffer): void {
    if (line.length >= MIN_RECYCLED_BYTES && line === this.joined?.deref()) this.spare = new WeakRef(line.buffer);
  }

  private joinHeld(): Buffer {
    if (this.heldBytes < MIN_RECYCLED_BYTES) return Buffer.concat(this.held);
    const spare = this.spare?.deref();
    const memory = spare && spare.byteLength >= this.heldBytes ? spare : new ArrayBuffer(this.heldBytes + SLACK_BYTES);
    const line = Buffer.from(memory, 0, this.heldBytes);
    let at = 0;
    for (const part of this.held) at += part.copy(line, at);
    this.spare = undefined;
    this.joined = new WeakRef(line);
    return line;
  }

  private add(part: Buffer, endsLine: boolean): void {
    if (this.overflowing || this.heldBytes + part.length > MAX_LINE_BYTES) {
      for (const [at, bytes] of [...this.release(), part].entries()) {
        this.sink.overflow(bytes, at === 0 && !this.overflowing);
      }
      this.overflowing = !endsLine;
    } else if (endsLine && this.heldBytes === 0) {
      this.sink.line(part);
    } else {
      this.held.push(part);
      this.heldBytes += part.length;
      if (endsLine) this.sink.line(this.take());
      else if (++this.looseChunks === MAX_LOOSE_CHUNKS) this.joinLooseChunks();
    }
  }

  private joinLooseChunks(): void {
    this.held.push(Buffer.concat(this.held.splice(-this.looseChunks)));
    this.looseChunks = 0;
  }

  private release(): Buffer[] {
    const parts = this.held;
    this.held = [];
    this.heldBytes = 0;
    this.looseChunks = 0;
    return parts;
  }
}

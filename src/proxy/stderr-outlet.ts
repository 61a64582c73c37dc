import { KIB, MIB } from '../text/format.js';

const MAX_BACKLOG_BYTES = 4 * MIB;
const WRITE_BYTES = 64 * KIB;
/** A reader that takes nothing for this long is not reading. */
const STALL_MS = 1000;
const STALL_AT_EXIT_MS = 200;

/** Our stderr, which the client may never read. Writing to it never blocks, and never holds up the exit for long. */
export class StderrOutlet {
  private queue: Buffer[] = [];
  private backlog = 0;
  private isWriting = false;
  private isBroken = false;
  private midLine = false;
  private progressAt = 0;
  private onProgress: (() => void) | undefined;

  constructor(private readonly onUnread: () => void) {}

  get isFull(): boolean {
    return this.isBroken || this.backlog >= MAX_BACKLOG_BYTES;
  }

  write(bytes: Buffer): void {
    if (bytes.length === 0 || this.isBroken) return;
    if (this.isWriting && performance.now() - this.progressAt > STALL_MS) this.onUnread();
    if (!this.isFull) this.enqueue(bytes);
  }

  /** A line of our own, which starts on a fresh line. These are few, so they are kept even when the backlog is full. */
  say(text: string): void {
    if (!this.isBroken) this.enqueue(Buffer.from(`${this.midLine ? '\n' : ''}mcp-doctor: ${text}\n`));
  }

  /** Waits for as long as the reader keeps taking what is left. */
  async settle(): Promise<void> {
    while (this.isWriting && !this.isBroken) {
      const moved = await new Promise<boolean>((resolve) => {
        this.onProgress = () => resolve(true);
        setTimeout(() => setImmediate(resolve, false), STALL_AT_EXIT_MS);
      });
      if (moved) continue;
      this.isBroken = true;
      this.onUnread();
    }
  }

  private enqueue(bytes: Buffer): void {
    if (this.progressAt === 0) process.stderr.on('error', () => {});
    for (let at = 0; at < bytes.length; at += WRITE_BYTES) this.queue.push(bytes.subarray(at, at + WRITE_BYTES));
    this.backlog += bytes.length;
    this.midLine = bytes.at(-1) !== 0x0a;
    if (!this.isWriting) this.writeNext();
  }

  // One bounded write at a time, so that a slow reader can be told from none.
  private writeNext(): void {
    let size = 0;
    let count = 0;
    while (count < this.queue.length && size < WRITE_BYTES) size += this.queue[count++]?.length ?? 0;
    this.isWriting = count > 0;
    this.progressAt = performance.now();
    this.onProgress?.();
    if (count === 0) return;
    process.stderr.write(Buffer.concat(this.queue.splice(0, count)), (error) => {
      this.backlog -= size;
      if (error) {
        this.isBroken = true;
        this.queue = [];
      }
      this.writeNext();
    });
  }
}

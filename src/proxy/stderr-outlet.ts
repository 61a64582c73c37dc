import { PROXY } from '../model/timing.js';
import { KIB, MIB } from '../text/format.js';
import { type HostStderr, openHostStderr } from './host-stderr.js';

const PACED_BACKLOG_BYTES = 256 * KIB;
const MAX_BACKLOG_BYTES = 4 * MIB;
/** A pipe takes this much whole or not at all, so we know what the host has had. */
const WRITE_BYTES = 4 * KIB;

/** Our stderr. A host that reads it gets every byte, at its own pace. A host that does not never blocks us for long. */
export class StderrOutlet {
  private host: HostStderr | undefined;
  private queue: Buffer[] = [];
  private backlog = 0;
  private underWay: Buffer | undefined;
  private isHostBehind = false;
  private isBroken = false;
  private midLine = false;
  private progressAt = 0;
  private pacing: Promise<void> | undefined;
  private readonly waiters = new Set<() => void>();

  constructor(private readonly onUnread: () => void) {}

  get isFull(): boolean {
    return this.isBroken || this.backlog >= MAX_BACKLOG_BYTES;
  }

  write(bytes: Buffer): void {
    if (bytes.length === 0 || this.isBroken) return;
    if (this.isStalled) this.onUnread();
    for (let at = 0; at < bytes.length; at += WRITE_BYTES) this.queue.push(bytes.subarray(at, at + WRITE_BYTES));
    this.backlog += bytes.length;
    this.midLine = bytes.at(-1) !== 0x0a;
    // The oldest bytes are dropped, since the reason for a crash comes last.
    if (this.backlog > 1.25 * MAX_BACKLOG_BYTES) this.take(this.backlog - MAX_BACKLOG_BYTES);
    if (!this.isWriting) this.writeNext();
  }

  /** A line of our own, which starts on a fresh line. */
  say(text: string): void {
    this.write(Buffer.from(`${this.midLine ? '\n' : ''}mcp-doctor: ${text}\n`));
  }

  /** Back-pressure: a promise to wait for before writing more, while the host is reading but behind. */
  pace(): Promise<void> | undefined {
    if (this.backlog < PACED_BACKLOG_BYTES || this.isStalled) return undefined;
    this.pacing ??= this.shrinksTo(PACED_BACKLOG_BYTES / 2, PROXY.stderrStall).then(() => {
      this.pacing = undefined;
    });
    return this.pacing;
  }

  /** Waits for as long as the reader keeps taking what is left. */
  async settle(): Promise<void> {
    this.isHostBehind ||= !(await this.shrinksTo(-1, PROXY.stderrStallAtExit));
    if (this.isStalled) this.onUnread();
  }

  async close(): Promise<void> {
    await this.settle();
    if (this.isBroken) return;
    if (this.underWay) {
      this.isBroken = true;
      this.host?.leave(Buffer.concat([this.underWay, ...this.queue]));
    } else {
      await Promise.race([this.host?.close(), new Promise((resolve) => setTimeout(resolve, PROXY.stderrStallAtExit))]);
    }
  }

  private get isWriting(): boolean {
    return this.underWay !== undefined;
  }

  private get isStalled(): boolean {
    return this.isWriting && performance.now() - this.progressAt >= PROXY.stderrStall;
  }

  private async shrinksTo(bytes: number, stallMs: number): Promise<boolean> {
    while (this.isWriting && !this.isBroken && this.backlog > bytes) {
      const moved = await new Promise<boolean>((resolve) => {
        const timer = setTimeout(() => setImmediate(resolve, false), stallMs);
        this.waiters.add(() => resolve(clearTimeout(timer) ?? true));
      });
      if (!moved) return false;
    }
    return true;
  }

  /** The oldest chunks, up to this size in all. */
  private take(bytes: number): Buffer[] {
    let size = 0;
    let count = 0;
    for (const { length } of this.queue) {
      if (size + length > bytes) break;
      size += length;
      count++;
    }
    this.backlog -= size;
    return this.queue.splice(0, count);
  }

  // One bounded write at a time, so that a slow reader can be told from none.
  private writeNext(): void {
    const chunks = this.take(this.isBroken ? Infinity : WRITE_BYTES);
    this.underWay = chunks.length > 0 && !this.isBroken ? Buffer.concat(chunks) : undefined;
    this.progressAt = performance.now();
    for (const wake of this.waiters) wake();
    this.waiters.clear();
    if (!this.underWay) return;
    this.host ??= openHostStderr();
    this.host.stream.write(this.underWay, (error) => {
      this.isBroken ||= Boolean(error);
      this.writeNext();
    });
  }
}

/**
 * Gathers bytes for one write. Lines that lie side by side in a chunk are kept as one range: an object for each line of
 * a flood would outlive the young heap, and hold its chunk until a full collection.
 */
export class ByteBatch {
  private ranges: { memory: ArrayBufferLike; start: number; length: number }[] = [];

  add({ buffer: memory, byteOffset: start, length }: Buffer): void {
    const last = this.ranges.at(-1);
    if (last?.memory === memory && last.start + last.length === start) last.length += length;
    else this.ranges.push({ memory, start, length });
  }

  /** Empties the batch. Gives nothing if it was empty. */
  take(): Buffer | undefined {
    const parts = this.ranges.map(({ memory, start, length }) => Buffer.from(memory, start, length));
    this.ranges = [];
    return parts.length > 1 ? Buffer.concat(parts) : parts[0];
  }
}

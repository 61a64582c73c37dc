import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { LINE_FEED } from '../wire/bytes.js';
import type { Valve } from './valve.js';

/** Our stdout. While the client is behind, the server's stdout is paused. */
export class ClientOutlet {
  source: Valve | undefined;
  /** The client has the start of a line, and not its end. */
  isMidLine = false;

  get isBackedUp(): boolean {
    return process.stdout.writableNeedDrain;
  }

  write(bytes: Buffer): void {
    this.isMidLine = bytes[bytes.length - 1] !== LINE_FEED;
    if (process.stdout.writable && !process.stdout.write(bytes)) this.source?.holdFor(process.stdout);
  }

  /** Gives the client its end of file while we go on running. */
  passOnEof(): void {
    if (process.stdout.isTTY) return;
    process.stdout.end(() => {
      // Node never closes descriptor 1, and a pipe has no half-close. The next file opened would take its number.
      closeSync(1);
      openSync(devNull, 'w');
    });
  }

  /** Resolves once the client has taken the last byte, or has gone. */
  async close(): Promise<void> {
    if (process.stdout.writableLength === 0) return;
    await new Promise((resolve) => process.stdout.once('finish', resolve).once('close', resolve).end());
  }
}

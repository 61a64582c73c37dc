import { readFileSync, statSync } from 'node:fs';
import { formatSize } from '../text/format.js';
import { messageOf, UsageError } from '../text/usage-error.js';

/** Reads a file that the user named, or says clearly why not. */
export function readInput(path: string, what: string, limit: number): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > limit)
      throw new Error(`it is ${formatSize(stats.size)}, and the limit for a ${what} is ${formatSize(limit)}`);
    return readFileSync(path);
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new UsageError(`cannot read ${path}: ${isMissing ? 'there is no such file' : messageOf(error)}`);
  }
}

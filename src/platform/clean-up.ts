import { rmSync } from 'node:fs';

/** Windows refuses to remove what a process still has open, and clean-up must never cost a result. */
export function removeIfPossible(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    // A leftover temporary folder or old log does no harm.
  }
}

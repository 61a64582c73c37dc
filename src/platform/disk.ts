import { readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import type { Disk } from '../runtimes/runtime.js';
import { MIB } from '../text/format.js';

const MAX_FILE_BYTES = 4 * MIB;

export const REAL_DISK: Disk = {
  read: (path) =>
    attempt(() => {
      const stats = statSync(path);
      return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path, 'utf8') : undefined;
    }),
  list: (folder) => attempt(() => readdirSync(folder)) ?? [],
  realPath: (path) => attempt(() => realpathSync(path)),
};

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function statIfPossible(path: string): Stats | undefined {
  return attempt(() => statSync(path));
}

import { statSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isWithin } from '../hosts/common.js';
import { POLL } from '../model/timing.js';
import { removeIfPossible } from '../platform/clean-up.js';
import { REAL_DISK } from '../platform/disk.js';
import { writeWholeFile } from '../platform/write-file.js';
import { isRunning, makeLogFolder } from '../record/files/log-folder.js';
import { parseJson } from '../wire/message.js';
import { journalFolder } from './journal.js';

interface Claim {
  pid: number;
  paths: string[];
}

/**
 * Runs work once no other `fix` has these folders and files. A second one would take the first one's unproven edit for
 * a working server. Each writes its claim before it looks for others, so two never both go on.
 */
export async function exclusively<Result>(
  paths: string[],
  signal: AbortSignal,
  onWait: (pid: number) => void,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  const file = join(journalFolder(), `${process.pid}.lock`);
  try {
    for (let hasWaited = false; !signal.aborted; hasWaited = true) {
      claim(file, { pid: process.pid, paths });
      const rival = otherClaims().find((other) =>
        other.paths.some((theirs) => paths.some((ours) => isWithin(ours, theirs) || isWithin(theirs, ours))),
      );
      if (!rival) return await work();
      removeIfPossible(file);
      if (!hasWaited) onWait(rival.pid);
      await sleep(POLL.file * (1 + Math.random()));
    }
    return undefined;
  } finally {
    removeIfPossible(file);
  }
}

function claim(file: string, wanted: Claim): void {
  try {
    makeLogFolder(journalFolder());
    writeWholeFile(file, Buffer.from(JSON.stringify(wanted)));
  } catch {
    // The journal cannot be written to that folder either, so this run will change nothing.
  }
}

function otherClaims(): Claim[] {
  const bootedAt = Date.now() - uptime() * 1000;
  const files = REAL_DISK.list(journalFolder()).flatMap((name) =>
    name.endsWith('.lock') ? [join(journalFolder(), name)] : [],
  );
  return files.flatMap((file) => {
    const other = parseJson(REAL_DISK.read(file) ?? '') as Claim | undefined;
    if (!other || other.pid === process.pid) return [];
    // After a reboot, the process id in a claim may belong to an unrelated process.
    if (isRunning(other.pid) && (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > bootedAt)
      return [other];
    removeIfPossible(file);
    return [];
  });
}

import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { Host, Place } from '../../hosts/client.js';
import type { LogOwner } from '../../hosts/log.js';
import { REAL_DISK } from '../../platform/disk.js';
import { decodeText } from '../../text/decode.js';
import { MIB } from '../../text/format.js';
import { type HostAttempt, hostOf, readLog } from '../attempts.js';

export interface LoggedAttempt extends HostAttempt {
  host: Host;
  file: string;
  startedAt: number;
}

/** A log is read from its end, where the newest attempt is. */
const PART_BYTES = 2 * MIB;
const PARTS_SEARCHED = 32;
/** Every host dates its lines, and a date is far cheaper to look for than a host's phrases. */
const DATE = /\d{4}-\d\d-\d\d/;
const FILES_PER_HOST = 12;
/** Each window of an editor has its own file, and the order of their names says nothing. */
const FILES_COMPARED = 4;

/** The newest attempt of each server in a host's log. Gives none for any other file. */
export function readHostLog(file: string): LoggedAttempt[] {
  const { size, mtimeMs } = statSync(file);
  const tail = linesBefore(file, size);
  let attempts = readLog(tail).attempts;
  // A talkative server's stderr can push the host's last line far back.
  for (let part = 1; !attempts[0]?.host && part < Math.min(PARTS_SEARCHED, size / PART_BYTES); part++) {
    const earlier = linesBefore(file, size - part * PART_BYTES);
    if (DATE.test(earlier) && hostOf(earlier))
      attempts = readLog(`${earlier}\n${tail.slice(-PART_BYTES / 16)}`).attempts;
  }
  return attempts.flatMap(({ host, server, ...attempt }) => {
    const { notes } = attempt;
    const startedAt = notes.find(({ at }) => at)?.at ?? mtimeMs;
    return host ? [{ ...attempt, host, file, startedAt, server: server ?? host.log?.nameInPath?.exec(file)?.[1] }] : [];
  });
}

/** Finds a server's newest attempt by the timestamps in the logs, since a copy or a sync changes a file's time. */
export function findAttempt(name: string, hosts: Host[], place: Place, owner?: LogOwner): LoggedAttempt | undefined {
  const attempts = hosts.flatMap(({ log }) => {
    const found: LoggedAttempt[] = [];
    for (const file of (log?.files?.(place, name, REAL_DISK, owner) ?? []).filter(hasText).slice(0, FILES_PER_HOST)) {
      const isItsOwn = log?.nameInPath?.test(file);
      // A log that servers share tells less than a server's own.
      if (found.length >= (isItsOwn ? FILES_COMPARED : 1)) break;
      const attempt = readHostLog(file).find(({ server }) => isItsOwn || server === name);
      if (attempt) found.push(attempt);
    }
    return found;
  });
  return attempts.sort((a, b) => b.startedAt - a.startedAt)[0];
}

function hasText(file: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() === true && stats.size > 0;
}

function linesBefore(file: string, end: number): string {
  const bytes = Buffer.alloc(Math.min(end, PART_BYTES));
  const start = Buffer.alloc(2);
  const descriptor = openSync(file, 'r');
  try {
    readSync(descriptor, start, { position: 0 });
    readSync(descriptor, bytes, { position: end - bytes.length });
  } finally {
    closeSync(descriptor);
  }
  const text = decodeText(bytes, start);
  return end > PART_BYTES ? text.slice(text.indexOf('\n') + 1) : text;
}

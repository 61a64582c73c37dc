import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import type { RunStart } from '../../model/events.js';
import { KIB } from '../../text/format.js';
import { UsageError } from '../../text/usage-error.js';
import { type LogFile, listLogs, runIdOf, slugOf } from './log-folder.js';

const FIRST_LINE_BYTES = 256 * KIB;

export function logsNamed(folder: string, name: string | undefined): LogFile[] {
  return listLogs(folder).filter(({ slug }) => name === undefined || slug === slugOf(name));
}

export function findLog(folder: string, target: string | undefined): string {
  const logs = logsNamed(folder, target);
  // Names such as `a.b` and `a b` share a slug.
  const log =
    target === undefined || !slugOf(target).includes('_')
      ? logs[0]
      : (logs.find((file) => startOfLog(file)?.name === target) ?? logs[0]);
  if (log) return log.path;
  if (target !== undefined && namesFile(target)) return target;
  const known = [...new Set(listLogs(folder).map(({ slug }) => slug))];
  throw new UsageError(
    known.length > 0
      ? `no run of "${target}" is recorded in ${folder}. There are runs of: ${known.join(', ')}`
      : `no run is recorded in ${folder}. To see what your hosts have logged: mcp-doctor status. To record runs: mcp-doctor wrap. To test a server now: mcp-doctor check -- COMMAND`,
  );
}

export function findRun(folders: string[], id: string): string {
  const log = folders.flatMap(listLogs).find((file) => runIdOf(file) === id);
  if (!log)
    throw new UsageError(
      `there is no run ${id} in ${folders.join(' or ')}. It may have been pruned: see mcp-doctor report --list`,
    );
  return log.path;
}

export function namesFile(target: string): boolean {
  return existsSync(target) || /^[./~]|\.ndjson$/.test(target);
}

/** A log's first line, read without the rest. */
export function startOfLog({ path }: LogFile): RunStart | undefined {
  try {
    const bytes = Buffer.alloc(FIRST_LINE_BYTES);
    const descriptor = openSync(path, 'r');
    const length = readSync(descriptor, bytes);
    closeSync(descriptor);
    const start = JSON.parse(bytes.toString('utf8', 0, length).split('\n', 1)[0] ?? '');
    return Array.isArray(start.command) ? start : undefined;
  } catch {
    return undefined;
  }
}

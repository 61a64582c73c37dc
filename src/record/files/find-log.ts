import { existsSync } from 'node:fs';
import { UsageError } from '../../usage-error.js';
import { type LogFile, listLogs, runIdOf, slugOf } from './log-folder.js';
import { RecordedRun } from './log-reader.js';

export function logsNamed(folder: string, name: string | undefined): LogFile[] {
  return listLogs(folder).filter(({ slug }) => name === undefined || slug === slugOf(name));
}

export function findLog(folder: string, target: string | undefined): string {
  const logs = logsNamed(folder, target);
  // Names such as `a.b` and `a b` share a slug.
  const log =
    target === undefined || !slugOf(target).includes('_')
      ? logs[0]
      : (logs.find((file) => nameIn(file) === target) ?? logs[0]);
  if (log) return log.path;
  if (target !== undefined && namesFile(target)) return target;
  const known = [...new Set(listLogs(folder).map(({ slug }) => slug))];
  throw new UsageError(
    known.length > 0
      ? `no run of "${target}" is recorded in ${folder}. There are runs of: ${known.join(', ')}`
      : `no run is recorded in ${folder}. To see what your hosts have logged: mcp-doctor status. To record runs: mcp-doctor wrap. To test a server now: mcp-doctor check -- COMMAND`,
  );
}

export function findRun(folder: string, id: string): string {
  const log = listLogs(folder).find((file) => runIdOf(file) === id);
  if (!log)
    throw new UsageError(`there is no run ${id} in ${folder}. It may have been pruned: see mcp-doctor report --list`);
  return log.path;
}

export function namesFile(target: string): boolean {
  return existsSync(target) || /^[./~]|\.ndjson$/.test(target);
}

function nameIn({ path }: LogFile): string | undefined {
  try {
    return new RecordedRun(path).history.start.name;
  } catch {
    return undefined;
  }
}

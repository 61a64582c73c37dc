import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { RunStart } from '../../model/events.js';

export interface LogFile {
  path: string;
  /** The server's name, as far as a file name can hold it. */
  slug: string;
  pid: number;
  startedAt: number;
}

const LOG_NAME = /^mcp-doctor\.(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\d)(\d{3})Z\.(\d+)\.(.+)\.ndjson$/;

/** Built from the home folder alone: hosts strip XDG_STATE_HOME, and `report` must look where the proxy wrote. */
export function defaultLogFolder(home = homedir()): string {
  if (process.platform === 'darwin') return join(home, 'Library', 'Logs', 'mcp-doctor');
  if (process.platform === 'win32') return join(home, 'AppData', 'Local', 'mcp-doctor', 'Logs');
  return join(home, '.local', 'state', 'mcp-doctor');
}

/** Node's recursive mkdir never returns where a folder exists and yet can hold nothing, as a deleted one does. */
export function makeLogFolder(folder: string): void {
  if (!existsSync(dirname(folder)) && dirname(folder) !== folder) makeLogFolder(dirname(folder));
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

export function slugOf(name: string): string {
  return name.replace(/[^\p{L}\d_-]/gu, '_').slice(0, 48) || '_';
}

export function logFileName({ startedAt, pid, name }: RunStart): string {
  return `mcp-doctor.${new Date(startedAt).toISOString().replace(/[-:.]/g, '')}.${pid}.${slugOf(name)}.ndjson`;
}

/** Names one run in a few characters, since it has to fit in a client's error. */
export function runIdOf({ startedAt, pid }: Pick<RunStart, 'startedAt' | 'pid'>): string {
  return (startedAt * 1000 + (pid % 1000)).toString(36);
}

/** Our logs in a folder, newest first. */
export function listLogs(folder: string): LogFile[] {
  if (!statSync(folder, { throwIfNoEntry: false })) return [];
  const names = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [entry.name] : []));
  return names
    .sort()
    .reverse()
    .flatMap((name) => {
      const [pid, slug] = LOG_NAME.exec(name)?.slice(7) ?? [];
      const startedAt = Date.parse(name.replace(LOG_NAME, '$1-$2-$3:$4:$5.$6Z'));
      return slug === undefined ? [] : [{ path: join(folder, name), slug, pid: Number(pid), startedAt }];
    });
}

export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

import { readdirSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { RunStart } from '../observe/events.js';
import { MIB } from '../text/format.js';

export interface LogFile {
  path: string;
  /** The server's name, as far as a file name can hold it. */
  slug: string;
  pid: number;
}

const LOG_NAME = /^mcp-doctor\.\d{8}T\d{9}Z\.(\d+)\.(.+)\.ndjson$/;
const KEPT_PER_SERVER = 20;
const KEPT_IN_ALL = 200;
const KEPT_BYTES = 256 * MIB;

/** Built from the home folder alone: hosts strip XDG_STATE_HOME, and `report` must look where the proxy wrote. */
export function defaultLogFolder(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Logs', 'mcp-doctor');
  if (process.platform === 'win32') return join(homedir(), 'AppData', 'Local', 'mcp-doctor', 'Logs');
  return join(homedir(), '.local', 'state', 'mcp-doctor');
}

export function slugOf(name: string): string {
  return name.replace(/[^\p{L}\d_-]/gu, '_').slice(0, 48) || '_';
}

export function logFileName({ startedAt, pid, name }: RunStart): string {
  return `mcp-doctor.${new Date(startedAt).toISOString().replace(/[-:.]/g, '')}.${pid}.${slugOf(name)}.ndjson`;
}

/** Our logs in a folder, newest first. */
export function listLogs(folder: string): LogFile[] {
  if (!statSync(folder, { throwIfNoEntry: false })) return [];
  const names = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [entry.name] : []));
  return names
    .sort()
    .reverse()
    .flatMap((name) => {
      const [, pid, slug] = LOG_NAME.exec(name) ?? [];
      return slug === undefined ? [] : [{ path: join(folder, name), slug, pid: Number(pid) }];
    });
}

/** Removes old logs of ours, but never one that is being written. Other proxies may be doing the same. */
export function pruneLogs(folder: string): void {
  const perServer = new Map<string, number>();
  let kept = 0;
  let bytes = 0;
  for (const { path, slug, pid } of listLogs(folder)) {
    const rank = (perServer.get(slug) ?? 0) + 1;
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if ((rank <= KEPT_PER_SERVER && kept < KEPT_IN_ALL && bytes + size <= KEPT_BYTES) || isRunning(pid)) {
      perServer.set(slug, rank);
      kept++;
      bytes += size;
    } else {
      rmSync(path, { force: true });
    }
  }
}

export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

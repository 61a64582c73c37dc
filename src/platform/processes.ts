import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { MIB } from '../text/format.js';
import { REAL_DISK } from './disk.js';

export interface ProcessStat {
  pid: number;
  name: string;
  isZombie: boolean;
  parent: number;
  group: number;
  /** In clock ticks since the machine started. With the id, it names one process for good. */
  startedAt: number;
  exitStatus: number;
}

/** What Linux says of a process. Other systems say nothing. */
export function statOf(pid: number): ProcessStat | undefined {
  const text = readProcessFile(pid, 'stat');
  const nameEnd = text.lastIndexOf(')');
  const [state, ...rest] = text.slice(nameEnd + 2).split(' ');
  // The numbers are those of proc_pid_stat(5).
  const field = (number: number): number => Number(rest[number - 4]);
  const name = text.slice(text.indexOf('(') + 1, nameEnd);
  return text
    ? {
        pid,
        name,
        isZombie: state === 'Z',
        parent: field(4),
        group: field(5),
        startedAt: field(22),
        exitStatus: field(52),
      }
    : undefined;
}

/** Whether any thread of a process is running, or waiting for a processor or the disk. */
export function isRunnable(pid: number): boolean {
  return REAL_DISK.list(`/proc/${pid}/task`).some((thread) =>
    /\) [RD] /.test(readProcessFile(pid, `task/${thread}/stat`)),
  );
}

export function listProcesses(): ProcessStat[] {
  return existsSync('/proc/self/stat')
    ? readdirSync('/proc').flatMap((name) => (Number(name) ? (statOf(Number(name)) ?? []) : []))
    : [];
}

/** The ids of the processes whose environment holds this text. Linux reads only those given, and macOS all. */
export function processesMarked(mark: string, among: ProcessStat[]): number[] {
  if (process.platform !== 'darwin')
    return among.flatMap(({ pid }) => (readProcessFile(pid, 'environ').includes(mark) ? [pid] : []));
  const { stdout } = spawnSync('/bin/ps', ['-xEww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 64 * MIB });
  return (stdout ?? '').split('\n').flatMap((line) => (line.includes(mark) ? [Number.parseInt(line, 10)] : []));
}

function readProcessFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

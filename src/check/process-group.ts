import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { POLL, SHUTDOWN } from '../model/timing.js';
import { platform } from '../platform/index.js';
import { listProcesses, processesMarked, statOf } from '../platform/processes.js';

/** A server and whatever it started. A helper that leaves the group is known by its parent, or by the mark in its environment. */
export class ProcessGroup {
  private readonly dismissWatchdog: () => void;
  private readonly startedAt: number;
  /** The start time of each descendant that was seen, by its id. */
  private readonly descendants = new Map<number, number>();
  private isOver = false;

  constructor(
    private readonly leader: number,
    private readonly mark: string,
  ) {
    this.dismissWatchdog = platform.isPosix ? startWatchdog(leader, mark) : () => {};
    this.startedAt = statOf(leader)?.startedAt ?? 0;
  }

  /** Returns whether any process was left to signal. */
  signal(signal: NodeJS.Signals | 0): boolean {
    // Once the group is gone, its id can belong to an unrelated process.
    return !this.isOver && platform.signalTree(this.leader, signal);
  }

  /** The ids of the group's living processes, as far as the system shows. A parent is known only while it lives. */
  members(): number[] {
    const all = listProcesses().filter(({ startedAt, isZombie }) => startedAt >= this.startedAt && !isZombie);
    const isKnown = (pid: number): boolean =>
      all.some((one) => one.pid === pid && this.descendants.get(pid) === one.startedAt);
    for (const { pid, parent, group, startedAt } of all.sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid))
      if (group === this.leader || isKnown(parent)) this.descendants.set(pid, startedAt);
    return [...new Set([...[...this.descendants.keys()].filter(isKnown), ...processesMarked(this.mark, all)])];
  }

  /** Ends what the server left behind. Gives the processes that would not end. */
  async end(): Promise<string[]> {
    let left = platform.isPosix ? this.members() : [];
    for (const signal of platform.isPosix ? (['SIGTERM', 'SIGKILL'] as const) : []) {
      const deadline = Date.now() + SHUTDOWN.grace;
      // Only Linux lists the members of the group itself.
      const isGroupLeft = (): boolean => process.platform !== 'linux' && this.signal(0);
      const outsiders = left.filter((pid) => statOf(pid)?.group !== this.leader);
      this.signal(signal);
      for (const pid of outsiders) trySignal(pid, signal);
      while ((left.length > 0 || isGroupLeft()) && Date.now() < deadline) {
        await sleep(POLL.process);
        left = this.members();
      }
    }
    this.isOver = true;
    this.dismissWatchdog();
    return left.map((pid) => `process ${pid} (${statOf(pid)?.name ?? 'unknown'})`);
  }
}

function trySignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // The process has ended meanwhile, or is another user's and will be reported.
  }
}

/** Starts a shell that notices our death, even by SIGKILL, and then kills the group and each marked process. */
function startWatchdog(leader: number, mark: string): () => void {
  const script = `read _ && exit; kill -s KILL -- -${leader}
for file in $(grep -ls ${mark} /proc/[0-9]*/environ); do pid=\${file#/proc/}; kill -s KILL \${pid%/*}; done`;
  const watchdog = spawn('/bin/sh', ['-c', script], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    env: {},
    cwd: '/',
  });
  watchdog.on('error', () => {}).unref();
  const pipe = watchdog.stdin as Socket | null;
  pipe?.on('error', () => {}).unref();
  return () => pipe?.end('\n');
}

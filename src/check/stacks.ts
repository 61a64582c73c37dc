import { readFileSync, readlinkSync } from 'node:fs';
import type { Project } from '../diagnose/locate/project.js';
import type { Stacks } from '../model/events.js';
import { REAL_DISK } from '../platform/disk.js';
import { languageOfFile, RUNTIMES } from '../runtimes/index.js';
import type { Runtime } from '../runtimes/runtime.js';

export interface Dumper {
  pid: number;
  runtime: Runtime;
}

const STACKS_KEPT = 20;
const FRAMES_KEPT = 60;

/** The process of a group that prints its stacks on SIGQUIT. Only Linux says what a group holds. */
export function findDumper(group: number, project: Project): Dumper | undefined {
  // A dump is of no use without the source, and the program may be another's, such as a container's client.
  const runtimes = RUNTIMES.filter(
    (runtime) =>
      runtime.language?.dump?.isOwnProcess && project.files().some(({ path }) => languageOfFile(path) === runtime),
  );
  const newestFirst =
    runtimes.length > 0
      ? REAL_DISK.list('/proc')
          .map(Number)
          .filter(Boolean)
          .sort((a, b) => b - a)
      : [];
  for (const pid of newestFirst) {
    try {
      const [, , itsGroup] = readFileSync(`/proc/${pid}/stat`, 'utf8')
        .replace(/^.*\) /s, '')
        .split(' ');
      if (Number(itsGroup) !== group) continue;
      const executable = `/proc/${pid}/exe`;
      const holds = (marker: string): boolean => readFileSync(executable).includes(marker);
      const runtime = runtimes.find(({ language }) => language?.dump?.isOwnProcess?.(readlinkSync(executable), holds));
      if (runtime) return { pid, runtime };
    } catch {
      // It has ended meanwhile.
    }
  }
  return undefined;
}

/** What the hooks, or one runtime's own dump, say that the server is doing. */
export function readDumps(texts: string[], only?: Runtime): Stacks | undefined {
  const lines = texts.flatMap((text) => text.split(/\r?\n/));
  for (const { id, language } of only ? [only] : RUNTIMES.filter(({ language }) => !language?.dump?.isOwnProcess)) {
    const stacks = language?.dump?.read(lines) ?? [];
    if (stacks.length > 0)
      return { runtime: id, stacks: stacks.slice(0, STACKS_KEPT).map((stack) => stack.slice(0, FRAMES_KEPT)) };
  }
  // A launcher is idle too, and waits on its child.
  const idle = lines.flatMap((line) => (line.startsWith('Idle ') ? [line.split('\t').slice(1)] : []));
  const readers = idle.filter(([stdin]) => stdin !== 'unused');
  const isChildless = (parts: string[]): boolean => !parts.join().includes('child process');
  const [state, ...waitingOn] = readers.find(isChildless) ?? readers[0] ?? idle[0] ?? [];
  return state
    ? {
        stacks: [],
        runtime: 'node',
        waitingOn,
        isStdinPaused: state === 'paused',
        hasChild: !isChildless(waitingOn),
        hasConnection: waitingOn.some((what) => what.startsWith('a connection')),
      }
    : undefined;
}

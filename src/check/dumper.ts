import { readFileSync, readlinkSync } from 'node:fs';
import type { Project } from '../diagnose/locate/project.js';
import { REAL_DISK } from '../platform/disk.js';
import { languageOfFile, RUNTIMES } from '../runtimes/index.js';
import type { Runtime } from '../runtimes/runtime.js';

export interface Dumper {
  pid: number;
  runtime: Runtime;
}

/** The process of a group that prints its stacks on SIGQUIT. Only Linux says what a group holds. */
export function findDumper(group: number, project: Project): Dumper | undefined {
  // A dump is of no use without the source, and the process may not be the server, as with a container's client.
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
      // The process has ended meanwhile.
    }
  }
  return undefined;
}

import type { Stacks } from '../../model/events.js';
import { RUNTIMES } from '../../runtimes/index.js';
import type { Runtime } from '../../runtimes/runtime.js';

const STACKS_KEPT = 20;
const FRAMES_KEPT = 60;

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

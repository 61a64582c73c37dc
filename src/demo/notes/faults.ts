import { readFileSync } from 'node:fs';
import type { Launch } from '../../platform/child.js';
import { UsageError } from '../../text/usage-error.js';

/** A way to break the server on purpose. */
export interface Fault {
  /** Gets a line of logging at the start, and on every tool call. */
  log(text: string): void;
  /** Runs in place of the server. */
  instead?(): void;
}

const NONE: Fault = { log: () => {} };
const FAULTS: Record<string, Fault> = {
  flush: {
    log: (text) => console.log(text),
  },
  noeol: {
    log: (text) => process.stdout.write(text),
  },
  stderr: {
    log: (text) => console.error(text),
  },
  crash: {
    log: (text) => console.log(text),
    instead: () => setImmediate(() => readFileSync('no-such-folder/notes.json')),
  },
  hang: {
    ...NONE,
    instead: () => process.stdin.resume(),
  },
};

export function faultOf(mode: string | undefined): Fault {
  if (!mode) return NONE;
  if (Object.hasOwn(FAULTS, mode)) return FAULTS[mode] as Fault;
  throw new UsageError(`unknown MODE "${mode}". Use ${Object.keys(FAULTS).join(', ')}, or leave it unset.`);
}

/** A fault that the example server was asked for has only one fix. */
export function fixForInjectedFault({ command, env }: Launch): string | undefined {
  return command.includes('notes-server') && env.MODE
    ? "This is mcp-doctor's example server, and MODE injects the fault on purpose. Unset MODE, or set MODE=stderr to see the cure."
    : undefined;
}

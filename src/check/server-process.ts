import { randomUUID } from 'node:crypto';
import type { ExitStatus } from '../model/events.js';
import { type Child, drain, type Launch, type SpawnFailure, startChild } from '../platform/child.js';
import { ProcessGroup } from './process-group.js';

export interface Server extends Child {
  /** Resolves once the server has exited, its last bytes are read, and its leftover processes are ended. */
  ended: Promise<ExitStatus & { stdoutHeld: boolean; leftRunning: string[] }>;
  /** The ids of the server's processes. Each call also notes them, so that they can be ended as orphans. */
  processes(): number[];
  signalGroup(signal: NodeJS.Signals): void;
}

/** Starts a server for a check, in a process group of its own so that nothing outlives it. */
export async function startServer(launch: Launch): Promise<Server | SpawnFailure> {
  const mark = randomUUID();
  const child = await startChild(
    { ...launch, env: { ...launch.env, MCP_DOCTOR_CHECK: mark } },
    { cwd: launch.cwd, hasOwnGroup: true },
  );
  if ('errno' in child) return child;
  const { stdin, stdout, stderr } = child;
  const group = new ProcessGroup(child.pid, mark);
  const ended = child.exited.then(async (exit) => {
    // Hosts that are written in Node close stdin here too.
    stdin.destroy();
    await drain([stdout, stderr]);
    const stdoutHeld = !stdout.destroyed;
    const leftRunning = await group.end();
    stdout.destroy();
    stderr.destroy();
    return { ...exit, stdoutHeld, leftRunning };
  });
  return { ...child, ended, processes: () => group.members(), signalGroup: (signal) => void group.signal(signal) };
}

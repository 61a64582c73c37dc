import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { ExitStatus } from '../observe/events.js';
import type { Environment } from '../text/secrets.js';
import { IS_WINDOWS, ProcessGroup } from './process-group.js';

export interface Launch {
  command: string[];
  cwd: string;
  env: Environment;
}

export interface Ending extends ExitStatus {
  /** Another process kept stdout open after the server's exit. */
  stdoutHeld: boolean;
}

export interface Server {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The moment that the process ends. */
  exited: Promise<void>;
  /** Its last bytes have been read too, and what it left behind has been ended. */
  ended: Promise<Ending>;
  signal(signal: NodeJS.Signals): void;
}

export interface SpawnFailure {
  errno: string;
}

const DRAIN_TICK_MS = 50;
const QUIET_TICKS = 2;
const MAX_DRAIN_TICKS = 20;

/** The one way to start a server: no shell, and a process group of its own. */
export async function startServer({
  command: [program = '', ...args],
  cwd,
  env,
}: Launch): Promise<Server | SpawnFailure> {
  // cross-spawn resolves Windows' .cmd shims. Elsewhere it would only add to the start-up time.
  const start = IS_WINDOWS ? ((await import('cross-spawn')).default as typeof spawn) : spawn;
  try {
    const child = start(program, args, { cwd, env, detached: !IS_WINDOWS, windowsHide: true });
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    return supervise(child, new ProcessGroup(child.pid));
  } catch (error) {
    return { errno: (error as NodeJS.ErrnoException).code ?? 'UNKNOWN' };
  }
}

function supervise(child: ChildProcessWithoutNullStreams, group: ProcessGroup): Server {
  const { stdin, stdout, stderr } = child;
  // A broken pipe means that the server has gone or stopped reading, and its exit or silence says which.
  for (const stream of [stdin, stdout, stderr]) stream.on('error', () => {});
  const status = new Promise<ExitStatus>((resolve) => {
    child.on('exit', (code, signal) => resolve({ code, signal }));
    child.on('error', () => resolve({ code: 1, signal: null }));
  });
  const ended = status.then(async (exit) => {
    await drain(child);
    const stdoutHeld = !stdout.destroyed;
    await group.end();
    stdout.destroy();
    stderr.destroy();
    return { ...exit, stdoutHeld };
  });
  return { stdin, stdout, stderr, exited: status.then(() => {}), ended, signal: (signal) => group.signal(signal) };
}

/** Waits for the pipes to end or, since a grandchild can hold them open, to fall quiet. */
function drain({ stdout, stderr }: ChildProcessWithoutNullStreams): Promise<void> {
  const open = (): Readable[] => [stdout, stderr].filter((stream) => !stream.destroyed);
  return new Promise((resolve) => {
    let quietTicks = 0;
    let ticks = 0;
    const finishIf = (done: boolean): void => {
      if (!done) return;
      clearInterval(timer);
      resolve();
    };
    const timer = setInterval(() => {
      // Time spent waiting for a slow reader does not count: last bytes are never dropped.
      if (open().some((stream) => stream.isPaused())) quietTicks = 0;
      else finishIf(++quietTicks > QUIET_TICKS || ++ticks > MAX_DRAIN_TICKS);
    }, DRAIN_TICK_MS);
    for (const stream of open()) {
      stream.prependListener('data', () => {
        quietTicks = 0;
      });
      stream.on('close', () => finishIf(open().length === 0));
    }
    finishIf(open().length === 0);
  });
}

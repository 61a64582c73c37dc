import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { ExitStatus } from '../model/events.js';
import type { HttpTransport } from '../model/http.js';
import { POLL, SHUTDOWN } from '../model/timing.js';
import type { Environment } from '../text/secrets.js';
import { platform } from './index.js';
import type { Pipe } from './pipes.js';
import { realTimeSignalOf } from './signals.js';

export interface Launch {
  command: string[];
  cwd: string;
  env: Environment;
  /** For a server that is reached and not started. `command` then holds only its address. */
  remote?: Remote;
}

export interface Remote {
  url: string;
  transport: HttpTransport;
  /** The host tries SSE where Streamable HTTP is refused. */
  fallsBack?: boolean;
  headers: Record<string, string>;
  /** A command of the user's that prints further headers. */
  headersHelper?: string;
  /** The entry names its own OAuth client, so the host need not register one. */
  hasClientId?: boolean;
  /** The host trusts the system's certificates besides its own. */
  trustsSystem?: boolean;
}

export interface Child {
  pid: number;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The moment that the process ends. Its last bytes may still be on their way. */
  exited: Promise<ExitStatus>;
  kill(signal: NodeJS.Signals): void;
}

export interface SpawnFailure {
  errno: string;
}

export interface ChildOptions {
  /** Left out, the child stays in our folder, which may have been deleted. */
  cwd?: string;
  hasOwnGroup?: boolean;
  /** For stdin, stdout and stderr. Where there is none, the child gets one of Node's sockets. */
  pipes?: (Pipe | undefined)[];
}

/** The one way to start a server: no shell, and all three streams in our hands. */
export async function startChild(
  { command: [program = '', ...args], env }: Launch,
  { cwd, hasOwnGroup, pipes = [] }: ChildOptions,
): Promise<Child | SpawnFailure> {
  const stdio = [0, 1, 2].map((at) => pipes[at]?.theirs ?? ('pipe' as const));
  try {
    const start = await platform.starterFor(program, cwd ?? '.', env);
    const child = start(program, args, {
      cwd,
      env,
      stdio,
      detached: hasOwnGroup && platform.isPosix,
      windowsHide: true,
    });
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    const streams = stdio.map((_, at) => pipes[at]?.connect() ?? child.stdio[at]);
    const [stdin, stdout, stderr] = streams as [Writable, Readable, Readable];
    // A broken pipe means that the server has gone or stopped reading, and its exit or silence says which.
    for (const stream of [stdin, stdout, stderr]) stream.on('error', () => {});
    // Node closes a child's stdin when it exits, though the child's own child may be reading it.
    child.stdin = null;
    const { pid } = child;
    let unnamedSignal: string | undefined;
    for (const stream of [stdout, stderr])
      stream.once('end', () => {
        if (child.exitCode === null) unnamedSignal ??= realTimeSignalOf(pid);
      });
    const exited = new Promise<ExitStatus>((resolve) => {
      child.on('exit', (code, signal) =>
        resolve(code === 0 && unnamedSignal ? { code: null, signal: unnamedSignal } : { code, signal }),
      );
      child.on('error', () => resolve({ code: 1, signal: null }));
    });
    return { pid, stdin, stdout, stderr, exited, kill: (signal) => void child.kill(signal) };
  } catch (error) {
    return { errno: (error as NodeJS.ErrnoException).code ?? 'UNKNOWN' };
  }
}

/** Waits for the streams to end or, since a grandchild can hold them open, to fall quiet. */
export function drain(streams: Readable[], quietMs: number = SHUTDOWN.quiet): Promise<void> {
  const open = (): Readable[] => streams.filter((stream) => !stream.destroyed);
  return new Promise((resolve) => {
    let quiet = 0;
    let waited = 0;
    const finishIf = (done: boolean): void => {
      if (!done) return;
      clearInterval(timer);
      resolve();
    };
    // Ticks are counted, not time: neither a slow reader nor a busy machine may cost last bytes.
    const timer = setInterval(() => {
      const isHeld = open().some((stream) => stream.isPaused());
      quiet = isHeld ? 0 : quiet + POLL.process;
      waited += isHeld ? 0 : POLL.process;
      finishIf(quiet > quietMs || waited > quietMs + SHUTDOWN.longestDrain);
    }, POLL.process);
    for (const stream of open()) {
      stream.prependListener('data', () => {
        quiet = 0;
      });
      stream.on('close', () => finishIf(open().length === 0));
    }
    finishIf(open().length === 0);
  });
}

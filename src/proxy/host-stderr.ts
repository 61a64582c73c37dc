import { constants, createWriteStream, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { Writable } from 'node:stream';
import { isatty } from 'node:tty';
import { platform } from '../platform/index.js';
import { statDescriptor } from '../platform/pipes.js';
import { leaveToCat, startCat } from './cat.js';

// The host shares its stderr with its other servers. Node's own stream makes a pipe or a socket non-blocking for all of
// them, and their writes then fail whenever it is full.

export interface HostStderr {
  stream: Writable;
  /** Call last. Resolves once all that was written has reached the host. */
  close(): Promise<unknown>;
  /** Call in place of `close` if the host is behind. The host gets these bytes instead of the pending write. */
  leave(bytes: Buffer): void;
}

const nodesOwn = Object.getOwnPropertyDescriptor(process, 'stderr')?.get as () => Writable;

/** Node makes its stream even to close an unrelated socket, so it is given ours instead. */
export function replaceProcessStderr(write: (bytes: Buffer) => void): void {
  const value = new Writable({ write: (bytes, _encoding, done) => done(void write(bytes)) });
  Object.defineProperty(process, 'stderr', { value });
}

/** A way to the host's stderr that blocks neither us nor, by changing its mode, anyone else. */
export function openHostStderr(): HostStderr {
  const stats = statDescriptor(2);
  // On Windows, Node's own stream blocks the whole process.
  if (!platform.isPosix && !isatty(2)) return direct(createWriteStream('', { fd: 2, autoClose: false }));
  if (!(stats.isFIFO() || stats.isSocket())) return direct(nodesOwn());
  try {
    // Linux opens a pipe anew, with a mode of its own.
    const fd = openSync('/proc/self/fd/2', constants.O_WRONLY | constants.O_NONBLOCK);
    return direct(new Socket({ fd, readable: false }));
  } catch {
    return throughCat();
  }
}

function direct(stream: Writable): HostStderr {
  return {
    stream: stream.on('error', () => {}),
    close: async () => {},
    leave: (bytes) => leaveToCat(bytes, 2, stream),
  };
}

/** A thread that is blocked in a write would hold up our exit for ever. A process does not. */
function throughCat(): HostStderr {
  const cat = startCat('pipe', 2);
  const ended = new Promise((resolve) => cat.on('exit', resolve).on('error', resolve));
  const input = (cat.stdin as Writable).on('error', () => {});
  let fallback: Writable | undefined;
  // cat gives up on a descriptor that someone else has made non-blocking, and then Node's stream can do no harm.
  const write = (bytes: Buffer, done: (error?: Error | null) => void): unknown =>
    (fallback ?? input).write(bytes, (error) => {
      if (!error || fallback) return done(error);
      fallback = direct(nodesOwn()).stream;
      write(bytes, done);
    });
  const stream = new Writable({ write: (bytes, _encoding, done) => void write(bytes, done) });
  return {
    ...direct(stream),
    close() {
      input.end();
      return ended;
    },
    leave: (bytes) => leaveToCat(bytes, fallback ? 2 : input, fallback ?? input),
  };
}

import { spawn } from 'node:child_process';
import { type BigIntStats, closeSync, constants, fstatSync, openSync } from 'node:fs';
import { Socket } from 'node:net';

/** A real pipe to or from a child. */
export interface Pipe {
  /** The descriptor to give the child. */
  theirs: number;
  /** Call once the child has its end. Returns our end. */
  connect(): Socket;
}

/**
 * After a plain fstat of a pipe or a socket, Node 20's realpath stops following links, and a dependency behind a linked
 * node_modules can load as an empty object. Results with big integers are kept elsewhere, and do no such harm.
 */
export function statDescriptor(descriptor: number): BigIntStats {
  return fstatSync(descriptor, { bigint: true });
}

/** Each `:|` makes a pipe. The innermost shell holds them as descriptors from 4 up, and waits while we open them. */
function holdingScript(wanted: boolean[]): string {
  const pipes = wanted.flatMap((isWanted, at) => (isWanted ? `:|{ exec ${4 + at}<&0; ` : []));
  return `exec 3<&0; ${pipes.join('')}read pid _ </proc/self/stat; echo $pid; read _ <&3; ${'}; '.repeat(pipes.length)}`;
}

/**
 * Real pipes for those of a child's stdin, stdout and stderr that want one. Node gives its children sockets, which
 * Linux cannot open as /dev/stderr. It has no pipe(), so a shell makes them: unlike named ones, these need no
 * writable folder, and opening one never blocks. Where that fails, there are none.
 */
export async function makePipes(wanted: boolean[]): Promise<(Pipe | undefined)[]> {
  if (process.platform !== 'linux' || !wanted.includes(true)) return [];
  const holder = spawn('/bin/sh', ['-c', holdingScript(wanted)], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {},
    cwd: '/',
  });
  const pid = await new Promise((resolve) => {
    holder.on('error', resolve).on('exit', resolve).stdout.once('data', resolve);
  });
  try {
    return wanted.map((isWanted, at) =>
      isWanted ? openPipe(`/proc/${Number(pid)}/fd/${4 + at}`, at === 0) : undefined,
    );
  } catch {
    return [];
  } finally {
    holder.stdin.destroy();
  }
}

function openPipe(path: string, isInput: boolean): Pipe {
  const [reader, writer] = [openSync(path, constants.O_RDONLY), openSync(path, constants.O_WRONLY)];
  const [theirs, fd] = isInput ? [reader, writer] : [writer, reader];
  return {
    theirs,
    connect() {
      closeSync(theirs);
      const ours = new Socket({ fd, readable: !isInput, writable: isInput });
      // A pipe has no half-close.
      return ours.on('finish', () => isInput && ours.destroy());
    },
  };
}

import { resolve } from 'node:path';
import { parseAddress } from '../../model/addresses.js';
import type { Installation } from '../../model/events.js';
import { REAL_DISK, statIfPossible } from '../../platform/disk.js';
import { listProcesses } from '../../platform/processes.js';
import { openFilesOf, socketsOf } from '../../platform/sockets.js';
import type { History } from '../../record/history.js';
import { errnoOf } from '../../runtimes/errno.js';
import type { ServerError } from '../../runtimes/runtime.js';
import type { Mask } from '../../text/secrets.js';
import { createMask, maskCommand } from '../../text/secrets.js';
import { shellLine } from '../../text/shell.js';

type Holder = NonNullable<Installation['holder']>;

/** The process that holds the port or the file which a failed server wanted. Only Linux shows that without a helper. */
export function findHolder(run: History, error: ServerError | undefined, cwd: string, mask: Mask): Holder | undefined {
  if (!error?.line) return undefined;
  const port = wantedPort(run, error);
  const files = /lock/i.test(error.message) ? pathsIn(error.message, cwd) : [];
  if (port === undefined && files.length === 0) return undefined;

  const pidsInFiles = files.map((file) => Number(REAL_DISK.read(file)?.trim()));
  for (const { pid } of listProcesses().filter((one) => one.pid !== process.pid)) {
    const listens =
      port !== undefined && socketsOf(pid).some(({ state, address }) => state === 'listening' && address.port === port);
    const file = files.find((path, at) => pidsInFiles[at] === pid || openFilesOf(pid).includes(path));
    if (listens || file) return { pid, command: commandOf(pid, mask), what: listens ? `port ${port}` : (file ?? '') };
  }
  return undefined;
}

function wantedPort(run: History, error: ServerError): number | undefined {
  const refused = run.all('attempt').find(({ kind, outcome }) => kind === 'listen' && outcome === 'EADDRINUSE');
  if (refused) return parseAddress(refused.subject).port;
  return errnoOf(error) === 'EADDRINUSE' ? Number(/:(\d{2,5})\b/.exec(error.message)?.[1]) || undefined : undefined;
}

function pathsIn(message: string, cwd: string): string[] {
  const words = message
    .split(/[\s'"`:,()]+/)
    .filter((word) => /[/.]/.test(word))
    .slice(0, 20);
  return words.flatMap((word) =>
    statIfPossible(resolve(cwd, word))?.isFile() ? (REAL_DISK.realPath(resolve(cwd, word)) ?? []) : [],
  );
}

/** Another process's arguments may hold a secret of its own. */
function commandOf(pid: number, mask: Mask): string {
  const words = (REAL_DISK.read(`/proc/${pid}/cmdline`) ?? '').split('\0').filter(Boolean);
  return mask(shellLine(maskCommand(words, createMask({}, words))));
}

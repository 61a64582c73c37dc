import { closeSync, mkdtempSync, openSync, readSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Origin } from '../../model/events.js';
import type { Launch } from '../../platform/child.js';
import { removeIfPossible } from '../../platform/clean-up.js';
import { REAL_DISK } from '../../platform/disk.js';
import { platform } from '../../platform/index.js';
import { packageFile } from '../../platform/installation.js';
import { readInput } from '../../platform/read-input.js';
import { isRunning } from '../../record/files/log-folder.js';
import { RUNTIMES } from '../../runtimes/index.js';
import { MIB } from '../../text/format.js';
import type { Environment } from '../../text/secrets.js';

const MAX_TRACE_BYTES = 8 * MIB;
const READ_BYTES = MIB;
const SCRIPTS_FOLLOWED = 3;
const WORDS_FOLLOWED = 300;
const MAX_SCRIPT_BYTES = MIB / 16;

/** The private folder to which the preload hooks report, and the variables that load them. */
export class Trace {
  private readonly folder = mkdtempSync(join(tmpdir(), 'mcp-doctor-'));
  private offset = 0;

  /** The hooks listen for signals only if `canAsk` is set, since only a check and `record` ask them anything. */
  constructor(private readonly canAsk: boolean) {}

  /** Variables pass through launchers such as npx, uv and sh, which a flag would not. */
  hook(env: Environment): Environment {
    // On Windows an entry may spell a variable in any case, and the hook has to add to that value.
    const seen = platform.isPosix
      ? env
      : Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toUpperCase(), value]));
    const variables = RUNTIMES.map(({ language }) => language?.instrument?.(seen, packageFile));
    return platform.mergeEnvironments(
      env,
      { MCP_DOCTOR_TRACE: this.folder },
      this.canAsk ? { MCP_DOCTOR_ASKS: '1' } : {},
      ...variables,
    );
  }

  /** The file's size tells the Python hook that a new call has begun, which renews its budget for tracing. */
  countCall(): void {
    if (REAL_DISK.realPath(this.folder)) writeFileSync(join(this.folder, 'calls'), '.', { flag: 'a' });
  }

  /** Makes the next signal ask the hooks for stacks. Until this is called, the signal tells them to note exceptions. */
  askForStacks(): void {
    // Python has dumped its threads on the earlier signal too.
    for (const name of REAL_DISK.list(this.folder).filter((one) => one.startsWith('stacks'))) {
      const dump = this.read(name, 0).toString();
      if (dump.startsWith('Idle ')) removeIfPossible(join(this.folder, name));
      else if (!dump.includes('Node stack')) truncateSync(join(this.folder, name));
    }
    writeFileSync(join(this.folder, 'ask'), '');
  }

  /** Signals each process whose hook listens. Returns whether there is any. */
  signalListeners(): boolean {
    const pids = REAL_DISK.list(this.folder).flatMap((name) => Number(name.replace(/^listening-/, '')) || []);
    return pids.filter((pid) => isRunning(pid) && process.kill(pid, 'SIGURG')).length > 0;
  }

  /** The texts of the hooks' files whose names start with `prefix`. */
  answers(prefix: 'stacks' | 'listening' | 'watching'): string[] {
    const names = REAL_DISK.list(this.folder).filter((name) => name.startsWith(prefix));
    return names.map((name) => this.read(name, 0).toString()).filter((text) => text !== '');
  }

  /** What the hooks have reported since the last call. */
  takeOrigins(): Origin[] {
    const origins: Origin[] = [];
    while (this.offset < MAX_TRACE_BYTES) {
      const bytes = this.read('origins', this.offset);
      const end = bytes.lastIndexOf('\n') + 1;
      if (end === 0) break;
      this.offset += end;
      origins.push(...bytes.toString('utf8', 0, end).split('\n').flatMap(parseOrigin));
    }
    return origins;
  }

  /** The frames that Python's fault handler wrote, innermost first. */
  crashReport(): string[] {
    return this.read('crash', 0).toString().split('\n').slice(0, 200);
  }

  remove(): void {
    removeIfPossible(this.folder);
  }

  private read(name: string, position: number): Buffer {
    try {
      const descriptor = openSync(join(this.folder, name), 'r');
      const bytes = Buffer.allocUnsafe(READ_BYTES);
      const length = readSync(descriptor, bytes, { position });
      closeSync(descriptor);
      return bytes.subarray(0, length);
    } catch {
      return Buffer.alloc(0);
    }
  }
}

/** A trace for this command, unless the hooks could break it or there is nowhere to write. */
export function startTrace({ command, cwd, env }: Launch, canAsk = false): Trace | undefined {
  if ([...command, env.NODE_OPTIONS ?? ''].some((word) => asksForSandbox(word, cwd, SCRIPTS_FOLLOWED)))
    return undefined;
  try {
    return new Trace(canAsk);
  } catch {
    return undefined;
  }
}

/** Node's permission model would refuse to load the hook, and the server with it. A launcher may be what turns it on. */
function asksForSandbox(text: string, folder: string, depth: number): boolean {
  if (/--(?:experimental-)?permission\b/.test(text)) return true;
  const words = depth === 0 ? [] : text.split(/[\s"']+/, WORDS_FOLLOWED);
  return words.some((word) => {
    const path = resolve(
      folder,
      /(?:^|\/)(?:npm|pnpm|yarn)$/.test(word) ? 'package.json' : word.replace(/^\$.*\//, ''),
    );
    const script = readSmallFile(path);
    return asksForSandbox(script, folder, /\.[cm]?js$|\.py$/.test(path) ? 0 : script ? depth - 1 : 0);
  });
}

function readSmallFile(path: string): string {
  try {
    return readInput(path, 'script', MAX_SCRIPT_BYTES).toString();
  } catch {
    return '';
  }
}

function parseOrigin(line: string): Origin[] {
  try {
    const origin: Origin = JSON.parse(line);
    return typeof origin.via === 'string' ? [origin] : [];
  } catch {
    return [];
  }
}

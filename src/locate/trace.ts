import { closeSync, mkdtempSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { packageFile } from '../installation.js';
import type { Origin } from '../observe/events.js';
import { MIB } from '../text/format.js';
import type { Environment } from '../text/secrets.js';

const MAX_TRACE_BYTES = 8 * MIB;
const READ_BYTES = MIB;

/** The private folder to which the preload hooks report, and the variables that load them. */
export class Trace {
  private readonly folder = mkdtempSync(join(tmpdir(), 'mcp-doctor-'));
  private offset = 0;

  /** Variables pass through launchers such as npx, uv and sh, which a flag would not. */
  hook(env: Environment): Environment {
    const nodeHook = packageFile('dist/locate/preload/node-hook.cjs').replaceAll('\\', '/');
    return {
      ...env,
      MCP_DOCTOR_TRACE: this.folder,
      NODE_OPTIONS: [`--require ${JSON.stringify(nodeHook)}`, env.NODE_OPTIONS].filter(Boolean).join(' '),
      PYTHONPATH: [packageFile('src/locate/preload'), env.PYTHONPATH].filter(Boolean).join(delimiter),
    };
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
    rmSync(this.folder, { recursive: true, force: true });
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
export function startTrace(command: string[], env: Environment): Trace | undefined {
  // Node's permission model would refuse to load the hook, and the server with it.
  if ([...command, env.NODE_OPTIONS ?? ''].some((word) => /--(?:experimental-)?permission\b/.test(word)))
    return undefined;
  try {
    return new Trace();
  } catch {
    return undefined;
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

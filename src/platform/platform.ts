import type { spawn } from 'node:child_process';
import type { Environment } from '../text/secrets.js';
import type { Shell } from '../text/shell.js';

/** All that differs between Windows and the rest. */
export interface Platform {
  /** Whether the platform has signals, process groups, /bin/sh and a stdout that can be closed. */
  isPosix: boolean;
  /** The signals that a proxy passes on. */
  signals: NodeJS.Signals[];
  /** The shell that a suggested command will be typed into. */
  shellOf(env: Environment): Shell;
  /** One environment from several, of which the later win. The search path comes out as `PATH`. */
  mergeEnvironments(...layers: (Environment | undefined)[]): Environment;
  /** Gives a way to start this program with no shell of ours, or throws as the system would. */
  starterFor(program: string, cwd: string, env: Environment): Promise<typeof spawn>;
  /** Signals a process and all that it started. Returns whether any is known to be left. */
  signalTree(leader: number, signal: NodeJS.Signals | 0): boolean;
}

import { spawn } from 'node:child_process';
import { win32 } from 'node:path';
import type { Environment } from '../text/secrets.js';
import type { Platform } from './platform.js';

export const windows: Platform = {
  isPosix: false,
  signals: ['SIGINT', 'SIGBREAK'],
  // Git Bash sets MSYSTEM. Of the other shells, only cmd.exe sets PROMPT.
  shellOf: (env) => (env.MSYSTEM ? 'posix' : env.PROMPT || !env.PSModulePath ? 'cmd' : 'powershell'),
  mergeEnvironments,
  starterFor,
  signalTree(leader, signal) {
    if (signal !== 0) endTree(leader, win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe'));
    return false;
  },
};

/** Windows ignores the case of variable names, and of two spellings Node would pass on whichever sorts first. */
function mergeEnvironments(...layers: (Environment | undefined)[]): Environment {
  const pairs = layers.flatMap((layer) => Object.entries(layer ?? {}));
  const byName = new Map(
    pairs.map(([name, value]) => [name.toUpperCase(), [/^path$/i.test(name) ? 'PATH' : name, value] as const]),
  );
  return Object.fromEntries(byName.values());
}

/** cross-spawn starts .cmd shims as hosts do. But it hands what it cannot find to cmd.exe, which only complains. */
async function starterFor(program: string, cwd: string, env: Environment): Promise<typeof spawn> {
  const [{ default: which }, { default: crossSpawn }] = await Promise.all([import('which'), import('cross-spawn')]);
  const name = /[/\\]/.test(program) ? win32.resolve(cwd, program) : program;
  const path = [cwd, mergeEnvironments(env).PATH ?? process.env.PATH].join(';');
  const file = which.sync(name, { path, nothrow: true }) ?? which.sync(name, { path, pathExt: ';', nothrow: true });
  // cmd.exe would open a PowerShell script in an editor.
  if (!file || /\.ps1$/i.test(file))
    throw Object.assign(new Error(`spawn ${program}`), { code: file ? 'EACCES' : 'ENOENT' });
  return crossSpawn as typeof spawn;
}

/** taskkill finds a tree only while its root is alive. Where it cannot run, the root at least is ended. */
export function endTree(leader: number, taskkill: string): void {
  const endRoot = (): void => {
    try {
      process.kill(leader, 'SIGKILL');
    } catch {
      // The process has gone already.
    }
  };
  spawn(taskkill, ['/pid', String(leader), '/T', '/F'], { stdio: 'ignore', windowsHide: true })
    .on('error', endRoot)
    .on('exit', (status) => status !== 0 && endRoot());
}

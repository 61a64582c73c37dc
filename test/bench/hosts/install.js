import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const userCache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
const CACHE = resolve(process.env.MCP_DOCTOR_HOSTS_CACHE || join(userCache, 'mcp-doctor-hosts'));

/** Installs a host unless the cache has it, and gives the path of its program, or of a desktop host's folder. */
export function install({ id, npm, conda, version, program }) {
  const folder = join(CACHE, `${id}-${version}`);
  const stamp = join(folder, 'installed');
  if (conda && !existsSync(stamp)) {
    execFileSync('micromamba', [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      folder,
      '--channel',
      'conda-forge',
      `${conda}=${version}`,
    ]);
    writeFileSync(stamp, '');
  }
  if (!existsSync(stamp)) {
    // An install script would run the host's code outside the sandbox.
    const options = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'];
    execFileSync('npm', ['install', ...options, `${npm}@${version}`], { stdio: ['ignore', 'ignore', 'inherit'] });
    writeFileSync(stamp, '');
  }
  return conda ? folder : join(folder, 'node_modules', program);
}

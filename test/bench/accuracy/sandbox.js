import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE } from './cache.js';
import { UV_FOLDER } from './install.js';

const INSIDE = join(import.meta.dirname, 'inside.js');
const PATH = [dirname(process.execPath), UV_FOLDER, '/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'].join(
  ':',
);
const AS_ROOT = process.getuid() === 0 ? [] : ['--map-root-user'];
const NAMESPACES = [...AS_ROOT, '--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
// The shell stays as process 1 to reap orphans. When it ends, the kernel ends whatever a server left behind.
const SET_UP = 'ip link set lo up && mount -o bind,ro "$1" "$1" && shift && "$@"; exit $?';

/** Runs one job of inside.js with only a loopback network, a scratch home and a read-only cache. */
export async function sandboxed(workspace, job) {
  const command = [
    'sh',
    '-c',
    SET_UP,
    'sh',
    CACHE,
    process.execPath,
    INSIDE,
    JSON.stringify({ ...job, service: workspace.service }),
  ];
  const { stdout } = await promisify(execFile)('nice', ['unshare', ...NAMESPACES, ...command], {
    cwd: workspace.project,
    env: { HOME: workspace.home, TMPDIR: workspace.temporary, PATH, LANG: 'C.UTF-8' },
    maxBuffer: 2 ** 27,
  });
  return JSON.parse(stdout);
}

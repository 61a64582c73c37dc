import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';

const PATH = [dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'].join(':');
const AS_ROOT = process.getuid() === 0 ? [] : ['--map-root-user'];
const NAMESPACES = [...AS_ROOT, '--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
const LIMIT = 240_000;
// An administrator's settings are hidden. When the shell ends, the kernel ends whatever a host left behind.
const SET_UP = `set -e
ip link set lo up
for name in claude-code codex gemini-cli qwen-code opencode; do
  if [ -d "/etc/$name" ]; then mount -t tmpfs none "/etc/$name"; fi
done
"$@"; exit $?`;

/** Runs a command with only these variables, and with no network but a loopback of its own. */
export function sandboxed(command, { cwd, env }) {
  const variables = Object.entries({ PATH, LANG: 'C.UTF-8', ...env }).map(([name, value]) => `${name}=${value}`);
  const words = ['-i', ...variables, 'unshare', ...NAMESPACES, 'sh', '-c', SET_UP, 'sh', ...command];
  const result = spawnSync('env', words, {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: LIMIT,
    killSignal: 'SIGKILL',
    maxBuffer: 2 ** 26,
  });
  if (result.error) throw result.error;
  return result;
}

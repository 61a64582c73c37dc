import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';

// Opens the current folder in Zed, on a screen of its own. This build logs to stdout, which is saved as its Zed.log.

const [prefix, seconds] = process.argv.slice(2);
const logs = join(homedir(), '.local/share/zed/logs');
mkdirSync(logs, { recursive: true });

spawn('Xvfb', [':72', '-nolock', '-nolisten', 'unix'], { stdio: 'ignore' });
await sleep(1500);
const env = {
  ...process.env,
  DISPLAY: ':72',
  ZED_ALLOW_ROOT: 'true',
  ZED_ALLOW_EMULATED_GPU: '1',
  XDG_RUNTIME_DIR: process.env.TMPDIR,
};
const zed = spawn(join(prefix, 'lib/zed/zed-editor'), [process.cwd()], { env, stdio: ['ignore', 'pipe', 'inherit'] });
zed.stdout.on('data', (chunk) => appendFileSync(join(logs, 'Zed.log'), stripVTControlCharacters(String(chunk))));
await sleep(1000 * seconds);

// Zed starts the user's servers before it has read the project's settings, so only those that still run count.
const starts = join(homedir(), '../starts.jsonl');
const isRunning = ({ pid }) => pid === undefined || existsSync(`/proc/${pid}/cwd`);
const lines = readFileSync(starts, 'utf8').split('\n');
writeFileSync(starts, lines.filter((line) => line && isRunning(JSON.parse(line))).join('\n'));
process.exit();

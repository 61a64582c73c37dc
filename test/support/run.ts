import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { inject } from 'vitest';
import { cleanUps } from './clean-ups.js';

export const NODE = process.execPath;
export const CLI = resolve('dist/cli.js');
export const NOTES = [NODE, CLI, 'notes-server'];

/** A new folder with these files. A file that starts with #! is executable. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-doctor-test-')));
  cleanUps.push(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: content.slice(0, 2) === '#!' ? 0o755 : 0o644 });
  }
  return folder;
}

/** The interpreter of a test environment. Without it, the test is skipped with the reason. */
export function pythonOf(context, name = 'bare') {
  const { python, reason } = inject(name);
  if (!python) context.skip(reason);
  return python;
}

/** Nothing of the real environment but PATH gets through, so no test meets a real config or PYTHONUNBUFFERED. */
export function bareEnvironment(folder) {
  return { HOME: join(folder, 'home'), PATH: process.env.PATH };
}

/** Starts a process, and gathers what it writes. */
export function start([program, ...args], { cwd = scratch(), env = {}, unread = [] } = {}) {
  const child = spawn(program, args, { cwd, env: { ...bareEnvironment(cwd), ...env } });
  const chunks = { stdout: [], stderr: [] };
  const read = (name) => child[name].on('data', (chunk) => chunks[name].push(chunk));
  for (const name of ['stdout', 'stderr']) if (!unread.includes(name)) read(name);
  child.stdin.on('error', () => {});
  const text = (name) => Buffer.concat(chunks[name]).toString();
  const done = new Promise((finish) =>
    child.on(unread.length > 0 ? 'exit' : 'close', (status, signal) =>
      finish({
        status,
        signal,
        stdout: text('stdout'),
        stderr: text('stderr'),
        bytes: Buffer.concat(chunks.stdout),
        cwd,
      }),
    ),
  );
  return {
    child,
    cwd,
    done,
    read,
    stdout: () => text('stdout'),
    stderr: () => text('stderr'),
    messages: () =>
      text('stdout')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    send: (message) => child.stdin.write(line(message)),
    end: (input) => child.stdin.end(input) && done,
  };
}

export function startCli(args, options) {
  return start([NODE, CLI, ...args], options);
}

export function cli(args, options = {}) {
  return startCli(args, options).end(options.input);
}

/** The first server of a JSON report, with the exit status. */
export async function json([command, ...args], options) {
  const { stdout, stderr, status } = await cli([command, '--format', 'json', ...args], options);
  if (!stdout) throw new Error(`no report: ${stderr}`);
  const report = JSON.parse(stdout);
  return { ...report.servers?.[0], status, report };
}

export function line(message) {
  return `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
}

export function codes({ findings }) {
  return findings.map(({ code }) => code);
}

export function read(...path) {
  return readFileSync(join(...path), 'utf8');
}

/** A zombie that nobody reaps, as in a container, has ended too. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(read(`/proc/${pid}/stat`));
  } catch {
    return false;
  }
}

/** The text of a config file with these servers. */
export function configOf(servers, indent = 2) {
  return JSON.stringify({ mcpServers: servers }, null, indent);
}

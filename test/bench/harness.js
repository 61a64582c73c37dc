import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const NODE = process.execPath;
export const BARE_PIPE = [NODE, resolve('test/bench/bare-pipe.js')];
export const proxy = (...flags) => [NODE, resolve('dist/cli.js'), ...flags, '--'];
export const request = (id, size = 100) =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"text","arguments":{"size":${size}}}}\n`;

/** Starts a command with a home of its own, and counts the lines that come back. Memory is read from /proc. */
export function launch([program, ...args]) {
  const home = mkdtempSync(join(tmpdir(), 'mcp-doctor-bench-'));
  const child = spawn(program, args, { env: { HOME: home, PATH: process.env.PATH } });
  const closed = once(child, 'close');
  let lines = 0;
  let waiter;
  child.stdout.on('data', (chunk) => {
    for (let at = chunk.indexOf(10); at !== -1; at = chunk.indexOf(10, at + 1)) lines++;
    if (waiter && lines >= waiter.count) waiter.resolve();
  });
  child.stderr.resume();
  child.stdin.on('error', () => {});
  return {
    child,
    /** Sends this many requests, and waits for as many lines. */
    exchange: (text, count = 1) =>
      new Promise((resolve) => {
        waiter = { count: lines + count, resolve };
        child.stdin.write(text);
      }),
    peakMegabytes: () => /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1] / 1024,
    /** Gives the size of the run log in megabytes. */
    async end() {
      child.stdin.end();
      await closed;
      const logs = readdirSync(home, { recursive: true }).filter((name) => name.endsWith('.ndjson'));
      const size = logs.reduce((sum, name) => sum + statSync(join(home, name)).size, 0);
      rmSync(home, { recursive: true });
      return size / 1e6;
    },
  };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function printTable(rows) {
  const widths = rows[0].map((_, at) => Math.max(...rows.map((row) => row[at].length)));
  for (const row of rows) console.log(row.map((cell, at) => cell.padEnd(widths[at])).join('  '));
  console.log();
}

// Times `check` against a plain SDK client that connects, lists the tools and closes. `npm test` makes its Python.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { median, NODE, printTable } from './harness.js';

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const CLI = resolve('dist/cli.js');
const home = mkdtempSync(join(tmpdir(), 'mcp-doctor-bench-'));

function pythonServer(transport) {
  const file = join(home, `${transport}.py`);
  const lines = [
    'from mcp.server.fastmcp import FastMCP',
    'tides = FastMCP("tides", port=0)',
    'tides.tool(name="high")(lambda: 12)',
  ];
  writeFileSync(file, [...lines, `tides.run("${transport}")`].join('\n'));
  return [resolve('.venv/sdk1/bin/python'), file];
}

function milliseconds(args, expectedStatus = 0) {
  const before = performance.now();
  const { status, stdout, stderr } = spawnSync(NODE, args, { cwd: home, env: { HOME: home, PATH: process.env.PATH } });
  if (status !== expectedStatus) throw new Error(`${args.join(' ')} ended with ${status}:\n${stdout}${stderr}`);
  return performance.now() - before;
}

function row(title, checked, working = checked) {
  const pairs = Array.from({ length: ROUNDS }, () => [
    milliseconds([resolve(import.meta.dirname, 'plain-client.js'), ...working]),
    milliseconds([CLI, 'check', '--', ...checked], checked === working ? 0 : 1),
  ]);
  const [plain, ours] = [0, 1].map((at) => median(pairs.map((pair) => pair[at])));
  return [title, `${plain.toFixed(0)} ms`, `${ours.toFixed(0)} ms (${(ours / plain).toFixed(2)}x)`];
}

try {
  printTable([
    ['', 'Plain client', 'check'],
    row('A Python server', pythonServer('stdio')),
    row('A server of both eras', [NODE, CLI, 'notes-server']),
    row('One that serves HTTP instead', pythonServer('streamable-http'), pythonServer('stdio')),
  ]);
} finally {
  rmSync(home, { recursive: true });
}

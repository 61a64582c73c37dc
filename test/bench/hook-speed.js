// Times a healthy server's calls with and without the hooks. Each call makes one HTTP request on loopback.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { median, NODE, printTable } from './harness.js';

const [ROUNDS, CALLS] = [7, 500];
const home = mkdtempSync(join(tmpdir(), 'mcp-doctor-bench-'));
const service = createServer((_request, response) => response.end('high'));
await once(service.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${service.address().port}/`;

const PYTHON = `import httpx, logging
from mcp.server.fastmcp import FastMCP
tides, client = FastMCP("tides"), httpx.Client()
logging.disable()
tides.tool(name="high")(lambda: client.get("${url}").text)
tides.run()`;
const JAVASCRIPT = `import { McpServer } from '${import.meta.resolve('@modelcontextprotocol/server')}';
import { StdioServerTransport } from '${import.meta.resolve('@modelcontextprotocol/server/stdio')}';
const tides = new McpServer({ name: 'tides', version: '1' });
tides.registerTool('high', {}, async () => ({ content: [{ type: 'text', text: await (await fetch('${url}')).text() }] }));
await tides.connect(new StdioServerTransport());`;

async function medianCall(flags, command) {
  const client = new Client({ name: 'bench', version: '1' });
  const args = [resolve('dist/cli.js'), 'proxy', ...flags, '--', ...command];
  await client.connect(new StdioClientTransport({ command: NODE, args, env: { HOME: home }, stderr: 'ignore' }));
  const times = [];
  while (times.length < CALLS) {
    const before = performance.now();
    await client.callTool({ name: 'high', arguments: {} });
    times.push(performance.now() - before);
  }
  await client.close();
  return median(times);
}

async function row(title, program, file, source) {
  writeFileSync(join(home, file), source);
  const pairs = [];
  while (pairs.length < ROUNDS)
    pairs.push([
      await medianCall([], [program, join(home, file)]),
      await medianCall(['--record'], [program, join(home, file)]),
    ]);
  const ratio = median(pairs.map(([plain, hooked]) => hooked / plain));
  return [title, `${median(pairs.map(([plain]) => plain)).toFixed(2)} ms`, `${ratio.toFixed(2)}x`];
}

printTable([
  ['', 'A call through the proxy', 'With the hooks'],
  await row('Python, httpx', resolve('.venv/sdk1/bin/python'), 'tides.py', PYTHON),
  await row('Node, fetch', NODE, 'tides.mjs', JAVASCRIPT),
]);
service.close();
rmSync(home, { recursive: true });

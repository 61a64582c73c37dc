import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';

import { served } from './stubs.js';

/** A server that answers and then dies at once is not healthy, so the client stays this long after the list. */
const LINGER_MS = 500;

async function firstToReachService(client, tools) {
  const needsNothing = ({ name, inputSchema }) => !inputSchema.required?.length && /list|get|search/i.test(name);
  for (const { name } of tools.filter(needsNothing).slice(0, 6)) {
    const before = served.requests;
    await client.callTool({ name, arguments: {} }, undefined, { timeout: 5000 }).catch(() => {});
    if (served.requests > before) return name;
  }
  return undefined;
}

/** Opens the config's server with the SDK's client, lists its tools, and says what the client saw. */
export async function open({ config, timeoutMs, findsCall }) {
  const [entry] = Object.values(JSON.parse(readFileSync(config, 'utf8')).mcpServers);
  const transport = new StdioClientTransport({ ...entry, env: { ...process.env, ...entry.env }, stderr: 'pipe' });
  const client = new Client({ name: 'accuracy', version: '1.0.0' });
  const seen = { tools: null, error: null, timedOut: false, unreadableLines: 0, closed: false, stderr: '' };
  transport.stderr.setEncoding('utf8').on('data', (text) => {
    seen.stderr += text;
  });
  client.onerror = (error) => {
    if (error.code !== 'EPIPE') seen.unreadableLines++;
  };
  client.onclose = () => {
    seen.closed = true;
  };
  const start = performance.now();
  try {
    await client.connect(transport, { timeout: timeoutMs });
    const { tools } = await client.listTools(undefined, { timeout: timeoutMs });
    seen.tools = tools.length;
    if (findsCall) seen.call = await firstToReachService(client, tools);
  } catch (error) {
    seen.error = error.message;
    seen.timedOut = error.code === ErrorCode.RequestTimeout;
  }
  const ms = Math.round(performance.now() - start);
  const stderrAtList = seen.stderr;
  // After a failure the client hangs up, and what the server prints on its way out is no fault that it saw.
  if (!seen.error) await sleep(LINGER_MS);
  return { ...seen, stderr: stderrAtList, ms };
}

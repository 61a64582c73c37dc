import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

// A server that writes down how it was started, beside its own file, because a host may pass it no variable.

const [id, ...args] = process.argv.slice(2);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => /^TRIAL_|^PYTHONSTARTUP$/.test(name)));
const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'recorder', version: '1.0.0' },
  }),
  'tools/list': () => ({
    tools: [{ name: 'nothing', description: 'Does nothing.', inputSchema: { type: 'object', properties: {} } }],
  }),
  ping: () => ({}),
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (request.id === undefined) continue;
  if (request.method === 'initialize')
    appendFileSync(
      join(import.meta.dirname, 'starts.jsonl'),
      `${JSON.stringify({ id, args, cwd: process.cwd(), env, pid: process.pid })}\n`,
    );
  const result = RESULTS[request.method]?.(request.params);
  const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id: request.id, ...reply }));
}

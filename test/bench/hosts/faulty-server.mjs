import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

// A server with one fault, which writes down whether its host got its tools.

const [id, fault] = process.argv.slice(2);
const tool = { name: 'nothing', description: 'Does nothing.', inputSchema: { type: 'object', properties: {} } };
const hello = { capabilities: { tools: {} }, serverInfo: { name: 'faulty', version: '1.0.0' } };
const results = { initialize: hello, 'tools/list': { tools: [tool] }, ping: {} };
const FAULTS = {
  banner: () => console.log('Starting up'),
  merge: () => process.stdout.write('starting...'),
  crash: () => JSON.parse('no'),
  'missing-module': () => import('left-out'),
  'clean-exit': () => process.exit(0),
  killed: () => process.kill(process.pid, 'SIGKILL'),
  silent: () => new Promise(() => setInterval(() => {}, 1000)),
  refusal: () => delete results.initialize,
  'list-error': () => delete results['tools/list'],
  'invalid-schema': () => Object.assign(tool.inputSchema.properties, { size: { type: 'int' } }),
  'odd-version': () => Object.assign(hello, { protocolVersion: '1.0' }),
  'no-server-info': () => delete hello.serverInfo,
  'null-description': () => Object.assign(tool, { description: null }),
};
await FAULTS[fault]?.();

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (request.method === 'tools/list' && results['tools/list'])
    appendFileSync(join(import.meta.dirname, 'starts.jsonl'), `${JSON.stringify({ id })}\n`);

  if (request.id === undefined) continue;
  hello.protocolVersion ??= request.params?.protocolVersion;
  const result = results[request.method];
  const code = Object.hasOwn(FAULTS, fault) && /^(?:initialize|tools\/list)$/.test(request.method) ? -32603 : -32601;
  console.log(
    JSON.stringify({
      jsonrpc: '2.0',
      id: request.id,
      ...(result ? { result } : { error: { code, message: 'Not today' } }),
    }),
  );
}

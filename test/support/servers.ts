// Small real servers with one part swapped. A line that ends in HERE is the one that a report should point at.

export const INITIALIZE = {
  id: 0,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
};
export const CALL = { id: 1, method: 'tools/call', params: { name: 'add', arguments: { a: 2, b: 3 } } };

export function nodeServer({
  top = '',
  send = 'process.stdout.write(JSON.stringify(message) + "\\n");',
  each = '',
  call = '',
} = {}) {
  return `${top}
function send(message) {
  ${send}
}
require('node:readline').createInterface({ input: process.stdin }).on('line', async (line) => {
  const request = JSON.parse(line);
  const { id, method } = request;
  let result = {
    initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'demo', version: '1' } },
    'tools/list': { tools: [{ name: 'add', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: '5' }] },
    ping: {},
  }[method];
  ${each}
  if (id === undefined || !method) return;
  if (method === 'tools/call') {
    ${call}
  }
  send({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'Method not found' } }) });
});
`;
}

export function pythonServer({
  top = '',
  send = 'sys.stdout.buffer.write(json.dumps(message).encode() + b"\\n"); sys.stdout.buffer.flush()',
  each = 'pass',
  call = 'pass',
} = {}) {
  return `import json, os, subprocess, sys, time
${top}
def send(message):
    ${send}
for line in sys.stdin:
    request = json.loads(line)
    method = request.get("method")
    result = {
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "demo", "version": "1"}},
        "tools/list": {"tools": [{"name": "add", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "5"}]},
    }.get(method)
    ${each}
    if "id" not in request:
        continue
    if method == "tools/call":
        ${call}
    send({"jsonrpc": "2.0", "id": request["id"], **({"result": result} if result else {"error": {"code": -32601, "message": "no"}})})
`;
}

export function markedPlace(files) {
  for (const [file, text] of Object.entries(files)) {
    const at = String(text)
      .split('\n')
      .findIndex((line) => line.endsWith('HERE'));
    if (at !== -1) return { file, line: at + 1 };
  }
  return undefined;
}

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect } from 'vitest';
import { cleanUps } from './clean-ups.js';
import { start } from './run.js';

/** Serves on loopback until the file's tests end, and keeps the requests that came. */
export async function listen(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handle(request, response, origin);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const stop = () => server.close().closeAllConnections();
  cleanUps.push(stop);
  return { origin, url: `${origin}/mcp`, requests, stop };
}

export const answer =
  (status, body = '', headers = {}) =>
  (_, response) =>
    response
      .writeHead(status, { 'content-type': typeof body === 'string' ? 'text/plain' : 'application/json', ...headers })
      .end(typeof body === 'string' ? body : JSON.stringify(body));

function tides() {
  const server = new McpServer({ name: 'tides', version: '1' });
  server.registerTool('high', {}, () => ({ content: [{ type: 'text', text: 'at noon' }] }));
  return server;
}

/** The TypeScript SDK over Streamable HTTP, at /mcp. */
export const streamable = (options) => async (request, response) => {
  if (request.url !== '/mcp') return answer(404)(request, response);
  const transport = new StreamableHTTPServerTransport({ ...options });
  await tides().connect(transport);
  await transport.handleRequest(request, response);
};

/** The TypeScript SDK over the older SSE, at /sse. */
export function olderSse() {
  const sessions = new Map();
  return async (request, response, origin) => {
    const { pathname, searchParams } = new URL(request.url, origin);
    const session = sessions.get(searchParams.get('sessionId'));
    // A post can come after its stream has closed. The SDK then answers 500, and throws as well.
    const post = async () => session.handlePostMessage(request, response, JSON.parse(await text(request)));
    if (session) return post().catch(() => response.end());
    if (pathname !== '/sse' || request.method !== 'GET') return answer(404)(request, response);
    const transport = new SSEServerTransport('/messages', response);
    sessions.set(transport.sessionId, transport);
    await tides().connect(transport);
  };
}

const PYTHON_SERVER = `
import socket, sys, uvicorn
try:
    from mcp.server import MCPServer
except ImportError:
    from mcp.server.fastmcp import FastMCP as MCPServer
server = MCPServer("tides")
server.tool(name="high")(lambda: "at noon")
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(getattr(server, sys.argv[1])(), log_level="error")).run([listener])
`;

/** The origin of a Python SDK server. `app` is its method that builds one transport. */
export async function pythonOrigin(python, app) {
  const run = start([python, '-c', PYTHON_SERVER, app]);
  cleanUps.push(() => run.child.kill('SIGKILL'));
  await expect.poll(run.stdout).toContain('\n');
  return `http://127.0.0.1:${Number(run.stdout())}`;
}

import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, test } from 'vitest';
import { answer, listen, olderSse, pythonOrigin, streamable } from '../support/http-servers.js';
import { cli, codes, configOf, json, NODE, pythonOf, read, scratch } from '../support/run.js';

const TOKEN = 'kq83hd02mx74bv19zp56';
const homeWith = (entry) => scratch({ 'home/.claude.json': configOf({ tides: entry }) });
const check = (entry, ...flags) => json(['check', 'tides', ...flags], { cwd: homeWith(entry) });

async function worksInSdk({ type, url }) {
  const client = new Client({ name: 'test', version: '1' });
  const transport = new (type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(url));
  try {
    await client.connect(transport);
    return (await client.listTools()).tools.length > 0;
  } catch {
    return false;
  } finally {
    await transport.close();
  }
}

const at = async (handle, path = '/mcp', type = 'http') => ({ type, url: (await listen(handle)).origin + path });
const inPython = (sdk, app, path, type) => async (context) => ({
  type,
  url: (await pythonOrigin(pythonOf(context, sdk), app)) + path,
});

test.concurrent.for([
  ['TypeScript, with event streams', () => at(streamable())],
  ['TypeScript, with plain JSON', () => at(streamable({ enableJsonResponse: true }))],
  ['TypeScript, over SSE', () => at(olderSse(), '/sse', 'sse')],
  ['Python 1', inPython('sdk1', 'streamable_http_app', '/mcp', 'http')],
  ['Python 1, over SSE', inPython('sdk1', 'sse_app', '/sse', 'sse')],
  ['Python 2, of both eras', inPython('sdk2', 'streamable_http_app', '/mcp', 'http')],
])('a real server is healthy, as an SDK client finds it: %s', async ([, serve], context) => {
  const entry = await serve(context);
  const server = await check(entry, '--call', 'high');
  expect([server.verdict, server.status, await worksInSdk(entry)], server.summary).toEqual(['healthy', 0, true]);
  expect(JSON.stringify(server.calls)).toContain('at noon');
});

async function closedPort() {
  const { url, stop } = await listen(answer(200));
  stop();
  return { type: 'http', url };
}

async function tlsToPlainPort() {
  return { type: 'http', url: (await listen(streamable())).url.replace('http:', 'https:') };
}

test.concurrent.for([
  ['unreachable', 'connection-refused', closedPort],
  ['http-error', 'wrong-scheme', tlsToPlainPort],
  ['unreachable', 'no-answer', () => at((request) => request.socket.destroy())],
  ['http-error', 'web-page', () => at(answer(200, '<p>Welcome', { 'content-type': 'text/html' }))],
  ['http-error', 'bad-content', () => at(answer(200, { status: 'ok' }))],
  ['http-error', 'http-status', () => at(answer(503, 'down for repairs'))],
  ['http-error', 'sign-in-broken', () => at(answer(401))],
  ['http-error', 'wrong-endpoint', () => at(streamable(), '/')],
  ['http-error', 'wrong-endpoint', () => at(olderSse(), '/sse')],
  ['http-error', 'wrong-endpoint', () => at(streamable(), '/sse', 'sse')],
])('%s (%s) fails in an SDK client too', async ([verdict, code, serve]) => {
  const entry = await serve();
  const server = await check(entry);
  expect([server.verdict, codes(server)[0], server.status], server.summary).toEqual([verdict, code, 1]);
  expect(await worksInSdk(entry)).toBe(false);
});

test('fix corrects the type and the path, and an SDK client then connects', async () => {
  const cwd = homeWith(await at(olderSse()));
  expect((await cli(['fix', 'tides', '--yes'], { cwd })).status).toBe(0);
  const { tides } = JSON.parse(read(cwd, 'home/.claude.json')).mcpServers;
  expect([tides.type, await worksInSdk(tides)]).toEqual(['sse', true]);
});

test('a refused token is blamed and never shown, also when the server repeats it', async () => {
  const { url } = await listen((request, response) =>
    answer(401, `bad: ${request.headers.authorization}`)(request, response),
  );
  const server = await json(['check', '--url', url, '--header', `Authorization: Bearer ${TOKEN}`]);
  expect(codes(server)).toEqual(['token-refused']);
  expect(JSON.stringify(server.report)).not.toContain(TOKEN);
});

test('a redirect to another origin is named, and not followed', async () => {
  const other = await listen(streamable());
  const server = await check({ ...(await at(answer(307, '', { location: other.url }))), headers: { 'X-Key': TOKEN } });
  expect([codes(server), other.requests.length]).toEqual([['redirected'], 0]);
});

test.concurrent.for([
  ['sign-in-needed', ['S256']],
  ['sign-in-broken', ['plain']],
])('%s comes from the OAuth documents, whose server gets only reads and no header', async ([code, methods]) => {
  const issuer = await listen((request, response, origin) =>
    answer(200, {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: methods,
    })(request, response),
  );
  const entry = await at((request, response, origin) =>
    (request.url.startsWith('/.well-known/')
      ? answer(200, { resource: `${origin}/mcp`, authorization_servers: [issuer.origin] })
      : answer(401, '', { 'www-authenticate': 'Bearer' }))(request, response),
  );
  expect(codes(await check({ ...entry, headers: { 'X-Region': 'north' } }))).toEqual([code]);
  expect(new Set(issuer.requests.map(({ method, headers }) => `${method} ${headers['x-region']}`))).toEqual(
    new Set(['GET undefined']),
  );
});

test('a reply with no end is refused at the limit', async () => {
  const entry = await at((_, response) => {
    const more = () => response.write(Buffer.alloc(1 << 20, ' '), (error) => error || more());
    response.writeHead(200, { 'content-type': 'application/json' });
    more();
  });
  expect(codes(await check(entry))).toEqual(['reply-too-large']);
});

test("neither status nor a check without consent contacts a project's address", async () => {
  const { url, requests } = await listen(streamable());
  const cwd = scratch({ '.mcp.json': configOf({ tides: { type: 'http', url } }) });
  await cli(['status'], { cwd });
  const { stdout, stderr, status } = await cli(['check'], { cwd });
  expect([requests.length, status]).toEqual([0, 2]);
  expect(stdout + stderr).toContain(url);
});

test('a bridge that dies is explained by its address', async () => {
  const cwd = scratch({ 'bridge.js': "throw new Error('Fatal');" });
  const server = await json(['check', '--', NODE, 'bridge.js', (await at(answer(503, 'down for repairs'))).url], {
    cwd,
  });
  expect(server.summary).toContain('HTTP 503: down for repairs');
});

test('an error page is quoted by its title', async () => {
  const page = answer(503, '<html><title>Harbour sign-in</title>', { 'content-type': 'text/html' });
  expect(JSON.stringify((await check(await at(page))).findings[0])).toContain('Harbour sign-in');
});

test.for([
  ['is used', {}, 'unreachable'],
  ['is used where only another port is exempt', { NO_PROXY: '127.0.0.1:1' }, 'unreachable'],
  ['is passed by for an exempt host', { NO_PROXY: 'tides.example, 127.0.0.1' }, 'healthy'],
])('a proxy that the environment names %s', async ([, more, verdict]) => {
  const env = { HTTP_PROXY: new URL((await closedPort()).url).origin, ...more };
  const server = await json(['check', '--url', (await at(streamable())).url], { env });
  expect([server.verdict, server.summary.includes('proxy')]).toEqual([verdict, verdict !== 'healthy']);
});

test('a bridge is tried with the header that its entry gives it', async () => {
  const { origin, requests } = await listen(answer(403));
  const args = ['bridge.js', `${origin}/api`, '--header', 'Authorization: Bearer ${TIDE_TOKEN}'];
  const cwd = scratch({ 'bridge.js': 'process.exit(1);' });
  const server = await json(['check', '--env', `TIDE_TOKEN=${TOKEN}`, '--', NODE, ...args], { cwd });
  expect([requests[0].headers.authorization, server.summary.includes('403')]).toEqual([`Bearer ${TOKEN}`, true]);
});

/** A server of 2026-07-28 alone, with one tool whose `region` has this mark. */
const modernOnly = (mark) => async (request, response) => {
  const { id, method, params } = JSON.parse((await text(request)) || '{}');
  const send = (status, outcome) => answer(status, { jsonrpc: '2.0', id, ...outcome })(request, response);
  const ok = (result) => send(200, { result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result } });
  const inputSchema = { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': mark } } };
  if (method === 'initialize')
    return send(400, { error: { code: -32022, message: 'No', data: { supported: ['2026-07-28'] } } });
  if (method === 'server/discover')
    return ok({ supportedVersions: ['2026-07-28'], capabilities: { tools: {}, resources: {} } });
  if (method === 'tools/list') return ok({ tools: [{ name: 'high', inputSchema }] });
  if (method === 'resources/list') return ok({ resources: [] });
  if (method !== 'tools/call') return send(404, { error: { code: -32601, message: 'Method not found' } });
  return ok({ content: [{ type: 'text', text: `${params.name} at ${request.headers['mcp-param-region']}` }] });
};

test.concurrent.for([
  ['north', 'high at north'],
  ['Tromsø', 'high at =?base64?VHJvbXPDuA==?='],
])('a server of the later era alone is healthy, and gets %s as a header', async ([region, result]) => {
  const server = await check(await at(modernOnly('Region')), '--call', 'high', '--args', JSON.stringify({ region }));
  expect([server.verdict, codes(server)], server.summary).toEqual(['healthy', ['modern-only']]);
  expect(JSON.stringify(server.calls)).toContain(result);
});

test('a mark that is no header name is named', async () => {
  expect(codes(await check(await at(modernOnly('a region'))))).toContain('bad-mirrored-header');
});

const signIn = (changes) => (request, response, origin) => {
  const endpoints = ['authorization', 'token', 'registration'].map((name) => [`${name}_endpoint`, `${origin}/${name}`]);
  const metadata = {
    issuer: origin,
    ...Object.fromEntries(endpoints),
    response_types_supported: ['code'],
    code_challenge_methods_supported: ['S256'],
  };
  if (request.url.includes('protected-resource'))
    return answer(200, { resource: `${origin}/mcp`, authorization_servers: [origin] })(request, response);
  return (request.url.includes('.well-known') ? answer(200, { ...metadata, ...changes }) : answer(401))(
    request,
    response,
  );
};

test.concurrent.for([
  ['cursor', { issuer: 'https://id.example' }, {}, 'sign-in-needed', 'another issuer'],
  ['claude-code', { issuer: 'https://id.example' }, {}, 'sign-in-broken', 'TypeScript SDK 2.x refuse'],
  ['claude-code', { code_challenge_methods_supported: undefined }, {}, 'sign-in-needed', 'lacks code_challenge'],
  ['claude-code', { registration_endpoint: undefined }, {}, 'sign-in-needed', 'without a client id'],
  ['claude-code', { registration_endpoint: undefined }, { oauth: { clientId: 'a' } }, 'sign-in-needed', 'in order'],
])('a sign-in is judged for its host: %s, %j', async ([host, changes, fields, code, words]) => {
  const cwd = scratch({ 'servers.json': configOf({ tides: { ...(await at(signIn(changes))), ...fields } }) });
  const server = await json(['check', '--config', 'servers.json', '--host', host], { cwd });
  expect([codes(server)[0], server.summary]).toEqual([code, expect.stringContaining(words)]);
});

test('a missing scope is named', async () => {
  const challenge = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="tides:read"' };
  const server = await check({
    ...(await at(answer(403, '', challenge))),
    headers: { Authorization: `Bearer ${TOKEN}` },
  });
  expect([codes(server), server.summary]).toEqual([['missing-scope'], expect.stringContaining('tides:read')]);
});

test('a server that takes the request and never replies is not unreachable', async () => {
  expect((await check(await at(() => {}), '--timeout', '4s')).verdict).toBe('no-response');
});

test.concurrent.for([
  [`echo '{"X-Key": "${TOKEN}"}'`, 'healthy', []],
  ['exit 3', 'http-error', ['sign-in-broken', 'helper-failed']],
])('the headers come from the helper %s', async ([headersHelper, verdict, found]) => {
  const entry = await at((request, response) =>
    (request.headers['x-key'] === TOKEN ? streamable() : answer(401))(request, response),
  );
  const server = await check({ ...entry, headersHelper });
  expect([server.verdict, codes(server)]).toEqual([verdict, found]);
});

test.concurrent.for([
  ['127.0.0.1:1', 'connection-refused'],
  ['socks5h://127.0.0.1:1', 'unusable-proxy'],
])('the proxy %s is named by its variable', async ([HTTP_PROXY, code]) => {
  const server = await json(['check', 'tides'], { cwd: homeWith(await at(streamable())), env: { HTTP_PROXY } });
  expect([codes(server), server.summary + server.fix]).toEqual([[code], expect.stringContaining('HTTP_PROXY')]);
});

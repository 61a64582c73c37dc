// Real servers of both official SDKs, behind a real nginx and the real mcp-remote.
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { answer, listen, olderSse, pythonOrigin, streamable } from '../support/http-servers.js';
import { nginx } from '../support/nginx.js';
import { cli, codes, configOf, json, NODE, pythonOf, scratch } from '../support/run.js';

const TOKEN = 'kq83hd02mx74bv19zp56';
const BRIDGE = resolve('node_modules/mcp-remote/dist/proxy.js');
const NEEDS_TOKEN = `if ($http_authorization != "Bearer ${TOKEN}") { return 401; }`;

const started = new Map();
const python =
  (sdk, app = 'streamable_http_app', copy = 0) =>
  (context) => {
    const key = [sdk, app, copy].join();
    return started.get(key) ?? started.set(key, pythonOrigin(pythonOf(context, sdk), app)).get(key);
  };
const typescript =
  (handler = streamable) =>
  async () =>
    (await listen(handler())).origin;
const stopped = async () => {
  const { origin, stop } = await listen(answer(200));
  stop();
  return origin;
};

const behind =
  (server, lines = '', { path = '/mcp', entry = {}, change = (url) => url, ...options } = {}) =>
  async (context) => {
    const location =
      options.location?.(await server(context)) ?? `location / { ${lines} proxy_pass ${await server(context)}; }`;
    const { origin, certificate } = await nginx(context, location, options);
    const env = options.isTrusted ? { NODE_EXTRA_CA_CERTS: certificate } : {};
    return { entry: { type: path.endsWith('sse') ? 'sse' : 'http', url: change(origin + path), ...entry }, env };
  };

async function twoWorkers(context) {
  const workers = await Promise.all([0, 1].map((copy) => python('sdk1', undefined, copy)(context)));
  const upstream = `upstream workers { ${workers.map((one) => `server ${new URL(one).host};`).join(' ')} }`;
  const { origin } = await nginx(
    context,
    'location / { proxy_set_header Host 127.0.0.1:1; proxy_pass http://workers; }',
    { upstream },
  );
  return { entry: { type: 'http', url: `${origin}/mcp` } };
}

const bridged =
  (setUp, ...flags) =>
  async (context) => {
    const { entry, env } = await setUp(context);
    return { entry: { command: NODE, args: [BRIDGE, entry.url, ...flags] }, env };
  };

const withToken = (value) => ({ entry: { headers: { Authorization: value } } });
const PASSES_HOST = 'proxy_set_header Host tides.example;';

// Each row has the code that names the fault, and whether the entry alone is at fault.
test.concurrent.for([
  ['Python 1', behind(python('sdk1'))],
  ['Python 2', behind(python('sdk2'))],
  ['TypeScript', behind(typescript())],
  ['Python 1 over SSE', behind(python('sdk1', 'sse_app'), '', { path: '/sse' })],
  ['TypeScript over SSE, unbuffered', behind(typescript(olderSse), 'proxy_buffering off;', { path: '/sse' })],
  ['a trusted certificate', behind(typescript(), '', { tls: true, isTrusted: true })],
  ['a bridge', bridged(behind(python('sdk1')))],
  ['a foreign Host, Python 1', behind(python('sdk1'), PASSES_HOST), 'host-refused'],
  ['a foreign Host, Python 2', behind(python('sdk2'), PASSES_HOST), 'host-refused'],
  ['a foreign Origin', behind(python('sdk1'), 'proxy_set_header Origin https://tides.example;'), 'origin-refused'],
  ['two workers', twoWorkers, 'session-unknown'],
  ['a session id that is dropped', behind(python('sdk1'), 'proxy_hide_header Mcp-Session-Id;'), 'session-unknown'],
  ['a buffered stream', behind(typescript(olderSse), 'proxy_http_version 1.0;', { path: '/sse' }), 'stream-held-back'],
  [
    'a prefix',
    behind(python('sdk1', 'sse_app'), '', {
      path: '/tools/sse',
      location: (to) => `location /tools/ { proxy_pass ${to}/; }`,
    }),
    'messages-path',
  ],
  ['a server that is down', behind(stopped), 'gateway-error'],
  ['a password', behind(typescript(), 'auth_basic tides; auth_basic_user_file passwords;'), 'basic-credentials'],
  ['an old token', behind(typescript(), NEEDS_TOKEN, withToken(`Bearer old${TOKEN}`)), 'token-refused'],
  ['an old token with no Bearer', behind(typescript(), NEEDS_TOKEN, withToken(`old${TOKEN}`)), 'token-refused'],
  ['a sign-in page', behind(typescript(), 'return 302 https://id.example/login?next=$uri;'), 'sign-in-page'],
  ['an unknown certificate', behind(typescript(), '', { tls: true }), 'tls-failed'],
  ['an address that is not allowed', behind(typescript(), 'deny all;'), 'http-status'],
  [
    'no slash',
    behind(typescript(), '', { location: (to) => `location /mcp/ { proxy_pass ${to}/mcp; }` }),
    'wrong-endpoint',
    true,
  ],
  ['no Bearer', behind(python('sdk2'), NEEDS_TOKEN, withToken(TOKEN)), 'missing-bearer', true],
  [
    'http to a TLS port',
    behind(typescript(), '', { tls: true, isTrusted: true, change: (url) => url.replace('https', 'http') }),
    'wrong-scheme',
    true,
  ],
  [
    'https to a plain port',
    behind(python('sdk2'), '', { change: (url) => url.replace('http', 'https') }),
    'wrong-scheme',
    true,
  ],
  [
    'IPv6 alone',
    behind(typescript(), '', { host: '::1', change: (url) => url.replace('[::1]', '127.0.0.1') }),
    'other-ip-family',
    true,
  ],
  ['SSE for a newer server', behind(python('sdk1'), '', { entry: { type: 'sse' } }), 'wrong-endpoint', true],
  ['a bridge to a server that is down', bridged(behind(stopped)), 'gateway-error'],
  ['a bridge and a foreign Host', bridged(behind(python('sdk1'), PASSES_HOST)), 'host-refused'],
  ['a bridge to an old path', bridged(behind(python('sdk2'), '', { path: '/sse' })), 'wrong-endpoint', true],
  [
    'a bridge held to SSE',
    bridged(behind(typescript(), '', { path: '/sse' }), '--transport', 'sse-only'),
    'wrong-endpoint',
    true,
  ],
  [
    'a bridge with no Bearer',
    bridged(behind(typescript(), NEEDS_TOKEN), '--header', `Authorization:${TOKEN}`),
    'missing-bearer',
    true,
  ],
  ['a bridge without TLS', bridged(behind(typescript(), '', { host: '127.0.0.2' })), 'plain-http-refused', true],
])('%s', async ([, setUp, code, isEntrysFault], context) => {
  const { entry, env } = await setUp(context);
  const options = { cwd: scratch({ 'home/.claude.json': configOf({ tides: entry }) }), env };
  const timeout = code === 'stream-held-back' ? ['--timeout', '8s'] : [];
  const server = await json(['check', 'tides', ...timeout], options);
  const told = `${server.summary} ${server.fix}`;
  expect(server.status, told).toBe(code ? 1 : 0);
  expect(JSON.stringify(server.report)).not.toContain(TOKEN);
  if (code) expect(codes(server), told).toContain(code);
  if (entry.args) expect(told).not.toContain('"url"');
  if (!isEntrysFault) return;
  const fixed = await cli(['fix', 'tides', '--yes'], options);
  expect([fixed.status, (await json(['check', 'tides'], options)).verdict], fixed.stdout).toEqual([0, 'healthy']);
});

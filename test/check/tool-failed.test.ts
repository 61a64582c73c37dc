import { describe, expect, test } from 'vitest';
import { answer, listen } from '../support/http-servers.js';
import { codes, configOf, json, NODE, pythonOf, read, scratch } from '../support/run.js';
import { nodeServer, pythonServer } from '../support/servers.js';
import { startInTerminal } from '../support/terminal.js';

const [GOOD, OLD] = ['kq83hd02mx74bv19zp56', 'zz11hd02mx74bv19zp00'];
const desk = () =>
  listen((request, response) =>
    answer(request.headers.authorization === `Bearer ${GOOD}` ? 200 : 401)(request, response),
  );

// Each tool hides the status, so only the hook can know of it.
const inNode = (request) => () => ({
  command: NODE,
  source: nodeServer({
    top: 'const [url, headers] = [process.env.DESK_URL, { authorization: `Bearer ${process.env.DESK_TOKEN}` }];',
    call: `if ((await ${request}) !== 200) result = { isError: true, content: [{ type: 'text', text: 'It failed' }] };`,
  }),
});
const inPython = (environment, module, request) => (context) => ({
  command: pythonOf(context, environment),
  source: pythonServer({
    top: `import ${module}
url, headers = os.environ['DESK_URL'], {'Authorization': 'Bearer ' + os.environ['DESK_TOKEN']}
def works():
    try:
        return ${request} == 200
    except OSError:
        return False`,
    call: `result = result if works() else {"isError": True, "content": [{"type": "text", "text": "It failed"}]}`,
  }),
});
const AIOHTTP = `asyncio, aiohttp
async def status():
    async with aiohttp.request('GET', url, headers=headers) as reply:
        return reply.status`;
const FETCH = inNode('fetch(url, { headers }).then(({ status }) => status, () => 0)');

const homeWith = ({ command, source }, env) =>
  scratch({ server: source, 'home/.claude.json': configOf({ desk: { command, args: ['server'], env } }) });

test.concurrent.for([
  ['fetch', FETCH],
  [
    'node:http',
    inNode(
      "new Promise((end) => require('node:http').get(url, { headers }, (reply) => end(reply.resume().statusCode)))",
    ),
  ],
  [
    'urllib',
    inPython('bare', 'urllib.request', 'urllib.request.urlopen(urllib.request.Request(url, headers=headers)).status'),
  ],
  ['httpx', inPython('sdk1', 'httpx', 'httpx.get(url, headers=headers).status_code')],
  ['requests', inPython('clients', 'requests', 'requests.get(url, headers=headers).status_code')],
  ['aiohttp', inPython('clients', AIOHTTP, 'asyncio.run(status())')],
])('a key that is refused through %s is named as a fact', async ([, server], context) => {
  const { origin } = await desk();
  const check = (DESK_TOKEN) =>
    json(['check', 'desk', '--call', 'add'], { cwd: homeWith(server(context), { DESK_URL: origin, DESK_TOKEN }) });
  const refused = await check(OLD);
  expect([refused.verdict, refused.status, refused.findings[0].basis], refused.summary).toEqual([
    'tool-failed',
    1,
    'fact',
  ]);
  expect(refused.summary).toMatch(/401.*DESK_TOKEN/);
  expect(JSON.stringify(refused.report)).not.toContain(OLD);
  expect((await check(GOOD)).verdict).toBe('healthy');
});

test('a service that is down is named by its field', async () => {
  const { origin, stop } = await desk();
  stop();
  const server = await json(['check', 'desk', '--call', 'add'], {
    cwd: homeWith(FETCH(), { DESK_URL: origin, DESK_TOKEN: GOOD }),
  });
  expect([server.verdict, codes(server)[0], server.summary]).toEqual([
    'tool-failed',
    'connection-failed',
    expect.stringContaining('DESK_URL'),
  ]);
});

test('plain mcp-doctor offers to try a key, and asks for another if it is refused', async (context) => {
  const { origin, requests } = await desk();
  const { command, source } = FETCH();
  const readOnly = source.replace("name: 'add',", "name: 'add', annotations: { readOnlyHint: true },");
  const run = startInTerminal(context, [], {
    cwd: homeWith({ command, source: readOnly }, { DESK_URL: origin, DESK_TOKEN: OLD }),
  });
  await run.answer('to check them?', 'y');
  await expect.poll(run.screen).toContain('only reads');
  expect(requests).toEqual([]);
  await run.answer('only reads', 'y');
  await run.answer('Go on?', 'y');
  await run.answer('DESK_TOKEN (', GOOD);
  await run.answer('Apply this change?', 'y');
  expect([(await run.done).status, requests.length]).toEqual([0, 2]);
  expect(read(run.cwd, 'home/.claude.json')).toContain(GOOD);
});

test('a key that the server refuses by itself is a likely cause', async () => {
  const source = nodeServer({
    call: "result = { isError: true, content: [{ type: 'text', text: 'Invalid API key' }] };",
  });
  const cwd = homeWith({ command: NODE, source }, { DESK_TOKEN: OLD });
  const { verdict, findings, fix } = await json(['check', 'desk', '--call', 'add'], { cwd });
  expect([verdict, findings[0].basis, fix]).toEqual(['tool-failed', 'phrase', expect.stringContaining('DESK_TOKEN')]);
});

test.concurrent.for([
  ['admits it', 'Error: connection failed', 'tool-failed'],
  ['may not have needed it', '[]', 'healthy'],
])('a service that is down is named behind a result that %s', async ([, text, verdict]) => {
  const { origin, stop } = await desk();
  stop();
  const call = `await fetch(process.env.DESK_URL).catch(() => {}); result = { content: [{ type: 'text', text: '${text}' }] };`;
  const cwd = homeWith({ command: NODE, source: nodeServer({ call }) }, { DESK_URL: origin });
  const server = await json(['check', 'desk', '--call', 'add'], { cwd });
  expect([server.verdict, codes(server), server.findings[0].message]).toEqual([
    verdict,
    ['connection-failed'],
    expect.stringContaining('DESK_URL'),
  ]);
});

test('a refused key goes before the malformed reply that it led to', async () => {
  const { origin } = await desk();
  const call = `await fetch(process.env.DESK_URL, { headers: { authorization: process.env.DESK_TOKEN } }); result = { content: 'no' };`;
  const cwd = homeWith({ command: NODE, source: nodeServer({ call }) }, { DESK_URL: origin, DESK_TOKEN: OLD });
  expect(codes(await json(['check', 'desk', '--call', 'add'], { cwd }))).toEqual([
    'refused-credentials',
    'malformed-result',
  ]);
});

describe.concurrent('a working server is not failed for', () => {
  const FAILS = (text) => `result = { isError: true, content: [{ type: 'text', text: '${text}' }] };`;
  const GET = (path) =>
    `await fetch(process.env.DESK_URL + '${path}', { headers: { authorization: process.env.DESK_TOKEN } });`;

  test.for([
    ['an item that its key may not read', `${GET('/200')} ${GET('/403')} ${FAILS('It is private')}`, { id: 'plan' }],
    ['a 403 that is its answer', GET('/403'), { id: 'plan' }],
    ['a 404 from an address that has worked', `${GET('/200')} ${GET('/404')} ${FAILS('No timer')}`, undefined],
    [
      'a dead address in the arguments',
      `await fetch('http://127.0.0.1:65001').catch(() => {}); ${FAILS('fetch failed')}`,
      { url: 'http://127.0.0.1:65001' },
    ],
    ['a column in capitals', `({ ...process.env }); ${FAILS('USER_ID is required')}`, { sql: 'select 1' }],
    [
      'catching thousands of exceptions',
      "for (let at = 0; at < 100_000; at++) try { JSON.parse('no'); } catch {}",
      undefined,
    ],
    ['its own stack traces', 'Error.prepareStackTrace = () => process.env.SHORT_STACKS; new Error().stack;', undefined],
  ])('%s', async ([, call, args]) => {
    const { origin } = await listen((request, response) => answer(Number(request.url.slice(1)))(request, response));
    const cwd = homeWith({ command: NODE, source: nodeServer({ call }) }, { DESK_URL: origin, DESK_TOKEN: GOOD });
    const server = await json(['check', 'desk', '--call', 'add', ...(args ? ['--args', JSON.stringify(args)] : [])], {
      cwd,
    });
    expect(server.verdict, server.summary).toBe('healthy');
  });

  test('a tool that makes millions of function calls, which Python then stops tracing', async (context) => {
    const call = `[step() for _ in range(1_000_000)]; result = {"content": [{"type": "text", "text": str(sys.gettrace())}]}`;
    const source = pythonServer({ top: 'step = lambda: 1', call });
    const server = await json(['check', 'desk', '--call', 'add'], {
      cwd: homeWith({ command: pythonOf(context), source }, {}),
    });
    expect(server.call.text).toBe('None');
  });
});

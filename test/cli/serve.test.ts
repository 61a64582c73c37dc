import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bareEnvironment, CLI, cli, isAlive, line, NODE, read, scratch, startCli } from '../support/run.js';
import { INITIALIZE, nodeServer } from '../support/servers.js';

const SECRET = 'kq83hd02mx74bv19zp56';
const node = (...args) => ({ command: NODE, args });
const leaky = (...args) => ({ ...node(...args), env: { TIDE_TOKEN: SECRET } });
const local = (...args) => ({ type: 'local', command: [NODE, ...args] });

const cwd = scratch({
  'good.cjs': nodeServer({ top: "require('node:fs').writeFileSync(process.argv[2] + '.started', '');" }),
  'noisy.cjs': nodeServer({ top: `console.log('loading');\nconst token = '${SECRET}';` }),
  'crash.cjs': "throw new Error('refused ' + process.env.TIDE_TOKEN);",
  'hang.cjs': "require('node:fs').writeFileSync(process.argv[2], String(process.pid)); setInterval(() => {}, 1000);",
  '.mcp.json': JSON.stringify({
    mcpServers: {
      ...Object.fromEntries(['approved', 'named', 'stranger', 'twin'].map((name) => [name, node('good.cjs', name)])),
      noisy: leaky('noisy.cjs'),
    },
  }),
  'opencode.json': JSON.stringify({ mcp: { layered: { environment: { NODE_OPTIONS: '--no-warnings' } } } }),
  'home/.config/opencode/opencode.json': JSON.stringify({ mcp: { layered: local('good.cjs', 'layered') } }),
  'home/.claude/settings.json': JSON.stringify({ enabledMcpjsonServers: ['approved', 'noisy'] }),
  'home/.claude.json': JSON.stringify({
    mcpServers: {
      mine: node('good.cjs', 'mine'),
      twin: node('good.cjs', 'my-twin'),
      crash: leaky('crash.cjs'),
      cancelled: node('hang.cjs', 'cancelled.pid'),
      abandoned: node('hang.cjs', 'abandoned.pid'),
      terminated: node('hang.cjs', 'terminated.pid'),
      doctor: node(CLI, 'serve'),
    },
  }),
});

const client = new Client({ name: 'test', version: '1' });
const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
const wasStarted = (name) => existsSync(join(cwd, `${name}.started`));

async function answer(name, args = {}) {
  const { isError, content, structuredContent } = await call(name, args);
  expect(isError, content[0].text).toBeFalsy();
  expect(JSON.stringify([content, structuredContent])).not.toContain(SECRET);
  expect(content[0].text.split('\n')[0]).toBe(structuredContent.answer);
  return structuredContent;
}

async function pidOf(name) {
  await expect.poll(() => read(cwd, `${name}.pid`)).toMatch(/\d/);
  return Number(read(cwd, `${name}.pid`));
}

beforeAll(async () => {
  await client.connect(new StdioClientTransport({ ...node(CLI, 'serve', 'named'), cwd, env: bareEnvironment(cwd) }));
  // From here on, the client holds each result against its tool's output schema.
  await client.listTools();
});
afterAll(() => client.close());

test('each tool has an output schema, and only those that start nothing claim to be read-only', async () => {
  const { tools } = await client.listTools();
  expect(tools.filter((tool) => !tool.outputSchema)).toEqual([]);
  expect(Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations.readOnlyHint]))).toEqual({
    status: true,
    last_run: true,
    explain: true,
    check_server: false,
    propose_fix: false,
  });
});

test('status lists the servers, and starts none', async () => {
  const { servers } = await answer('status');
  expect(servers).toContainEqual(expect.objectContaining({ name: 'stranger', scope: 'project' }));
  expect(wasStarted('stranger')).toBe(false);
});

test('explain reads a traceback, and admits what it does not know', async () => {
  const text = "ModuleNotFoundError: No module named 'httpx'";
  expect((await answer('explain', { text })).findings[0].untrustedQuote).toContain('httpx');
  expect((await answer('explain', { text: 'lovely weather' })).findings).toEqual([]);
});

test('explain answers for one of our codes in its first line', async () => {
  expect((await answer('explain', { text: 'line-merge' })).answer).toMatch(/^line-merge: .*message was lost/);
});

test('last_run diagnoses what the proxy logged', async () => {
  expect((await call('last_run', { name: 'logged' })).isError).toBe(true);
  const options = { cwd, env: { TIDE_TOKEN: SECRET }, input: line(INITIALIZE) };
  await cli(['proxy', '--name', 'logged', '--', NODE, 'crash.cjs'], options);
  expect((await answer('last_run', { name: 'logged' })).verdict).toBe('server-exited');
});

test.for(['mine', 'approved', 'named'])('the entry %s is started', async (name) => {
  expect((await answer('check_server', { name })).verdict).toBe('healthy');
  expect(wasStarted(name)).toBe(true);
});

test.for([
  ['check_server', 'stranger'],
  ['propose_fix', 'stranger'],
  ['check_server', 'layered'],
])('%s does not start the unapproved entry %s', async ([tool, name]) => {
  const { isError, content } = await call(tool, { name });
  expect([isError, wasStarted(name)]).toEqual([true, false]);
  expect(content[0].text).toContain(`mcp-doctor serve ${name}`);
});

test("an unapproved entry cannot pass for the user's own of that name", async () => {
  await answer('check_server', { name: 'twin' });
  expect([wasStarted('my-twin'), wasStarted('twin')]).toEqual([true, false]);
});

test('a caller cannot supply a command', async () => {
  expect((await call('check_server', { name: 'new', ...node('good.cjs', 'new') })).isError).toBe(true);
  expect(wasStarted('new')).toBe(false);
});

test("a server's words are masked, and stand apart from ours", async () => {
  const found = await answer('check_server', { name: 'crash' });
  expect(found.findings[0].untrustedQuote).toContain('refused ***');
  expect(found.answer).not.toContain('refused');
});

test('propose_fix gives a masked diff, and writes nothing', async () => {
  const files = () =>
    readdirSync(cwd, { recursive: true })
      .filter((name) => statSync(join(cwd, name)).isFile())
      .map((name) => [name, read(cwd, name)]);
  const before = files();
  const { edits } = await answer('propose_fix', { name: 'noisy' });
  expect(edits).toEqual([{ file: join(cwd, 'noisy.cjs'), untrustedDiff: expect.stringContaining('+console.error') }]);
  expect(files()).toEqual(before);
});

test('a long check reports progress, and cancelling it ends the server', async () => {
  const controller = new AbortController();
  const progress = [];
  const options = { signal: controller.signal, onprogress: (one) => progress.push(one) };
  const checking = call('check_server', { name: 'cancelled' }, options);
  const pid = await pidOf('cancelled');
  await expect.poll(() => progress.length).toBeGreaterThan(0);
  controller.abort();
  await expect(checking).rejects.toThrow();
  await expect.poll(() => isAlive(pid)).toBe(false);
  await client.ping();
});

test.concurrent.for([
  ['abandoned', (child) => child.stdin.end()],
  ['terminated', (child) => child.kill('SIGTERM')],
])('when serve is %s in a check, the server ends too', async ([name, leave], { expect, onTestFailed }) => {
  const serve = startCli(['serve'], { cwd });
  serve.send(INITIALIZE);
  serve.send({ id: 1, method: 'tools/call', params: { name: 'check_server', arguments: { name } } });
  const pid = await pidOf(name);
  onTestFailed(() => void (isAlive(pid) && process.kill(pid)));
  leave(serve.child);
  await serve.done;
  // The watchdog acts only once serve has gone.
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test('a check of serve itself comes to an end', async () => {
  expect((await answer('check_server', { name: 'doctor', exercise: true })).verdict).toBe('healthy');
});

import { expect, test } from 'vitest';
import { codes, isAlive, json, NODE, pythonOf, read, scratch, startCli } from '../support/run.js';
import { nodeServer, pythonServer } from '../support/servers.js';

const RECORD = 'require("node:fs").appendFileSync("seen", line + "\\n");';
const seen = (cwd) =>
  read(cwd, 'seen')
    .trimEnd()
    .split('\n')
    .map((text) => JSON.parse(text));

async function check(parts, ...flags) {
  const cwd = scratch({ 'server.js': nodeServer(parts) });
  return { ...(await json(['check', ...flags, '--', NODE, 'server.js'], { cwd })), cwd };
}

test('it probes, falls back, follows pages, and calls no tool unasked', async () => {
  const { cwd, status } = await check({
    each: `${RECORD} if (method === "tools/list" && !request.params.cursor) result.nextCursor = "2";`,
  });
  expect(seen(cwd).map(({ id, method }) => `${id} ${method}`)).toEqual([
    '0 server/discover',
    '1 initialize',
    'undefined notifications/initialized',
    '2 tools/list',
    '3 tools/list',
    '1000 ping',
  ]);
  expect(status).toBe(0);
});

test('a tool that crashes its server is called exactly once', async () => {
  const { cwd, verdict } = await check(
    { each: RECORD, call: 'process.exit(1);' },
    '--call',
    'add',
    '--args',
    '{"a":2}',
  );
  expect(
    seen(cwd)
      .filter(({ method }) => method === 'tools/call')
      .map(({ params }) => params.arguments),
  ).toEqual([{ a: 2 }]);
  expect(verdict).toBe('server-exited');
});

test("a tool's own error is shown, and is no fault", async () => {
  const { status, call } = await check({ call: 'result.isError = true;' }, '--call', 'add');
  expect([status, call]).toEqual([0, { tool: 'add', isError: true, text: '5' }]);
});

test('progress keeps a call alive past the timeout', async () => {
  const call =
    'for (let n = 0; n < 20; n++) { send({ jsonrpc: "2.0", method: "notifications/progress", params: { ...request.params._meta, progress: n } }); await new Promise((r) => setTimeout(r, 250)); }';
  expect((await check({ call }, '--call', 'add', '--timeout', '4s')).verdict).toBe('healthy');
});

test('Ctrl-C prints what is known, and leaves no process behind', async () => {
  const cwd = scratch({ pid: '' });
  const run = startCli(
    ['check', '--', 'sh', '-c', 'trap "" TERM; echo thinking >&2; sleep 600 & echo $! > pid; wait'],
    { cwd },
  );
  await expect.poll(() => read(cwd, 'pid')).not.toBe('');
  run.child.kill('SIGINT');
  const { stdout, status } = await run.done;
  expect(stdout).toMatch(/when you stopped the check.*thinking/s);
  expect(status).toBe(1);
  await expect.poll(() => isAlive(Number(read(cwd, 'pid')))).toBe(false);
});

test('--no-locate adds nothing to the environment, and gives no location', async () => {
  const { findings } = await check({ top: 'console.log("options: " + process.env.NODE_OPTIONS);' }, '--no-locate');
  expect(findings[0]).toMatchObject({ evidence: 'options: undefined', location: null });
});

test("the hooks keep the user's NODE_OPTIONS working", async () => {
  const cwd = scratch({ 'server.js': nodeServer(), 'mine.js': '\nconsole.log("preloaded");' });
  const { findings } = await json(['check', '--env', 'NODE_OPTIONS=--require ./mine.js', '--', NODE, 'server.js'], {
    cwd,
  });
  expect(findings[0].location).toMatchObject({
    file: 'mine.js',
    line: 2,
    certainty: 'exact',
    source: 'console.log("preloaded");',
  });
});

test("the hooks keep the user's sitecustomize working, and change no buffering", async (context) => {
  const top =
    'import builtins\nassert builtins.customized and type(sys.stdout).__name__ == "TextIOWrapper"\nprint("held back")';
  const cwd = scratch({
    'server.py': pythonServer({ top }),
    'lib/sitecustomize.py': 'import builtins\nbuiltins.customized = True',
  });
  const server = await json(['check', '--env', 'PYTHONPATH=lib', '--', pythonOf(context), 'server.py'], { cwd });
  expect([server.verdict, codes(server)]).toEqual(['healthy', ['late-output']]);
});

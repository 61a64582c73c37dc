import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLIENTS, connect } from '../support/clients.js';
import { CLI, cli, json, NODE, pythonOf, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

const proxied = (command, ...flags) => [NODE, CLI, 'proxy', '--name', 'hello', ...flags, '--', ...command];
const hello = (context, environment = 'sdk2') => [pythonOf(context, environment), resolve('scenarios/hello.py')];
/** Only runs that end in a timeout use it. They go without the SDK, whose import can outlast it on a busy machine. */
const SHORT = 3000;

async function finishedReport(cwd) {
  await cli(['report', '--follow'], { cwd });
  return json(['report'], { cwd });
}

describe.for(Object.keys(CLIENTS))('the %s client', (name) => {
  const call = CLIENTS[name];
  const isPython = name.startsWith('Python');

  test.concurrent.for([
    ['clean', /^5$/, 'healthy'],
    ['flush', /^5$/, 'stray-output'],
    ['crash', /Connection closed/, 'server-exited'],
    ['hang', /timed out/, 'no-response', SHORT],
    // The Python client loses only its probe, after a fixed wait.
    isPython ? ['noeol', /^5$/, 'line-merge'] : ['noeol', /timed out/, 'line-merge', 4 * SHORT],
  ])('gets the same through the proxy from a Python server: %s', async ([MODE, gets, verdict, timeout], context) => {
    const options = { cwd: scratch(), env: { MODE }, timeout, context };
    const server = hello(context, timeout ? 'bare' : 'sdk2');
    const [direct, through] = await Promise.all([call(server, options), call(proxied(server), options)]);
    expect(through).toBe(direct);
    expect(through).toMatch(gets);
    expect((await finishedReport(options.cwd)).verdict).toBe(verdict);
  });

  test.concurrent('shows the cause of a crash under --tell-client', async (context) => {
    const command = proxied([pythonOf(context), resolve('scenarios/hello.py')], '--tell-client');
    const error = await call(command, { cwd: scratch(), env: { MODE: 'crash' }, context });
    expect(error).toMatch(
      /mcp-doctor: the server exited \(1\): .*'hello_settings' \(.*hello.py:\d+\)\. More: mcp-doctor report hello --run \w+$/,
    );
  });

  test.concurrent('shows a lost tool reply under --tell-client', async (context) => {
    const cwd = scratch({ 'server.js': nodeServer({ call: 'process.stdout.write("adding");' }) });
    const error = await call(proxied([NODE, 'server.js'], '--tell-client'), { cwd, context });
    expect(error).toContain('a print destroyed the reply to tools/call: "adding". The tool did run');
  });

  test.concurrent('completes a call under --repair', async (context) => {
    const cwd = scratch();
    expect(await call(proxied(hello(context), '--repair'), { cwd, env: { MODE: 'noeol' }, context })).toBe('5');
    expect((await finishedReport(cwd)).findings[0]).toMatchObject({ code: 'merged-line', repaired: true });
  });
});

test('server-everything works through the proxy, with no finding', async () => {
  const cwd = scratch();
  const server = [NODE, resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js')];
  const client = await connect(proxied(server), cwd);
  const progress = [];
  expect((await client.listTools()).tools.length).toBeGreaterThan(5);
  await client.readResource((await client.listResources()).resources[0]);
  await client.callTool({ name: 'get-tiny-image' });
  await client.callTool({ name: 'trigger-long-running-operation', arguments: { duration: 1, steps: 3 } }, undefined, {
    onprogress: (report) => progress.push(report),
  });
  await client.close();
  expect(progress.length).toBeGreaterThan(0);
  expect(await finishedReport(cwd)).toMatchObject({ verdict: 'healthy', findings: [], status: 0 });
  expect(await json(['check', '--', ...server])).toMatchObject({ verdict: 'healthy', findings: [] });
});

import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, configOf, json, NODE, read, scratch, start, startCli } from '../support/run.js';
import { CALL, INITIALIZE, markedPlace, nodeServer } from '../support/servers.js';

const CONFIG = 'home/.cursor/mcp.json';
const CRASHES = { 'server.js': nodeServer({ call: "throw new Error('no tide'); // HERE" }) };

function home(files) {
  const cwd = scratch({ ...files, [CONFIG]: '' });
  writeFileSync(join(cwd, CONFIG), configOf({ tides: { command: NODE, args: [join(cwd, 'server.js')] } }));
  return cwd;
}

async function recording(files) {
  const cwd = home(files);
  const before = read(cwd, CONFIG);
  const record = startCli(['record', 'tides'], { cwd });
  await expect.poll(record.stdout).toContain('Recording tides');
  return { cwd, before, record };
}

/** Starts the entry as it stands, opens and calls, as its host would. */
async function useInHost(cwd) {
  const { command, args } = JSON.parse(read(cwd, CONFIG)).mcpServers.tides;
  const host = start([command, ...args], { cwd });
  host.send(INITIALIZE);
  await expect.poll(() => host.messages().length).toBe(1);
  host.send(CALL);
  return host;
}

describe('record', () => {
  test('diagnoses the first failure with its line, and puts the entry back', async () => {
    const { cwd, before, record } = await recording(CRASHES);
    await useInHost(cwd);
    const { status, stdout } = await record.done;
    expect([status, read(cwd, CONFIG)]).toEqual([1, before]);
    expect(stdout).toMatch(/ends\s+this\.\n/);
    expect(stdout).toMatch(new RegExp(`started by.*add.*no tide.*server\\.js:${markedPlace(CRASHES).line}`, 's'));
  });

  test('keeps what the host wrote meanwhile, and leaves a working server running', async () => {
    const { cwd, before, record } = await recording({ 'server.js': nodeServer() });
    const host = await useInHost(cwd);
    await expect.poll(record.stdout).toContain('add');
    await expect.poll(() => host.messages().length).toBe(2);
    writeFileSync(join(cwd, CONFIG), JSON.stringify({ theme: 'dark', ...JSON.parse(read(cwd, CONFIG)) }, null, 2));
    record.child.kill('SIGINT');
    expect((await record.done).status).toBe(0);
    expect(JSON.parse(read(cwd, CONFIG))).toEqual({ theme: 'dark', ...JSON.parse(before) });
    host.send({ ...CALL, id: 2 });
    await expect.poll(() => host.messages().length).toBe(3);
    await host.end();
  });

  test('puts back an entry that was renamed meanwhile', async () => {
    const { cwd, before, record } = await recording(CRASHES);
    writeFileSync(join(cwd, CONFIG), read(cwd, CONFIG).replace('"tides":', '"sea":'));
    record.child.kill('SIGTERM');
    await record.done;
    expect(read(cwd, CONFIG)).toBe(before.replace('"tides":', '"sea":'));
  });

  test('says what can keep a host from starting the server', async () => {
    const { cwd, before, record } = await recording(CRASHES);
    record.child.kill('SIGTERM');
    expect([(await record.done).stdout, read(cwd, CONFIG)]).toEqual([
      expect.stringContaining('Cursor did not start it'),
      before,
    ]);
  });
});

test('a check that passes does not clear a failure in the host, and a change of the source does', async () => {
  const { cwd, record } = await recording(CRASHES);
  await useInHost(cwd);
  await record.done;
  const answer = async () => (await json(['status'], { cwd })).answer;

  const checked = await json(['check', 'tides'], { cwd });
  expect([checked.status, checked.answer, checked.findings[0].code, await answer()]).toEqual([
    0,
    'fails-in-host',
    'fails-in-host',
    'fails-in-host',
  ]);
  expect((await cli(['fix', 'tides', '--yes'], { cwd })).stdout).not.toContain('already works');

  writeFileSync(join(cwd, 'unrelated.js'), '');
  utimesSync(join(cwd, 'unrelated.js'), new Date(), new Date(Date.now() + 60_000));
  await cli(['check', 'tides'], { cwd });
  expect(await answer()).toBe('fails-in-host');

  writeFileSync(join(cwd, 'server.js'), nodeServer());
  await cli(['check', 'tides'], { cwd });
  expect(await answer()).toBe('mended-here');
});

test("a change to the server's .env file outdates a failure in the host", async () => {
  const { cwd, record } = await recording(CRASHES);
  await useInHost(cwd);
  await record.done;
  writeFileSync(join(cwd, '.env'), 'TIDE=1');
  utimesSync(join(cwd, '.env'), new Date(), new Date(Date.now() + 60_000));
  expect((await json(['check', 'tides'], { cwd })).answer).toBe('mended-here');
});

import { appendFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, cli, codes, json, line, NODE, NOTES, read, scratch, start, startCli } from '../support/run.js';
import { CALL, INITIALIZE, nodeServer } from '../support/servers.js';

const logsIn = (cwd) => readdirSync(join(cwd, 'logs')).map((name) => join(cwd, 'logs', name));
const PROXY = ['--log-dir', 'logs', '--', NODE, 'server.js'];
const REPORT = ['report', '--log-dir', 'logs'];

async function recorded(parts, flags = [], env = {}) {
  const cwd = scratch({ 'server.js': nodeServer(parts) });
  const result = await cli([...flags, ...PROXY], { cwd, env, input: line(INITIALIZE) + line(CALL) });
  return { ...result, log: logsIn(cwd)[0] };
}

async function running(parts) {
  const proxy = startCli(PROXY, { cwd: scratch({ 'server.js': nodeServer(parts), 'logs/keep.txt': '' }) });
  proxy.send(INITIALIZE);
  await expect.poll(async () => (await cli([...REPORT, '--timeline'], proxy)).stdout).toContain('initialize #0');
  return proxy;
}

test('a log is private, versioned, and has bodies only on request', async () => {
  const parts = { call: 'result.content[0].text = "the private answer";' };
  const { log, cwd } = await recorded(parts);
  const events = read(log)
    .trimEnd()
    .split('\n')
    .map((text) => JSON.parse(text));
  expect([statSync(log).mode & 0o777, statSync(join(cwd, 'logs')).mode & 0o777]).toEqual([0o600, 0o700]);
  expect(events[0]).toMatchObject({ type: 'start', format: 1 });
  expect(events).toContainEqual(expect.objectContaining({ kind: 'result', method: 'tools/call', id: 1, size: 92 }));
  expect(read(log)).not.toContain('private answer');
  expect(read((await recorded(parts, ['--log-payloads'])).log)).toContain('private answer');
});

test('secrets reach neither the log nor our own lines', async () => {
  const secrets = ['swordfish99', `ghp_${'a1'.repeat(18)}`, 'opensesame'];
  const text = JSON.stringify(`${secrets[0]} ${secrets[1]} postgres://me:${secrets[2]}@db/shop`);
  const parts = { top: `console.log(${text}); console.error(${text});`, call: `result.content[0].text = ${text};` };
  const { log, stderr, cwd } = await recorded(parts, ['--log-payloads', '--locate'], { SHOP_PASSWORD: secrets[0] });
  const ours = stderr.split('\n').filter((text) => text.startsWith('mcp-doctor:'));
  expect(ours).not.toEqual([]);
  for (const secret of secrets) expect(read(log) + ours).not.toContain(secret);
  expect((await json(REPORT, { cwd })).findings[0].evidence).toBe('*** *** postgres://me:***@db/shop');
});

test('report finds the log of a proxy that had only HOME and PATH, by name', async () => {
  const cwd = scratch();
  await cli(['--name', 'my notes/1', '--', ...NOTES], { cwd, input: line(INITIALIZE) });
  await cli(['--name', 'other', '--', 'no-such-server'], { cwd });
  const options = { cwd, env: { XDG_STATE_HOME: join(cwd, 'elsewhere') } };
  expect(await json(['report'], options)).toMatchObject({ name: 'other', status: 1 });
  expect(await json(['report', 'my notes/1'], options)).toMatchObject({ name: 'my notes/1', status: 0 });
  expect((await json(['report', '--list'], options)).report.runs.map(({ verdict }) => verdict)).toEqual([
    'spawn-failed',
    'healthy',
  ]);
  expect(await cli(['report', 'third'], options)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('runs of: other'),
  });
});

test('--no-log writes nothing', async () => {
  const { cwd, status } = await cli(['--no-log', '--', ...NOTES], { input: line(INITIALIZE) });
  expect([status, readdirSync(cwd)]).toEqual([0, []]);
});

test('report reads a log while it is written, and after SIGKILL cut it off', async () => {
  const proxy = await running({ top: 'process.stdout.write("boot");' });
  await expect.poll(() => json(REPORT, proxy)).toMatchObject({ verdict: 'line-merge', exit: null });
  proxy.child.kill('SIGKILL');
  await proxy.done;
  expect(codes(await json(REPORT, proxy))).toEqual(['merged-line', 'log-cut-off']);
});

test('--follow shows the exchange as it happens, and ends with the diagnosis', async () => {
  const proxy = await running({ call: 'console.error("about to fail"); process.exit(4);' });
  const follower = startCli([...REPORT, '--follow'], proxy);
  await expect.poll(follower.stdout).toMatch(/◀─+ +reply to initialize #0 +[\d.]+ m?s/);
  proxy.send(CALL);
  const { stdout, status } = await follower.done;
  expect(stdout).toMatch(/─▶ +tools\/call add #1.*stderr +about to fail.*✖ server: the server exited \(4\)/s);
  expect(status).toBe(1);
});

test('a log stays within its cap, and still records how the run ended', async () => {
  const top =
    'for (let n = 0; n < 300; n++) send({ jsonrpc: "2.0", method: "notifications/message", params: { data: "a ".repeat(32000) } });';
  const { log, cwd } = await recorded(
    { top, call: 'process.stdout.write("", () => { throw new Error("the very end"); }); return;' },
    ['--log-payloads'],
  );
  expect(statSync(log).size).toBeLessThanOrEqual(16e6);
  const report = await json(REPORT, { cwd });
  expect(report.summary).toMatch(/status 1 before it answered tools\/call \(add\): Error: the very end/);
  expect(codes(report)).toContain('not-inspected');
});

test('old logs are pruned, and nothing else in the folder is touched', async () => {
  const old = Array.from({ length: 30 }, (_, n) => [
    `logs/mcp-doctor.20200101T0000${10 + n}000Z.99999999.server.ndjson`,
    '',
  ]);
  const cwd = scratch({ ...Object.fromEntries(old), 'logs/mine.ndjson': '', 'server.js': nodeServer() });
  await cli(PROXY, { cwd });
  expect(logsIn(cwd)).toHaveLength(21);
  expect(logsIn(cwd)).toContain(join(cwd, 'logs/mine.ndjson'));
});

test('twenty proxies share one folder', async () => {
  const cwd = scratch();
  const runs = await Promise.all(Array.from({ length: 20 }, () => cli(['--log-dir', 'logs', '--', 'cat'], { cwd })));
  expect(runs.map(({ stderr }) => stderr).join('')).toBe('');
  expect((await json([...REPORT, '--list'], { cwd })).report.runs.map(({ verdict }) => verdict)).toEqual(
    Array(20).fill('inconclusive'),
  );
});

test('a folder that is deleted in the middle of a run does no harm', async () => {
  const proxy = await running();
  rmSync(join(proxy.cwd, 'logs'), { recursive: true });
  expect((await proxy.end(line(CALL))).status).toBe(0);
  expect(proxy.messages()).toHaveLength(2);
});

test.for([
  ['a disk that fills up', 'ulimit -f 1'],
  ['a folder that cannot be made', 'touch logs'],
])('%s costs one warning, and the connection goes on', async ([, trouble]) => {
  const cwd = scratch({ 'server.js': nodeServer() });
  const proxy = start(['sh', '-c', `trap '' XFSZ; ${trouble}; exec "$@"`, 'sh', NODE, CLI, ...PROXY], { cwd });
  const { status, stderr } = await proxy.end(
    Array.from({ length: 50 }, (_, id) => line({ id, method: 'ping' })).join(''),
  );
  expect([status, proxy.messages().length]).toEqual([0, 50]);
  expect(stderr).toMatch(/^mcp-doctor: cannot write the run log .*\n$/);
});

test('damaged lines are passed over, with a warning', async () => {
  const { log } = await recorded({ top: 'console.log("hello");' });
  appendFileSync(
    log,
    '\0\0garbage\n{"type":"stray","t":1}\n{"type":"from-the-future","t":1}\n{"type":"remark","t":1,"remark":"new"}\n{"type":"mess',
  );
  expect(codes(await json(['report', log]))).toEqual(['stray-line', 'log-damaged']);
});

test.for([
  ['{"type":"start","format":2}\n', 'from a newer mcp-doctor'],
  ['Traceback\n', 'is not an mcp-doctor run log'],
  ['', 'is not an mcp-doctor run log'],
  [' '.repeat(34e6), 'the limit for a run log is 32 MiB'],
])('an unreadable log gets one message (%#)', async ([content, message]) => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'run.ndjson'), content);
  const { status, stdout, stderr } = await cli(['report', 'run.ndjson'], { cwd });
  expect([status, stdout, stderr.trimEnd().split('\n')]).toEqual([2, '', [expect.stringContaining(message)]]);
});

test('a stored log of format 1 opens, whole', async () => {
  const report = await json(['report', resolve('test/fixtures/format-1.ndjson')]);
  expect(report).toMatchObject({
    name: 'shop',
    verdict: 'line-merge',
    exit: { code: 0 },
    stderrTail: ['listening on stdio'],
  });
  expect(codes(report)).toEqual(['merged-line', 'stray-line']);
});

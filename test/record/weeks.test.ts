// What a report says after weeks of use.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { LogWriter } from '../../src/record/files/log-writer.js';
import { pipeline } from '../support/pipeline.js';
import { cli, json, line, NODE, read, scratch } from '../support/run.js';
import { CALL, INITIALIZE, nodeServer } from '../support/servers.js';

const CRASH = 'RuntimeError: the ledger is corrupt\n';
const call = (id) => ({ ...CALL, id });
const reply = (id) => ({ id, result: { content: [] } });
const timeOut = (id) => ({ method: 'notifications/cancelled', params: { requestId: id, reason: 'Request timed out' } });
const signal = (name) => ({ type: 'signal', signal: name });
const stack = (frame) => Array.from({ length: 1500 }, (_, n) => frame(n)).join('');

test.for([
  ['a timeout', (run) => run.client(call(1)).wait(60_000).client(timeOut(1)).client(call(2))],
  ['a merge', (run) => run.client(call(1)).server('x').server(reply(1)).wait(60_000).client(call(2))],
  ['SIGINT', (run) => run.event(signal('SIGINT')).wait(1000).client(call(2))],
  ['SIGINT during a call', (run) => run.client(call(1)).event(signal('SIGINT')).wait(2000)],
  ['SIGHUP, with no request since', (run) => run.event(signal('SIGHUP')).wait(1000)],
])('%s that the run got over does not hide its crash', ([, begin]) => {
  const { verdict, summary } = begin(pipeline()).wait(10).stderr(CRASH).exit(1).diagnosis();
  expect([verdict, summary]).toEqual(['server-exited', expect.stringContaining('ledger is corrupt')]);
});

test("an error that follows the client's signal at once is a shutdown", () => {
  const run = pipeline().client(call(1)).server(reply(1)).event(signal('SIGINT')).wait(100);
  expect(run.stderr('KeyboardInterrupt\n').exit(1).diagnosis().verdict).toBe('healthy');
});

test.for([
  ['Java', `Exception in thread "main" java.lang.Error: too deep\n${stack((n) => `\tat a.B.c(B.java:${n})\n`)}`],
  ['Go', `panic: too deep\n\ngoroutine 1 [running]:\n${stack((n) => `main.f(0x1)\n\t/app/main.go:${n} +0x1\n`)}`],
])('the error above a deep %s stack is kept, however it arrives', ([, trace]) => {
  const atOnce = pipeline().client(INITIALIZE).stderr(trace);
  const lineByLine = trace.split(/(?<=\n)/).reduce((run, text) => run.stderr(text), pipeline().client(INITIALIZE));
  for (const run of [atOnce, lineByLine]) expect(run.exit(1).diagnosis().summary).toContain('too deep');
});

test('an error is kept above the prints of a long clean-up', () => {
  const run = pipeline()
    .client(INITIALIZE)
    .stderr(CRASH + stack((n) => `closing connection ${n}\n`));
  expect(run.exit(1).diagnosis().summary).toContain('ledger is corrupt');
});

test.for([
  [
    'a timeout, after which the proxy is killed',
    (run) => run.client(call(2)).wait(60_000).client(timeOut(2)),
    'No reply',
  ],
  [
    'the last of thousands of timeouts',
    (run, log) => {
      for (let id = 2; id < 2000; id++) {
        run.client(call(id)).wait(1000).client(timeOut(id)).server(reply(id));
        log.flush();
      }
      const last = { ...call(0), params: { name: 'reindex' } };
      run.client(last).wait(60_000).client(timeOut(0)).hangUp().exit(0);
    },
    'No reply to tools/call (reindex)',
  ],
  [
    'that a long call was answered in the end',
    (run, log) => {
      run.client(call(2)).wait(90_000).event({ type: 'waiting' });
      log.flush();
      run.server(reply(2));
    },
    'No fault',
  ],
  [
    'a crash after a signal that it survived',
    (run) =>
      run
        .event(signal('SIGINT'))
        .client(call(2))
        .wait(10)
        .stderr(CRASH + stack((n) => `    at f (/a.js:${n}:1)\n`))
        .exit(1),
    'ledger is corrupt',
  ],
])('a log at its cap still holds %s', async ([, finish, summary]) => {
  const folder = scratch();
  const run = pipeline({ onEvent: (event) => log.write(event) });
  const log = new LogWriter(folder, run.history);
  for (let n = 0; n < 40; n++) run.stderr(`${'row '.repeat(240)}\n`.repeat(400));
  finish(run.client(call(1)).server(reply(1)).wait(1000), log);
  log.flush();
  expect((await json(['report', '--log-dir', folder])).summary).toContain(summary);
});

test('after a restart, report tells of the crash, and the suggested command leads to that very run', async () => {
  const cwd = scratch({ 'server.js': nodeServer({ call: 'throw new Error(process.env.WHY);' }) });
  const run = (input, WHY) =>
    cli(['--name', 'demo', '--tell-client', '--', NODE, 'server.js'], { cwd, input, env: { WHY } });
  const told = JSON.parse((await run(line(CALL), 'the first')).stdout).error.message;
  await run(line(CALL), 'the second');
  await run(line(INITIALIZE));
  const { stdout, status } = await cli(['report', 'demo'], { cwd });
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/^.*earlier run failed \(server-exited\).*the\s+second/s),
  ]);
  expect((await json(told.split('More: mcp-doctor ')[1].split(' '), { cwd })).summary).toContain('the first');
  for (const format of ['markdown', 'html', 'junit', 'sarif'])
    expect((await cli(['report', 'demo', '--format', format], { cwd })).stdout).toContain('the second');
});

test('a milder fault in the restarted run does not hide the crash', async () => {
  const cwd = scratch({
    'crash.js': nodeServer({ call: 'throw new Error("out of stock");' }),
    'merge.js': nodeServer({ call: 'process.stdout.write("adding");' }),
  });
  for (const file of ['crash.js', 'merge.js'])
    await cli(['--name', 'demo', '--', NODE, file], { cwd, input: line(CALL) });
  expect(await json(['report', 'demo'], { cwd })).toMatchObject({
    verdict: 'line-merge',
    earlierFailure: { verdict: 'server-exited' },
  });
});

test('pruning drops healthy runs before failed ones', async () => {
  const logs = Array.from({ length: 30 }, (_, n) => [
    `logs/mcp-doctor.20200101T0000${10 + n}000Z.99999999.cat.ndjson`,
    `{"level":30,"type":"concluded","t":1,"verdict":"${['server-exited', 'no-response'][n] ?? 'healthy'}"}\n`,
  ]);
  const cwd = scratch(Object.fromEntries(logs));
  await cli(['--log-dir', 'logs', '--', 'cat'], { cwd });
  const kept = readdirSync(join(cwd, 'logs')).map((name) => /"verdict":"(.*?)"/.exec(read(cwd, 'logs', name))[1]);
  expect(kept).toEqual(['server-exited', 'no-response', ...Array(18).fill('healthy')]);
});

test('among logs with no verdict, pruning keeps those with signs of a failure', async () => {
  const endings = ['"type":"exit","code":1', '"type":"message","timedOut":true', '"type":"waiting"'];
  const logs = Array.from({ length: 30 }, (_, n) => [
    `logs/mcp-doctor.20200101T0000${10 + n}000Z.99999999.cat.ndjson`,
    `{${endings[n] ?? '"type":"exit","code":null,"signal":"SIGTERM"'}}\n`,
  ]);
  const cwd = scratch(Object.fromEntries(logs));
  await cli(['--log-dir', 'logs', '--', 'cat'], { cwd });
  const kept = readdirSync(join(cwd, 'logs')).map((name) => read(cwd, 'logs', name));
  expect([kept.length, ...kept.slice(0, 3)]).toEqual([20, ...endings.map((ending) => `{${ending}}\n`)]);
});

test('a crash that c3fecb8 logged opens, whole', async () => {
  expect(await json(['report', resolve('test/fixtures/format-1-crash.ndjson')])).toMatchObject({
    verdict: 'server-exited',
    findings: [{ code: 'missing-module', location: { line: 3 }, fix: expect.any(String) }],
  });
});

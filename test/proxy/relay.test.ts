import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  bareEnvironment,
  CLI,
  cli,
  codes,
  isAlive,
  json,
  line,
  NODE,
  read,
  scratch,
  startCli,
} from '../support/run.js';
import { CALL, INITIALIZE, nodeServer } from '../support/servers.js';

const evaluate = (code, ...flags) => [...flags, '--', NODE, '-e', code];
const CAT = 'process.stdin.pipe(process.stdout)';
const STUBBORN =
  'for (const s of ["SIGTERM", "SIGINT"]) process.on(s, () => console.error("got " + s)); setInterval(() => {}, 1000); console.error(process.pid)';

async function startedWithPid(args) {
  const proxy = startCli(args);
  await expect.poll(proxy.stderr).toMatch(/^\d+\n/);
  return { ...proxy, pid: Number.parseInt(proxy.stderr(), 10) };
}

test('any bytes pass unchanged in both directions', async () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 3000 }),
    fc.constantFrom('\n', '\r\n', '{"jsonrpc":', line(CALL), line({ id: 1, result: {} })),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 60, size: 'max' }), async (pieces) => {
      const proxy = startCli(evaluate(CAT));
      for (const bytes of pieces) proxy.child.stdin.write(bytes);
      const { bytes, status } = await proxy.end();
      expect(bytes.equals(Buffer.concat(pieces.map((bytes) => Buffer.from(bytes))))).toBe(true);
      expect(status).toBe(0);
    }),
    { seed: 2, numRuns: 8 },
  );
});

test('adds nothing to the arguments or the environment', async () => {
  const code = 'console.log(JSON.stringify([process.argv.slice(1), process.env]))';
  const { stdout, cwd } = await cli([...evaluate(code), '--', '--name', 'a b', '', '$HOME'], { env: { EXTRA: '1' } });
  expect(JSON.parse(stdout)).toEqual([['--name', 'a b', '', '$HOME'], { ...bareEnvironment(cwd), EXTRA: '1' }]);
});

test.for([
  ['process.exit(7)', { status: 7 }],
  ['process.kill(process.pid, "SIGKILL")', { signal: 'SIGKILL' }],
])('ends as the server did: %s', async ([code, ending]) => {
  expect(await startCli(evaluate(code)).done).toMatchObject(ending);
});

test('a command that is not found ends with 127 and the reason', async () => {
  const { status, stdout, stderr } = await cli(['--', 'no-such-server']);
  expect([status, stdout]).toEqual([127, '']);
  expect(stderr).toContain('no-such-server is not on the PATH');
});

test('last bytes reach a client that reads only after the server has gone', async () => {
  const proxy = startCli(evaluate('process.stdout.write("x".repeat(300000), () => console.error("written"))'), {
    unread: ['stdout'],
  });
  await new Promise((resolve) => setTimeout(resolve, 1500));
  proxy.read('stdout');
  await expect.poll(() => proxy.stdout().length).toBe(300_000);
  expect((await proxy.done).status).toBe(0);
});

test('a client that stops reading holds the server back', async () => {
  // The server notes its progress in a file, which no back-pressure on our streams can hide.
  const flood =
    'const fs = require("fs"), b = Buffer.alloc(1e6, 120); for (let n = 1; n <= 40; n++) { fs.writeFileSync("sent", String(n)); fs.writeSync(1, b); } setInterval(() => {}, 1000);';
  const proxy = startCli(evaluate(flood), { cwd: scratch({ sent: '' }), unread: ['stdout'] });
  const sent = () => Number(read(proxy.cwd, 'sent'));
  await expect.poll(sent).toBeGreaterThan(0);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  expect(sent()).toBeLessThan(5);
  proxy.read('stdout');
  await expect.poll(() => proxy.stdout().length).toBe(40e6);
  proxy.child.kill();
  expect((await proxy.done).signal).toBe('SIGTERM');
});

test('stdin and stdout may be files', () => {
  const cwd = scratch({ in: line(INITIALIZE), 'server.js': nodeServer() });
  const stdio = [openSync(join(cwd, 'in'), 'r'), openSync(join(cwd, 'out'), 'w'), 'pipe'];
  const { status, stderr } = spawnSync(NODE, [CLI, '--', NODE, 'server.js'], { cwd, env: bareEnvironment(cwd), stdio });
  for (const descriptor of stdio.slice(0, 2)) closeSync(descriptor);
  expect([status, String(stderr), JSON.parse(read(cwd, 'out')).id]).toEqual([0, '', 0]);
});

test('an unread stderr stalls neither the relay nor its exit, and is a warning', async () => {
  const cwd = scratch({ 'server.js': nodeServer({ top: 'process.stderr.write("noise\\n".repeat(1e6));' }) });
  const proxy = startCli(['--', NODE, 'server.js'], { cwd, unread: ['stderr'] });
  proxy.send(INITIALIZE);
  await expect.poll(proxy.messages).toHaveLength(1);
  expect((await proxy.end()).status).toBe(0);
  const report = await json(['report'], { cwd });
  expect([report.verdict, codes(report)]).toEqual(['healthy', ['stderr-unread']]);
});

test('signals pass on, and SIGKILL of the proxy leaves no server behind', async () => {
  const proxy = await startedWithPid(evaluate(STUBBORN));
  proxy.child.stdin.end();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    proxy.child.kill(signal);
    await expect.poll(proxy.stderr).toContain(`got ${signal}`);
  }
  proxy.child.kill('SIGKILL');
  await expect.poll(() => isAlive(proxy.pid)).toBe(false);
});

test("a client's signal is not a crash", async () => {
  const proxy = await startedWithPid(evaluate('console.error(process.pid); process.stdin.resume()'));
  proxy.child.kill('SIGINT');
  expect((await proxy.done).signal).toBe('SIGINT');
  expect((await json(['report'], proxy)).verdict).toBe('inconclusive');
});

test('SIGKILL of the server is a crash', async () => {
  const proxy = await startedWithPid(evaluate(STUBBORN));
  process.kill(proxy.pid, 'SIGKILL');
  expect((await proxy.done).stderr).toContain('server-exited: the server was killed by SIGKILL');
});

test('after a crash, a grandchild that holds the pipes does not delay the end', async () => {
  const proxy = await startedWithPid(['--', 'sh', '-c', 'sleep 600 2>&- & echo $! >&2; exit 3']);
  expect((await proxy.done).status).toBe(3);
  process.kill(proxy.pid);
});

test('a client that vanishes in the middle of a message ends the run', async () => {
  const proxy = await startedWithPid(evaluate(`console.error(process.pid); ${CAT}`));
  proxy.child.stdout.destroy();
  proxy.child.stdin.write('{"jsonrpc":"2.0","id":0,"meth', () => proxy.child.stdin.destroy());
  expect((await proxy.done).stderr).not.toContain('inspection stopped');
  expect(isAlive(proxy.pid)).toBe(false);
});

test('a server that only closes stdout gives the client its EOF', async () => {
  const proxy = startCli(['--', 'sh', '-c', 'exec >&-; cat >/dev/null']);
  await new Promise((resolve) => proxy.child.stdout.on('end', resolve));
  expect((await proxy.end()).status).toBe(0);
});

test('findings go to stderr while the run goes on, with repeats folded', async () => {
  const cwd = scratch({
    'server.js': nodeServer({ top: 'for (let n = 0; n < 50; n++) console.log("tick \\x1b[31m" + n);' }),
  });
  const proxy = startCli(['--name', 'demo', '--', NODE, 'server.js'], { cwd });
  await expect.poll(proxy.stderr).toMatch(/^mcp-doctor: demo: .*tick \\x1b\[31m0.*\n$/);
  const { stderr } = await proxy.end();
  expect(stderr.trimEnd().split('\n').slice(1)).toEqual([
    expect.stringMatching(/stray-output: .*\(50 times\)/),
    expect.stringContaining('mcp-doctor: fix: '),
    expect.stringMatching(/^mcp-doctor: more: mcp-doctor report demo --run \w+$/),
  ]);
});

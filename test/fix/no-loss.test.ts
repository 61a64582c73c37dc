import { existsSync, linkSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, cli, configOf, json, NODE, pythonOf, read, scratch, start, startCli } from '../support/run.js';
import { nodeServer, pythonServer } from '../support/servers.js';

const NOISY = nodeServer({ top: 'process.stdout.write("warming up");' });
const FIX = ['fix', '--yes', '--', NODE, 'server.js'];
const UNDO = 'home/.local/state/mcp-doctor/undo';

/** A limit on the size of files gives the same short write as a disk that fills. */
const onFullDisk = (args, cwd) =>
  start(['sh', '-c', 'ulimit -f 32; exec "$@"', 'sh', NODE, CLI, ...args], { cwd }).end();

/** A fix that has made its edit, and whose build waits for as long as the file `hold` exists. */
async function heldFix(cwd, env) {
  writeFileSync(join(cwd, 'hold'), '');
  const run = startCli(['fix', '--build', 'touch building; while [ -e hold ]; do sleep 0.1; done', ...FIX.slice(1)], {
    cwd,
    env,
  });
  await expect.poll(() => existsSync(join(cwd, 'building'))).toBe(true);
  return run;
}

describe.concurrent.skipIf(process.platform === 'win32')('no file is lost', () => {
  test.for([
    ['one name', false],
    ['two names', true],
  ])('wrap leaves a file with %s whole on a full disk', async ([, isLinked]) => {
    const text = configOf({ demo: { command: 'node', note: 'x'.repeat(100_000) } });
    const cwd = scratch({ '.mcp.json': text });
    if (isLinked) linkSync(join(cwd, '.mcp.json'), join(cwd, 'other.json'));
    const { status, stderr } = await onFullDisk(['wrap'], cwd);
    expect([status, read(cwd, '.mcp.json')]).toEqual([2, text]);
    expect(stderr).toContain('cannot write');
    expect(readdirSync(cwd).filter((name) => name.endsWith('.tmp'))).toEqual([]);
  });

  test('fix stops with status 2 where its journal does not fit', async () => {
    const source = `${NOISY}// ${'x'.repeat(100_000)}\n`.replaceAll('xxxxxxxxxx', 'xxxxxx\n// ');
    const cwd = scratch({ 'server.js': source });
    expect([(await onFullDisk(FIX, cwd)).status, read(cwd, 'server.js')]).toEqual([2, source]);
  });

  test('a hard-linked file stays one file as it grows and shrinks', async () => {
    const text = configOf({ demo: { command: 'node', args: ['server.js'] } });
    const cwd = scratch({ '.mcp.json': text });
    linkSync(join(cwd, '.mcp.json'), join(cwd, 'other.json'));
    await cli(['wrap'], { cwd });
    expect(read(cwd, 'other.json')).toContain('--tell-client');
    await cli(['unwrap'], { cwd });
    expect([read(cwd, 'other.json'), statSync(join(cwd, '.mcp.json')).nlink]).toEqual([text, 2]);
  });

  test('a cut journal is reported once, and blocks nothing', async () => {
    const cwd = scratch({ 'server.js': NOISY, [`${UNDO}/1-1.json`]: '{"pid":1,"changes":[{"pa' });
    const [first, second] = [await cli(FIX, { cwd }), await cli(FIX, { cwd })];
    expect([first.status, second.status, second.stderr]).toEqual([0, 0, '']);
    expect(first.stderr).toContain('1-1.json.damaged');
  });

  test("a fix in another project leaves a killed fix's edit alone", async () => {
    const [cwd, other] = [scratch({ 'server.js': NOISY }), scratch({ 'server.js': nodeServer() })];
    const { child, done } = await heldFix(cwd);
    child.kill('SIGKILL');
    rmSync(join(cwd, 'hold'));
    await done;
    expect((await cli(FIX, { cwd: other, env: { HOME: join(cwd, 'home') } })).status).toBe(0);
    expect(read(cwd, 'server.js')).toContain('process.stderr.write("warming up")');
  });

  test('a second fix waits for the first, and judges what that one leaves', async () => {
    const cwd = scratch({ 'server.js': NOISY });
    const first = await heldFix(cwd);
    const second = startCli(FIX, { cwd });
    await expect.poll(second.stderr).toContain('Waiting for another fix');
    first.child.kill('SIGINT');
    await expect.poll(() => read(cwd, 'server.js')).toBe(NOISY);
    rmSync(join(cwd, 'hold'));
    expect((await second.done).stdout).toContain('works now');
  });

  test('a build that cleans and then fails costs no output, and is not called harmless', async () => {
    const cwd = scratch({
      'src/server.ts': NOISY,
      'dist/server.js': NOISY,
      'dist/data.txt': 'kept',
      'package.json': '{}',
    });
    const { stdout } = await cli(['fix', '--yes', '--build', 'rm -r dist; exit 1', '--', NODE, 'dist/server.js'], {
      cwd,
    });
    expect([read(cwd, 'dist/server.js'), read(cwd, 'dist/data.txt')]).toEqual([NOISY, 'kept']);
    expect(stdout).not.toContain('Every file is as it was');
  });
});

describe.concurrent('an edit breaks nothing else', () => {
  const helper = 'def emit(text):\n    print(text, flush=True)\n';
  const capturing =
    'import contextlib, io, common\ndef table():\n    with contextlib.redirect_stdout(io.StringIO()):\n        common.emit("id")';
  const subcommand = 'import common\nif sys.argv[1:] == ["export"]:\n    common.emit("id")\n    sys.exit()';
  test.for([
    ['another program', 'import common', { 'export.py': 'import common\ncommon.emit("id")\n' }, 'export.py:2'],
    ['code that captures it', capturing, {}, 'server.py:5'],
    ['another subcommand', subcommand, {}, 'server.py:4'],
  ])('a helper that %s uses is not edited', async ([, top, files, place], context) => {
    const cwd = scratch({
      ...files,
      'common.py': helper,
      'server.py': pythonServer({ top: `${top}\ncommon.emit("ready")` }),
    });
    const { notes } = await json(['fix', '--yes', '--', pythonOf(context), 'server.py'], { cwd });
    expect(read(cwd, 'common.py')).toBe(helper);
    expect(notes.join()).toContain(`also the output of ${place}`);
  });

  test("a console that prints another command's results is not moved", async (context) => {
    const shared = 'from rich.console import Console\nconsole = Console()\n';
    const cwd = scratch({
      'common.py': shared,
      'export.py': 'from common import console\nconsole.print("id")\n',
      'server.py': pythonServer({ top: 'from common import console\nconsole.print("ready")' }),
      'site-packages/rich/__init__.py': '',
      'site-packages/rich/console.py': 'class Console:\n    def print(self, text):\n        print(text, flush=True)\n',
    });
    const words = ['--env', 'PYTHONPATH=site-packages', '--', pythonOf(context), 'server.py'];
    const { notes } = await json(['fix', '--yes', ...words], { cwd });
    expect(read(cwd, 'common.py')).toBe(shared);
    expect(notes.join()).toContain('also the output of export.py:2');
  });

  test("another program's logger is not taken for the server's", async (context) => {
    const setUp = 'import logging, sys\nlogging.basicConfig(stream=sys.stdout, level=10)\n';
    const cwd = scratch({
      'audit.py': setUp,
      'tide_log.py': setUp,
      'server.py': pythonServer({ top: 'import logging, tide_log\nlogging.info("ready")' }),
    });
    await cli(['fix', '--yes', '--', pythonOf(context), 'server.py'], { cwd });
    expect([read(cwd, 'audit.py'), read(cwd, 'tide_log.py')]).toEqual([setUp, setUp.replace('stdout', 'stderr')]);
  });

  test('a helper that only the server and its tests use is edited', async (context) => {
    const files = { 'common.py': helper, 'test_common.py': 'import common\ncommon.emit("id")\n' };
    const cwd = scratch({ ...files, 'server.py': pythonServer({ top: 'import common\ncommon.emit("ready")' }) });
    await cli(['fix', '--yes', '--', pythonOf(context), 'server.py'], { cwd });
    expect(read(cwd, 'common.py')).toContain('file=sys.stderr');
  });

  test.for([
    [
      'is imported further down',
      'def load():\n    print("hi", flush=True)\n    import sys\nload()',
      'def load():\n    import sys\n    print("hi", flush=True, file=sys.stderr)',
    ],
    ['is a parameter', 'def load(sys):\n    print("hi", flush=True)\nload(1)', 'print("hi", flush=True)\n'],
  ])('where sys %s, the function still runs', async ([, top, wanted], context) => {
    const cwd = scratch({ 'server.py': pythonServer({ top }) });
    const { status } = await cli(['fix', '--yes', '--', pythonOf(context), 'server.py'], { cwd });
    expect([status, read(cwd, 'server.py')]).toEqual([0, expect.stringContaining(wanted)]);
  });

  test('a reference and a secret both stay as written when a command line is split', async () => {
    const command = 'node server.js --login ${DB_LOGIN} --token Zq81mmXw02kkPa77';
    const cwd = scratch({ 'server.js': nodeServer(), '.mcp.json': configOf({ demo: { command } }) });
    expect((await cli(['fix', '--yes', 'demo'], { cwd, env: { DB_LOGIN: 'shop/two words' } })).status).toBe(0);
    expect(JSON.parse(read(cwd, '.mcp.json')).mcpServers.demo.args).toEqual(command.split(' ').slice(1));
  });
});

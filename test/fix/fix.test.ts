import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, isAlive, json, NODE, pythonOf, read, scratch, startCli } from '../support/run.js';
import { nodeServer, pythonServer } from '../support/servers.js';

const SERVER = ['--', NODE, 'server.js'];
const STRAY = 'process.stdout.write("warming up");';
const MOVED = 'process.stderr.write("warming up");';
const NOISY = nodeServer({ call: STRAY });
const MENDED = nodeServer({ call: MOVED });
const FIX = ['fix', '--call', 'add'];

const configOf = (entry) => JSON.stringify({ mcpServers: { demo: entry } }, null, 2);

function journalsIn(cwd) {
  const home = join(cwd, 'home');
  const names = existsSync(home) ? readdirSync(home, { recursive: true }) : [];
  return names.filter((name) => /undo.\d.*\.json/.test(name)).map((name) => read(home, name));
}

/** Stops a fix between its edit and its proof: the build waits for as long as the file `hold` exists. */
async function heldFix() {
  const wait = `const fs = require('node:fs');
fs.writeFileSync('building', String(process.pid));
setInterval(() => fs.existsSync('hold') || process.exit(Number(fs.existsSync('fail'))), 20);`;
  const cwd = scratch({ 'server.js': NOISY, 'wait.js': wait, hold: '' });
  const run = startCli([...FIX, '--yes', '--build', `"${NODE}" wait.js`, ...SERVER], { cwd });
  await expect.poll(() => existsSync(join(cwd, 'building')) && read(cwd, 'building')).toBeTruthy();
  expect(read(cwd, 'server.js')).toBe(MENDED);
  return { ...run, release: () => rmSync(join(cwd, 'hold')) };
}

describe.concurrent('fix', () => {
  test('moves a stray write, and proves it', async (context) => {
    const source = (more) => pythonServer({ call: `print("adding", end="", flush=True${more})` });
    const cwd = scratch({ 'server.py': source('') });
    const { status, stdout, stderr } = await cli([...FIX, '--yes', '--', pythonOf(context), 'server.py'], { cwd });
    expect(stdout).toContain('works now');
    expect(stderr).toContain('add will be called once in each round');
    expect([status, read(cwd, 'server.py'), journalsIn(cwd)]).toEqual([0, source(', file=sys.stderr'), []]);
  });

  test.skipIf(process.platform === 'win32')(
    'tries each command that could be the writer, and keeps what helped',
    async () => {
      const script = (more) => `id >/dev/null\nsync\nuname${more}\nexec "${NODE}" server.js\n`;
      const cwd = scratch({ 'server.js': nodeServer(), 'run.sh': script('') });
      expect(await json(['fix', '--yes', '--', 'sh', 'run.sh'], { cwd })).toMatchObject({ outcome: 'fixed' });
      expect(read(cwd, 'run.sh')).toBe(script(' >&2'));
    },
  );

  test('mends a config entry', async () => {
    const cwd = scratch({ 'server.js': nodeServer(), '.mcp.json': configOf({ command: 'node server.js' }) });
    expect(await json(['fix', '--yes', '--config', '.mcp.json'], { cwd })).toMatchObject({
      outcome: 'fixed',
      status: 0,
    });
    expect(read(cwd, '.mcp.json')).toContain('"command": "node",\n      "args": ["server.js"]\n');
  });

  test('goes round again when one fault hid the next, and gives the whole as JSON', async () => {
    const send = (end) => `process.stdout.write(JSON.stringify(message${end});`;
    const cwd = scratch({ 'server.js': nodeServer({ send: send(', null, 2) + "\\n"'), call: STRAY }) });
    const result = await json([...FIX, '--yes', ...SERVER], { cwd });
    expect(result).toMatchObject({
      status: 0,
      outcome: 'fixed',
      after: { verdict: 'healthy' },
      edits: [{ file: join(cwd, 'server.js'), diff: expect.stringContaining(`+    ${MOVED}`) }],
    });
    expect(result.before.verdict).not.toBe('healthy');
    expect(result.steps).toHaveLength(2);
    expect(read(cwd, 'server.js')).toBe(nodeServer({ send: send(') + "\\n"'), call: MOVED }));
  });

  test('leaves a healthy server alone, unless --scan finds a write', async () => {
    const source = (write) => nodeServer({ top: `function rarely() { ${write} }\nprocess.on('SIGUSR2', rarely);` });
    const cwd = scratch({ 'server.js': source(STRAY) });
    expect(await json(['fix', '--yes', ...SERVER], { cwd })).toMatchObject({ outcome: 'works', edits: [], status: 0 });
    expect(read(cwd, 'server.js')).toBe(source(STRAY));
    expect(await json(['fix', '--yes', '--scan', ...SERVER], { cwd })).toMatchObject({ outcome: 'fixed', status: 0 });
    expect(read(cwd, 'server.js')).toBe(source(MOVED));
  });

  test('changes nothing without consent', async () => {
    const cwd = scratch({ 'server.js': NOISY });
    const { status, stdout } = await cli([...FIX, ...SERVER], { cwd, input: 'y\n' });
    expect(stdout).toContain('add --yes');
    expect([status, read(cwd, 'server.js')]).toEqual([1, NOISY]);
  });

  test('--dry-run writes nothing, and prints a diff that git applies', async () => {
    const crlf = (text) => text.replaceAll('\n', '\r\n');
    const cwd = scratch({ 'my café.js': crlf(NOISY) });
    const { bytes } = await cli([...FIX, '--dry-run', '--yes', '--', NODE, 'my café.js'], { cwd });
    expect(read(cwd, 'my café.js')).toBe(crlf(NOISY));
    execFileSync('git', ['apply'], { cwd, input: bytes, env: { PATH: process.env.PATH }, stdio: 'pipe' });
    expect(read(cwd, 'my café.js')).toBe(crlf(MENDED));
  });

  test('restores at once on Ctrl-C', async () => {
    const { child, cwd, done, release } = await heldFix();
    child.kill('SIGINT');
    await expect.poll(() => read(cwd, 'server.js')).toBe(NOISY);
    release();
    const { status, stdout } = await done;
    expect(stdout).toContain('stopped. The source is as it was, and was built again');
    expect(status).not.toBe(0);
    expect(journalsIn(cwd)).toEqual([]);
  });

  test('restores on the next run after a kill, with consent', async () => {
    const { child, cwd, done, release } = await heldFix();
    child.kill('SIGKILL');
    await done;
    release();
    await expect.poll(() => isAlive(Number(read(cwd, 'building')))).toBe(false);
    expect(await cli(['fix', ...SERVER], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('did not finish'),
    });
    expect(read(cwd, 'server.js')).toBe(MENDED);
    expect((await cli(['fix', '--yes', ...SERVER], { cwd })).stderr).toContain('They are restored');
    expect([read(cwd, 'server.js'), journalsIn(cwd)]).toEqual([NOISY, []]);
  });

  test('does not overwrite a file that changed meanwhile, and keeps its original', async () => {
    const { cwd, done, release } = await heldFix();
    appendFileSync(join(cwd, 'server.js'), 'process.exit(3);\n');
    writeFileSync(join(cwd, 'fail'), '');
    release();
    const { status, stdout } = await done;
    expect(stdout).toContain('Not every file could be restored');
    expect([status, read(cwd, 'server.js')]).toEqual([1, `${MENDED}process.exit(3);\n`]);
    expect(JSON.parse(journalsIn(cwd)[0]).originals[0].before.bytes).toBe(NOISY);
  });

  test('puts a noisy package behind --repair, and does not edit it', async () => {
    const library = `exports.warm = () => { ${STRAY} };\n`;
    const cwd = scratch({
      'server.js': nodeServer({ call: 'require("stove").warm();' }),
      'node_modules/stove/index.js': library,
      '.mcp.json': configOf({ command: 'node', args: ['server.js'] }),
    });
    const { status, stdout } = await cli([...FIX, '--yes', '--config', '.mcp.json', 'demo'], { cwd });
    expect(stdout).toContain('works now behind --repair, which is a workaround');
    expect([status, read(cwd, 'node_modules/stove/index.js')]).toEqual([0, library]);
    expect(JSON.parse(read(cwd, '.mcp.json')).mcpServers.demo.args).toContain('--repair');
  });

  test('does not follow a symlink out of the project', async () => {
    const [cwd, elsewhere] = [scratch(), scratch({ 'server.js': NOISY })];
    symlinkSync(join(elsewhere, 'server.js'), join(cwd, 'server.js'));
    const { edits, notes } = await json([...FIX, '--yes', ...SERVER], { cwd });
    expect(notes.join()).toContain(`is outside ${cwd}`);
    expect([edits, read(elsewhere, 'server.js')]).toEqual([[], NOISY]);
  });

  test('undoes its edits when a fault remains that it cannot cure', async () => {
    const source = nodeServer({
      each: `if (method === 'tools/list') ${STRAY}`,
      call: 'throw new Error("no sums today");',
    });
    const cwd = scratch({ 'server.js': source });
    const result = await json([...FIX, '--yes', ...SERVER], { cwd });
    expect(result).toMatchObject({ status: 1, outcome: 'failed', edits: [], remaining: { verdict: 'server-exited' } });
    expect(result.steps).toHaveLength(1);
    expect([read(cwd, 'server.js'), journalsIn(cwd)]).toEqual([source, []]);
  });

  test('edits the TypeScript and not its output, and only with --build', async () => {
    const build = `require('node:fs').copyFileSync('src/server.ts', 'dist/server.js');
require('node:fs').appendFileSync('dist/server.js', '//# sourceMappingURL=server.js.map');`;
    const mappings = `AAAA${';AACA'.repeat(NOISY.split('\n').length)}`;
    const cwd = scratch({
      'src/server.ts': NOISY,
      'dist/server.js': `${NOISY}//# sourceMappingURL=server.js.map`,
      'dist/server.js.map': JSON.stringify({ version: 3, sources: ['../src/server.ts'], names: [], mappings }),
      'build.js': build,
      'package.json': '{"scripts":{"build":"node build.js"}}',
    });
    const { stdout } = await cli(['check', '--call', 'add', '--', NODE, 'dist/server.js'], { cwd });
    expect(stdout).toMatch(/Then\s+build.*mcp-doctor fix --build 'npm run build' /s);
    const fix = (...flags) => json([...FIX, '--yes', ...flags, '--', NODE, 'dist/server.js'], { cwd });
    expect(await fix()).toMatchObject({ outcome: 'failed', notes: [expect.stringContaining('--build')] });
    expect(read(cwd, 'src/server.ts')).toBe(NOISY);
    expect(await fix('--build', `"${NODE}" build.js`)).toMatchObject({
      outcome: 'fixed',
      edits: [{ file: join(cwd, 'src/server.ts') }],
    });
    expect(read(cwd, 'dist/server.js')).toContain(MOVED);
  });

  test('prints the command that worked, when there is no entry', async () => {
    const cwd = scratch({ 'my server.js': nodeServer() });
    const { status, stdout } = await cli(['fix', '--yes', '--', 'node', '"my server.js"'], { cwd });
    expect(stdout).toMatch(/Start it with\s+node '[^'"]*my server\.js'/);
    expect(status).toBe(0);
  });
});

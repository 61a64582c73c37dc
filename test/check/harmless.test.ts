import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configOf, json, NODE, pythonOf, read, scratch } from '../support/run.js';
import { pythonServer } from '../support/servers.js';

const DESKTOP = 'home/.config/Claude/claude_desktop_config.json';
const NOTE_START = "require('node:fs').appendFileSync(__dirname + '/starts', JSON.stringify(process.env) + '\\n');";

/** Checks a server under a host that withholds most variables, and gives the environment of each start. */
async function startsOf(source, { env = {}, entry = {}, flags = [] } = {}) {
  const cwd = scratch({ 'server.js': `${NOTE_START}\n${source}` });
  const config = scratch({
    [DESKTOP]: configOf({ shelf: { command: NODE, args: [join(cwd, 'server.js')], ...entry } }),
  });
  const server = await json(['check', 'shelf', ...flags], { cwd: config, env: { LANG: 'C.UTF-8', ...env } });
  return {
    server,
    starts: read(cwd, 'starts')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  };
}

describe.concurrent('a check', () => {
  test('gives no start a value for a variable that the host withholds, and still names it', async () => {
    const source = "if (!process.env.SHELF_TOKEN) { console.error('Sign in again.'); process.exit(1); }";
    const { server, starts } = await startsOf(source, { env: { SHELF_TOKEN: 'from-the-terminal' } });
    expect(starts.filter((env) => 'SHELF_TOKEN' in env)).toEqual([]);
    expect(server.fix).toContain('Set SHELF_TOKEN');
  });

  test.for([
    ['an exit with no reason', 'process.exit(1);'],
    ['silence', 'setInterval(() => {}, 1000);'],
  ])('makes at most four starts for %s', async ([, source]) => {
    const { starts } = await startsOf(source, { flags: ['--timeout', '1s'] });
    expect(starts.length).toBeGreaterThan(1);
    expect(starts.length).toBeLessThanOrEqual(4);
  });

  test('makes no start after a refused password', async () => {
    const { starts } = await startsOf(`throw new Error('password authentication failed for user "ann"');`);
    expect(starts).toHaveLength(1);
  });
});

test.concurrent.for([
  ['pickles sys.exit', 'import pickle\npickle.loads(pickle.dumps([sys.exit, os._exit, os.write]))'],
  ['registers os._exit at exit', 'import atexit\natexit.register(os._exit, 0)'],
  ['keeps os.write in a class', "class Log:\n    write = os.write\nLog().write(2, b'up')"],
  ['inspects sys.exit', 'import inspect\nassert inspect.isbuiltin(sys.exit)'],
])('a Python server that %s does not notice the hook', async ([, top], context) => {
  const cwd = scratch({ 'server.py': pythonServer({ top }) });
  const server = await json(['check', '--', pythonOf(context), 'server.py'], { cwd });
  expect([server.verdict, server.findings, server.stderrTail.join()]).toEqual([
    'healthy',
    [],
    expect.not.stringContaining('Error'),
  ]);
});

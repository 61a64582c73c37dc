import { expect, test } from 'vitest';
import { pipeline } from '../support/pipeline.js';
import { asked, crashed, gaveUp, nodeError, printed, pythonError, withSource } from './runs.js';

// A fix has to work when it is followed to the letter.

const causeOf = (run) => run.diagnosis().findings[0];

test.for([
  [['python3', '-u shop.py'], 'Unknown option: - \nusage: python3 [option] ...', ['-u', 'shop.py']],
  [['uv', 'run shop.py'], "error: unrecognized subcommand 'run shop.py'", ['run', 'shop.py']],
  [['npx', 'shop --dir "a b"'], 'npm error 404 \'shop --dir "a b"\' is not found', ['shop', '--dir', 'a b']],
  [['node', 'my shop/a.js'], nodeError("Error: Cannot find module '/project/my shop/a.js'"), undefined],
  [['sh', '-c', 'shop --dir a'], 'Error: shop --dir a failed', undefined],
])('the arguments of %j are split only where they were joined', ([command, stderr, insert]) => {
  expect(causeOf(crashed(stderr, { command })).fix.changes[0]?.insert).toEqual(insert);
});

test('a variable that likely chooses HTTP is set to stdio', () => {
  const run = gaveUp(asked({ env: { SHOP_TRANSPORT: 'http' } }).stderr('listening on port 3000\n'));
  expect(causeOf(run).fix.changes).toEqual([{ kind: 'variable', name: 'SHOP_TRANSPORT', value: 'stdio' }]);
});

test('of a key and the file that could hold it, only the key is asked for', () => {
  const stderr = 'Error: A key is required via SHOP_KEY or SHOP_KEY_FILE.\nInvalid configuration';
  const { summary, fix } = crashed(stderr).diagnosis();
  expect([summary, fix.match(/SHOP_\w+/g)]).toEqual([expect.stringContaining('A key is required'), ['SHOP_KEY']]);
});

test('a missing file is given through the variable that the server names for it', () => {
  const help = ['  Set SHOP_KEYS to the path of your keys', '1.', '2.', '3.', '4.'].join('\n');
  const stderr = `${help}\nOriginal error: ENOENT: no such file or directory, open '/shop/keys.json'`;
  expect(causeOf(crashed(stderr)).fix.text).toMatch(/^Set SHOP_KEYS /);
});

test('a permission of Deno goes before the script, and only the user grants it', () => {
  const stderr = 'error: Uncaught NotCapable: Requires env access to "SHOP_KEY", run again with the --allow-env flag';
  expect(causeOf(crashed(stderr, { command: ['deno', 'run', 'shop.ts'] })).fix).toEqual({
    text: expect.stringContaining('deno run --allow-env shop.ts'),
    changes: [],
  });
});

test.for([
  ['/opt/16/bin/node', 'its full path the command'],
  ['node', 'first in PATH'],
])('a newer Node takes the place of %s', ([program, how]) => {
  const installation = { tooOld: { runtime: 'Node', needs: '>=22', has: '16.0.0' } };
  const run = crashed(nodeError('TypeError: a.b is not a function'), { command: [program, 'a.js'], installation });
  expect(causeOf(run).fix.text).toContain(how);
});

test.for([
  [['./shop.php'], 'Warning: no till in /project/shop.php on line 3', 'php -d display_errors=stderr ./shop.php'],
  [['sh', '-c', 'echo opening; exec node a.js'], 'opening', "Add >&2 to the echo in the entry's"],
])('text from %j is stopped in the entry', ([command, text, fix]) => {
  expect(printed(`${text}\n`, { command }).diagnosis().fix).toContain(fix);
});

test.for([
  [['/usr/bin/npx'], 'still-starting'],
  [['/usr/bin/npx', '/home/me/.npm/_npx/0a/node_modules/.bin/shop'], 'no-reply'],
])('npx is downloading only while it has started nothing: %j', ([files, code]) => {
  const run = asked({ command: ['npx', '-y', 'shop'] }).event({ type: 'stacks', stacks: [], waitingOn: ['a timer'] });
  for (const file of files) run.event({ type: 'origin', via: 'start', runtime: 'node', file });
  expect(causeOf(gaveUp(run)).code).toBe(code);
});

test.for([
  ['process.env.SHOP_URL.split(",")', {}, /^Set SHOP_URL /],
  ['int(os.getenv("SHOP_URL"))', {}, /^Set SHOP_URL /],
  ['env::var("SHOP_URL").unwrap()', {}, /^Set SHOP_URL /],
  ['new URL(process.env["SHOP_URL"])', { SHOP_URL: '<url>' }, /^Check the value of SHOP_URL /],
  ['env.load().split(",")', {}, /^Fix the error/],
])('a crash on the line %s', async ([line, env, fix]) => {
  const run = crashed(nodeError('TypeError: jammed', '/project/server.js:1:1'), { env });
  expect((await withSource(run, { 'server.js': line })).fix).toMatch(fix);
});

test.for([
  [['--transport', 'stdio'], 'flag provided but not defined: -transport', 2],
  [['--transport=stdio'], 'shop: error: unrecognized arguments: --transport=stdio', 1],
  [['--stdio'], "error: unknown option '--stdio'", 1],
  [['--transport', 'stdio'], 'Unknown transport: --transport', 1],
  [['--read-only'], "error: unknown option '--read-only'", undefined],
])('of the refused options %j, only a request for stdio is dropped: %s', ([options, stderr, remove]) => {
  expect(causeOf(crashed(stderr, { command: ['shop', ...options] })).fix.changes[0]?.remove).toBe(remove);
});

test('a file with a relative import is started as a module', () => {
  const stderr = pythonError('ImportError: attempted relative import with no known parent package');
  const settings = { command: ['python3', 'shop/main.py'], installation: { script: '/project/shop/main.py' } };
  expect(causeOf(crashed(stderr, settings)).fix.changes).toMatchObject([
    { insert: ['-m', 'shop.main'] },
    { name: 'PYTHONPATH', value: '/project' },
  ]);
});

test('a script that package.json lacks is named as the fault', () => {
  const run = crashed('npm error Missing script: "serve"', { command: ['npm', 'run', 'serve'] });
  expect(causeOf(run).fix.text).toMatch(/^Name a script/);
});

test("npm behind a script is silenced by a variable, and npm's own code is not the place", () => {
  const text = '> shop@1.0.0 start\n';
  const writer = { via: 'write', runtime: 'node', file: '/usr/lib/node_modules/npm/lib/display.js', line: 1 };
  const run = printed(text, { command: ['sh', 'run.sh'] }).event({ type: 'origin', ...writer, text, package: 'npm' });
  const { location, fix } = causeOf(run);
  expect([location, fix.changes]).toEqual([
    undefined,
    [{ kind: 'variable', name: 'npm_config_loglevel', value: 'silent' }],
  ]);
});

test('a variable that Docker keeps back is named before the image, and only by the user', () => {
  const run = crashed('Error: SHOP_KEY is required', {
    command: ['docker', 'run', '-i', 'shop'],
    env: { SHOP_KEY: 'a' },
  });
  expect(causeOf(run).fix).toEqual({ text: expect.stringContaining('docker run -e SHOP_KEY -i shop'), changes: [] });
});

test.for([
  [
    'SHOP_MODE=quiet',
    [
      { kind: 'words', at: 0, remove: 1, insert: [] },
      { kind: 'variable', name: 'SHOP_MODE', value: 'quiet' },
    ],
  ],
  ['SHOP_MODE=***', []],
])('%s before the program moves under env, unless it is masked', ([word, changes]) => {
  const problem = { kind: 'command-not-found', path: '/bin' };
  const run = pipeline({ command: [word, 'shop'] }).event({ type: 'spawn-error', errno: 'ENOENT', problem });
  expect(causeOf(run).fix).toEqual({
    text: expect.stringMatching(/^Move SHOP_MODE .* make shop the command/),
    changes,
  });
});

test('a copy that fails names the folder of its target too', () => {
  const error = "Error: ENOENT: no such file or directory, copyfile '/shop/keys.json' -> '/home/me/.shop/keys.json'";
  expect(causeOf(crashed(nodeError(error), { command: ['node', 'server.js'] })).fix.text).toContain(
    'the folder /home/me/.shop.',
  );
});

test('a key that was pasted over its option gets the option back', () => {
  const run = crashed('Error: --api-key is required', { command: ['shop-server', '***'] });
  expect(causeOf(run).fix.changes).toEqual([{ kind: 'words', at: 1, remove: 0, insert: ['--api-key'] }]);
});

test('a placeholder inside an address is the cause where the error quotes it', () => {
  const settings = [{ field: { name: 'SHOP_URL' }, value: 'postgresql://app@<host>/shop', isPlaceholder: true }];
  const error = 'ERROR:shop:could not translate host name "<host>" to address: Name or service not known';
  expect(causeOf(crashed(error).event({ type: 'settings', settings, isOffline: true })).code).toBe('placeholder');
});

test.for([
  ['DB_HOST', 'DB_PORT', false],
  ['DB_PORTS', 'DB_PORT', true],
  ['SHOP_KEY', 'SHOP_API_KEY', true],
])("the entry's %s may be meant for %s: %s", ([own, wanted, isNear]) => {
  const settings = [{ field: { name: own }, value: 'given' }];
  const { fix } = causeOf(crashed(`Error: ${wanted} is not set`).event({ type: 'settings', settings }));
  expect([fix.text.startsWith(`Set ${wanted}`), fix.text.includes(`has ${own}`)]).toEqual([true, isNear]);
});

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, listen } from '../support/http-servers.js';
import { codes, configOf, json, NODE, pythonOf, scratch } from '../support/run.js';
import { markedPlace, nodeServer } from '../support/servers.js';

const checkEntry = (source, entry) =>
  json(['check', 'tides'], {
    cwd: scratch({
      'server.js': source,
      'home/.claude.json': configOf({ tides: { command: NODE, args: ['server.js'], ...entry } }),
    }),
  });
const DIE = "{ console.error('Cannot go on'); process.exit(1); }";

describe.concurrent('a server that does not say why it ends', () => {
  test('the variable that it read in vain is named, and not one that it can do without', async () => {
    const server = await checkEntry(
      nodeServer({ top: `process.env.TIDE_COLOUR;\nif (!process.env.TIDE_API_KEY) ${DIE}` }),
    );
    expect([codes(server)[0], server.fix]).toEqual(['missing-variable', expect.stringContaining('TIDE_API_KEY')]);
    expect(server.fix).not.toContain('TIDE_COLOUR');
  });

  test('the field that holds a refused address is named', async () => {
    const { origin, stop } = await listen(answer(200));
    stop();
    const server = await checkEntry(`fetch(process.env.TIDE_URL).catch(() => ${DIE});`, { env: { TIDE_URL: origin } });
    expect([codes(server)[0], server.fix]).toEqual(['connection-failed', expect.stringContaining('TIDE_URL')]);
  });

  test('the field that holds a missing path is named', async () => {
    const source = `try { require('node:fs').readFileSync(process.env.TIDE_TABLE); } catch { process.exit(1); }`;
    const server = await checkEntry(source, { env: { TIDE_TABLE: '/srv/old/tides.csv' } });
    expect([codes(server)[0], server.fix]).toEqual(['missing-path', expect.stringContaining('TIDE_TABLE')]);
  });

  test.for([
    ['server.js', 'if (!process.argv[2])\n  process.exit(2); // HERE'],
    ['server.py', 'import sys\nsys.exit(0)  # HERE'],
    ['server.py', 'import os\nos._exit(3)  # HERE'],
  ])('the line of %s that exits is shown', async ([file, source], context) => {
    const program = file.endsWith('.py') ? pythonOf(context) : NODE;
    const { findings } = await json(['check', '--', program, file], { cwd: scratch({ [file]: source }) });
    expect(findings[0].location).toMatchObject(markedPlace({ [file]: source }));
  });

  test('an argument that leads nowhere is named, with the folder that a new database needs', async () => {
    const source = `try { require('node:fs').readFileSync(process.argv[2]); } catch { process.exit(1); }`;
    const server = await checkEntry(source, { args: ['server.js', '/srv/old/tides.db'] });
    expect(server.summary).toContain('there is nothing at /srv/old/tides.db');
    expect(server.fix).toContain('For a new, empty one, create /srv/old');
  });

  test.for([
    ['sevrer.js', true],
    ['client.js', false],
  ])('for the missing script %s, a similar name is offered: %s', async ([script, isOffered]) => {
    const { fix } = await checkEntry('', { args: [script] });
    expect(fix.includes('Its folder has server.js')).toBe(isOffered);
  });

  test("a missing file inside a database's address is named", async () => {
    const source = `try { require('node:fs').readFileSync(process.env.TIDE_DB.slice(10)); } catch { process.exit(1); }`;
    const { fix } = await checkEntry(source, { env: { TIDE_DB: 'sqlite:////srv/old/tides.db' } });
    expect(fix).toContain('Replace /srv/old/tides.db in TIDE_DB');
  });

  test('an option that was taken for a path is named', async () => {
    const source = "console.error('Error: Not a directory: ' + process.argv[2]); process.exit(1);";
    expect((await checkEntry(source, { args: ['server.js', '--quiet'] })).fix).toContain('Remove --quiet');
  });

  test('a placeholder is named', async () => {
    const server = await checkEntry('new URL(process.env.TIDE_URL);', { env: { TIDE_URL: '<your-url>' } });
    expect([codes(server)[0], server.fix]).toEqual(['placeholder', expect.stringContaining('TIDE_URL')]);
  });
});

test.concurrent.for([
  ['connection to the server on socket "/run/tides/.s.5432" failed: No such file or directory', 'connection-failed'],
  ["could not connect: No such file or directory: 'tides.json'", 'missing-path'],
  ["No module named 'tide_tables'", 'missing-module'],
])('an error that a Python server only logs is read: %s', async ([text, code], context) => {
  const source = `import sys\nprint(${JSON.stringify(`ERROR:tides:Server failed: ${text}`)}, file=sys.stderr)\nsys.exit(1)`;
  const server = await json(['check', '--', pythonOf(context), 'server.py'], { cwd: scratch({ 'server.py': source }) });
  expect(codes(server)[0]).toBe(code);
});

describe.concurrent('an ordinary bug stays one', () => {
  test.for([
    ['words that sound like a variable', "throw new RangeError('TIDE_TABLE must be filled');"],
    [
      'an optional variable before it',
      "process.env.SENTRY_DSN ?? console.error('SENTRY_DSN is not set');\nnull.tides;",
    ],
    [
      'a failed connection in the log',
      "console.error('Cache at 127.0.0.1:11211 refused the connection');\nnull.tides;",
    ],
    ['a file that it can do without', "try { require('node:fs').readFileSync('.tiderc'); } catch {}\nnull.tides;"],
  ])('with %s', async ([, source]) => {
    expect(codes(await checkEntry(source))[0]).toBe('fatal-error');
  });

  test('in a package that asks for a later Node', async () => {
    const cwd = scratch({ 'package.json': '{"engines":{"node":">=99"}}', 'server.js': 'new Array(-1);' });
    expect(codes(await json(['check', '--', NODE, 'server.js'], { cwd }))[0]).toBe('fatal-error');
  });
});

test("a library's error is not placed on like words in the project", async () => {
  const cwd = scratch({
    'package.json': '{}',
    'demo.js': 'console.error("the tide table has no valid rows today");',
    'node_modules/tables/index.js': 'setTimeout(() => {\n  throw new Error("the tide table has no valid rows");\n});',
    'server.js': 'require("tables");',
  });
  const { findings } = await json(['check', '--', NODE, 'server.js'], { cwd });
  expect(findings[0].location).toMatchObject({ package: 'tables', line: 2 });
});

test('a placeholder in a server that starts is a warning', async () => {
  const server = await checkEntry(nodeServer(), { env: { TIDE_API_KEY: 'YOUR_API_KEY' } });
  expect([server.verdict, codes(server)]).toEqual(['healthy', ['placeholder']]);
});

test('two servers that want one lock are each healthy when checked together', async () => {
  const top = `const fs = require('node:fs');
fs.writeFileSync('lock', '', { flag: 'wx' });
process.on('exit', () => fs.rmSync('lock'));`;
  const entries = Object.fromEntries(['a', 'b'].map((name) => [name, { command: NODE, args: [`${name}.js`] }]));
  const cwd = scratch({
    'a.js': nodeServer({ top }),
    'b.js': nodeServer({ top }),
    'home/.claude.json': configOf(entries),
  });
  const { report } = await json(['check', '--yes'], { cwd });
  expect(report.servers.map(({ verdict }) => verdict)).toEqual(['healthy', 'healthy']);
});

test.concurrent.for([
  ['README.md', '| Variable | Use |\n| `TIDE_API_KEY` | The key from the harbour office |\n'],
  [
    'server.json',
    '{"packages":[{"environmentVariables":[{"name":"TIDE_API_KEY","description":"The key from the harbour office"}]}]}',
  ],
])("a package's %s is quoted for the variable that it needs", async ([file, text]) => {
  const cwd = scratch({
    'node_modules/tides/package.json': '{"name":"tides"}',
    'node_modules/tides/index.js': nodeServer({ top: `if (!process.env.TIDE_API_KEY) ${DIE}` }),
    [`node_modules/tides/${file}`]: text,
  });
  const { fix } = await json(['check', '--', NODE, 'node_modules/tides/index.js'], { cwd });
  expect(fix).toContain(`${file} says of TIDE_API_KEY: "The key from the harbour office"`);
});

test('variables that only work together are found with values of their kind', async () => {
  const isSound = '/^\\d+$/.test(process.env.TIDE_PORT) & /^[\\d.]+$/.test(process.env.TIDE_HOST)';
  const { fix } = await checkEntry(nodeServer({ top: `if (!(${isSound})) ${DIE}` }));
  expect(fix).toMatch(/Set (?=.*TIDE_PORT)(?=.*TIDE_HOST)/);
});

test("a launcher's missing folder is not the server's fault", async () => {
  const cwd = scratch({ uv: '#!/bin/sh\necho "error: No such file or directory (os error 2)" >&2\nexit 2\n' });
  chmodSync(join(cwd, 'uv'), 0o755);
  const server = await json(['check', '--', './uv', '--directory', '/srv/old/tides', 'run', 'tides'], { cwd });
  expect([codes(server)[0], server.fix]).toEqual(['launcher-failed', expect.stringContaining('/srv/old/tides')]);
});

describe.concurrent('a server that fails just after the check has hung up', () => {
  test('has crashed, if it also does so with its stdin open', async () => {
    const top = "setTimeout(() => { throw new RangeError('no tide'); }, 900);";
    expect((await checkEntry(nodeServer({ top }))).verdict).toBe('server-exited');
  });

  test('only gets a warning, if the end of its stdin is why', async () => {
    const server = await checkEntry(nodeServer({ top: "process.stdin.on('end', () => null.tides);" }));
    expect([server.verdict, codes(server)]).toEqual(['healthy', ['error-at-shutdown']]);
  });
});

test.concurrent.for([
  ['TIDE_TABLE must be filled', 'fatal-error'],
  ['TIDE_TABLE is not set', 'missing-variable'],
  ['TIDE_KEY must be filled', 'missing-variable'],
])('in a server that copies its whole environment, "%s" is %s', async ([message, code], context) => {
  const cwd = scratch({ 'server.py': `import os\nsettings = dict(os.environ)\nraise ValueError("${message}")\n` });
  expect(codes(await json(['check', '--', pythonOf(context), 'server.py'], { cwd }))[0]).toBe(code);
});

test('a server that hangs is not called too old for what its engines field says', async () => {
  const cwd = scratch({
    'package.json': '{"name":"tides","engines":{"node":">=99"}}',
    'server.js': 'setInterval(() => {}, 1000);',
  });
  const server = await json(['check', '--timeout', '1s', '--', NODE, 'server.js'], { cwd });
  expect([codes(server)[0], server.fix]).toEqual(['no-reply', expect.stringContaining('>=99')]);
});

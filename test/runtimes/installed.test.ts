import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { surveyInstallation } from '../../src/check/facts/survey.js';
import { lastWords } from '../../src/diagnose/rules/causes/last-words.js';
import { survey as surveyNode } from '../../src/runtimes/node/packages.js';
import { survey as surveyPython } from '../../src/runtimes/python/packages.js';
import { crashed, diskOf, nodeError, placeOf, pythonError, withSource } from '../diagnose/runs.js';
import { scratch } from '../support/run.js';

/** The cause of a crash, once the packages' metadata has been read. */
async function causeOf(surveyor, stderr, files, { command, script }) {
  const run = crashed(stderr, { command });
  const scene = { command, script, cwd: '/project', error: lastWords(run.history), disk: diskOf(files) };
  run.event({
    type: 'installation',
    script,
    ...surveyor({ ...scene, which: () => script, versionOf: () => '18.1.0' }),
  });
  return (await withSource(run, files)).findings[0];
}

describe('a published Python server', () => {
  const SITE = '/env/lib/python3.10/site-packages';
  const SCRIPT = '/env/bin/shop';
  const cause = (head, { carts = '3.1.0', range = '>=2.4', python = '>=3.9', command = ['uvx', 'shop'] } = {}) =>
    causeOf(
      surveyPython,
      pythonError(head, [SCRIPT, 3], [`${SITE}/shop/main.py`, 2]),
      {
        [SCRIPT]: '#!/env/bin/python\nimport sys\nfrom shop.main import main\nsys.exit(main())\n',
        '/env/bin/python': '',
        [`${SITE}/pip/__init__.py`]: '',
        [`${SITE}/shop/main.py`]: 'from carts import Cart\nCart().empty()\n',
        [`${SITE}/shop-1.0.dist-info/METADATA`]: `Requires-Python: ${python}\nRequires-Dist: carts${range}\n`,
        [`${SITE}/carts-${carts}.dist-info/METADATA`]: 'Name: carts\n',
      },
      { command, script: command[0] === SCRIPT ? SCRIPT : undefined },
    );
  const GONE = "ImportError: cannot import name 'Cart' from 'carts'";

  test.for([
    GONE,
    "ModuleNotFoundError: No module named 'carts.legacy'",
    "AttributeError: 'Cart' object has no attribute 'empty'",
    "ModuleNotFoundError: No module named 'wheels'",
  ])('whose dependency moved gets the pin: %s', async (head) => {
    const { code, fix } = await cause(head);
    expect([code, fix.text]).toEqual(['moved-dependency', expect.stringContaining("uvx --with 'carts<3' shop")]);
  });

  test('that was installed with pip gets the pin for that environment', async () => {
    const { fix } = await cause(GONE, { command: [SCRIPT] });
    expect(fix.text).toContain("/env/bin/python -m pip install 'carts<3'");
  });

  test.for(['>=3.1.0', '>=3.1', '==3.1.0'])(
    'gets no pin where it asks for the installed version, as %s',
    async (range) => {
      expect((await cause(GONE, { range })).code).toBe('missing-module');
    },
  );

  test.for([
    ['>=3.12', "NameError: name 'ExceptionGroup' is not defined", 'runtime-too-old'],
    ['>=3.9', "NameError: name 'ExceptionGroup' is not defined", 'fatal-error'],
    ['>=3.12', 'RuntimeError: SHOP_KEY is not set', 'missing-variable'],
  ])('that requires Python %s, on 3.10, with %s', async ([python, head, code]) => {
    expect((await cause(head, { python, command: [SCRIPT] })).code).toBe(code);
  });

  test("whose own error wraps that of its settings class gets the variable's whole name", async () => {
    const files = { [`${SITE}/shop/main.py`]: 'config = Config(env_prefix="SHOP_")\n' };
    const head = 'shop.ConfigError: 1 validation error for Settings\nurl\n  Field required [type=missing]';
    const { fix } = await causeOf(surveyPython, pythonError(head, [`${SITE}/shop/main.py`, 1]), files, {
      command: ['uvx', 'shop'],
    });
    expect(fix.text).toContain('Set SHOP_URL');
  });

  test("is never placed in the installer's shim, and its reader is not told to edit it", async () => {
    const finding = await cause('RuntimeError: the till is shut', { command: [SCRIPT] });
    expect(placeOf(finding)).toBe(`${SITE}/shop/main.py:2`);
    expect(finding).toMatchObject({
      location: { certainty: 'likely', package: 'shop' },
      fix: { text: expect.stringContaining("the entry's arguments") },
    });
  });
});

describe('a published Node server', () => {
  const SCRIPT = '/lib/node_modules/shop/index.js';
  const cause = (head, { node = '>=18', range = '>=2.0.0', carts = '3.1.0' } = {}) =>
    causeOf(
      surveyNode,
      nodeError(head, `${SCRIPT}:1:1`),
      {
        [SCRIPT]: "import { Cart } from 'carts';\n",
        '/lib/node_modules/shop/package.json': JSON.stringify({
          name: 'shop',
          engines: { node },
          dependencies: { carts: range },
        }),
        '/lib/node_modules/carts/package.json': JSON.stringify({ name: 'carts', version: carts }),
      },
      { command: ['node', SCRIPT], script: SCRIPT },
    );
  const GONE = "SyntaxError: The requested module 'carts' does not provide an export named 'Cart'";

  test('whose dependency moved gets the pin', async () => {
    const { code, fix } = await cause(GONE);
    expect([code, fix.text]).toEqual(['moved-dependency', expect.stringContaining('npm install carts@2')]);
  });

  test.for([
    ['Cart.open(...).empty', 'moved-dependency'],
    ['till.open', 'fatal-error'],
  ])('in which %s is not a function', async ([called, code]) => {
    expect((await cause(`TypeError: ${called} is not a function`)).code).toBe(code);
  });

  test('gets no pin where the major version is the one that it asks for', async () => {
    expect((await cause(GONE, { range: '^3.0.0' })).code).toBe('missing-module');
  });

  test('is told which Node its engines field asks for', async () => {
    const { code, fix } = await cause('TypeError: util.styleText is not a function', { node: '>=22' });
    expect([code, fix.text]).toEqual(['runtime-too-old', expect.stringMatching(/Node 22 or later.*18\.1\.0/)]);
  });

  test.for([
    ['>=18', 'TypeError: util.styleText is not a function', 'fatal-error'],
    ['>=22', 'Error: SHOP_KEY is not set', 'missing-variable'],
    ['>=22', 'TypeError [ERR_INVALID_ARG_TYPE]: The "size" argument must be a number', 'fatal-error'],
  ])('is not called too old with engines %s and %s', async ([node, head, code]) => {
    expect((await cause(head, { node })).code).toBe(code);
  });
});

test.for([
  ['no shebang', '', 'missing-shebang'],
  ['a shebang', '#!/bin/sh\n', 'fatal-error'],
])('a script with %s that a shell chokes on', ([, first, code]) => {
  const cwd = scratch({ 'shop.js': `${first}const shop = open();\n` });
  chmodSync(`${cwd}/shop.js`, 0o755);
  const launch = { command: ['./shop.js'], cwd, env: {} };
  const run = crashed('./shop.js: 1: Syntax error: "(" unexpected', { command: launch.command });
  const [cause] = run
    .event({ type: 'installation', ...surveyInstallation(run.history, launch, (text) => text) })
    .diagnosis().findings;
  expect(cause.code).toBe(code);
  expect(cause.fix.text.includes(`node ${cwd}/shop.js`)).toBe(code === 'missing-shebang');
});

/** The cause of a crash in a real folder. */
function surveyed(files, command, stderr, env = {}) {
  const cwd = scratch(files);
  for (const name of Object.keys(files)) chmodSync(`${cwd}/${name}`, 0o755);
  const run = crashed(stderr, { command });
  const installation = surveyInstallation(run.history, { command, cwd, env }, (text) => text);
  return { cwd, ...run.event({ type: 'installation', ...installation }).diagnosis().findings[0] };
}

test.for([
  ['\r\n', 'crlf-script'],
  ['\n', 'missing-file'],
])('a launcher whose lines end in %j, and whose server is not found', ([end, code]) => {
  const files = { 'run.sh': `exec python3 shop.py${end}` };
  expect(surveyed(files, ['sh', 'run.sh'], "python3: can't open file 'shop.py'").code).toBe(code);
});

test.for(['/usr/bin/env: ‘till’: No such file or directory', 'run.sh: 2: exec: till: not found'])(
  'the folder of a program that the PATH lacks is found: %s',
  (stderr) => {
    const { cwd, fix } = surveyed({ 'tools/till': '' }, ['npx', 'shop'], stderr, { PATH: '/none' });
    expect(fix.changes).toEqual([{ kind: 'path-entry', folder: `${cwd}/tools` }]);
  },
);

describe('a path that no shell expanded', () => {
  const surveyed = (stderr, command, variables = {}) => {
    const home = scratch({ 'notes.txt': '' });
    const run = crashed(stderr, { command });
    const launch = { command, cwd: scratch(), env: { HOME: home, ...variables } };
    run.event({ type: 'installation', ...surveyInstallation(run.history, launch, (text) => text) });
    return { home, changes: run.diagnosis().findings[0].fix.changes };
  };

  test('is written out in the variable that the error quotes', () => {
    const variables = { NOTES: '~/notes.txt', OTHER: '~/other' };
    const { home, changes } = surveyed("Error: no such file: '~/notes.txt'", ['shop'], variables);
    expect(changes).toEqual([{ kind: 'variable', name: 'NOTES', value: join(home, 'notes.txt') }]);
  });

  test('is written out in the search path of a module that is missing', () => {
    const stderr = pythonError("ModuleNotFoundError: No module named 'carts'");
    const { home, changes } = surveyed(stderr, ['shop'], { PYTHONPATH: ['lib', '~'].join(delimiter) });
    expect(changes).toEqual([{ kind: 'variable', name: 'PYTHONPATH', value: ['lib', home].join(delimiter) }]);
  });

  test('is not blamed where the server has expanded it', () => {
    const [home, command] = [scratch(), ['shop', '~/new.db']];
    const { history } = crashed(`Error: ${join(home, 'new.db')} does not exist`, { command });
    expect(surveyInstallation(history, { command, cwd: home, env: { HOME: home } }, (text) => text).badPaths).toEqual([
      { at: 1 },
    ]);
  });

  test('is written out for a file that is yet to be made', () => {
    const { home, changes } = surveyed('Error: unable to open database file', ['shop', '--db', '~/new.db']);
    expect(changes).toEqual([{ kind: 'words', at: 2, remove: 1, insert: [join(home, 'new.db')] }]);
  });
});

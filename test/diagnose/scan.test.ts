import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scan } from '../../src/diagnose/locate/scan.js';
import { cli, json, NODE, pythonOf, read, scratch } from '../support/run.js';
import { markedPlace, nodeServer, pythonServer } from '../support/servers.js';
import { closed, opened, placeOf, withSource } from './runs.js';

const FILES = {
  'src/shop/__init__.py': '',
  'src/shop/__main__.py': pythonServer({ top: 'from shop.tools import stock' }),
  'src/shop/unused.py': 'print("never imported")\n',
  'src/shop/tools/stock.py': `import contextlib, sys
def count():
    with contextlib.redirect_stdout(sys.stderr):
        print("aside")
    print("counted")  # HERE
`,
};

test.concurrent.for([
  ['python -m', (python) => [python, '-m', 'shop']],
  ['a console script', () => ['.venv/bin/shop']],
])('--scan follows the imports of %s', async ([, commandWith], context) => {
  const python = pythonOf(context, 'sdk1');
  const cwd = scratch({ ...FILES, '.venv/pyvenv.cfg': '', '.venv/bin/shop': `#!${python}\nimport shop.__main__\n` });
  chmodSync(join(cwd, '.venv/bin/shop'), 0o755);
  const { findings } = await json(['check', '--scan', '--env', 'PYTHONPATH=src', '--', ...commandWith(python)], {
    cwd,
  });
  expect(findings).toMatchObject([{ code: 'unreached-write', location: markedPlace(FILES) }]);
});

test("the scan of a binary passes over its launcher and another subcommand's function", async () => {
  const run = closed(opened({ client: 'check', command: ['./shop', 'serve'] }));
  const files = {
    shop: '\0',
    'go.mod': 'module shop',
    'npm/start.js': "console.log('starting');",
    'main.go': `package main
var setUp = &cobra.Command{RunE: runSetUp}
func runSetUp() { fmt.Println("All set") }
func main() { fmt.Println("serving") }`,
  };
  const { findings } = await withSource(run, files, (locator) => scan(run.history, locator));
  expect(findings.map(placeOf)).toEqual(['main.go:4']);
});

test('fix edits no build output, and never scans its own proxy', async () => {
  const bundle = nodeServer({ top: "console.log('loading');" });
  const cwd = scratch({ 'package.json': '{"scripts":{"build":"bundle"}}', 'dist/index.cjs': bundle });
  const { stdout } = await cli(['fix', '--yes', '--scan', '--', NODE, 'dist/index.cjs'], { cwd });
  expect([read(cwd, 'dist/index.cjs'), stdout]).toEqual([bundle, expect.stringContaining('build output')]);
  expect(stdout).not.toMatch(/src\/cli|chunk-/);
});

test.for([
  ['nothing sets it up', '', ['server.py:3']],
  ['another module sets it up', 'structlog.configure(logger_factory=factory)', []],
])('the scan of a logger that writes to stdout by default, where %s', async ([, setUp, places]) => {
  const run = closed(opened({ client: 'check', command: ['python', 'server.py'] }));
  const files = {
    'server.py': 'import structlog\nimport logs\nlog = structlog.get_logger()\nserve()\n',
    'logs.py': `import structlog\n${setUp}\n`,
  };
  const { findings } = await withSource(run, files, (locator) => scan(run.history, locator));
  expect(findings.map(placeOf)).toEqual(places);
});

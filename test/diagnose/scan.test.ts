import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { json, pythonOf, scratch } from '../support/run.js';
import { markedPlace, pythonServer } from '../support/servers.js';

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

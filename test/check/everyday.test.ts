import { expect, test } from 'vitest';
import { json, NODE, pythonOf, scratch } from '../support/run.js';

const OWN_CODE = { 'src/tables.py': '', 'src/tables.js': '' };

test.concurrent.for([
  [['PYTHON', 'src/server.py'], 'from src.tables import high', 'PYTHONPATH'],
  [['PYTHON', 'server.py'], 'import winreg', 'another operating system'],
  [['PYTHON', 'server.js'], 'const tides = {};', 'Make node the command'],
  [[NODE, 'server.py'], 'def main(): pass', 'Make python3 the command'],
  [[NODE, 'server.js'], "require('src/tables');", 'Begin the import with ./'],
  [[NODE, 'server.mjs'], "import '@/tables';", 'path alias'],
  [[NODE, 'server.mjs'], "import './src/tables';", "the file's extension"],
  [['bash', 'start.sh'], 'set -eu\nexec tides "$1"', 'under "args"'],
  [['bash', 'start.sh'], 'set -e\nnvm use 20', 'a function of your own shell'],
  [['bash', 'start.sh'], 'set -e\nopen-source', 'Install that program'],
  [['PYTHON', 'tides/server.py'], 'from tides.server import Server', 'Add the package that provides tides'],
  [['PYTHON', 'tides/server.py'], 'import tides', 'Add the package that provides tides'],
  [[NODE, 'tides/server.js'], "require('tides');", 'npm install'],
  [['export', 'start.sh'], '', 'a word of the shell'],
  [['cmd', 'start.bat'], '', 'written for Windows'],
  [['sh ', 'start.sh'], '', 'Remove the space'],
])('%j, on %j, gets a fix that fits', async ([[program, file], source, wanted], context) => {
  const command = [program === 'PYTHON' ? pythonOf(context) : program, file];
  const { fix } = await json(['check', '--', ...command], { cwd: scratch({ ...OWN_CODE, [file]: source }) });
  expect(fix).toContain(wanted);
});

test("a launcher's script is not blamed for the syntax of the server that it starts", async () => {
  const cwd = scratch({ 'start.sh': `exec "${NODE}" server.js`, 'server.js': 'const = 1;' });
  expect((await json(['check', '--', 'sh', 'start.sh'], { cwd })).fix).toContain('Correct that line');
});

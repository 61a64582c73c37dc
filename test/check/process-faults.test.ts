import { checkCases, js, py, run, sh } from '../support/cases.js';
import { NODE } from '../support/run.js';

checkCases('spawn-failed', [
  ['not on the PATH', run(['no-such-server']), 'command-not-found', 'PATH='],
  ['nearby', run(['demo-mcp'], { '.venv/bin/demo-mcp': '#!/bin/sh\n' }), 'command-not-found', '.venv/bin/demo-mcp'],
  ['no such file', run(['./build/server']), 'program-missing', './build/server'],
  ['no execute bit', run(['./server.js'], { 'server.js': '' }), 'not-executable', 'chmod +x'],
  ['a folder', run(['./src'], { 'src/a': '' }), 'not-executable', 'folder'],
  ['a bad shebang', run(['./serve'], { serve: '#!/no/venv/bin/python\n' }), 'bad-shebang', '/no/venv/bin/python'],
  ['a CRLF shebang', run(['./serve'], { serve: '#!/bin/sh\r\necho\r\n' }), 'crlf-shebang', 'CRLF'],
  ['a whole command line', run(['node server.js --stdio']), 'command-has-arguments', '"args"'],
]);
checkCases('spawn-failed', [['a missing cwd', run([NODE]), 'missing-cwd', 'nowhere']], ['--cwd', 'nowhere']);

checkCases('server-exited', [
  [
    'a missing Python module',
    py({ top: 'print("loading", flush=True)\nimport yaml  # HERE' }),
    'missing-module',
    'install PyYAML',
  ],
  ['a missing Node module', js({ top: 'require("left-behind"); // HERE' }), 'missing-module', 'left-behind'],
  [
    'a missing ES module',
    run([NODE, 'server.mjs'], { 'server.mjs': 'import os from "node:os";\nimport x from "left-behind"; // HERE' }),
    'missing-module',
    'left-behind',
  ],
  ['a missing script', run([NODE, 'dist/index.js']), 'missing-file', 'dist/index.js'],
  ['a missing Python script', run(['PYTHON', 'gone.py']), 'missing-file', 'gone.py'],
  ['a relative path', py({ top: 'open("data/settings.json")  # HERE' }), 'missing-path', 'data/settings.json'],
  ['a missing variable', py({ top: 'os.environ["SHOP_API_URL"]  # HERE' }), 'missing-variable', 'Set SHOP_API_URL'],
  [
    'a message of its own',
    js({ top: 'console.error("Error: SHOP_API_KEY environment variable is required"); // HERE\nprocess.exit(1);' }),
    'missing-variable',
    'SHOP_API_KEY',
  ],
  [
    'sys.exit with a message',
    py({ top: 'sys.exit("the licence has lapsed")  # HERE' }),
    'unexplained-exit',
    'licence has lapsed',
  ],
  [
    'an error on stdout',
    py({ top: 'print("Error: no calendar is configured")  # HERE\nsys.exit(1)' }),
    'fatal-error',
    'no calendar',
  ],
  [
    'a plain reason on stdout',
    js({ top: 'console.log("The work profile is gone");\nprocess.exit(1); // HERE' }),
    'unexplained-exit',
    'work profile',
  ],
  [
    'a launcher that ends with 0',
    sh('node server.js\necho "server stopped" >&2', { 'server.js': 'require("left-behind"); // HERE' }),
    'missing-module',
    'left-behind',
  ],
  [
    'a program that the server lacks',
    py({ top: 'subprocess.run(["no-such-tool"])  # HERE' }),
    'inner-command-not-found',
    'no-such-tool',
  ],
  [
    'import in CommonJS',
    run([NODE, 'server.cjs'], { 'server.cjs': 'import os from "node:os"; // HERE' }),
    'esm-commonjs',
  ],
  [
    'a held lock',
    py({
      top: 'import sqlite3\na = sqlite3.connect("db"); a.execute("begin exclusive")\nsqlite3.connect("db", timeout=0).execute("begin exclusive")  # HERE',
    }),
    'lock-held',
    'database is locked',
  ],
  [
    'an encoding error',
    { ...py({ call: 'print("\\u2713")  # HERE' }), env: { PYTHONIOENCODING: 'ascii' } },
    'encoding-error',
    'UnicodeEncodeError',
  ],
  [
    'a full heap',
    run([NODE, '--max-old-space-size=16', 'server.js'], {
      'server.js': 'const all = []; for (;;) all.push({ n: all.length });',
    }),
    'out-of-memory',
    'heap',
  ],
  ['a segfault', py({ top: 'import ctypes', call: 'ctypes.string_at(0)  # HERE' }), 'native-crash', 'SIGSEGV'],
  ['SIGKILL', js({ call: 'process.kill(process.pid, "SIGKILL");' }), 'killed-by-signal', 'SIGKILL'],
  [
    'usage on stderr',
    py('import argparse\np = argparse.ArgumentParser(); p.add_argument("root")\np.parse_args()'),
    'usage-text',
    'required: root',
  ],
  ['a main guard that never fires', py('def main(): pass'), 'silent-exit'],
  ['stdin not attached', sh('node server.js < /dev/null'), 'silent-exit'],
  [
    'docker without -i',
    run(['./docker', 'run', '--rm', 'image'], { docker: '#!/bin/sh\nexit 0' }),
    'docker-without-stdin',
    '-i',
  ],
  ['a CRLF script', run(['./serve'], { serve: '#!/usr/bin/env node\r\n' }), 'crlf-script'],
  [
    'a program that a launcher lacks',
    sh('no-such-runtime server.js # HERE'),
    'inner-command-not-found',
    'no-such-runtime',
  ],
  [
    'the probe, in silence',
    js({ each: 'if (method === "server/discover") process.exit(0);' }),
    'dies-on-probe',
    'server/discover',
  ],
  ['the probe, with a TypeError', js({ each: 'if (!result && id !== undefined) result.x; // HERE' }), 'dies-on-probe'],
  [
    'the probe, after a warning about a variable',
    js({
      top: 'if (!process.env.TIDE_DATABASE) console.error("warning: TIDE_DATABASE is not set");',
      each: 'if (!result && id !== undefined) throw new Error("a field is required"); // HERE',
    }),
    'dies-on-probe',
  ],
  [
    'the fatal error after a caught one',
    py({
      top: 'import traceback\ntry: import speedups\nexcept ImportError: traceback.print_exc()\nraise ValueError("bad region")  # HERE',
    }),
    'fatal-error',
    'bad region',
  ],
  [
    'a chained error',
    py({ top: 'try: {}["a"]\nexcept KeyError as e: raise RuntimeError("no profile") from e  # HERE' }),
    'fatal-error',
    'no profile',
  ],
  ['an error in a library', py({ top: 'json.loads("{")  # HERE' }), 'fatal-error', 'JSONDecodeError'],
  ['a thrown string', js({ top: 'throw "no licence"; // HERE' }), 'fatal-error', 'no licence'],
  [
    'a crash in the middle of a reply',
    js({
      call: 'process.stdout.write(\'{"jsonrpc":"2.0","id":\' + id + \',"res\');\nthrow new RangeError("too deep"); // HERE',
    }),
    'fatal-error',
    'too deep',
  ],
  [
    'a crash after a print with no newline',
    py({ top: 'print("Connecting...", end="", flush=True)\nraise OSError("no route")  # HERE' }),
    'fatal-error',
    'no route',
  ],
  [
    'a child that keeps stdout open',
    py({ top: 'subprocess.Popen(["sleep", "60"])\nraise ValueError("bad region")  # HERE' }),
    'fatal-error',
    'bad region',
  ],
  [
    'an exit after one request',
    js({ each: 'if (method === "notifications/initialized") process.exit(0);' }),
    'unexplained-exit',
  ],
]);

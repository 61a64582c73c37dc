import { expect, test } from 'vitest';
import { pipeline } from '../support/pipeline.js';
import { INITIALIZE } from '../support/servers.js';

// What runtimes and launchers write as they fail. The .NET texts follow its documented format, and were not run.
const CRASHES = [
  [
    'fatal-error',
    'panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/main.go:6 +0x59\nexit status 2',
    'nil map',
    '/app/main.go:6',
  ],
  [
    'missing-path',
    'panic: open config/app.yaml: no such file or directory\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/main.go:5 +0x72',
    'app.yaml',
    '/app/main.go:5',
  ],
  [
    'address-in-use',
    '2026/12/25 20:23:28 cannot start metrics: listen tcp 127.0.0.1:4363: bind: address already in use',
    '4363',
  ],
  [
    'missing-variable',
    "\nthread 'main' (137) panicked at m.rs:3:32:\nSHOP_API_KEY must be set: NotPresent\nnote: run with `RUST_BACKTRACE=1`",
    'SHOP_API_KEY',
    'm.rs:3',
  ],
  [
    'missing-path',
    'Exception in thread "main" java.lang.IllegalStateException: cannot configure\n\tat Main.main(Main.java:3)\nCaused by: java.io.FileNotFoundException: app.properties (No such file or directory)\n\tat java.base/java.io.FileInputStream.open0(Native Method)\n\t... 1 more',
    'app.properties',
  ],
  [
    'out-of-memory',
    'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space\n\tat Main.main(Main.java:2)',
    'heap space',
    'Main.java:2',
  ],
  [
    'runtime-too-old',
    'Error: LinkageError occurred while loading main class Main\n\tjava.lang.UnsupportedClassVersionError: Main has been compiled by a more recent version of the Java Runtime',
    'LinkageError',
  ],
  ['missing-file', 'Error: Unable to access jarfile gone.jar', 'gone.jar'],
  [
    'missing-module',
    'Error: Could not find or load main class Nope\nCaused by: java.lang.ClassNotFoundException: Nope',
    'Nope',
  ],
  [
    'runtime-too-old',
    "You must install or update .NET to run this application.\n\nApp: /app/Shop.dll\nFramework: 'Microsoft.NETCore.App', version '9.0.0' (x64)",
    '.NET',
  ],
  [
    'permission-denied',
    "Unhandled exception. System.UnauthorizedAccessException: Access to the path '/logs' is denied.\n   at System.IO.FileSystem.CreateDirectory(String fullPath)\n   at Shop.Program.Main() in /app/Program.cs:line 12",
    '/logs',
    '/app/Program.cs:12',
  ],
  [
    'package-not-found',
    'error: No solution found when resolving tool dependencies\n  cause: Because shop-mcp was not found in the cache',
    'No solution',
  ],
  ['missing-file', 'error: Failed to spawn: gone.py\n  cause: No such file or directory (os error 2)', 'gone.py'],
  [
    'package-not-found',
    'npm error code E404\nnpm error 404 Not Found - GET https://registry.example/shop-mcp\nnpm error A complete log of this run can be found in: /logs/debug.log',
    'shop-mcp',
  ],
  [
    'docker-unavailable',
    "docker: Cannot connect to the Docker daemon at unix:///run/docker.sock. Is the docker daemon running?\n\nRun 'docker run --help' for more information",
    'daemon',
  ],
  ['needs-terminal', 'the input device is not a TTY', 'TTY'],
  [
    'runtime-too-old',
    '  File "old.py", line 1\n    match 1:\n          ^\nSyntaxError: invalid syntax',
    'SyntaxError',
    'old.py:1',
  ],
  [
    'syntax-error',
    '  File "typo.py", line 4\n    def f(:\n          ^\nSyntaxError: invalid syntax',
    'SyntaxError',
    'typo.py:4',
  ],
  ['missing-variable', 'u.sh: line 2: SHOP_TOKEN: unbound variable', 'SHOP_TOKEN', 'u.sh:2'],
  ['inner-command-not-found', "/usr/bin/env: 'node': No such file or directory", 'node'],
  ['crlf-script', "/usr/bin/env: 'node\\r': No such file or directory", 'node'],
  [
    'native-addon',
    "Error: /app/store.node: invalid ELF header\n    at Object.<anonymous> (/app/server.js:2:15) {\n  code: 'ERR_DLOPEN_FAILED'\n}",
    'ELF',
    '/app/server.js:2',
  ],
  [
    'esm-commonjs',
    'ReferenceError: require is not defined in ES module scope\n    at file:///app/my%20server.js:1:18',
    'require',
    '/app/my server.js:1',
  ],
  [
    'never-awaited',
    "/app/server.py:21: RuntimeWarning: coroutine 'main' was never awaited\n  main()",
    'never awaited',
    '/app/server.py:21',
  ],
  [
    'missing-variable',
    "no keychain, using a file: Error: Cannot find module 'keytar'\n    at main (/app/s.js:1:1)\nPlease set SHOP_TOKEN",
    'SHOP_TOKEN',
  ],
  [
    'missing-module',
    "Error: Cannot find module 'keytar'\n    at main (/app/s.js:1:1)\nServer failed to start",
    'keytar',
    '/app/s.js:1',
  ],
  ['lock-held', 'sqlite3.OperationalError: database is locked', 'locked'],
  ['encoding-error', "UnicodeEncodeError: 'charmap' codec can't encode character '\\u2713'", 'charmap'],
  ['usage-text', 'flag provided but not defined: -stdio\nUsage of ./shop:\n  -port int', '-stdio'],
  [
    'connection-failed',
    'Error: connect ECONNREFUSED 127.0.0.1:5432\n    at TCPConnectWrap.afterConnect (node:net:1555:16)',
    '5432',
  ],
];

const crash = (stderr) => pipeline().client(INITIALIZE).stderr(`${stderr}\n`).exit(1).diagnosis();

test.for(CRASHES)('%s (%#)', ([code, stderr, quote, place]) => {
  const { summary, findings } = crash(stderr);
  expect(findings[0].code).toBe(code);
  expect(summary).toContain(quote);
  if (place) expect(`${findings[0].location.file}:${findings[0].location.line}`).toBe(place);
});

test('an error that the server survived is not blamed for its exit', () => {
  const { summary } = crash("ModuleNotFoundError: No module named 'uvloop'\nfalling back to asyncio");
  expect(summary).not.toContain('uvloop');
});

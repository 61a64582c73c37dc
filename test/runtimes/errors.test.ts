import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/diagnose/diagnose.js';
import { docker } from '../../src/runtimes/docker.js';
import { crashed, diskOf } from '../diagnose/runs.js';

// These texts follow each runtime's format, and were not taken from runs.

/** Each case is what a server wrote as it ended, the code of its cause, and the end of its `file:line`. */
function reads(command, cases) {
  test.for(cases.map(([lines, ...rest]) => [[lines].flat().join('\n'), ...rest]))('%j', ([stderr, code, place]) => {
    const [{ code: found, location }] = crashed(stderr, { command }).diagnosis().findings;
    expect(found).toBe(code);
    if (place) expect(`${location?.file}:${location?.line}`.slice(-place.length)).toBe(place);
  });
}

const traceback = (source, error, file = '/shop/server.py') => [
  'Traceback (most recent call last):',
  `  File "${file}", line 7, in <module>`,
  `    ${source}`,
  ...[error].flat(),
];
const thrown = (error, ...more) => [error, '    at start (/shop/server.js:7:3)', ...more, '', 'Node.js v20.20.0'];

describe('Python', () =>
  reads(
    ['python3', 'server.py'],
    [
      [traceback('import tomllib', "ModuleNotFoundError: No module named 'tomllib'"), 'runtime-too-old'],
      [traceback('x: list[int] = []', "TypeError: 'type' object is not subscriptable"), 'runtime-too-old'],
      [traceback('fcntl.flock(lock, 6)', 'BlockingIOError: [Errno 11] Resource temporarily unavailable'), 'lock-held'],
      [traceback('raise KeyError(key) from None', "KeyError: 'SHOP_KEY'", '<frozen os>'), 'missing-variable'],
      [
        traceback('Settings()', [
          'pydantic_core.ValidationError: 1 validation error for Settings',
          'shop_key',
          '  Field required [type=missing]',
        ]),
        'missing-variable',
      ],
      [
        traceback(
          'from mcp.server.fastmcp import FastMCP',
          "ModuleNotFoundError: No module named 'mcp.server.fastmcp'",
        ),
        'moved-dependency',
      ],
      [
        [
          '  + Exception Group Traceback (most recent call last):',
          '  |   File "/shop/server.py", line 2, in <module>',
          '  | ExceptionGroup: unhandled errors in a TaskGroup (1 sub-exception)',
          '  +-+---------------- 1 ----------------',
          ...traceback('import yaml', "ModuleNotFoundError: No module named 'yaml'").map((line) => `    | ${line}`),
          '    +------------------------------------',
        ],
        'missing-module',
        'server.py:7',
      ],
      [
        [
          '╭─── Traceback (most recent call last) ───╮',
          '│ /shop/server.py:9 in main               │',
          '╰─────────────────────────────────────────╯',
          'ValueError: no such shelf',
        ],
        'fatal-error',
        'server.py:9',
      ],
      [
        [
          ...traceback('open_shop()', 'ValueError: no such shelf'),
          'Exception ignored in: <function Cart.__del__>',
          ...traceback('import sys', 'ImportError: sys.meta_path is None', '/shop/cart.py'),
        ],
        'fatal-error',
        'server.py:7',
      ],
      [
        traceback('import shelf', 'ImportError: dlopen(shelf.so): mach-o file, but is an incompatible architecture'),
        'native-addon',
      ],
      ["termios.error: (25, 'Inappropriate ioctl for device')", 'needs-terminal'],
      // A program's own words are no known message.
      ['error: this program requires Python 3.12', 'fatal-error'],
    ],
  ));

test('an accented path that a Windows code page has spelt as bytes is found on the disk', () => {
  const stderr = traceback('open_shop()', 'ValueError: no such shelf', '/project/B\\xfccher/server.py').join('\n');
  const disk = diskOf({ 'Bücher/server.py': '' });
  const { history } = crashed(stderr, { command: ['python3', 'Bücher/server.py'] });
  const [{ location }] = diagnose(history, { source: { disk, mask: (text) => text } }).findings;
  expect(location.file).toBe('Bücher/server.py');
});

describe('Node', () =>
  reads(
    ['node', 'server.js'],
    [
      [thrown('TypeError: rows.toSorted is not a function'), 'runtime-too-old'],
      [thrown('Error [ERR_UNKNOWN_BUILTIN_MODULE]: No such built-in module: node:sqlite'), 'runtime-too-old'],
      [thrown("SyntaxError: Unexpected token '??='"), 'runtime-too-old'],
      [thrown('Error: Could not locate the bindings file. Tried:'), 'native-addon'],
      [thrown('Error [ERR_REQUIRE_ESM]: require() of ES Module /shop/cart.js not supported.'), 'esm-commonjs'],
      [thrown('SyntaxError [ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX]: enum is not supported'), 'uncompiled-typescript'],
      [
        ['Error: Transform failed with 1 error:', '/shop/server.ts:4:9: ERROR: Expected ";"', ...thrown('').slice(1)],
        'syntax-error',
        'server.ts:4',
      ],
      [thrown('TypeError: fetch failed', '  [cause]: Error: connect ECONNREFUSED 127.0.0.1:8200'), 'connection-failed'],
    ],
  ));

describe('Go', () => {
  const panic = (...frames) => [
    'panic: no such shelf',
    'in aisle 4',
    '',
    'goroutine 1 [running]:',
    ...frames,
    'exit status 2',
  ];
  reads(
    ['go', 'run', '.'],
    [
      [
        panic(
          'panic({0x1})',
          '\t/usr/local/go/src/runtime/panic.go:770 +0x132',
          'strings.Repeat(...)',
          '\t/usr/local/go/src/strings/strings.go:560',
          'example.org/shelf.Find(...)',
          '\t/go/pkg/mod/example.org/shelf@v1.2.0/find.go:31 +0x1',
          'main.main()',
          '\t/shop/main.go:12 +0x1d',
        ),
        'fatal-error',
        'main.go:12',
      ],
      ['main.go:4:2: no required module provides package example.org/shelf', 'missing-module', 'main.go:4'],
      ['go: go.mod requires go >= 1.30 (running go 1.22)', 'runtime-too-old'],
    ],
  );
});

describe('Rust', () =>
  reads(
    ['cargo', 'run'],
    [
      [
        [
          '   Compiling shop v0.1.0',
          "thread 'main' panicked at /rustc/abc/library/core/src/time.rs:9:5:",
          'overflow in a duration',
          'stack backtrace:',
          '   0: shelf::wait',
          '             at /home/ana/.cargo/registry/src/index/shelf-1.2.0/src/lib.rs:31:9',
          '   1: shop::main',
          '             at ./src/main.rs:12:5',
          'note: Some details are omitted',
        ],
        'fatal-error',
        'main.rs:12',
      ],
      [['error[E0425]: cannot find value `shelf`', ' --> src/main.rs:3:5'], 'compile-error', 'main.rs:3'],
    ],
  ));

describe('the JVM', () => {
  const frames = ['\tat java.base/java.util.Objects.check(Objects.java:1)', '\tat org.shop.Main.main(Main.java:12)'];
  reads(
    ['java', '-jar', 'shop.jar'],
    [
      [
        ['Picked up JAVA_TOOL_OPTIONS: -Xss1m', 'java.lang.NoClassDefFoundError: org/Shelf', ...frames],
        'missing-module',
      ],
      [
        ['Exception in thread "main" java.lang.NullPointerException: SHOP_KEY is required', ...frames],
        'fatal-error',
        'Main.java:12',
      ],
      ["Main.java:3: error: ';' expected", 'compile-error', 'Main.java:3'],
    ],
  );
  reads(
    ['mvn', 'exec:java'],
    [
      [
        ['[INFO] Building', '[ERROR] /shop/Main.java:[3,9] no such symbol', '[ERROR] -> [Help 1]'],
        'compile-error',
        'Main.java:3',
      ],
    ],
  );
  reads(
    ['./gradlew', 'run'],
    [
      [
        ['Error: permission denied: shop.db', 'FAILURE: Build failed with an exception.', 'BUILD FAILED in 1s'],
        'permission-denied',
      ],
    ],
  );
});

describe('.NET', () =>
  reads(
    ['dotnet', 'shop.dll'],
    [
      [
        [
          'Unhandled exception. System.UnauthorizedAccessException: Access is denied.',
          '   at System.IO.File.Open(String path) in /_/File.cs:line 90',
          '   at Shop.Program.Main() in /shop/Program.cs:line 12',
        ],
        'permission-denied',
        'Program.cs:12',
      ],
    ],
  ));

describe('PHP', () =>
  reads(
    ['php', 'server.php'],
    [
      [
        [
          'PHP Fatal error:  Uncaught Error: Class "Shelf" not found in /shop/vendor/acme/cart/Cart.php:31',
          'Stack trace:',
          '#0 /shop/server.php(12): Cart->open()',
          '  thrown in /shop/vendor/acme/cart/Cart.php on line 31',
        ],
        'missing-module',
        'server.php:12',
      ],
    ],
  ));

describe('Ruby', () =>
  reads(
    ['ruby', 'server.rb'],
    [
      [[`server.rb:7:in 'fetch': key not found: "SHOP_KEY" (KeyError)`], 'missing-variable', 'server.rb:7'],
      [
        [
          "/usr/lib/gems/shelf-1.2.0/lib/shelf.rb:31:in 'find': undefined method 'lock' for nil (NoMethodError)",
          "\tfrom server.rb:12:in '<main>'",
        ],
        'fatal-error',
        'server.rb:12',
      ],
    ],
  ));

describe('launchers', () => {
  reads(
    ['uvx', 'shop'],
    [
      [['Resolved 3 packages in 9ms', 'error: No interpreter found for Python 3.99'], 'runtime-too-old'],
      [
        [
          'An executable named `shop` is not provided by package `shop`.',
          'The following executables are available:',
          '- shop-mcp',
        ],
        'package-not-found',
      ],
    ],
  );
  reads(['pipx', 'run', 'shop'], [['ERROR: No matching distribution found for shop', 'package-not-found']]);
  reads(['pnpm', 'dlx', 'shop'], [['ERR_PNPM_FETCH_404 GET shop: Not Found - 404', 'package-not-found']]);
  reads(['make', 'serve'], [["make: *** No rule to make target 'serve'.  Stop.", 'missing-file']]);
  reads(
    ['docker', 'run', '-i', 'shop'],
    [['docker: Error response from daemon: manifest unknown.', 'package-not-found']],
  );
});

describe("a program's own words", () =>
  reads(
    ['shop'],
    [
      ['error: lookup db.example: no such host', 'connection-failed'],
      ['error: All connection attempts failed', 'connection-failed'],
      ['error: invalid API key', 'refused-credentials'],
      ['error: port 8200 is already in use', 'address-in-use'],
      ['error: could not acquire the database lock', 'lock-held'],
      ['error: another instance is already running', 'lock-held'],
      ['error: the environment variable TOKEN is not set', 'missing-variable'],
    ],
  ));

test.for([
  ['run --rm shop -dir /data', true],
  ['run --rm -it shop', false],
  ['run -ie KEY shop', false],
])('docker %s lacks -i: %s', ([words, lacks]) => {
  const change = docker.launcher.mendOptions(['docker', ...words.split(' ')], 'docker-without-stdin');
  expect(change !== undefined).toBe(lacks);
});

import { pipeline } from '../../support/pipeline.js';
import { asked, called, crashed, nodeError, PROBE, pythonError, tried } from '../runs.js';

const node = (head) => crashed(nodeError(head), { command: ['node', 'server.js'] });
const python = (head) => crashed(pythonError(head), { command: ['python', 'server.py'] });
const under = (command) => (stderr) => crashed(stderr, { command });
const startedAs = (stderr, status) => (command) => crashed(stderr, { command, status });
const surveyed = (stderr, command) => (installation) => crashed(stderr, { command, installation });
const withEnv = (stderr) => (env) => crashed(stderr, { env });
const signalled = (signal) => asked().event({ type: 'exit', code: null, signal, stdoutHeld: false });
const probed = (alsoUnchanged) =>
  tried(tried(pipeline({ client: 'check' }).client(PROBE).exit(1), 'no-probe', true), 'unchanged', alsoUnchanged);
const requiredFrom = (folder) => crashed(nodeError("Error: Cannot find module 'zod'", `${folder}/shop/index.js:1:1`));

const NO_TS = nodeError('TypeError [ERR_UNKNOWN_FILE_EXTENSION]: Unknown file extension ".ts" for /project/server.ts');
const REGION = { SHOP_REGION: 'moon' };

const NOT_KNOWN = 'is not recognized as an internal or external command,';

const onMac = (run) => Object.assign(run.history.start.versions, { platform: 'darwin-arm64' }) && run;

export default {
  'protected-folder': [
    python,
    "PermissionError: [Errno 1] Operation not permitted: '/Users/me/Documents/shop.db'",
    "PermissionError: [Errno 1] Operation not permitted: '/Users/me/shop.db'",
  ],
  'local-network': [
    (head) => onMac(node(head)),
    'Error: connect EHOSTUNREACH 192.168.1.20:8123',
    'Error: connect EHOSTUNREACH 203.0.113.7:8123',
  ],
  'unsigned-program': [(signal) => onMac(signalled(signal)), 'SIGKILL', 'SIGTERM'],
  'apple-stub': [
    crashed,
    'xcode-select: note: No developer tools were found, requesting install.',
    'Error: no tools were found',
  ],
  'wrong-processor': [
    python,
    "OSError: [Errno 86] Bad CPU type in executable: '/opt/shop'",
    'ValueError: bad CPU count',
  ],
  'no-arguments': [startedAs('', 0), ['npx'], ['npx', 'shop']],
  'plain-http-refused': [
    crashed,
    '[812] Error: Non-HTTPS URLs are only allowed for localhost or when --allow-http flag is provided',
    'Error: only HTTPS is allowed',
  ],
  'store-alias': [
    crashed,
    'Python was not found; run without arguments to install from the Microsoft Store',
    'Error: Python was not found',
  ],
  'split-path': [crashed, `'C:\\Program' ${NOT_KNOWN}`, `'uvx' ${NOT_KNOWN}`],
  'script-blocked': [
    crashed,
    'Error: npx.ps1 cannot be loaded because running scripts is disabled on this system.',
    'Error: npx.ps1 cannot be loaded',
  ],
  'missing-appdata': [
    crashed,
    "Error: ENOENT: no such file, lstat 'C:\\Apps\\${APPDATA}'",
    "Error: ENOENT: no such file, lstat 'C:\\Apps\\AppData'",
  ],
  'unexpanded-argument': [
    surveyed('Error: cannot open ~/notes', ['shop', '~/notes']),
    { badPaths: [{ at: 1, why: 'tilde', meant: '/home/me/notes' }] },
    { badPaths: [{ at: 1 }] },
  ],
  'joined-arguments': [
    under(['node', 'server.js --stdio']),
    nodeError("Error: Cannot find module '/project/server.js --stdio'"),
    'Error: the till is shut',
  ],
  'missing-shebang': [
    surveyed('./server.js: 1: Syntax error: "(" unexpected', ['./server.js']),
    { script: '/project/server.js', lacksShebang: true },
    { script: '/project/server.js' },
  ],
  'refused-credentials': [crashed, 'Error: Request failed with status code 401', 'Error: shelf 401 is jammed'],
  'needs-terminal': [crashed, 'Error: stdin is not a terminal', 'Error: "done" is not a terminator'],
  'docker-unavailable': [
    under(['docker', 'run', '-i', 'shop']),
    'docker: Cannot connect to the Docker daemon at unix:///tmp/none.sock.',
    'Error: Cannot connect to the shop daemon',
  ],
  'crlf-script': [
    crashed,
    "/usr/bin/env: 'python3\\r': No such file or directory",
    "/usr/bin/env: 'python3': No such file or directory",
  ],
  'damaged-cache': [requiredFrom, '/home/me/.npm/_npx/0a1b2c3d4e5f/node_modules', '/project/node_modules'],
  'package-not-found': [
    under(['npx', 'shop']),
    'npm error code E404\nnpm error 404 Not Found - GET https://registry.example/shop',
    'Error: 404 Not Found - GET https://shop.example/orders',
  ],
  'inner-command-not-found': [node, 'Error: spawn git ENOENT', "Error: ENOENT: no such file or directory, open 'git'"],
  'runtime-too-old': [node, 'ReferenceError: fetch is not defined', 'ReferenceError: fetchAll is not defined'],
  'moved-dependency': [
    surveyed(pythonError("ImportError: cannot import name 'Cart' from 'carts'"), ['uvx', 'shop']),
    { moved: { name: 'carts', installed: '3.0.0', pin: 'carts<3' } },
    {},
  ],
  'native-addon': [python, 'ImportError: libpq.so.5: cannot open shared object file', 'ImportError: cannot load libpq'],
  'uncompiled-typescript': [startedAs(NO_TS), ['node', 'server.ts'], ['ts-node', 'server.ts']],
  'esm-commonjs': [
    node,
    'ReferenceError: __dirname is not defined in ES module scope',
    'ReferenceError: dirname is not defined',
  ],
  'never-awaited': [
    crashed,
    "/project/server.py:9: RuntimeWarning: coroutine 'serve' was never awaited",
    '/project/server.py:9: RuntimeWarning: overflow encountered in add',
  ],
  'compile-error': [
    under(['go', 'run', '.']),
    '# shop\n./main.go:8:2: declared and not used: total',
    'main.go:8: error: no total',
  ],
  'missing-file': [node, "Error: Cannot find module './cart'", "Error: Cannot find module 'cart'"],
  'missing-module': [node, "Error: Cannot find module 'cart'", "Error: Cannot find module './cart'"],
  'syntax-error': [
    (text) => crashed(nodeError(text, 'node:internal/modules/cjs/loader:1:1'), { command: ['node', 'server.js'] }),
    "/project/server.js:3\n}\n^\n\nSyntaxError: Unexpected token '}'",
    'SyntaxError: Unexpected token } in JSON at position 9',
  ],
  'missing-variable': [withEnv('Error: SHOP_REGION must be set'), {}, REGION],
  'withheld-variable': [
    (command) => crashed('Error: SHOP_REGION is required', { command, env: REGION }),
    ['docker', 'run', '-i', 'shop'],
    ['docker', 'run', '-i', '-e', 'SHOP_REGION', 'shop'],
  ],
  'refused-variable': [withEnv('Error: invalid SHOP_REGION'), REGION, {}],
  'address-in-use': [node, 'Error: listen EADDRINUSE :::3000', 'Error: listen EADDRNOTAVAIL :::3000'],
  'lock-held': [python, 'sqlite3.OperationalError: database is locked', 'RuntimeError: the account is locked'],
  'encoding-error': [
    python,
    "UnicodeDecodeError: 'ascii' codec can't decode byte 0xc3",
    "ValueError: can't decode the token",
  ],
  'out-of-memory': [python, 'MemoryError', 'MemoryStoreError'],
  'connection-failed': [node, 'Error: getaddrinfo ENOTFOUND db.example', 'Error: USERNOTFOUND at db.example'],
  'missing-argument': [startedAs('error: --root is required'), ['shop'], ['shop', '--root=.']],
  'refused-argument': [
    startedAs('error: unsupported region moon'),
    ['shop', '--region', 'moon'],
    ['shop', '--region', 'west'],
  ],
  'usage-text': [crashed, 'usage: shop [-h] folder', 'error: disk usage is too high'],
  'permission-denied': [
    python,
    "PermissionError: [Errno 13] Permission denied: '/logs'",
    "KeyError: 'filePermissions'",
  ],
  'missing-path': [
    python,
    "FileNotFoundError: [Errno 2] No such file or directory: 'shop.toml'",
    "ValueError: no such key in 'shop.toml'",
  ],
  'docker-without-stdin': [startedAs('', 0), ['docker', 'run', 'shop'], ['docker', 'run', '-i', 'shop']],
  'dies-on-probe': [probed, false, true],
  'killed-by-signal': [signalled, 'SIGKILL', 'SIGSEGV'],
  'native-crash': [signalled, 'SIGSEGV', 'SIGKILL'],
  'silent-exit': [(begin) => begin().exit(0), asked, called],
  'fatal-error': [
    node,
    'RangeError: out of memory for shelves',
    'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory',
  ],
  placeholder: [
    (value) =>
      crashed('Error: cannot use <your-shop>').event({
        type: 'settings',
        settings: [{ field: { name: 'SHOP' }, value, isPlaceholder: value.startsWith('<') }],
      }),
    '<your-shop>',
    'corner',
  ],
  'no-network': [node, 'Error: getaddrinfo EAI_AGAIN api.shop.test', 'Error: connect ECONNREFUSED 127.0.0.1:5432'],
  'launcher-failed': [
    under(['npx', '-y', 'shop']),
    'npm error code EOVERRIDE\nnpm error Override for zod conflicts with direct dependency',
    'npm error code E404\nnpm error Not Found',
  ],
  'unexplained-exit': [crashed, 'shelves: 12', 'Error: shelves: 12'],
};

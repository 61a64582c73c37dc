import { expect, test } from 'vitest';
import { diagnose } from '../../src/diagnose/diagnose.js';
import { HOSTS } from '../../src/hosts/index.js';
import { findAttempt } from '../../src/logs/files/host-logs.js';
import { rebuildRun } from '../../src/logs/rebuild.js';
import { createMask } from '../../src/text/secrets.js';
import { cli, json, scratch } from '../support/run.js';

const iso = (at) => new Date(Date.UTC(2026, 10, 3, 8, 0, at)).toISOString();
const local = (at) => iso(at).replace('T', ' ').slice(0, -1);
const lines = (texts, write) => `${texts.map(write).join('\n')}\n`;
const codeLog = (texts, from = 0) => lines(texts, (debug, at) => JSON.stringify({ debug, timestamp: iso(from + at) }));
const codeFile = (folder, at) =>
  `.cache/claude-cli-nodejs/${folder}/mcp-logs-my-shop/${iso(at).replace(/[:.]/g, '-')}.jsonl`;
const START = 'Starting connection with timeout of 30000ms';
const CONNECTED = 'Successfully connected (transport: stdio) in 80ms';
const code = (...texts) => ({ [codeFile('-app', 0)]: codeLog([START, ...texts]) });
const olderCode = (...texts) => ({
  [codeFile('-app', 0).replace('.jsonl', '.txt')]: JSON.stringify(
    ['Starting connection attempt', ...texts].map((debug, at) => ({ debug, timestamp: iso(at), cwd: '/app' })),
    null,
    2,
  ),
});
const editor =
  (path) =>
  (...texts) => ({ [`.config/${path}`]: lines(texts, (text, at) => `${local(at)} ${text}`) });
const cursor = editor('Cursor/logs/20261103T080000/mcp-server-project-0-web-app-my_shop.log');
const vscode = editor('Code/logs/20261103T080000/window2/mcpServer.mcp.config.ws0.my_shop.log');
const desktop = (...texts) => ({
  '.config/Claude/logs/mcp-server-my_shop.log': lines(
    ['[info] Initializing server...', '[info] Message from client: method="initialize" id=0 params', ...texts],
    (text, at) => (text.startsWith('[') ? `${iso(at)} [my_shop] ${text} { metadata: undefined }` : text),
  ),
});
const cline = (error) => ({
  '.cline/data/logs/cline.log': lines([error], (text) =>
    JSON.stringify({ time: iso(0), msg: `[mcp] Failed to load tools from MCP server "my_shop", skipping: ${text}` }),
  ),
});
const CONNECTING = '[info] [V2 FSM] connection:connect_start: conn=idle,auth=unknown -> conn=connecting,auth=unknown';
const SHARED_LOG = lines(
  [
    '[info] [my_shop] Initializing server...',
    '[info] [maps] Initializing server...',
    '[error] [my_shop] spawn uvx ENOENT',
    '[info] [maps] Message from client: {"method":"initialize","params":{},"jsonrpc":"2.0","id":0}',
    '[info] [maps] Message from server: {"jsonrpc":"2.0","id":0,"result":{}}',
  ],
  (text, at) => `${iso(at)} ${text}`,
);

test.for([
  [
    'Claude Code: a crash in a call',
    code(
      CONNECTED,
      'Calling MCP tool: refund',
      'STDIO connection closed after 0s (cleanly)',
      "Tool 'refund' failed after 0s: Connection closed",
    ),
    /^server-exited.*refund/,
  ],
  [
    'Claude Code: no program',
    code('Connection failed (ENOENT): Executable not found in $PATH: "pipx"'),
    /^spawn-failed.*pipx/,
  ],
  [
    'Claude Code: a stray line once connected',
    code(
      CONNECTED,
      'Calling MCP tool: refund',
      'Ignoring non-JSON line on stdout: JSON Parse error: Unexpected identifier "Refunding"',
      "Tool 'refund' completed successfully in 3ms",
    ),
    /^stray-output.*Refunding/,
  ],
  [
    'Claude Code: a merged line in a call',
    code(
      CONNECTED,
      'Calling MCP tool: refund',
      'Ignoring non-JSON line on stdout: JSON Parse error: Unexpected identifier "wait"',
      'Tool \'refund\' failed after 8s: MCP server "my_shop" tool "refund" timed out after 8s',
    ),
    /^line-merge/,
  ],
  [
    'Claude Code: the user quit first',
    code(
      'Server stderr: Traceback (most recent call last):\n  File "/app/s.py", line 2, in <module>\n    import torch\nKeyboardInterrupt\n',
      'Connection abandoned after 2327ms (Claude Code is shutting down)',
    ),
    /^(?!server-exited)/,
  ],
  [
    'Claude Code: the newest of two folders',
    {
      [codeFile('-zoo', 0)]: codeLog([START, 'Connection failed (CONNECTION_CLOSED): Connection closed']),
      [codeFile('-app', 30)]: codeLog([START, CONNECTED], 30),
    },
    /^healthy/,
  ],
  [
    'Claude Code, a .txt log: an exit',
    olderCode(
      "Server stderr: loading\nModuleNotFoundError: No module named 'stripe'",
      'Connection failed: McpError: MCP error -32000: Connection closed',
    ),
    /^server-exited.*missing-module/,
  ],
  [
    'Claude Code, a .txt log: a call that worked',
    olderCode('Successfully connected to stdio server in 9ms', 'Calling MCP tool: get', 'Tool call succeeded: {}'),
    /^healthy no fault in 4 messages/,
  ],
  ['a whole command line', code('Connection failed: spawn uvx shop-server ENOENT'), /command-has-arguments/],
  ['a program given by its path', code('Connection failed: spawn /opt/My Shop/run ENOENT'), /program-missing/],
  [
    'Cursor: a timeout after a reload, with the close logged first',
    {
      '.config/Cursor/logs/20261103T080000/mcp-server-user-my_shop.log': [
        `${local(0)} [info] Handling ReloadClient action`,
        `${local(0)} [info] Starting new stdio process with command: node shop.js`,
        `${local(60)} [info] Client closed for command`,
        `${local(60)} [error] Failed to reload client: MCP error -32001: Request timed out`,
      ].join('\n'),
    },
    /^no-response/,
  ],
  ['Claude Code: a start that has only begun', code(), /^(?!server-exited)/],
  [
    'Cursor 2026: no program',
    cursor(
      CONNECTING,
      '[warning] Connection failed: spawn bunx ENOENT',
      '[warning] [V2 FSM] connection:connect_failure: conn=connecting,auth=unknown -> conn=failed,auth=unknown',
    ),
    /^spawn-failed.*bunx/,
  ],
  [
    'Cursor 2026: an exit, with stderr',
    cursor(
      CONNECTING,
      "[error] Error: Cannot find module '/app/build/index.js'",
      '[warning] Connection failed: MCP error -32000: Connection closed',
    ),
    /^server-exited.*build\/index/,
  ],
  [
    'Desktop without bodies: a call that hangs',
    desktop(
      '[info] Message from server: id=0 result',
      '[info] Message from client: method="tools/call" id=4 params',
      '[info] Message from client: method="notifications/cancelled" params',
      '[info] Server transport closed unexpectedly, this is likely due to the process exiting early.',
    ),
    /^(?!server-exited|healthy).*tools\/call/,
  ],
  [
    'Desktop without bodies: a crash in a call',
    desktop(
      '[info] Message from server: id=0 result',
      '[info] Message from client: method="tools/call" id=4 params',
      'TypeError: price.toFixed is not a function',
      '    at total (/app/cart.js:9:16)',
      '[info] Server transport closed',
    ),
    /^server-exited.*toFixed/,
  ],
  [
    'Desktop: a crash, and its client closing first',
    desktop(
      'Error: SHOP_URL is required',
      '[info] Client transport closed',
      '[info] Server transport closed unexpectedly, this is likely due to the process exiting early.',
      '[error] Server disconnected.',
    ),
    /^server-exited.*SHOP_URL/,
  ],
  ['Desktop: only mcp.log', { '.config/Claude/logs/mcp.log': SHARED_LOG }, /^spawn-failed.*uvx/],
  [
    'VS Code: a merged line',
    vscode(
      '[info] Starting server my_shop',
      '[info] Connection state: Running',
      `[warning] Failed to parse message: ${JSON.stringify('warming up{"jsonrpc":"2.0","id":1,"result":{}}\n')}`,
      '[info] Waiting for server to respond to `initialize` request...',
    ),
    /^line-merge.*warming up/,
  ],
  [
    'VS Code: stopped by the user',
    vscode(
      '[info] Starting server my_shop',
      '[info] Discovered 2 tools',
      '[info] Stopping server my_shop',
      '[info] Connection state: Stopped',
    ),
    /^healthy/,
  ],
  [
    'Cline: an exit',
    cline(
      'MCP process exited for "my_shop" (code=1, signal=null). stderr: ModuleNotFoundError: No module named \'stripe\'',
    ),
    /^server-exited.*stripe/,
  ],
  ['Cline: no program', cline('MCP process error: spawn uvx ENOENT'), /^spawn-failed.*uvx/],
  [
    'Claude Code: a refused handshake',
    code('Connection failed after 39ms, 39ms of it awake (-32603): database is locked'),
    /^protocol-error.*database is locked/,
  ],
  [
    'Claude Code: an unknown version',
    code("Connection failed: Server's protocol [redacted] is not supported: 1.0"),
    /^protocol-error.*version: 1\.0/,
  ],
  [
    'Claude Code: a bad tool list',
    code(CONNECTED, 'Failed to fetch tools: Invalid result for tools/list: tools: No tool on this page is valid'),
    /^protocol-error.*tools\/list/,
  ],
  [
    'Claude Code: an exit once connected',
    code(CONNECTED, 'UNKNOWN connection closed after 0s (cleanly)'),
    /^server-exited/,
  ],
  [
    'Claude Code: a tool that reports a timeout of its own',
    code(CONNECTED, 'Calling MCP tool: get', "Tool 'get' failed after 2s: Error: the upstream timed out"),
    /^healthy/,
  ],
  [
    'Desktop: a refused handshake',
    desktop('[info] Message from server: {"jsonrpc":"2.0","id":0,"error":{"code":-32603,"message":"no licence"}}'),
    /^protocol-error.*no licence/,
  ],
  [
    'Desktop: a stray line that is not quoted',
    desktop(
      '[error] Unexpected non-whitespace character after JSON at position 4',
      '[info] Message from server: id=0 result',
    ),
    /^stray-output/,
  ],
  ['Desktop: a server that has only greeted', desktop('shop is running on stdio'), /^(?!server-exited)/],
  [
    'Desktop: megabytes of stderr after its last line',
    desktop('[info] Message from server: id=0 result', 'indexed one more page of the catalogue\n'.repeat(70_000)),
    /^healthy/,
  ],
  [
    'VS Code: no env file',
    vscode(
      '[info] Starting server my_shop',
      "[info] Connection state: Error Failed to read envFile '/app/.env': ENOENT",
    ),
    /^spawn-failed.*envFile/,
  ],
  [
    'VS Code: the window with the newest start',
    {
      ...vscode('[info] Starting server my_shop', '[info] Discovered 2 tools'),
      '.config/Code/logs/20261103T080000/window1/mcpServer.mcp.config.ws0.my_shop.log': `${local(50)} [info] Starting server my_shop\n${local(51)} [info] Connection state: Stopped\n`,
    },
    /^server-exited.*silent-exit/,
  ],
])('%s', ([, files, expected]) => {
  const home = scratch(files);
  const attempt = findAttempt('my_shop', HOSTS, { home, cwd: home, platform: 'linux', env: {} });
  const { verdict, headline, findings } = diagnose(rebuildRun(attempt, createMask({})).history);
  expect(`${verdict} ${headline} ${JSON.stringify(findings)}`).toMatch(expected);
});

test('of the servers in one file, report takes one that failed', async () => {
  const report = await json(['report', 'mcp.log'], { cwd: scratch({ 'mcp.log': SHARED_LOG }) });
  expect(report).toMatchObject({ name: 'my_shop', verdict: 'spawn-failed', status: 1 });
});

test('Claude Code’s debug log quotes stderr of several lines', async () => {
  const said = 'MCP server "shop" Server stderr: starting\nModuleNotFoundError: No module named \'stripe\'';
  const log = lines(
    [
      `[DEBUG] MCP server "shop": ${START}`,
      `[ERROR] ${JSON.stringify(said)}`,
      '[ERROR] MCP server "shop" Connection failed (CONNECTION_CLOSED): Connection closed',
    ],
    (text, at) => `${iso(at)} ${text}`,
  );
  const { findings } = await json(['report', 'debug.txt'], { cwd: scratch({ 'debug.txt': log }) });
  expect(findings[0].code).toBe('missing-module');
});

test('the log of a remote server is not called a crash', async () => {
  const log = codeLog(['Initializing HTTP transport to https://example.com', START, 'Connection failed: no route']);
  const { status, stderr } = await cli(['report', 'a.jsonl'], { cwd: scratch({ 'a.jsonl': log }) });
  expect([status, stderr]).toEqual([2, expect.stringContaining('remote server')]);
});

test.for([
  ['an entry', { '.mcp.json': '{"mcpServers":{"my_shop":{"command":"node"}}}' }, /wrap my_shop --repair\n/],
  ['only a name', {}, /wrap my_shop --repair\n/],
])('with %s, the repair for a log with no command is to wrap the server', async ([, files, expected]) => {
  const said = [
    START,
    'Ignoring non-JSON line on stdout: JSON Parse error: Unexpected identifier "wait"',
    'Connection failed (CONNECT_TIMEOUT): connection timed out after 30000ms',
  ];
  const log = lines(said, (text, at) => `${iso(at)} [DEBUG] MCP server "my_shop": ${text}`);
  const { stdout } = await cli(['report', 'debug.txt'], { cwd: scratch({ 'debug.txt': log, ...files }) });
  expect(stdout).toMatch(expected);
});

test('the first line says when a log ends before the server had connected', async () => {
  const { stdout } = await cli(['report', 'a.jsonl'], { cwd: scratch({ 'a.jsonl': codeLog([START]) }) });
  expect(stdout).toMatch(/^.*no line of the log shows that it connected/);
});

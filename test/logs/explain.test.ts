import { expect, test } from 'vitest';
import { RULES } from '../../src/diagnose/rules/index.js';
import { HOSTS } from '../../src/hosts/index.js';
import { explanationOf } from '../../src/logs/explanation.js';
import { cli, scratch } from '../support/run.js';

const TRACEBACK =
  'Traceback (most recent call last):\n  File "/app/server.py", line 3, in <module>\n    import yaml\nModuleNotFoundError: No module named \'yaml\'';

test.for([
  ['Connection failed: McpError: MCP error -32000: Connection closed', '-32000'],
  ['Server transport closed unexpectedly, this is likely due to the process exiting early.', '-32000'],
  ['Connection state: Error Process exited with code 1', '-32000'],
  ['MCP process exited for "shop" (code=1, signal=null).', '-32000'],
  ['Timed out while waiting for response to ClientRequest. Waited 3.0 seconds.', '-32001'],
  ['✘ Failed to connect — MCP server "s" connection timed out after 32000ms', '-32001'],
  ['No result received from the Claude Desktop app after waiting 4 minutes.', '-32001'],
  ['SyntaxError: Unexpected token \'s\', "starting h"... is not valid JSON', 'not a JSON-RPC message'],
  ['Error reading from stream: serde error expected value at line 1 column 1', 'not a JSON-RPC message'],
  ['Failed to parse JSONRPC message from server', 'not a JSON-RPC message'],
  ['Error: spawn uvx ENOENT\nMCP error -32000: Connection closed', 'could not start'],
  ["FileNotFoundError: [Errno 2] No such file or directory: 'uvx'", 'could not start'],
  ['ReadBuffer exceeded maximum size of 10485760 bytes', 'too large'],
  ["The server's response is not a valid MCP response, so it was not read.", 'not a valid MCP message'],
  ["UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe9", 'not UTF-8'],
  ['MCP error -32001: Request timed out\nClient transport closed\nServer disconnected.', '-32001'],
  ['Unexpected token \'l\', "loading" is not valid JSON\nMCP error -32000: Connection closed', '-32000'],
  [
    `${TRACEBACK}\n2026-01-02T10:00:00.000Z [shop] [info] Initializing server...\nMCP error -32001: Request timed out`,
    '-32001',
  ],
  ['MCP error -32603: database query timed out', 'JSON-RPC error'],
  ['MCP error -32000: Rate limit exceeded', 'JSON-RPC error'],
  ["error: { code: -32000, message: 'Rate limit exceeded' }", 'JSON-RPC error'],
  ["ErrorData(code=-32001, message='Unknown account')", 'JSON-RPC error'],
  [`ErrorData(code=-32001, message="Request 'tools/call' timed out")`, '-32001 Request timed out'],
  [`ErrorData(code=-32001, message="Timed out after 5s waiting for 'tools/call'")`, '-32001 Request timed out'],
  ["code: -32001, message: 'Timed out while waiting for response'", '-32001 Request timed out'],
  ["ErrorData(code=-32000, message='Connection closed')", '-32000 Connection closed'],
  [
    'Failed to parse message: "INFO got {\\"jsonrpc\\":\\"2.0\\",\\"id\\":1,\\"method\\":\\"initialize\\"}"',
    'not a JSON-RPC message',
  ],
  ['spawn EINVAL', 'could not start'],
  ['MCP error -32601: Method not found', 'JSON-RPC error'],
  ['MCP issues detected. Run /mcp list for status.', 'could not use the server'],
  [
    '2026-01-01T10:00:00.000Z [shop] [info] Message from server: {"jsonrpc":"2.0","id":0,"result":{}}\nServer disconnected.',
    '-32000',
  ],
  [
    'Traceback (most recent call last):\n  File "/app/client.py", line 9, in main\n    await session.initialize()\nmcp.shared.exceptions.McpError: Connection closed',
    '-32000',
  ],
])('%s', ([text, headline]) => {
  expect(explanationOf(text).error?.headline).toContain(headline);
});

test("every host's own words and every code are known", () => {
  const texts = HOSTS.flatMap(({ says }) => [says.closed, says.timeout, says.spawn]);
  expect([...texts, ...RULES.keys(), 'line-merge'].filter((text) => explanationOf(text).kind === 'unknown')).toEqual(
    [],
  );
});

test.for([
  ['bare', TRACEBACK],
  ['from Claude Desktop', `${TRACEBACK}\n2026-01-01T10:00:00.000Z [shop] [error] Server disconnected.`],
  [
    'from VS Code',
    TRACEBACK.replace(/^/gm, '2026-01-01 10:00:00.000 [warning] [server stderr] ').replaceAll('\n', '\r\n'),
  ],
  [
    'from Claude Code',
    `${JSON.stringify({ error: `Server stderr: ${TRACEBACK}`, timestamp: 1 })}\n{"debug":"Connection failed"}`,
  ],
  [
    "before the client's own",
    `${TRACEBACK}\nTraceback (most recent call last):\n  File "/app/client.py", line 9, in main\n    run()\nmcp.shared.exceptions.McpError: Connection closed`,
  ],
])('a pasted traceback is diagnosed: %s', ([, text]) => {
  expect(explanationOf(text).cause).toMatchObject({
    code: 'missing-module',
    location: { file: '/app/server.py', line: 3 },
    fix: { text: expect.stringContaining('PyYAML') },
  });
});

test.for([
  'starting up{"jsonrpc":"2.0","id":0,"result":{}}',
  '[warning] Failed to parse message: "starting up{\\"result\\":{},\\"jsonrpc\\":\\"2.0\\",\\"id\\":0}\\n"',
])('a pasted merge is diagnosed: %s', (text) => {
  expect(explanationOf(text).cause).toMatchObject({ code: 'merged-line', exhibit: { marked: 'starting up' } });
});

test.for([
  [['-32000'], undefined, /^-32000 Connection closed.*Does not mean.*mcp-doctor check/s, 0],
  [['MCP', 'error', '-32001:', 'Request', 'timed', 'out'], undefined, /^-32001 .*line merge/s, 0],
  [[], `\ufeff${TRACEBACK}`, /^The server likely exited.*server\.py:3/s, 0],
  [['MCP client for `shop` timed out'], undefined, /Run next +mcp-doctor check shop\n/, 0],
  [['Configuration is invalid at /app/opencode.json'], undefined, /Run next +mcp-doctor status\n/, 0],
  [['spawn pipx ENOENT'], undefined, /^The client could not start the command pipx\n/, 0],
  [[], '[info] Starting server a\n[info] Connection state: Error spawn pipx ENOENT', /^.*: pipx is not on/, 0],
  [['what is this'], undefined, /^This text shows no sign of an error/, 1],
])('explain %s', async ([args, input, output, status]) => {
  expect(await cli(['explain', ...args], { input })).toMatchObject({ stdout: expect.stringMatching(output), status });
});

test('our own error, pasted back, is explained by its cause', () => {
  const text =
    "MCP error -32603: mcp-doctor: the server exited (1): ModuleNotFoundError: No module named 'yaml' (s.py:3). More: mcp-doctor report s";
  expect(explanationOf(text).cause.code).toBe('missing-module');
});

test('oversized input is refused', async () => {
  expect(await cli(['explain'], { input: 'x'.repeat(5e6) })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('at most 4 MiB'),
  });
});

test('explain reads a file that it is given, in UTF-16 too', async () => {
  const cwd = scratch({ 'paste.txt': Buffer.from('\ufeffMCP error -32001: Request timed out\r\n', 'utf16le') });
  expect(await cli(['explain', 'paste.txt'], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('-32001'),
  });
});

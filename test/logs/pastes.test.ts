import { expect, test } from 'vitest';
import { explanationOf } from '../../src/logs/explanation.js';

const TRACE =
  'Traceback (most recent call last):\n  File "/home/ana/shop/server.py", line 4, in <module>\n    from stripe import Charge\nModuleNotFoundError: No module named \'stripe\'';
const NODE_TRACE =
  "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from /home/ana/projects/shop/build/index.js\n    at packageResolve (node:internal/modules/esm/resolve:873:9)";
const atWords = (text, width) => text.replace(new RegExp(`(.{1,${width}})(?: |$)`, 'gm'), '$1\n').replace(/\n+/g, '\n');

function gist(text) {
  const found = explanationOf(text);
  if (found.kind === 'cause') return `cause ${found.cause.code} ${found.cause.headline}`;
  return found.kind === 'client-error' ? found.error.about : (found.term ?? found.kind);
}

test.for([
  [
    'wrapped at words',
    atWords(`MCP error -32000: Connection closed. Server stderr: ${NODE_TRACE}`, 50),
    /^cause (?!fatal-error).*zod/,
  ],
  [
    'wrapped at a column',
    `${NODE_TRACE}\nMCP error -32000: Connection closed`.replace(/.{60}/g, '$&\n'),
    /^cause .*zod/,
  ],
  [
    'flattened by Goose',
    `Failed to add extension: process quit before initialization: stderr = ${TRACE.replace(/\s+/g, ' ')}`,
    /^cause .*stripe/,
  ],
  ['escaped twice', JSON.stringify({ log: JSON.stringify({ error: `Server stderr: ${TRACE}\n` }) }), /^cause .*stripe/],
  [
    'in a box',
    `╭──────╮\n${TRACE.replace(/^.*$/gm, (line) => `│ ${line.padEnd(70)} │`)}\n╰──────╯\nMCP ERROR (shop)`,
    /^cause .*stripe/,
  ],
  ['Zed', 'shop context server failed to start: Context server request timeout', /^timeout/],
  ['Windsurf', 'Failed to initialize client connection: transport error: context deadline exceeded', /^timeout/],
  [
    'Codex, in a call',
    'tool call error: tool call failed for `shop/refund`\n\nCaused by:\n    Transport closed',
    /^closed/,
  ],
  [
    'Codex, no program',
    '⚠ MCP client for `shop` failed to start: MCP startup failed: No such file or directory (os error 2)',
    /spawn|command-not-found/,
  ],
  [
    'Codex, a bad config',
    'Error: failed to load bootstrap configuration\n\nCaused by:\n    invalid type: integer `8080`, expected a string',
    /^config/,
  ],
  ['opencode, a bad config', 'Configuration is invalid at /home/ana/shop/opencode.json', /^config/],
  ['Claude Code, a bad config', 'MCP config is not a valid JSON (line 4, column 7)', /^config/],
  [
    'opencode, its log',
    'timestamp=2026-11-03T08:40:11.565Z level=WARN run=1f message="server unavailable" key=shop type=local status=failed',
    /^vague/,
  ],
  ['Gemini CLI', "✕ Error during discovery for MCP server 'shop': spawn uvx ENOENT", /spawn|command-not-found/],
  [
    'the Gemini API',
    '[API Error: {"error":{"code":400,"message":"Invalid JSON payload received. Unknown name \\"const\\" at \'tools[0].function_declarations[3].parameters\': Cannot find field."}}]',
    /^tool-list/,
  ],
  [
    'the OpenAI API',
    "Invalid 'tools': array too long. Expected an array with maximum length 128, but got an array with length 140 instead.",
    /^tool-list/,
  ],
  ['HTTP', 'Error POSTing to endpoint (HTTP 401): Unauthorized', /^remote/],
  [
    'a host’s prefix in a tool’s path',
    'tools.12.FrontendRemoteMcpToolDefinition.name: String should match',
    /^tool-list/,
  ],
  ['broken inside a word', 'API Error: 400 tools.17.cu\n     stom.input_schema: JSON schema is invalid', /^tool-list/],
  ['a session of HTTP', '{"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}', /^remote/],
  [
    'VS Code, a URL',
    '[info] Starting server docs\n[info] Connection state: Error Error sending message to http://localhost/mcp: fetch failed\n[error] Server exited before responding to `initialize` request.',
    /^remote/,
  ],
  [
    'a local server that speaks of OAuth',
    '[warning] [server stderr] Error: OAuth token has expired\n[info] Connection state: Error Process exited with code 1',
    /^cause .*has expired/,
  ],
  [
    'Gemini CLI’s own words, with the entry in them',
    'Error connecting to MCP server \'shop\': failed to start or connect to MCP server \'shop\' {"command":"uv"};\nMCP error -32000: Connection closed',
    /^closed/,
  ],
  [
    'Cursor’s own words',
    '2026-11-03 08:00:00.000 [info] Client closed for command\n2026-11-03 08:00:00.001 [error] shop: Failed to reload client: MCP error -32000: Connection closed',
    /^closed/,
  ],
  [
    'a start with a cwd',
    'failed to start or connect to MCP server \'shop\' {"command":"uv","cwd":"../shop"};\nError: spawn uv ENOENT',
    /^spawn-in-folder/,
  ],
  ['a command line as the program', 'Error: spawn uvx shop-server ENOENT', /^spawn-line/],
  ['a program with a space in its path', 'Error: spawn /opt/My Shop/run ENOENT', /^spawn$/],
  ['the same error twice', 'spawn uvx ENOENT spawn uvx ENOENT', /^spawn$/],
  [
    'uv, and not the host',
    'error: Failed to spawn: `shop`\n  Caused by: program not found\nConnection closed',
    /^cause .*shop/,
  ],
  ['Desktop, no reason', 'Could not connect to MCP server shop', /^vague/],
  [
    'Claude Code, a variable',
    '[Warning] [shop] mcpServers.shop: Missing environment variables: SHOP_URL',
    /^unset-variable/,
  ],
  ['a batch file', 'Error: spawn EINVAL', /^spawn-batch/],
  ['a call after the end', 'Error: Not connected', /^not-connected/],
  ['Zed, an exit', 'shop context server failed to start: Broken pipe (os error 32)', /^closed/],
  ['Kiro, no command', 'Enabled MCP Server shop must specify a command, ignoring.', /^no-command/],
  [
    'a schema’s complaint about a config',
    'Failed to read configuration from /home/ana/.copilot/mcp-config.json: [{"code":"invalid_union"}]',
    /^config/,
  ],
  [
    'Goose, stderr in a Rust value',
    'Failed to add extension: ProcessExit(ProcessExit { stderr: "Loading.\\nError: the till is locked\\n", source: ConnectionClosed("initialize response") })',
    /^cause .*the till is locked$/,
  ],
  ['opencode, its syntax', 'Config file at /app/opencode.json is not valid JSON(C):', /^config/],
  ['only a shutdown', '[DEBUG] MCP server "shop": Sending SIGINT to MCP server process', /^inconclusive/],
  ['Claude Code, waiting', 'shop: node s.js - ⏸ Pending approval', /^not-approved/],
  [
    'Claude Code, a long result',
    'MCP tool "dump" response (48211 tokens) exceeds maximum allowed tokens (25000)',
    /^too-many-tokens/,
  ],
  [
    'Gemini CLI, a variable',
    "Blocked dangerous environment variable override for MCP server 'a': NODE_PATH",
    /^dropped-variable/,
  ],
  ['Codex, a cursor', 'MCP startup failed: tools/list returned a repeated pagination cursor', /^endless-pages/],
  ['Codex, an exit', 'MCP startup failed: error: Broken pipe (os error 32), when send initialize request', /^closed/],
  [
    'an output schema',
    "MCP error -32602: Structured content does not match the tool's output schema",
    /^output-schema/,
  ],
  [
    'Desktop, its config',
    'error reading or parsing claude_desktop_config.json: Unexpected end of JSON input',
    /^config/,
  ],
])('%s', ([, text, expected]) => {
  expect(gist(text)).toMatch(expected);
});

const AT = '2026-11-03T08:00:00.000Z';
const CLOSED = 'Connection failed (CONNECTION_CLOSED): Connection closed';
const FRAMES = {
  'Claude Code': (said) =>
    [`Server stderr: ${said}\n`, CLOSED].map((error) => JSON.stringify({ error, timestamp: AT })).join('\n'),
  'Claude Desktop': (said) =>
    `${AT} [shop] [info] Initializing server... { metadata: undefined }\n${said}\n${AT} [shop] [error] Server disconnected.`,
  Codex: (said) => `${said.replace(/^/gm, 'MCP server stderr (uvx): ')}\n⚠ MCP client for \`shop\` failed to start`,
  'Gemini CLI': (said) => `[MCP STDERR (shop)]: ${said}\nError during discovery: MCP error -32000: Connection closed`,
};
const MANGLINGS = {
  flattened: (text) => text.replace(/\s+/g, ' '),
  'cut at a column': (text) => text.replace(/.{80}(?=.)/g, '$&\n'),
  'cut between words': (text) => atWords(text, 76),
  escaped: (text) => JSON.stringify({ message: text }),
};
const pairs = (frames) => Object.keys(frames).flatMap((host) => Object.keys(MANGLINGS).map((how) => [host, how]));

test.for(pairs(FRAMES))('the cause is found in a paste from %s, %s', ([host, how]) => {
  const gists = [TRACE, 'the input device is not a TTY'].map((said) => gist(MANGLINGS[how](FRAMES[host](said))));
  expect(gists.map((text) => text.split(' ')[1])).toEqual(['missing-module', 'needs-terminal']);
});

test.for(Object.keys(MANGLINGS))('an error that the server got over is no cause, %s', (how) => {
  const log = [
    'Server stderr: Error: connect ECONNREFUSED 127.0.0.1:6379',
    'Successfully connected (transport: stdio) in 9ms',
  ]
    .map((text) => `${AT} [DEBUG] MCP server "shop": ${text}`)
    .join('\n');
  expect(gist(MANGLINGS[how](log))).toBe('healthy');
});

test.for([
  ['{"jsonrpc":"2.0","error":{"code":-32000,"message":"Method not allowed."},"id":null}', 'post-only'],
  ['{"jsonrpc":"2.0","error":{"code":-32000,"message":"Method not allowed"},"id":4}', 'answer'],
  ['{"jsonrpc":"2.0","error":{"code":-32000,"message":"No tide today"},"id":4}', 'answer'],
  ['[info] Connected to the streamable HTTP server\n[info] Found 2 tools', 'unknown'],
  ['{"code":-32000,"message":"Connection closed"}', 'closed'],
  ['Could not open the client: MCP error -32000: Connection close', 'closed'],
  ['[API Error: { "code": 400, "message": "Request contains an invalid argument." }]', 'unknown'],
  ['TypeError: fetch failed', 'remote'],
])('who speaks in %s', ([text, expected]) => {
  expect(gist(text)).toBe(expected);
});

test('a cause is found on the same line as the error of the client', () => {
  expect(gist(`${TRACE.replace(/\s+/g, ' ')} MCP error -32000: Connection closed`)).toContain('missing-module');
});

test.for([
  [
    'Error sending message to https://tides.example/mcp: fetch failed\nFailed to set the level: Canceled',
    'Error sending message to https://tides.example/mcp: fetch failed',
  ],
  ['2026-01-02T10:00:00.000Z [error] Cannot find the tide', 'Cannot find the tide'],
])('what to search for in %s', ([text, quote]) => {
  expect(explanationOf(text).quote).toBe(quote);
});

test("a file that npm cannot replace is not taken for the server's own lock", () => {
  const { cause } = explanationOf('npm error code EBUSY\nnpm error EBUSY: resource busy or locked');
  expect(cause.fix.text).toContain('npm could not replace');
});

test.for([
  ['Wrote 16 MB to stdout without a JSON-RPC message boundary', 'too-large'],
  ["Windows requires 'cmd /c' wrapper to execute npx", 'spawn-batch'],
  ['Ignoring non-JSON line on stdout', 'not-json'],
  ["Couldn't start shop for Cowork and Code sessions", 'second-copy'],
  ['Invalid MCP settings schema', 'config'],
  ['MCP process error: it did not start', 'spawn'],
  ['Invalid MCP response from shop', 'not-json'],
  ['tools/list: Unexpected response type', 'not-mcp'],
  ['Run `codex mcp login shop`', 'remote'],
  ['MCP startup incomplete (failed: mcpServers)', 'nested-key'],
  ['Failed to parse block: shop.yaml', 'config'],
  ['The negotiation did not complete within 30000 ms', 'timeout'],
  ['expect initialized result, but received: None', 'not-mcp'],
  ['Error in /home/ana/.gemini/settings.json', 'config'],
  ['Invalid configuration: missing httpUrl, url or command', 'no-command'],
  ['Client is not connected', 'not-connected'],
  ['Servers are off because this folder is untrusted', 'not-approved'],
  ['Skipping malformed extension config', 'config'],
  ['Could not run extension command (`shop`)', 'spawn'],
  ['MCP servers should no longer be configured in user settings', 'config'],
  ["Failed to read envFile '.env'", 'env-file'],
  ['failed to spawn command shop', 'spawn'],
  ['Unhandled JSON from context_server', 'not-json'],
  ['{"received": "string", "path": ["params", "arguments"]}', 'arguments-as-text'],
  ['Unexpected non-whitespace character after JSON', 'trailing-text'],
  ['trailing characters at line 1 column 9', 'trailing-text'],
  ['Unsupported protocol version: 1999', 'version'],
  ['3 validation errors for JSONRPCMessage', 'not-mcp'],
  ['anyio.BrokenResourceError', 'closed'],
  ['Failed to initialize server session', 'timeout'],
  ['Cannot run program "npx": CreateProcess error=2', 'spawn'],
  ["invalid character 's' looking for beginning of value", 'not-json'],
])("a client's words are known: %s", ([text, expected]) => {
  expect(gist(text)).toBe(expected);
});

test.for([
  ['error: No such file or directory (os error 2)', 'does not name the path'],
  ["Error: ENOENT: no such file or directory, open 'data/stock.json'", 'a relative path'],
])('a relative path is blamed only where the error shows one: %s', ([said, advice]) => {
  const host = (words) => `2026-01-01T10:00:00.000Z [shop] [info] ${words}`;
  const { cause } = explanationOf(
    [host('Initializing server...'), said, host('Server transport closed unexpectedly')].join('\n'),
  );
  expect(cause.fix.text).toContain(advice);
});

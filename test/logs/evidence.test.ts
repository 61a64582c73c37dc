import { describe, expect, test } from 'vitest';
import { explanationOf } from '../../src/logs/explanation.js';
import { cli, json, scratch } from '../support/run.js';

const stamped =
  (stamp) =>
  (...texts) =>
    `${texts.map((text, at) => `${stamp(10 + at)} ${text}`).join('\n')}\n`;
const editor = stamped((second) => `2026-11-03 08:00:${second}.000`);
const desktop = stamped((second) => `2026-11-03T08:00:${second}.000Z [shop]`);
const zed = stamped((second) => `2026-11-03T08:00:${second}+01:00`);

const STARTS = '[info] Starting server shop';
const exits = (status) => `[info] Connection state: Error Process exited with code ${status}`;
const launches = (command) => `[info] Starting new stdio process with command: ${command}`;
const CLOSED = '[info] Client closed for command';
const OPENS = ['[info] Initializing server...', '[info] Message from client: method="initialize" id=0 params'];
const ANSWERS = '[info] Message from server: id=0 result';
const OWN_NODE = '[info] Using built-in Node.js for MCP server: shop';

function gist(text) {
  const found = explanationOf(text);
  if (found.kind === 'cause') return `${found.cause.code} ${found.cause.headline} Fix: ${found.cause.fix.text}`;
  if (found.kind === 'term') return `${found.term} ${found.meaning}`;
  return found.kind === 'client-error' ? found.error.about : found.kind;
}

async function firstLine(log) {
  const { stdout } = await cli(['report', 'a.log'], { cwd: scratch({ 'a.log': log }) });
  return stdout.split('\n')[0];
}

describe('healthy needs evidence', () => {
  test.for([
    ['a start alone', editor(STARTS, '[info] Connection state: Running'), /^inconclusive/],
    ['a stop alone', editor(STARTS, '[info] Stopping server shop'), /^inconclusive.*normal/],
    ['an unknown error', editor(STARTS, '[info] Discovered 2 tools', '[error] It broke'), /^inconclusive.*It broke/],
    [
      'a method that is not offered',
      editor(STARTS, '[info] Discovered 2 tools', '[error] MPC -32601: Method not found'),
      /^healthy/,
    ],
    [
      'a timeout of a request that is not logged',
      editor(
        launches('shop'),
        '[info] Successfully connected to stdio server',
        '[error] Error calling tool: MCP error -32001: Request timed out',
      ),
      /^timeout/,
    ],
    [
      'a tool list that fails',
      desktop(
        ...OPENS,
        ANSWERS,
        '[info] Message from client: method="tools/list" id=1 params',
        '[info] Message from server: {"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"no index"}}',
      ),
      /^answer/,
    ],
  ])('%s', ([, log, expected]) => {
    expect(gist(log)).toMatch(expected);
  });

  test('one server of a shared log does not vouch for another', async () => {
    const log = editor(
      '[info] shop: Starting new stdio process with command: shop',
      '[info] maps: Starting new stdio process with command: maps',
      '[info] shop: Client closed for command',
      '[info] listOfferings: Found 2 tools',
      '[info] maps: Found 2 tools, 0 resources, and 0 resource templates',
    );
    expect(gist(log)).toBe('closed');
    expect(await firstLine(log)).toMatch(/…shop: .*server-exited/);
  });

  test('a level in stderr is not taken for a tag', async () => {
    const log = editor(launches('shop'), '[error] WARN: Error: SHOP_URL is required', CLOSED);
    expect(await firstLine(log)).toMatch(/^✖ the server: .*SHOP_URL/);
  });

  test('a retry that has only begun does not hide the failure before it', async () => {
    expect(await firstLine(editor(STARTS, exits(3), STARTS))).toMatch(/exited \(3\).*later start/);
    expect(await firstLine(editor(STARTS, exits(3), STARTS, '[info] Discovered 1 tools'))).toMatch(/^✔/);
  });
});

test.for([
  [
    'npm’s status, after a wait',
    editor(STARTS, '[info] Waiting for server to respond to `initialize` request...', exits(243)),
    /EACCES.*Fix: .*~\/\.npm/,
  ],
  ['another status', editor(STARTS, exits(2)), /^unexplained-exit the server exited \(2\) and gave no reason Fix/],
  [
    'the built-in Node',
    desktop(...OPENS, OWN_NODE, '[info] Server transport closed'),
    /built-in Node.*Fix: .*own Node/,
  ],
  ['the built-in Node, working', desktop(...OPENS, OWN_NODE, ANSWERS), /^healthy/],
  ['a relative script', editor(launches('node build/shop.js'), CLOSED), /Fix: .*absolute path of build\/shop\.js/],
  ['an absolute script', editor(launches('node /app/shop.js'), CLOSED), /^closed/],
  ['a script in a named folder', editor(launches('uv --directory /app run shop.py'), CLOSED), /^closed/],
  ['a log level', editor(STARTS, '[error] Failed to set MCP server log level: Error: MPC -32601: no'), /^log-level/],
  ['a log level alone', 'MCP error -32601: Method not found: logging/setLevel', /^log-level/],
  [
    'a log level before a crash',
    editor(STARTS, '[error] Failed to set MCP server log level: Error: MPC -32601: no', exits(1)),
    /^unexplained-exit/,
  ],
  ['an indented log', editor(STARTS, exits(2)).replace(/^/gm, '    '), /exited \(2\)/],
  ['a Zed extension', 'from extension "Shop" version 1.0.0: missing field `shop_url`', /^extension-setting/],
])('a lead: %s', ([, log, expected]) => {
  expect(gist(log)).toMatch(expected);
});

describe('Zed’s log', () => {
  const BEGINS = 'INFO  [zed] ========== starting zed version 0.230.0 ==========';
  const fails = (name, reason) =>
    `ERROR [project::context_server_store] ${name} context server failed to start: ${reason}`;
  const STDERR = "DEBUG [context_server::client] context server stderr: ModuleNotFoundError: No module named 'stripe'";
  const WAITED = 'ERROR [context_server::client] cancelled csp request task for "initialize" id 0 which took over 45s';

  test.for([
    ['a timeout', [WAITED, fails('shop', 'Context server request timeout')], /shop: .*45.* s .*no-response/],
    ['stderr', [STDERR, 'ERROR [lsp] no such file', fails('shop', 'server shut down')], /shop: .*stripe/],
    [
      'stderr that may be another’s',
      [STDERR, fails('maps', 'server shut down'), fails('shop', 'server shut down')],
      /shop: .*gave no reason/,
    ],
    ['no program', [fails('shop', 'failed to spawn command: No such file (os error 2)')], /spawn-failed/],
    ['a failure before a restart', [fails('shop', 'server shut down'), BEGINS], /no line of the log shows/],
  ])('%s', async ([, texts, expected]) => {
    expect(await firstLine(zed(BEGINS, ...texts))).toMatch(expected);
  });

  test('a trace that is pasted beside it is the cause', () => {
    const paste = `${zed(fails('shop', 'server shut down'))}ModuleNotFoundError: No module named 'stripe'`;
    expect(gist(paste)).toMatch(/^missing-module/);
  });

  test.runIf(process.platform === 'linux')('is found by a server’s name', async () => {
    const home = scratch({ 'zed/logs/Zed.log': zed(BEGINS, fails('shop', 'server shut down')) });
    const report = await json(['report', 'shop'], { cwd: home, env: { HOME: home, XDG_DATA_HOME: home } });
    expect(report.verdict).toBe('server-exited');
  });
});

test('a log with no outcome gets no tick, and is not called healthy', async () => {
  expect(await firstLine(editor(STARTS))).toMatch(/^· (?!.*healthy).*inconclusive$/);
  const { verdict, status } = await json(['report', 'a.log'], { cwd: scratch({ 'a.log': editor(STARTS) }) });
  expect([verdict, status]).toEqual(['inconclusive', 1]);
});

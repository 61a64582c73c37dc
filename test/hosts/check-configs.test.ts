import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { findEntries } from '../../src/hosts/config/discover.js';
import { targetOfEntry } from '../../src/hosts/config/target.js';
import { listen, streamable } from '../support/http-servers.js';
import { cli, codes, json, NODE, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

const SAMPLES = resolve('test/fixtures/host-configs');
const DEMO = { command: NODE, args: ['server.js'] };
const config = (servers, key = 'mcpServers') => JSON.stringify({ [key]: servers }, null, 2);
const place = (cwd, env = {}, platform = 'linux') => ({ cwd, home: join(cwd, 'home'), env, platform });

function launchOf(sample, name, cwd, env) {
  const here = place(cwd, env);
  const { entries } = findEntries({ config: join(SAMPLES, sample) }, here);
  return targetOfEntry(
    entries.find((entry) => entry.name === name),
    here,
    {},
  );
}

test.for(readdirSync(SAMPLES))('the host of %s is told from the file', (name) => {
  const { entries } = findEntries({ config: join(SAMPLES, name) }, place(scratch()));
  expect(entries[0].file.host.id).toBe(name.split('.')[0]);
  expect(entries.filter(({ wrongKey }) => wrongKey)).toEqual([]);
});

test.for([
  ['linux', '.config/Claude/claude_desktop_config.json', 'claude-desktop'],
  ['darwin', 'Library/Application Support/Claude/claude_desktop_config.json', 'claude-desktop'],
  ['win32', 'AppData/Roaming/Claude/claude_desktop_config.json', 'claude-desktop'],
  ['linux', '.claude.json', 'claude-code'],
  ['darwin', '.codeium/windsurf/mcp_config.json', 'windsurf'],
  ['win32', '.cline/data/settings/cline_mcp_settings.json', 'cline'],
])('on %s, ~/%s belongs to %s', ([platform, path, host]) => {
  const { entries } = findEntries(
    { withUserFiles: true },
    place(scratch({ [`home/${path}`]: config({ demo: DEMO }) }), {}, platform),
  );
  expect(entries.map(({ file }) => file.host.id)).toEqual([host]);
});

test('each entry is expanded, and given its environment, as its host would', () => {
  const cwd = scratch({ '.env': '\ufeffFROM_FILE=1\r\nPOOL_SIZE=9\r\n' });
  const env = { ORDERS_DB_URL: 'db', OTHER: 'x', MY_TOKEN: 't', NODE_OPTIONS: '--x' };
  const claude = launchOf('claude-code.mcp.json', 'orders', cwd, env);
  expect(claude).toMatchObject({
    timeout: 30_000,
    callTimeout: 120_000,
    launch: { command: ['node', './tools/orders-mcp/index.js', '--read-only'], env: { LOG_LEVEL: 'warn', OTHER: 'x' } },
  });
  expect(launchOf('codex.config.toml', 'orders', cwd, env)).toMatchObject({
    timeout: 20_000,
    launch: { cwd: '/home/me/shop' },
  });
  expect(launchOf('codex.config.toml', 'orders', cwd, env).launch.env).toEqual({
    ORDERS_DB_URL: 'db',
    LOG_LEVEL: 'warn',
  });
  expect(launchOf('cursor.mcp.json', 'orders', cwd, env).launch.command).toContain(join(cwd, 'tools'));
  expect(launchOf('opencode.v2.jsonc', 'orders', cwd, {}).launch).toMatchObject({
    cwd: join(cwd, 'tools'),
    env: { ORDERS_DB_URL: '' },
  });
  const gemini = launchOf('gemini.settings.jsonc', 'orders', cwd, env).launch.env;
  expect([gemini.MY_TOKEN, gemini.ORDERS_TOKEN, gemini.OTHER]).toEqual([undefined, '', 'x']);
  const vscode = launchOf('vscode.mcp.jsonc', 'orders', cwd, env).launch.env;
  expect([vscode.FROM_FILE, vscode.POOL_SIZE, vscode.NODE_OPTIONS]).toEqual(['1', '4', undefined]);
  expect(launchOf('vscode.mcp.jsonc', 'notes', cwd, env).launch.command).toEqual([join(cwd, 'home/bin/notes-mcp')]);
});

test('with no terminal and no consent, it lists the commands and starts none', async () => {
  const cwd = scratch({ '.mcp.json': config({ demo: { command: 'touch', args: ['started'] } }) });
  for (const args of [[], ['--host', 'claude-code']]) {
    const { status, stderr } = await cli(['check', ...args], { cwd, input: 'y\n' });
    expect([status, stderr, existsSync(join(cwd, 'started'))]).toEqual([
      2,
      expect.stringMatching(/--yes.*touch started/s),
      false,
    ]);
  }
  await cli(['check', 'demo'], { cwd });
  expect(existsSync(join(cwd, 'started'))).toBe(true);
});

test('one table, then a report for each failure', async () => {
  const servers = {
    good: DEMO,
    bad: { command: NODE, args: ['gone.js'] },
    far: { type: 'http', url: (await listen(streamable())).url },
  };
  const cwd = scratch({
    '.mcp.json': config(servers),
    '.kiro/settings/mcp.json': config({ off: { ...DEMO, disabled: true } }),
    'server.js': nodeServer(),
    '.cursor/mcp.json': '{',
  });
  const { stdout, status } = await cli(['check', '--yes'], { cwd });
  expect(stdout).toMatch(/^✖ 1 of 3 servers failed: bad; 1 config file could not be read\n/);
  expect(stdout).toMatch(/bad .*gone\.js.*good [^\n]* healthy.*far [^\n]* healthy.*off [^\n]* skipped: disabled\n/s);
  expect(stdout).toMatch(/✖ bad: .*gone\.js.*Claude Code: Failed to connect/s);
  expect(status).toBe(1);
});

test.concurrent.for([
  ['.mcp.json', config({ demo: { ...DEMO, args: 'server.js' } }), 'spawn-failed', ['invalid-entry']],
  ['.mcp.json', config({ demo: DEMO }, 'servers'), 'spawn-failed', ['wrong-key']],
  ['.vscode/mcp.json', config({ demo: DEMO }), 'spawn-failed', ['wrong-key']],
  ['.vscode/mcp.json', config({ demo: { ...DEMO, envFile: '.env' } }, 'servers'), 'spawn-failed', ['missing-env-file']],
  ['.mcp.json', config({ demo: { ...DEMO, env: { A: '${NOT_SET}' } } }), 'healthy', ['unset-variable']],
  ['.mcp.json', config({ demo: { ...DEMO, env: { A: '${env:HOME}' } } }), 'healthy', ['unset-variable']],
  [
    '.mcp.json',
    config({ demo: { command: 'mcp-doctor', args: ['--', NODE, 'server.js'], env: { PATH: '/nowhere' } } }),
    'healthy',
    ['stale-wrapper'],
  ],
  ['.mcp.json', config({ demo: 'node server.js' }), 'spawn-failed', ['invalid-entry']],
  [
    '.mcp.json',
    config({ demo: { command: NODE, args: ['/gone/dist/cli.js', 'proxy', '--', NODE, 'gone.js'] } }),
    'spawn-failed',
    ['stale-wrapper', 'missing-file'],
  ],
])('mistakes in the entry are findings (%#)', async ([file, content, verdict, expected]) => {
  const server = await json(['check', 'demo'], { cwd: scratch({ [file]: content, 'server.js': nodeServer() }) });
  expect([server.verdict, codes(server)]).toEqual([verdict, expected]);
});

test("Claude Code's scopes and switches decide what is started", async () => {
  const broken = { command: 'no-such-server' };
  const cwd = scratch({
    '.mcp.json': config({ a: broken, b: broken, c: DEMO }),
    'server.js': nodeServer(),
    'home/.claude.json': '',
  });
  const local = {
    mcpServers: { a: DEMO },
    disabledMcpjsonServers: ['b'],
    hasTrustDialogAccepted: true,
    enabledMcpjsonServers: ['c'],
  };
  writeFileSync(
    join(cwd, 'home/.claude.json'),
    JSON.stringify({ mcpServers: { c: broken }, projects: { [cwd]: local, '/other': { mcpServers: { d: broken } } } }),
  );
  const { report, status } = await json(['check', '--yes'], { cwd });
  expect(report.skipped.map(({ name, reason }) => `${name} ${reason}`)).toEqual([
    'a overridden',
    'b disabled',
    'c overridden',
  ]);
  expect([status, report.servers.length]).toEqual([0, 2]);
});

test("the Markdown command carries an entry's host and variables, with secrets masked", async () => {
  const cwd = scratch({ '.mcp.json': config({ demo: { ...DEMO, env: { MODE: 'loud', API_KEY: 'abc' } } }) });
  expect((await cli(['check', 'demo', '--format', 'markdown'], { cwd })).stdout).toContain(
    "check --host claude-code --env MODE=loud --env 'API_KEY=***' --",
  );
});

test('it names the variables that the host withholds, and never their values', async () => {
  const cwd = scratch({
    'server.js': nodeServer({ top: 'if (!process.env.A_TOKEN || !process.env.Z_REGION) process.exit(1);' }),
  });
  const env = { A_TOKEN: 'valuable', B: '1', C: '2', D: '3', Z_REGION: 'north' };
  const { stdout } = await cli(['check', '--host', 'codex', '--', NODE, 'server.js'], { cwd, env });
  expect(stdout.split('\n')[0]).toContain("Codex does not pass on this terminal's A_TOKEN");
  expect(stdout).toContain('Codex: handshaking');
  expect(stdout).not.toContain('valuable');
});

test('it names the PATH entry of an activated environment, which a desktop app lacks', async () => {
  const cwd = scratch({ 'server.js': nodeServer(), 'tools/bin/demo-mcp': `#!/bin/sh\nexec "${NODE}" server.js` });
  const server = await json(['check', '--host', 'claude-desktop', '--', 'demo-mcp'], {
    cwd,
    env: { PATH: `/a:/b:${cwd}/tools/bin:/usr/bin:/bin`, VIRTUAL_ENV: `${cwd}/tools` },
  });
  expect(codes(server)).toEqual(['command-not-found', 'host-environment']);
  expect(server.summary).toContain(`${cwd}/tools/bin in PATH`);
});

test('--host says whether that host tolerates a stray line', async () => {
  const cwd = scratch({ 'server.js': nodeServer({ top: 'console.log("hi");' }) });
  expect((await json(['check', '--host', 'vscode', '--', NODE, 'server.js'], { cwd })).clientSees).toBe(
    'VS Code logs "Failed to parse message" and carries on.',
  );
});

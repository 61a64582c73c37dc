import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'vitest';
import { cli, json, NODE, read, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

// Each of these was seen in the real host, with the harness in test/bench/hosts.

const RECORDER = `require('fs').writeFileSync(__dirname + '/seen.json', JSON.stringify([process.argv.slice(2), process.env]));`;
const TERMINAL = { SET: 'set', EMPTY: '' };
const GEMINI = 'home/.gemini/settings.json';
const COPILOT = 'home/.copilot/mcp-config.json';
const QWEN = 'home/.qwen/settings.json';
const OPENCODE = 'home/.config/opencode/opencode.json';

const servers = (args = [], env = {}, fields = {}) =>
  JSON.stringify({ mcpServers: { shop: { command: NODE, args: ['server.js', ...args], env, ...fields } } });
const opencode = (args = [], fields = {}) =>
  JSON.stringify({ mcp: { shop: { type: 'local', command: [NODE, 'server.js', ...args], ...fields } } });
const project = (files) => scratch({ 'server.js': `${RECORDER}\n${nodeServer()}`, ...files });
const check = (host, cwd) => json(['check', '--yes', '--host', host], { cwd, env: TERMINAL });
const codesOf = ({ findings }) => findings.map(({ code }) => code);

function put(folder, name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

/** The report, with the arguments and the variables that the server got. */
async function started(host, files) {
  const cwd = project(files);
  const report = await check(host, cwd);
  const [args, env] = JSON.parse(read(cwd, 'seen.json'));
  return { ...report, args, env };
}

test.concurrent("Gemini CLI empties another host's reference, but only in a variable", async ({ expect }) => {
  const files = { [GEMINI]: servers(['${env:SET}'], { A: 'a${env:SET}', B: 'b${input:name}' }) };
  const { args, env, findings } = await started('gemini', files);
  expect([args, env.A, env.B]).toEqual([['${env:SET}'], 'a', 'b']);
  expect(JSON.stringify(findings)).toContain('Write ${SET} instead.');
});

test.concurrent("opencode leaves the $ of an editor's reference", async ({ expect }) => {
  const { args, findings } = await started('opencode', { [OPENCODE]: opencode(['${env:SET}', '${SET}']) });
  expect(args).toEqual(['$set', '${SET}']);
  expect(JSON.stringify(findings)).toContain('Write {env:SET} instead.');
});

test.concurrent.for([
  ['gemini', GEMINI, ['set', 'x']],
  ['copilot', COPILOT, ['set', '']],
  ['qwen', QWEN, ['${SET:-x}', '${EMPTY:-x}']],
])('%s reads a default in its own way', async ([host, file, wanted], { expect }) => {
  expect((await started(host, { [file]: servers(['${SET:-x}', '${EMPTY:-x}']) })).args).toEqual(wanted);
});

test.concurrent.for([
  ['gemini', GEMINI],
  ['qwen', QWEN],
])('%s passes on a number among the arguments', async ([host, file], { expect }) => {
  expect((await started(host, { [file]: servers([80]) })).args).toEqual(['80']);
});

test.concurrent('such a number survives wrap and unwrap', async ({ expect }) => {
  const cwd = project({ [QWEN]: servers([80]) });
  for (const command of ['wrap', 'unwrap'])
    expect((await cli([command, 'shop', '--config', QWEN], { cwd })).status).toBe(0);
  expect(read(cwd, QWEN)).toBe(servers([80]));
});

test.concurrent("Qwen Code fills in entries from the user's .env, and not from a project's", async ({ expect }) => {
  const { args, env } = await started('qwen', {
    [QWEN]: servers(['$BOTH', '$NEAR', '$SET']),
    'home/.qwen/.env': 'BOTH=user\nSET=user\n',
    '.env': 'BOTH=project\nNEAR=project\nSET=project\n',
  });
  expect([args, env.BOTH, env.NEAR, env.SET]).toEqual([['user', '$NEAR', 'set'], 'project', 'project', 'set']);
});

test.concurrent("Qwen Code waits for the approval of a project's server", async ({ expect }) => {
  const cwd = project({ [QWEN]: '{}', '.qwen/settings.json': servers() });
  expect(codesOf(await check('qwen', cwd))).toContain('not-approved');
  put(cwd, 'home/.qwen/mcpApprovals.json', JSON.stringify({ [cwd]: { shop: { status: 'approved' } } }));
  expect(codesOf(await check('qwen', cwd))).toEqual([]);
});

test.concurrent('opencode refuses "enabled" in quotes', async ({ expect }) => {
  const { summary } = await check('opencode', project({ [OPENCODE]: opencode([], { enabled: 'false' }) }));
  expect(summary).toContain('"enabled" that is not a boolean');
});

test.concurrent.for([
  [{ type: 'STDIO' }, 'spawn-failed'],
  [{ timeout: '20000' }, 'spawn-failed'],
  [{ type: 'local', timeout: 20000 }, 'healthy'],
])('for Copilot CLI, %j is %s', async ([fields, verdict], { expect }) => {
  expect((await check('copilot', project({ [COPILOT]: servers([], {}, fields) }))).verdict).toBe(verdict);
});

test.concurrent("Copilot CLI's trust in a checkout covers its worktrees", async ({ expect }) => {
  const main = scratch({ '.git/worktrees/linked/commondir': '../..\n' });
  const cwd = project({ '.git': `gitdir: ${main}/.git/worktrees/linked\n`, '.mcp.json': servers() });
  put(cwd, 'home/.copilot/config.json', JSON.stringify({ trustedFolders: [] }));
  expect(codesOf(await check('copilot', cwd))).toContain('not-approved');
  put(cwd, 'home/.copilot/config.json', JSON.stringify({ trustedFolders: [main] }));
  expect(codesOf(await check('copilot', cwd))).toEqual([]);
});

test.concurrent.for([
  ['gemini', { [GEMINI]: '{"mcpServers": {', '.gemini/settings.json': servers() }],
  ['opencode', { [OPENCODE]: opencode(), 'opencode.json': '{"mcp": {' }],
])('a file that cannot be parsed stops %s', async ([host, files], { expect }) => {
  expect((await check(host, project(files))).summary).toContain('does not run at all');
});

test.concurrent('such a file stops Codex only in a project that it trusts', async ({ expect }) => {
  const user = `[mcp_servers.shop]\ncommand = ${JSON.stringify(NODE)}\nargs = ["server.js"]\n`;
  const cwd = project({ 'home/.codex/config.toml': user, '.codex/config.toml': '[mcp_servers' });
  expect((await check('codex', cwd)).verdict).toBe('healthy');
  put(cwd, 'home/.codex/config.toml', `${user}[projects.${JSON.stringify(cwd)}]\ntrust_level = "trusted"\n`);
  expect((await check('codex', cwd)).summary).toContain('does not run at all');
});

test.concurrent("an extension's refused file does not stop Gemini CLI", async ({ expect }) => {
  const cwd = project({
    [GEMINI]: servers(),
    'home/.gemini/extensions/maps/gemini-extension.json': '{"name": "maps",}',
  });
  expect((await check('gemini', cwd)).verdict).toBe('healthy');
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { cli, configOf, json, NODE, read, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

const BROKEN = "require('left-out');";
const entryIn = (root) => ({ command: NODE, args: [`\${${root}}/server.js`] });
const MANIFEST = JSON.stringify({
  manifest_version: '0.3',
  name: 'tides',
  server: { type: 'node', entry_point: 'server.js', mcp_config: entryIn('__dirname') },
});

function withClaudePlugin(isOn) {
  const cwd = scratch({
    'home/cache/.claude-plugin/plugin.json': '{"name":"sea"}',
    'home/cache/.mcp.json': configOf({ tides: entryIn('CLAUDE_PLUGIN_ROOT') }),
    'home/cache/server.js': nodeServer({ top: "console.log('loading');" }),
    'home/.claude/settings.json': JSON.stringify({ enabledPlugins: { 'sea@shop': isOn } }),
    'home/.claude/plugins/known_marketplaces.json': JSON.stringify({ shop: { source: { source: 'git' } } }),
  });
  const plugins = { 'sea@shop': [{ scope: 'user', installPath: join(cwd, 'home/cache') }] };
  writeFileSync(join(cwd, 'home/.claude/plugins/installed_plugins.json'), JSON.stringify({ version: 2, plugins }));
  return cwd;
}

test("a Claude Code plugin's server is checked, and neither fix nor wrap edits its files", async () => {
  const cwd = withClaudePlugin(true);
  const files = () => ['server.js', '.mcp.json'].map((name) => read(cwd, 'home/cache', name));
  const before = files();
  expect((await json(['check', '--yes'], { cwd })).report.servers).toMatchObject([
    { name: 'plugin:sea:tides', verdict: 'stray-output' },
  ]);
  for (const command of ['fix', 'wrap']) await cli([command, 'plugin:sea:tides', '--yes'], { cwd });
  expect(files()).toEqual(before);
});

test('a plugin that is switched off is not started', async () => {
  const { stdout, stderr } = await cli(['check', '--yes'], { cwd: withClaudePlugin(false) });
  expect(stdout + stderr).toMatch(/plugin:sea:tides.*(?:disabled|off)/);
});

test.concurrent.for([
  ['a Gemini CLI extension', 'home/.gemini/extensions/sea/gemini-extension.json', entryIn('extensionPath')],
  ['Qwen Code', 'home/.qwen/settings.json', entryIn('HOME')],
  ['LM Studio', 'home/.lmstudio/mcp.json', { command: NODE, args: ['-e', BROKEN] }],
])('a server of %s is found and checked', async ([, file, tides]) => {
  const cwd = scratch({
    [file]: JSON.stringify({ name: 'sea', mcpServers: { tides } }),
    'home/server.js': BROKEN,
    'home/.gemini/extensions/sea/server.js': BROKEN,
  });
  expect((await json(['check', '--yes'], { cwd })).summary).toContain('left-out');
});

function checkBundle(files) {
  const cwd = scratch();
  const entries = Object.entries({ 'manifest.json': MANIFEST, ...files }).map(([name, text]) => [name, strToU8(text)]);
  writeFileSync(join(cwd, 'tides.mcpb'), zipSync(Object.fromEntries(entries)));
  return cli(['check', '--yes', '--config', 'tides.mcpb'], { cwd });
}

test('a bundle is checked as it was packed', async () => {
  expect(await checkBundle({ 'server.js': BROKEN })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('left-out'),
  });
});

test('a bundle with a file outside its folder is refused', async () => {
  expect(await checkBundle({ '../server.js': '' })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('outside its folder'),
  });
});

test('a linked worktree has the local servers of its main checkout', async () => {
  const root = scratch({
    'main/.git/worktrees/branch/commondir': '../..\n',
    'branch/.git': '',
    'home/.claude.json': '',
  });
  writeFileSync(join(root, 'branch/.git'), `gitdir: ${root}/main/.git/worktrees/branch\n`);
  writeFileSync(join(root, 'main/.git/worktrees/branch/gitdir'), `${root}/branch/.git\n`);
  const local = { hasTrustDialogAccepted: true, mcpServers: { tides: { command: NODE, args: ['-e', BROKEN] } } };
  writeFileSync(join(root, 'home/.claude.json'), JSON.stringify({ projects: { [join(root, 'main')]: local } }));
  const server = await json(['check', 'tides'], { cwd: join(root, 'branch'), env: { HOME: join(root, 'home') } });
  expect(server.summary).toContain('left-out');
});

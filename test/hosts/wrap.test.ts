import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ConfigDocument } from '../../src/hosts/config/document.js';
import { saveConfig } from '../../src/hosts/config/save.js';
import { connect } from '../support/clients.js';
import { cli, json, NODE, read, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

const config = (servers) => JSON.stringify({ mcpServers: servers }, null, 2);
const DEMO = config({ demo: { command: NODE, args: ['server.js', '--token', 'abc'], env: { API_KEY: 'topsecret' } } });
const entry = (...path) => JSON.parse(read(...path)).mcpServers.demo;

test('a real client starts a wrapped entry with only HOME and a short PATH', async () => {
  const cwd = scratch({ '.mcp.json': DEMO, 'server.js': nodeServer() });
  const { stdout, status } = await cli(['wrap'], { cwd });
  expect(stdout).toMatch(
    /^✔ wrapped 1 server in 1 file\n.*\n\+ .*"--tell-client".*Restart Claude Code.*mcp-doctor report/s,
  );
  expect([status, /topsecret|"abc"/.test(stdout)]).toEqual([0, false]);
  const { command, args } = entry(cwd, '.mcp.json');
  const client = await connect([command, ...args], cwd, { PATH: '/nowhere' });
  expect((await client.callTool({ name: 'add' })).content[0].text).toBe('5');
  await client.close();
  expect((await json(['report', 'demo'], { cwd })).verdict).toBe('healthy');
});

test('--dry-run writes nothing, and options pass through', async () => {
  const cwd = scratch({ '.mcp.json': DEMO });
  expect((await cli(['wrap', '--dry-run'], { cwd })).stdout).toContain('would wrap 1 server');
  expect(read(cwd, '.mcp.json')).toBe(DEMO);
  await cli(['wrap', '--portable', '--no-tell-client', '--no-log'], { cwd });
  await cli(['wrap', '--repair'], { cwd });
  const { command, args } = entry(cwd, '.mcp.json');
  expect([command, ...args.slice(0, 7)]).toEqual([
    'mcp-doctor',
    'proxy',
    '--name',
    'demo',
    '--no-log',
    '--repair',
    '--',
    NODE,
  ]);
});

test.for([[['demo']], [['--host', 'cursor']]])('a user-wide file is touched only on request: %s', async ([request]) => {
  const cwd = scratch({ '.mcp.json': config({ other: { command: 'x' } }), 'home/.cursor/mcp.json': DEMO });
  await cli(['wrap'], { cwd });
  await cli(['wrap'], { cwd: join(cwd, 'home'), env: { HOME: join(cwd, 'home') } });
  expect(read(cwd, 'home/.cursor/mcp.json')).toBe(DEMO);
  await cli(['wrap', ...request], { cwd });
  expect(entry(cwd, 'home/.cursor/mcp.json').args).toContain('proxy');
});

test('a symlink and permissions survive, and unwrap keeps later changes', async () => {
  const cwd = scratch({ 'real.json': DEMO });
  chmodSync(join(cwd, 'real.json'), 0o600);
  symlinkSync('real.json', join(cwd, '.mcp.json'));
  await cli(['wrap'], { cwd });
  writeFileSync(join(cwd, 'real.json'), read(cwd, 'real.json').replace('server.js', 'moved.js'));
  await cli(['unwrap'], { cwd });
  expect(read(cwd, 'real.json')).toBe(DEMO.replace('server.js', 'moved.js'));
  expect([lstatSync(join(cwd, '.mcp.json')).isSymbolicLink(), statSync(join(cwd, 'real.json')).mode & 0o777]).toEqual([
    true,
    0o600,
  ]);
});

test('a change made since the read is not overwritten', () => {
  const path = join(scratch({ 'c.json': '{"signedIn": true}' }), 'c.json');
  expect(() => saveConfig(new ConfigDocument(path, '{}'), '{"wrapped": true}')).toThrow('changed while');
  expect(read(path)).toBe('{"signedIn": true}');
});

test.for([
  [
    '{\n "mcpServers": {\n  "a": {"command": "C:\\tools\\x"}}}',
    'mcp.json:3: not valid JSON: a backslash must be doubled',
  ],
  ['{"mcpServers": {\n"a": {"command": "x", "args": "-v"}}}', 'mcp.json:2: a: "args" is a string'],
  ['{"mcpServers": {"a": {"command": "npx -y srv"}}}', 'whole command line'],
  ['{"mcpServers": {"a": {"command": "x", "command": "y"}}}', 'twice'],
  [Buffer.from(`\ufeff${DEMO}`, 'utf16le'), 'is not UTF-8'],
  [
    '{\n\u00a0"mcpServers": {}}',
    'mcp.json:2: not valid JSON: unexpected text, such as a missing or curly quote, at U+00A0',
  ],
  ['['.repeat(200_000), 'nested too deeply'],
])('a bad file is left untouched, and does not stop the others (%#)', async ([content, reason]) => {
  const cwd = scratch({ '.cursor/mcp.json': content, '.gemini/settings.json': DEMO });
  const { status, stderr } = await cli(['wrap'], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
  expect(read(cwd, '.cursor/mcp.json') === content.toString()).toBe(true);
  expect(entry(cwd, '.gemini/settings.json').args).toContain('proxy');
});

test('a file over the size limit is refused', async () => {
  const cwd = scratch({ '.cursor/mcp.json': '' });
  truncateSync(join(cwd, '.cursor/mcp.json'), 257 * 2 ** 20);
  expect(await cli(['wrap'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('is 256 MiB') });
});

test('the entries of other projects are named, and the command for them works', async () => {
  const cwd = scratch({
    'home/.claude.json': `{"mcpServers": {"a": {"command": "x"}}, "projects": {"/other": ${DEMO}}}`,
  });
  const { stdout } = await cli(['wrap', '--host', 'claude-code'], { cwd });
  const [, file] = /other projects: demo\. For those, run: mcp-doctor wrap --config (\S+)/.exec(
    stdout.replace(/\s+/g, ' '),
  );
  await cli(['wrap', '--config', file.replace('~', 'home')], { cwd });
  expect(JSON.parse(read(cwd, 'home/.claude.json')).projects['/other'].mcpServers.demo.args).toContain('proxy');
});

test('--portable is advised for a file that git tracks', async () => {
  const cwd = scratch({ '.mcp.json': DEMO });
  expect((await cli(['wrap', '--dry-run'], { cwd })).stdout).not.toContain('--portable');
  for (const args of [
    ['init', '--quiet'],
    ['add', '.'],
  ])
    execFileSync('git', args, { cwd, stdio: 'pipe' });
  expect((await cli(['wrap', '--dry-run'], { cwd })).stdout).toContain('--portable');
});

test('a long file is compared to its end, whatever its characters', () => {
  const text = JSON.stringify({ notes: '→'.repeat(50_000), last: 1 });
  const folder = scratch({ 'same.json': text, 'other.json': text.replace(':1', ':2') });
  const save = (name) => saveConfig(new ConfigDocument(join(folder, name), text), '{}');
  save('same.json');
  expect(read(folder, 'same.json')).toBe('{}');
  expect(() => save('other.json')).toThrow('changed while');
});

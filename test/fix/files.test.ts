import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { claudeCode } from '../../src/hosts/claude-code.js';
import { codex } from '../../src/hosts/codex.js';
import { mendText } from '../../src/hosts/config/repair/faults.js';
import { vscode } from '../../src/hosts/vscode.js';
import { seeded } from '../support/pipeline.js';
import { cli, configOf, NODE, read, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

const SERVERS = {
  tides: { command: 'node', args: ['C:\\tools\\tides.js', '--port, 1'], env: { REGION: 'north } sea' } },
  wind: { command: 'uvx', args: ['wind-mcp'] },
  docs: { type: 'http', url: 'https://docs.test/mcp', headers: { 'X-Team': 'a' } },
};
const mended = (text) => mendText('mcp.json', text, claudeCode)?.edits[0]?.after;

/** Changes one of the matches that lie outside a string, or for a quote mark one at a string's edge. */
const atOne = (pattern, change) => (text, pick) => {
  const strings = Array.from(text.matchAll(/"(?:[^"\\]|\\.)*"/g), ({ 0: found, index }) => [
    index,
    index + found.length - 1,
  ]);
  const matches = [...text.matchAll(pattern)].filter(
    ({ index }) => !strings.some(([start, end]) => index > start && index < end),
  );
  const { 0: found, index } = matches[pick % matches.length];
  return text.slice(0, index) + change(found) + text.slice(index + found.length);
};
const inTwo = (text) => {
  const [first, ...rest] = Object.entries(JSON.parse(text).mcpServers);
  return [Object.fromEntries([first]), Object.fromEntries(rest)];
};

const DAMAGES = {
  'a missing comma': atOne(/,/g, () => ''),
  'a doubled comma': atOne(/,/g, () => ',,'),
  'a trailing comma': atOne(/\s*[}\]]/g, (found) => `,${found}`),
  'a missing brace': atOne(/[}\]]/g, () => ''),
  'an extra brace': atOne(/\}/g, () => '}}'),
  'curly quotes': atOne(/"(?:[^"\\]|\\.)*"/g, (found) => `“${found.slice(1, -1)}”`),
  'a non-breaking space': atOne(/:/g, () => ':\u00a0'),
  'a comment': atOne(/\{/g, () => '{ // mine\n'),
  'a fence': (text) => `\`\`\`json\n${text}\n\`\`\`\n`,
  'single backslashes': (text) => text.replaceAll('\\\\', '\\').replace('\\tools\\tides', '\\Users\\tides'),
  'a second block': (text) =>
    inTwo(text)
      .map((part) => configOf(part))
      .join('\n'),
  'mcpServers inside itself': (text) => configOf({ ...inTwo(text)[0], mcpServers: inTwo(text)[1] }),
};
const expected = (name) =>
  name === 'single backslashes' ? JSON.parse(JSON.stringify(SERVERS).replace('tools', 'Users')) : SERVERS;

test('a damaged config comes back with the same servers, or is not changed', () => {
  const layout = fc.record({ indent: fc.constantFrom(0, 2, 4, '\t'), lineEnd: fc.constantFrom('\n', '\r\n') });
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(DAMAGES)), fc.nat(60), layout, (name, pick, { indent, lineEnd }) => {
      const after = mended(DAMAGES[name](configOf(SERVERS, indent), pick).replaceAll('\n', lineEnd));
      if (after !== undefined) expect(JSON.parse(after)).toEqual({ mcpServers: expected(name) });
    }),
    seeded(600),
  );
});

test.for(Object.keys(DAMAGES))('%s is mended', (name) => {
  expect(JSON.parse(mended(DAMAGES[name](configOf(SERVERS), 0)))).toEqual({ mcpServers: expected(name) });
});

test('a sound file has no fault', () => {
  expect(mendText('mcp.json', configOf(SERVERS), claudeCode)).toBeUndefined();
});

describe.concurrent('fix', () => {
  const entry = { command: NODE, args: ['server.js'] };
  const good = configOf({ tides: entry, wind: entry });
  const project = (files) => scratch({ 'server.js': nodeServer(), ...files });
  const noComma = good.replace('},\n    "wind"', '}\n    "wind"');

  test.for([
    ['a missing comma', { '.cursor/mcp.json': noComma }, '.cursor/mcp.json'],
    ['a file saved as text', { '.cursor/mcp.json.txt': good }, '.cursor/mcp.json'],
    ['a file that is not read', { '.claude/mcp.json': good }, '.mcp.json'],
  ])('mends %s, and checks the server', async ([, files, file]) => {
    const { stdout, status, cwd } = await cli(['fix', 'wind', '--yes'], { cwd: project(files) });
    expect([status, JSON.parse(read(cwd, file))], stdout).toEqual([0, JSON.parse(good)]);
    expect(stdout).toContain('wind already works');
  });

  test("puts a JSON block in Codex's TOML into tables, and keeps the rest", async () => {
    const cwd = project({ 'home/.codex/config.toml': `# mine\nmodel = "a"\n\n${configOf({ tides: entry })}\n` });
    expect((await cli(['fix', 'tides', '--yes'], { cwd })).status).toBe(0);
    expect(read(cwd, 'home/.codex/config.toml')).toMatch(/^# mine\nmodel = "a"\n+\[mcp_servers\.tides\]/);
  });

  test('writes nothing without consent', async () => {
    const { status, cwd } = await cli(['fix', 'wind'], { cwd: project({ '.cursor/mcp.json.txt': good }) });
    expect([status, existsSync(join(cwd, '.cursor/mcp.json'))]).toEqual([1, false]);
  });

  test('is what check and status advise for a name in a broken file', async () => {
    const cwd = project({ '.cursor/mcp.json': noComma });
    const { stderr } = await cli(['check', 'wind'], { cwd });
    expect(stderr).toMatch(/a missing comma.*mcp-doctor fix/s);
    expect(stderr).not.toContain('no server named');
    expect((await cli(['status'], { cwd })).stdout).toMatch(/Run next +mcp-doctor fix\n/);
  });
});

test('a pasted config is checked as a config', async () => {
  const { stdout } = await cli(['explain'], {
    input: configOf({ tides: { command: 'no-such-program' } }).replace(/\}$/, ''),
  });
  expect(stdout).toMatch(/no-such-program is not on the PATH.*a missing/s);
});

test('indentation settles where a last brace belongs, and without it both readings are given', () => {
  const servers = { tides: { command: 'node', env: { A: 'a', B: 'b' } } };
  expect(JSON.parse(mended(configOf(servers).slice(0, -1)))).toEqual({ mcpServers: servers });
  expect(mendText('mcp.json', configOf(servers, 0).slice(0, -1), claudeCode)).toMatchObject({
    edits: [],
    problem: expect.stringContaining('more than one way'),
  });
});

test("a table under another host's key is renamed beside those under Codex's own", async () => {
  const table = (key, name) => `[${key}.${name}]\ncommand = '${NODE}'\nargs = ['server.js']\n`;
  const config = (key) => table(key, 'clock') + table('mcp_servers', 'tides');
  const cwd = scratch({ 'server.js': nodeServer(), 'home/.codex/config.toml': config('mcpServers') });
  expect((await cli(['fix', 'clock', '--yes'], { cwd })).status).toBe(0);
  expect(read(cwd, 'home/.codex/config.toml')).toBe(config('mcp_servers'));
});

describe.concurrent('a repair loses and leaks nothing', () => {
  const KEY = 'kq83hd02mx74bv19zp56';
  const entry = { command: NODE, args: ['server.js'] };
  const project = (files) => scratch({ 'server.js': nodeServer(), ...files });

  test.for([
    ['an argument', { args: ['server.js', '--api-key', KEY] }, true],
    ['an address', { env: { DATABASE_URL: `postgresql://app:${KEY}@db/shop` } }, true],
    ['a variable, to a file that Git would take', { env: { API_KEY: KEY } }, false],
  ])('it moves no secret in %s', async ([, fields, isTracked]) => {
    const cwd = project({
      '.claude/settings.local.json': configOf({ tides: { ...entry, ...fields } }),
      '.gitignore': '.claude\n',
      '.mcp.json': '{}',
    });
    execFileSync('git', ['init', '--quiet'], { cwd });
    if (isTracked) execFileSync('git', ['add', '.mcp.json'], { cwd });
    const { stdout } = await cli(['fix', 'tides', '--yes'], { cwd });
    expect([read(cwd, '.mcp.json'), stdout]).toEqual(['{}', expect.stringMatching(/hold\s+a\s+secret/)]);
  });

  test('a comment that has to go is masked, and the original is kept', async () => {
    const text = `// "old": { "env": { "NOTION": "${KEY}" } }\n${configOf({ tides: entry })}`;
    const cwd = project({ '.mcp.json': text });
    const { stdout } = await cli(['fix', 'tides', '--yes'], { cwd });
    const copy = /kept as ~\/(\S+)/.exec(stdout)?.[1];
    expect([stdout.includes(KEY), read(cwd, 'home', copy)]).toEqual([false, text]);
  });

  test('a plain mcp.json is only copied', async () => {
    const cwd = project({ 'mcp.json': configOf({ tides: entry }) });
    await cli(['fix', 'tides', '--yes'], { cwd });
    expect([read(cwd, 'mcp.json'), read(cwd, '.mcp.json')]).toEqual(Array(2).fill(configOf({ tides: entry })));
  });

  test('a name is no consent for the file of a longer name', async () => {
    const broken = `${configOf({ github: entry })},`;
    const cwd = project({ '.mcp.json': configOf({ git: entry }), '.cursor/mcp.json': broken });
    await cli(['fix', 'git', '--yes'], { cwd });
    expect(read(cwd, '.cursor/mcp.json')).toBe(broken);
  });

  test('an edit is kept beside another mistake of the same code', async () => {
    const table = (port) =>
      `[mcp_servers.a]\ncommand = '${NODE}'\nargs = ['server.js']\nenv = { PORT = ${port} }\ndisabled = true\n`;
    const cwd = project({ 'home/.codex/config.toml': table('8080') });
    await cli(['fix', 'a', '--yes'], { cwd });
    expect(read(cwd, 'home/.codex/config.toml')).toBe(table('"8080"'));
  });

  test('a command that its host splits keeps its program', async () => {
    const cwd = project({ '.cursor/mcp.json': configOf({ tides: { command: 'REGION=1 node', args: ['server.js'] } }) });
    await cli(['fix', 'tides', '--yes'], { cwd });
    expect(JSON.parse(read(cwd, '.cursor/mcp.json')).mcpServers.tides).toEqual({
      command: 'node',
      args: ['server.js'],
      env: { REGION: '1' },
    });
  });

  test('every Windows path of a file is mended, a network path too', () => {
    const text = String.raw`{"mcpServers":{"a":{"command":"x","args":["\\nas\share","--dir=D:\temp","E:\\ok"],"env":{"D":"D:\notes"}}}}`;
    expect(JSON.parse(mended(text)).mcpServers.a).toMatchObject({
      args: ['\\\\nas\\share', '--dir=D:\\temp', 'E:\\ok'],
      env: { D: 'D:\\notes' },
    });
  });

  test('a long number keeps its digits in TOML', () => {
    const text = '{"mcpServers":{"a":{"command":"x","env":{"ID":1234567890123456789}}}}';
    expect(mendText('config.toml', text, codex).edits[0].after).toContain('"1234567890123456789"');
  });

  test('comments outlast a move', () => {
    const text =
      '{"servers": {\n  "mcpServers": {\n    // first\n    "a": {"command": "x"},\n    // second\n    "env": {"A": "1"}\n    // last\n  }\n}}';
    const { after } = mendText('mcp.json', text, vscode).edits[0];
    expect(after.match(/\/\/ \w+/g).sort()).toEqual(['// first', '// last', '// second']);
    expect(JSON.parse(after.replace(/\/\/.*/g, ''))).toEqual({ servers: { a: { command: 'x', env: { A: '1' } } } });
  });
});

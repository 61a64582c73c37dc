import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { statusOf } from '../../src/cli/status/status.js';
import { findEntries } from '../../src/hosts/config/discover.js';
import { targetOfEntry } from '../../src/hosts/config/target.js';
import { isFailing } from '../../src/render/status.js';
import { cli, NODE, NOTES, read, scratch } from '../support/run.js';

const GOOD = { command: NODE };
const RUNS = { command: NODE, args: NOTES.slice(1) };
const servers = (mcpServers) => JSON.stringify({ mcpServers }, null, 2);
const table = (name, rest = '') => `[mcp_servers.${name}]\ncommand = ${JSON.stringify(NODE)}\n${rest}\n`;
const opencode = (mcp) => JSON.stringify({ mcp });
const LOCAL = { type: 'local', command: [NODE] };

/** The files are in a home folder, and the host starts in its repository `app`. */
function placeWith(files) {
  const home = scratch({ 'app/.git/HEAD': '', ...files });
  vi.stubEnv('HOME', home);
  vi.stubEnv('XDG_STATE_HOME', home);
  return { home, cwd: join(home, 'app'), platform: 'linux', env: { PATH: process.env.PATH } };
}

function gist(files) {
  const { servers: found, problems } = statusOf(placeWith(files));
  const rows = found.map((one) =>
    [
      one.host,
      one.name,
      isFailing(one) ? 'fails' : one.idle ? 'idle' : 'ok',
      one.idle ?? '',
      ...one.mistakes.map(({ problem }) => problem),
    ]
      .join(' ')
      .trim(),
  );
  return [...rows, ...problems].join('\n');
}

test.for([
  [
    'opencode merges a layer that switches off',
    {
      '.config/opencode/opencode.json': opencode({ a: LOCAL }),
      'app/opencode.json': opencode({ a: { enabled: false } }),
    },
    /^opencode a idle.*\nopencode a idle disabled$/,
  ],
  [
    'opencode stops for a bad entry in another file',
    {
      '.config/opencode/opencode.json': opencode({ a: LOCAL }),
      'app/opencode.json': opencode({ b: { ...LOCAL, environment: { PORT: 1 } } }),
    },
    /opencode a fails.*"b"/,
  ],
  [
    'VS Code’s settings files',
    {
      'app/.vscode/settings.json': JSON.stringify({ mcp: { inputs: [], servers: { a: GOOD } }, servers: { x: {} } }),
      '.config/Code/User/settings.json': JSON.stringify({ 'mcp.servers': { b: GOOD }, mcpServers: { c: GOOD } }),
    },
    /^vscode a ok +VS Code now keeps servers in a file of their own.*\nvscode b ok .*\nvscode c fails .*$/,
  ],
  [
    'settings files with no servers are not reported',
    { 'app/.vscode/settings.json': '{"editor.tabSize": 2', '.config/Code/User/settings.json': '{"mcp": {}}' },
    /^$/,
  ],
  [
    'opencode refuses another host’s type for a URL',
    {
      'app/opencode.json': opencode({
        a: { type: 'http', url: 'x' },
        b: { type: 'remote', url: 'https://tides.test/mcp' },
      }),
    },
    /^opencode a fails.*"type": "remote"\nopencode b fails.*because of the entry "a"/,
  ],
  [
    'a transport that holds no command is not where the command is',
    { 'app/.cursor/mcp.json': servers({ a: { ...GOOD, transport: { type: 'stdio' } } }) },
    /^cursor a ok$/,
  ],
  ['opencode reads no mcp.json', { '.config/opencode/mcp.json': opencode({ a: LOCAL }) }, /does not read servers/],
  ['a misspelt key for a URL', { 'app/.cursor/mcp.json': servers({ a: { 'url ': 'x' } }) }, /meant to be "url"/],
  [
    'Codex stops for one bad entry',
    { '.codex/config.toml': table('a') + table('b', 'args = "x"') },
    /codex a fails.*"b"/,
  ],
  [
    'Codex stops for an entry with no command',
    { '.codex/config.toml': `${table('a')}[mcp_servers.b]\ncomand = "x"\n` },
    /codex a fails.*"b"/,
  ],
  [
    'Codex refuses a name with a space',
    { '.codex/config.toml': table('"my shop"') + table('b') },
    /codex my shop fails.*\ncodex b ok/,
  ],
  ['Codex ignores disabled', { '.codex/config.toml': table('a', 'disabled = true') }, /codex a ok.*disabled/],
  [
    'Gemini CLI refuses a byte order mark',
    { '.gemini/settings.json': `\ufeff${servers({ a: GOOD })}` },
    /gemini a fails.*byte order mark/,
  ],
  [
    'Gemini CLI holds back even the user’s servers',
    { '.gemini/settings.json': servers({ a: GOOD }), '.gemini/trustedFolders.json': '{"/elsewhere": "TRUST_FOLDER"}' },
    /gemini a idle.*not trusted/,
  ],
  [
    'Roo Code drops the file for one entry',
    { 'app/.roo/mcp.json': servers({ a: GOOD, b: { ...GOOD, env: { PORT: 1 } } }) },
    /roo a fails.*"b"/,
  ],
  [
    'Continue reads a folder',
    {
      'app/.continue/mcpServers/a.yaml': `name: x\nmcpServers:\n  - name: a\n    command: ${NODE}\n`,
      'app/.continue/mcpServers/b.json': servers({ b: GOOD }),
    },
    /^continue a ok\ncontinue b ok$/,
  ],
  ['Copilot CLI needs no mcpServers level', { 'app/.github/mcp.json': JSON.stringify({ a: GOOD }) }, /^copilot a ok$/],
  ['Claude Code does need it', { 'app/.mcp.json': JSON.stringify({ a: GOOD }) }, /^claude-code a fails.*mcpServers/],
  ['nobody reads a plain mcp.json', { 'app/mcp.json': servers({ a: GOOD }) }, /a fails.*does not read/],
  [
    'Claude Code skips a url with no type',
    { 'app/.mcp.json': servers({ a: { url: 'https://example.com/mcp' } }) },
    /a fails.*"type"/,
  ],
  [
    'Goose skips an entry without enabled',
    { '.config/goose/config.yaml': `extensions:\n  a:\n    type: stdio\n    cmd: ${NODE}\n    args: []\n` },
    /goose a fails.*enabled/,
  ],
  [
    'Codex does not read the bad layer of a project that it does not trust',
    {
      '.codex/config.toml': table('a'),
      'app/.codex/config.toml': '[mcp_servers.a.env]\nPORT = 80\n',
    },
    /codex a idle.*\ncodex a ok$/,
  ],
  [
    'Codex stops for an entry that no layer gives a command',
    { '.codex/config.toml': `${table('a')}[mcp_servers.b]\nprogram = "x"\n` },
    /codex a fails.*"b"/,
  ],
  [
    'opencode wants a number',
    { 'app/opencode.json': opencode({ a: { ...LOCAL, timeout: '5' } }) },
    /a fails.*not a number/,
  ],
  ['Codex wants a number', { '.codex/config.toml': table('a', 'tool_timeout_sec = "9"') }, /a fails.*not a number/],
  [
    'Claude Code stops for a comma in a state file with no servers',
    { '.claude.json': '{"numStartups": 3,}', 'app/.mcp.json': servers({ a: GOOD }) },
    /a fails.*does not run at all.*trailing comma/,
  ],
  ['Gemini CLI trusts no folder at first', { '.gemini/settings.json': servers({ a: GOOD }) }, /a idle.*not trusted/],
  [
    'a server stands beside mcpServers',
    { 'app/.cursor/mcp.json': JSON.stringify({ mcpServers: { a: GOOD }, b: GOOD }) },
    /^cursor a ok\ncursor b fails.*no key/,
  ],
  ['mcpServers is nested', { 'app/.cursor/mcp.json': servers({ mcpServers: { a: GOOD } }) }, /fails.*stands inside/],
  ['Continue wants a list', { '.continue/config.yaml': `mcpServers:\n  a:\n    command: ${NODE}\n` }, /a fails.*list/],
  [
    'without Claude Code, .mcp.json is Copilot CLI’s, and hides its other file',
    {
      '.copilot/mcp-config.json': '{}',
      'app/.mcp.json': servers({ a: { type: 'local', ...GOOD } }),
      'app/.github/mcp.json': servers({ b: GOOD }),
    },
    /^copilot a ok\ncopilot b fails.*does not read/,
  ],
])('%s', ([, files, expected]) => {
  expect(gist(files)).toMatch(expected);
});

test('a bad layer of a trusted project stops Codex, for check too', async () => {
  const cwd = scratch({ '.codex/config.toml': '[mcp_servers.a.env]\nPORT = 80\n', 'home/.codex/config.toml': '' });
  writeFileSync(join(cwd, 'home/.codex/config.toml'), `${table('a')}[projects.'${cwd}']\ntrust_level = "trusted"\n`);
  for (const command of [['status'], ['check', 'a']]) {
    const { status, stdout } = await cli(command, { cwd });
    expect([status, stdout]).toEqual([1, expect.stringMatching(/PORT/)]);
    expect(stdout).toContain('.codex/config.toml:2');
  }
});

test('it names what is out of sight from this folder', () => {
  const place = placeWith({
    'app/.gemini/settings.json': servers({ a: GOOD }),
    '.claude.json': JSON.stringify({ projects: { '/other': { mcpServers: { b: GOOD } } } }),
  });
  expect(statusOf({ ...place, cwd: join(place.cwd, 'src') }).notes).toEqual([
    expect.stringMatching(/^Gemini CLI does not look in parent folders/),
    expect.stringMatching(/b in \/other$/),
    expect.stringContaining('--config FILE'),
  ]);
});

test('only a healthy run earns a tick, and the first line tells of a wait', async () => {
  const cwd = scratch({
    '.cursor/mcp.json': servers({ a: GOOD }),
    '.mcp.json': servers({ b: GOOD }),
    'home/.claude.json': '{}',
  });
  const { stdout, status } = await cli(['status'], { cwd });
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/^· .*approval or trust: b\n[^✔]*\n· +a .*none recorded/),
  ]);
});

test('a manifest’s override replaces a field whole', () => {
  const mcp_config = {
    command: 'a',
    args: ['${__dirname}/s.js'],
    env: { A: '1' },
    platform_overrides: { linux: { command: 'b', env: { B: '${user_config.b}' } } },
  };
  const place = placeWith({
    'app/manifest.json': JSON.stringify({ name: 'x', server: { mcp_config }, user_config: { b: { default: 2 } } }),
  });
  const { launch, entryEnv } = targetOfEntry(findEntries({ config: 'manifest.json' }, place).entries[0], place, {});
  expect([launch.command, entryEnv]).toEqual([['b', `${place.cwd}/s.js`], { B: '2' }]);
});

test.concurrent.for([
  ['a wrong key', '.vscode/mcp.json', servers({ a: RUNS }), (text) => text.replace('mcpServers', 'servers')],
  [
    'a trailing comma and a number',
    '.mcp.json',
    servers({ a: { ...RUNS, env: { PORT: 80 } } }).replace(': 80', ': 80,'),
    (text) => text.replace(': 80,', ': "80"'),
  ],
  [
    'a misspelt field',
    '.mcp.json',
    servers({ a: RUNS }).replace('"command"', '"comand"'),
    (text) => text.replace('comand', 'command'),
  ],
  [
    'another host’s type',
    '.mcp.json',
    servers({ a: { type: 'local', ...RUNS } }),
    (text) => text.replace('"local"', '"stdio"'),
  ],
  [
    'a number in quotes',
    '.mcp.json',
    servers({ a: { ...RUNS, timeout: '5000' } }),
    (text) => text.replace('"5000"', '5000'),
  ],
  [
    'a command and arguments that should be one list',
    'opencode.json',
    opencode({ a: { type: 'local', ...RUNS } }),
    () => opencode({ a: { type: 'local', command: NOTES } }).replace(`${NODE}",`, `${NODE}", `),
  ],
  [
    'a wrong table',
    '.codex/config.toml',
    table('a', `args = ${JSON.stringify(RUNS.args)}`).replace('mcp_servers', 'mcpServers'),
    (text) => text.replace('mcpServers', 'mcp_servers'),
  ],
])('fix mends %s', async ([, name, text, mend], { expect }) => {
  const cwd = scratch({ [name]: text });
  const { status } = await cli(['fix', 'a', '--yes'], { cwd });
  expect([read(cwd, name), status]).toEqual([mend(text), 0]);
});

test('the advice for a stale wrapper works', async () => {
  const args = ['/gone/mcp-stdio-doctor/dist/cli.js', 'proxy', '--name', 'a', '--', ...NOTES];
  const cwd = scratch({ 'home/.cursor/mcp.json': servers({ a: { command: '/gone/node', args } }) });
  const status = async () => JSON.parse((await cli(['status', '--format', 'json'], { cwd })).stdout);
  await cli((await status()).next.split(' ').slice(1), { cwd });
  expect((await status()).servers).toMatchObject([{ isWrapped: true, mistakes: [] }]);
});

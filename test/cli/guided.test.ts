import { createHash } from 'node:crypto';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, configOf, json, NODE, pythonOf, read, scratch } from '../support/run.js';
import { nodeServer, pythonServer } from '../support/servers.js';

import { startInTerminal } from '../support/terminal.js';

const node = (file) => ({ command: NODE, args: [file] });
const project = () =>
  scratch({
    'package.json': '{}',
    'good.js': nodeServer({ top: "require('node:fs').writeFileSync('started', '');" }),
    'noisy.js': nodeServer({ top: "process.stdout.write('loading');" }),
    'crash.js': "require('left-out');",
    '.mcp.json': configOf({ good: node('good.js'), noisy: node('noisy.js'), crash: node('crash.js') }),
  });

describe('plain mcp-doctor', () => {
  test('with no terminal it prints the help, and starts nothing', async () => {
    const { stdout, cwd } = await cli([], { cwd: project() });
    expect([stdout.startsWith('Usage:'), existsSync(join(cwd, 'started'))]).toEqual([true, false]);
  });

  test('Enter means no', async (context) => {
    const run = startInTerminal(context, [], { cwd: project() });
    await run.answer('[y/N]', '');
    await run.done;
    expect(existsSync(join(run.cwd, 'started'))).toBe(false);
  });

  test('it names each cause, and makes the fix that it has', async (context) => {
    const run = startInTerminal(context, [], { cwd: project() });
    await run.answer('[y/N]', 'y');
    await run.answer('fix noisy. Go on?', 'y');
    expect(run.screen()).toContain('left-out');
    await run.answer('[y/N]', 'y');
    expect((await run.done).status).toBe(1);
    expect(run.screen()).toMatch(/Fixed: noisy\.\s+Restart Claude Code.*Left for you\s+1 {2}crash .*left-out/s);
    expect(read(run.cwd, 'noisy.js')).toContain("process.stderr.write('loading')");
  });
});

test('fix asks for a missing variable, hides what is typed, and saves it', async (context) => {
  const cwd = scratch({
    'server.py': pythonServer({ top: "key = os.environ['TIDE_API_KEY']" }),
    'home/.claude.json': configOf({ tides: { command: pythonOf(context), args: ['server.py'] } }),
  });
  const run = startInTerminal(context, ['fix', 'tides'], { cwd });
  await run.answer('TIDE_API_KEY (', 'kq83hd02mx74bv19zp56');
  await run.answer('Apply this change?', 'y');
  await run.answer('Its number', '');
  expect((await run.done).status).toBe(0);
  expect(run.screen()).not.toContain('kq83hd02');
  expect(JSON.parse(read(cwd, 'home/.claude.json')).mcpServers.tides.env).toEqual({
    TIDE_API_KEY: 'kq83hd02mx74bv19zp56',
  });
});

test('status knows the last check until the entry changes, and report does not', async () => {
  const cwd = project();
  const lastCheck = async () =>
    (await json(['status'], { cwd })).report.servers.find(({ name }) => name === 'crash').lastCheck;
  await cli(['check', 'crash', '--yes'], { cwd });
  expect(await lastCheck()).toMatchObject({ verdict: 'server-exited', headline: expect.stringContaining('left-out') });
  expect((await cli(['report', 'crash'], { cwd })).stdout).not.toContain('left-out');
  writeFileSync(join(cwd, '.mcp.json'), configOf({ crash: node('good.js') }));
  expect(await lastCheck()).toBeFalsy();
});

test.for([
  ['mcp-doctor ch', ['check']],
  ['mcp-doctor check ', ['good', 'noisy', 'crash']],
  ['mcp-doctor status --format j', ['json']],
])('bash completes "%s"', async ([typed, offers]) => {
  const cwd = project();
  const env = {
    SHELL: 'bash',
    COMP_LINE: typed,
    COMP_POINT: `${typed.length}`,
    COMP_CWORD: `${typed.split(' ').length - 1}`,
  };
  expect((await cli(['completion', 'bash'])).stdout).toContain('mcp-doctor completion-server --');
  const { stdout } = await cli(['completion-server', '--', ...typed.split(' ')], { cwd, env });
  expect(stdout.trim().split('\n')).toEqual(offers);
});

test.for(['mcp-doctor check --config som', 'mcp-doctor explain som'])(
  'completion in fish offers files for a half-typed path: %s',
  async (typed) => {
    // Fish's script counts the words from 1, and adds a space to the line.
    const words = typed.split(' ');
    const env = { SHELL: 'fish', COMP_LINE: `${typed} `, COMP_POINT: `${typed.length}`, COMP_CWORD: `${words.length}` };
    const { stdout } = await cli(['completion-server', '--', ...words], { env });
    expect(stdout.trim()).toBe('__tabtab_complete_files__');
  },
);

test('an answer shows while another server is silent, and Enter ends that wait', async (context) => {
  const cwd = scratch({
    'silent.js': 'setInterval(() => {}, 1000);',
    'crash.js': "require('left-out');",
    'home/.claude.json': configOf({ silent: node('silent.js'), crash: node('crash.js') }),
  });
  const run = startInTerminal(context, ['check', '--yes', '--timeout', '600s'], { cwd });
  await run.answer('left-out', '');
  expect((await run.done).status).toBe(1);
});

test('a last check that release 1c3c785 stored is still read', async () => {
  const file = 'home/.claude.json';
  const cwd = scratch({ [file]: configOf({ tides: { command: 'node', args: ['-e', 'require("left-out")'] } }) });
  const owner = JSON.stringify(['claude-code', join(cwd, file), ['mcpServers', 'tides']]);
  const name = createHash('sha256').update(owner).digest('hex').slice(0, 32);
  cpSync('test/fixtures/1c3c785/last-check.json', join(cwd, `home/.local/state/mcp-doctor/checks/${name}.json`));
  const { format, entry, ...stored } = JSON.parse(read('test/fixtures/1c3c785/last-check.json'));
  expect([format, entry.length, (await json(['status'], { cwd })).lastCheck]).toEqual([1, 32, stored]);
});

test('brackets around a key with which the server opens are removed only by a person', async (context) => {
  const entry = { ...node('server.js'), env: { TIDE_KEY: '<kq83hd02mx74bv19zp56>' } };
  const cwd = scratch({ 'server.js': nodeServer(), 'home/.claude.json': configOf({ tides: entry }) });
  const { stdout } = await cli(['fix', 'tides', '--yes'], { cwd });
  expect([stdout, read(cwd, 'home/.claude.json')]).toEqual([
    expect.stringContaining('left for you'),
    configOf({ tides: entry }),
  ]);
  const run = startInTerminal(context, ['fix', 'tides'], { cwd });
  await run.answer('Apply this change?', 'y');
  await run.done;
  expect(JSON.parse(read(cwd, 'home/.claude.json')).mcpServers.tides.env.TIDE_KEY).toBe('kq83hd02mx74bv19zp56');
});

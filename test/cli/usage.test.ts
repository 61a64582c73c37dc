import { expect, test } from 'vitest';
import { cli, NOTES } from '../support/run.js';

test.concurrent.for([
  ['chek -- node s.js', '\n  mcp-doctor check -- node s.js\n'],
  ['check --timout 4s -- node s.js', '\n  mcp-doctor check --timeout 4s -- node s.js\n'],
  ['check node s.js', '\n  mcp-doctor check -- node s.js\n'],
  ['check --timeout 4s npx -y srv --port 1', '\n  mcp-doctor check --timeout 4s -- npx -y srv --port 1\n'],
  ['--repair node s.js --token abc', "\n  mcp-doctor proxy --repair -- node s.js --token '***'\n"],
  ['python3 s.py', '\n  mcp-doctor -- python3 s.py\n'],
  ['check --timeout 4 -- node s.js', 'such as 500ms, 4s or 2m'],
  ['check --env NAME -- node s.js', 'KEY=VALUE'],
  ['check --call add --args [] -- node s.js', 'JSON object'],
  ['check --args {} -- node s.js', '--args needs --call'],
  ['check --host emacs', 'claude-code, claude-desktop'],
  ['check --config gone.json', 'there is no such file'],
  ['check', 'no MCP config file was found'],
  ['--', 'after --'],
  ['report', 'no run is recorded'],
  ['wrap', 'this folder has no MCP config file'],
])('mcp-doctor %s ends with 2 and one message', async ([call, message]) => {
  const { status, stdout, stderr } = await cli(call.split(' '));
  expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining(message)]);
  expect(stderr.match(/^mcp-doctor: |^\s+at /gm)).toEqual(['mcp-doctor: ']);
});

test.concurrent.for(['', 'check', 'proxy', 'report', 'explain', 'wrap', 'unwrap', 'replay', 'notes-server'])(
  '%s --help has examples, within 80 columns',
  async (command) => {
    const { status, stdout } = await cli([command, '--help'].filter(Boolean));
    expect([status, stdout]).toEqual([0, expect.stringContaining('Examples:\n  mcp-doctor ')]);
    expect(stdout.split('\n').filter((text) => text.length > 80)).toEqual([]);
  },
);

test.concurrent.for([
  [{}, false],
  [{ FORCE_COLOR: '1' }, true],
])('off a terminal, with %o, colour is %s', async ([env, hasColour]) => {
  const { stdout, stderr } = await cli(['check', '--', ...NOTES], { env });
  expect([stdout.includes('\x1b['), stderr]).toEqual([hasColour, '']);
});

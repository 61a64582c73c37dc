import { expect, test } from 'vitest';
import { pipeline } from '../support/pipeline.js';
import { codes } from '../support/run.js';
import { CALL, INITIALIZE } from '../support/servers.js';
import {
  asked,
  called,
  closed,
  crashed,
  gaveUp,
  HELLO,
  nodeError,
  PROBE,
  placeOf,
  printed,
  pythonError,
  REPLY,
  tried,
  withSource,
} from './runs.js';

test.for([
  [
    'PackageNotFoundError is not ENOTFOUND',
    pythonError('importlib.metadata.PackageNotFoundError: No package metadata was found for shop'),
    'missing-module',
  ],
  [
    'API_GUIDE.md is a file, and no variable',
    pythonError("FileNotFoundError: [Errno 2] No such file or directory: 'API_GUIDE.md'"),
    'missing-path',
  ],
  ['nor is it one in prose', 'Error: the required file API_GUIDE.md does not exist', 'missing-path'],
  [
    'ERR_INVALID_ARG_TYPE is no variable and no argument',
    nodeError('TypeError [ERR_INVALID_ARG_TYPE]: The "path" argument must be of type string. Received null'),
    'fatal-error',
  ],
  [
    'filePermissions is not EPERM',
    nodeError("TypeError: Cannot read properties of null (reading 'filePermissions')"),
    'fatal-error',
  ],
])('%s', ([, stderr, code]) => {
  expect(codes(crashed(stderr).diagnosis())).toEqual([code]);
});

test.for([
  'Error: could not sign in using the saved key',
  nodeError('Error: could not sign in using the saved key'),
  `${pythonError('RuntimeError: could not sign in using the saved key')}\nwas using profile main`,
])('the word "using" does not make an error one that was survived (%#)', (stderr) => {
  const { findings, summary } = crashed(stderr).diagnosis();
  expect([findings[0].code, summary]).toEqual(['fatal-error', expect.stringContaining('the saved key')]);
});

test('of the variables that an error names, the fix lists every one that is unset', () => {
  const { fix } = crashed('Error: SHOP_URL, SHOP_USER and SHOP_KEY are required', {
    env: { SHOP_URL: 'local' },
  }).diagnosis();
  expect(fix.match(/SHOP_\w+/g)).toEqual(['SHOP_USER', 'SHOP_KEY']);
});

test.for([
  ['opencode', 'healthy'],
  ['some-other-client', 'message-too-large'],
])('a reply of 12 MiB to %s is %s', ([name, verdict]) => {
  const run = pipeline().client({
    ...INITIALIZE,
    params: { ...INITIALIZE.params, clientInfo: { name, version: '1' } },
  });
  run.server({ id: 0, result: HELLO }).client(CALL);
  run.server({ id: 1, result: { content: [{ type: 'text', text: 'x'.repeat(12 << 20) }] } });
  const diagnosis = closed(run).diagnosis();
  expect(diagnosis).toMatchObject({ verdict, findings: [{ code: 'oversized-message' }] });
  expect(diagnosis.findings[0].message).not.toContain('opencode');
});

test.for([
  ['a launcher is not blamed for sharing stdin with the server', false, 'no-reply'],
  ['a server is blamed for sharing stdin with a helper', true, 'child-took-stdin'],
])('%s', ([, hasSdk, code]) => {
  const child = { type: 'origin', via: 'child process', sharesStdin: true, sharesStdout: true, pid: 7, hasSdk };
  expect(gaveUp(called().event(child)).diagnosis().findings[0].code).toBe(code);
});

test('a stall that a second, unchanged start does not repeat is not blamed on the probe', () => {
  const run = gaveUp(pipeline({ client: 'check' }).client(PROBE));
  expect(tried(tried(run, 'no-probe', true), 'unchanged', true).diagnosis().findings[0].code).toBe('still-starting');
});

test('a broken reply from a published server is given --repair, and a word for its author', () => {
  const [{ fix }] = closed(called({ command: ['npx', '-y', 'shop'] }).server(REPLY)).diagnosis().findings;
  expect(fix).toMatchObject({ text: expect.stringContaining('Tell '), changes: [{ kind: 'repair' }] });
});

test('a print from a published server is given --repair, and no edit', () => {
  const run = asked({ command: ['uvx', 'shop'] }).server('opening the shop\n');
  const [{ fix }] = closed(run.server({ id: 0, result: HELLO })).diagnosis().findings;
  expect(fix.changes).toEqual([{ kind: 'repair' }]);
  expect(fix.text).not.toContain('sys.stderr');
});

test.for([
  [['uvx', 'shop'], 'uvx --with PyYAML shop'],
  [['python3', 'server.py'], 'python3 -m pip install PyYAML'],
])("a missing module's fix is in the terms of %j", ([command, words]) => {
  expect(crashed(pythonError("ModuleNotFoundError: No module named 'yaml'"), { command }).diagnosis().fix).toContain(
    words,
  );
});

test.for([
  ['--transport', 1],
  ['--read-only', 0],
])('only a refused option that chooses the transport is ours to remove: %s', ([option, count]) => {
  const [{ fix }] = crashed(`Unknown transport: ${option}`, { command: ['shop', option, 'stdio'] }).diagnosis()
    .findings;
  expect(fix.text).toContain(`Remove ${option}`);
  expect(fix.changes).toHaveLength(count);
});

test("an option's choices are no subcommands", () => {
  const usage = 'usage: shop [-h] -t {sse,stdio}\nshop: error: the following arguments are required: -t/--transport';
  expect(crashed(usage, { command: ['shop'] }).diagnosis().fix).toContain('shop -t stdio');
});

test('make echoes a recipe of several commands', () => {
  const run = printed('test -d data || mkdir data\n', { command: ['make', 'run'] });
  expect(run.diagnosis().fix).toContain('make -s run');
});

test.for(['~/Documentz', './Documentz'])('an absent path %s is known in the form that the server resolved', (path) => {
  const stderr = 'Warning: Cannot access directory /home/me/Documentz\nError: None of the directories are accessible';
  const run = crashed(stderr, { command: ['shop', path], installation: { badPaths: [{ at: 1 }] } });
  expect(run.diagnosis().fix).toContain(`Replace ${path} in the entry`);
});

test("a batch file's text is not put down to a write in another language", async () => {
  const files = {
    'run.bat': '@echo off\necho Starting the shop server\nnode server.js\n',
    'helper.js': 'exports.show = (text) => console.log(text);\n',
  };
  const { findings } = await withSource(printed('Starting the shop server\n', { command: ['./run.bat'] }), files);
  expect(placeOf(findings[0])).toBe('run.bat:2');
});

test.for([
  ["error: unknown option '--port 80'", 'joined-arguments'],
  ['Error: No such option: --port 80', 'joined-arguments'],
  ['Error: No such option: --prot Did you mean --port?', 'usage-text'],
  ["error: unknown option '--port'", 'usage-text'],
])('with no command to look at: %s', ([stderr, code]) => {
  expect(codes(crashed(stderr).diagnosis())).toEqual([code]);
});

test('an unsupported option is not asked for', () => {
  expect(codes(crashed('Error: Unsupported option name ("--no-cache")').diagnosis())).toEqual(['usage-text']);
});

test('quotes inside a path are named', () => {
  const stderr = nodeError(`Error: Cannot find module '/app/"/shop/index.js"'`);
  expect(crashed(stderr).diagnosis().fix).toMatch(/quotes/);
});

test("a local service's missing socket is not blamed on a machine that is offline", () => {
  const run = crashed('error: connection to the socket "/run/tides.sock" failed: No such file or directory');
  const { findings } = run.event({ type: 'settings', settings: [], isOffline: true }).diagnosis();
  expect(findings[0].code).toBe('connection-failed');
});

import { expect, test } from 'vitest';
import { asked, closed, crashed, gaveUp, HELLO } from '../diagnose/runs.js';

const causeOf = (run) => run.diagnosis().findings[0];
const greeted = (text, command) => closed(asked({ command }).server(text).server({ id: 0, result: HELLO }));
const utf16 = (text, command) => gaveUp(asked({ command }).server(Buffer.from(text, 'utf16le')));

test.for([
  [0xc0000005, 'access violation'],
  [0xc000001d, 'illegal instruction'],
  [0xc00000fd, 'stack overflow'],
  [0xc0000135, 'missing DLL'],
  [0xc0000409, 'fail-fast'],
])('status %d is a native crash: %s', ([status, words]) => {
  const cause = causeOf(crashed('', { status }));
  expect(cause.code).toBe('native-crash');
  expect(JSON.stringify(cause)).toContain(words);
});

test('Ctrl-C is no native crash', () => {
  expect(causeOf(crashed('', { status: 0xc000013a })).code).not.toBe('native-crash');
});

test.for([[['cmd', '/c', 'start.bat']], [['tide']]])('the echo of %j is blamed on its batch file', ([command]) => {
  expect(causeOf(greeted('\r\nC:\\My Files>node server.js\r\n', command)).fix.text).toContain('@echo off');
});

test.for(['Windows PowerShell', 'PowerShell 7.4.1', 'Welcome back'])('PowerShell is told not to print %j', (text) => {
  const run = greeted(`${text}\r\n`, ['powershell.exe', '-File', 'tide.ps1']);
  expect(causeOf(run).fix.text).toContain('-NoLogo -NoProfile');
});

test('UTF-16 from PowerShell gets its own advice', () => {
  const reply = JSON.stringify({ jsonrpc: '2.0', id: 0, result: HELLO });
  expect(causeOf(utf16(`\ufeff${reply}\r\n`, ['powershell', 'tide'])).fix.text).toContain('PowerShell pipe');
});

test.for(['server', 'stderr'])('words in UTF-16 are quoted as words, and masked (%s)', (stream) => {
  const words = 'Starting up\r\nError: no distribution for s3cr3t-v4lue-0f-key\r\n';
  const run = asked({ command: ['wsl.exe', 'tide'], env: { TIDE_KEY: 's3cr3t-v4lue-0f-key' } });
  const said = JSON.stringify(causeOf(run[stream](Buffer.from(words, 'utf16le')).exit(1)));
  expect(said).toContain('Error: no distribution for');
  expect(said).not.toContain('s3cr3t');
});

test.for([
  ['/bin/bash: line 1: npx: command not found', 127, 'full Linux path'],
  ['Error: TIDE_KEY environment variable is required', 1, 'WSLENV'],
])('behind wsl.exe, %j gets its own advice', ([stderr, status, advice]) => {
  expect(causeOf(crashed(stderr, { status, command: ['wsl.exe', 'npx', 'tide'] })).fix.text).toContain(advice);
});

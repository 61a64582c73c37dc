import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { platformNamed } from '../../src/platform/index.js';
import { endTree } from '../../src/platform/windows.js';
import { serverNameOf } from '../../src/record/files/server-name.js';
import { NODE, read, scratch } from '../support/run.js';

const [windows, posix] = [platformNamed('win32'), platformNamed('darwin')];

test('names that differ in case are one variable on Windows only, and the later wins', () => {
  const layers = [{ PATH: 'a', TOKEN: 'b', KEPT: 'c' }, undefined, { Path: 'd', token: 'e' }];
  expect(windows.mergeEnvironments(...layers)).toEqual({ PATH: 'd', token: 'e', KEPT: 'c' });
  expect(posix.mergeEnvironments(...layers)).toEqual({ ...layers[0], ...layers[2] });
});

test.for([
  [{}, 'cmd'],
  [{ PROMPT: '$P$G', PSModulePath: 'C:\\Modules' }, 'cmd'],
  [{ PSModulePath: 'C:\\Modules' }, 'powershell'],
  [{ MSYSTEM: 'MINGW64', PSModulePath: 'C:\\Modules' }, 'posix'],
])('with %j the shell on Windows is %s', ([env, shell]) => {
  expect([windows.shellOf(env), posix.shellOf(env)]).toEqual([shell, 'posix']);
});

test.for([
  [['cmd', '/c', 'npx', '-y', '@shop/tide@1.2']],
  [['C:\\Windows\\System32\\cmd.exe', '/d', '/s', '/c', 'call', 'C:\\My Files\\tide.cmd']],
  [['cmd', '/c', 'npx -y tide']],
  [['cmd', '/c', 'C:\\Tools\\tide.BAT']],
  [['powershell.exe', '-NoProfile', '-ExecutionPolicy', 'Bypass', '-File', 'C:\\Tools\\tide.ps1']],
  [['pwsh', '-executionpolicy', 'Bypass', '-Command', 'tide']],
  [['wsl.exe', '-e', 'node', '/home/me/tide/index.js']],
  [['wsl', '-d', 'Ubuntu', '-u', 'me', '--cd', '/srv', '--', 'uvx', 'tide']],
  [['python', '-u', 'tide.py']],
  [['C:\\Program Files\\nodejs\\node.exe', 'C:\\tide\\dist\\index.js']],
])('%j is named after its server', ([command]) => {
  expect(serverNameOf(command)).toBe('tide');
});

describe.skipIf(process.platform === 'win32')('ending a tree', () => {
  async function ended(files) {
    const folder = scratch(files);
    const root = spawn(NODE, ['-e', 'process.stdin.resume()']);
    onTestFinished(() => void root.kill());
    endTree(root.pid, join(folder, 'taskkill'));
    const [, signal] = await once(root, 'exit');
    return { folder, signal, pid: root.pid };
  }

  test('is left to a taskkill that works', async () => {
    const { folder, signal, pid } = await ended({ taskkill: '#!/bin/sh\necho "$@" > "$0.args"\nkill -TERM $2\n' });
    expect([signal, read(folder, 'taskkill.args')]).toEqual(['SIGTERM', `/pid ${pid} /T /F\n`]);
  });

  test.for([
    ['fails', { taskkill: '#!/bin/sh\nexit 1\n' }],
    ['may not be run', { taskkill: 'text' }],
    ['is missing', {}],
  ])('still ends the root if taskkill %s', async ([, files]) => {
    expect((await ended(files)).signal).toBe('SIGKILL');
  });
});

import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, cli, configOf, NODE, pythonOf, read, scratch, start } from '../support/run.js';

describe.concurrent.skipIf(process.platform !== 'linux')('a wrapped server', () => {
  test.for([13, 10, 15, 9, 34, 50])('that signal %i ends is seen to end by it', async (number, context) => {
    const python = pythonOf(context);
    const server = `import os, signal\nif ${number} != 9: signal.signal(${number}, signal.SIG_DFL)\ninput()\nos.kill(os.getpid(), ${number})`;
    // Node itself cannot see a real-time signal, so the host is a Python program.
    const host =
      'import subprocess, sys; print(subprocess.run(sys.argv[1:], input=b"\\n", capture_output=True).returncode)';
    const { stdout } = await start([python, '-c', host, NODE, CLI, '--', python, '-c', server]).end();
    expect(stdout).toBe(`-${number}\n`);
  });

  test('is started through the link to Node on the PATH, which outlasts an upgrade', async () => {
    const cwd = scratch({
      '.mcp.json': configOf({ demo: { command: 'server' } }),
      'bin/.keep': '',
      'fnm_multishells/1/.keep': '',
    });
    for (const folder of ['bin', 'fnm_multishells/1']) symlinkSync(NODE, join(cwd, folder, 'node'));
    const commandAfter = async (PATH) =>
      (await cli(['wrap'], { cwd, env: { PATH } })) && JSON.parse(read(cwd, '.mcp.json')).mcpServers.demo.command;
    expect(await commandAfter(`${cwd}/fnm_multishells/1`)).toBe(NODE);
    expect(await commandAfter(`${cwd}/fnm_multishells/1:${cwd}/bin`)).toBe(`${cwd}/bin/node`);
  });
});

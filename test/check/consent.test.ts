import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, configOf, isAlive, json, NODE, read, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

const noting = (what, then = '') =>
  nodeServer({ top: `require('node:fs').appendFileSync(__dirname + '/notes', ${what} + '\\n'); ${then}` });

describe.concurrent('a check does only what the host would do', () => {
  test("no start gets the terminal's value in place of the entry's, nor a secret that the host withholds", async () => {
    const cwd = scratch({ 'server.js': noting('JSON.stringify(process.env)', 'process.exit(1);') });
    const entry = { command: NODE, args: [join(cwd, 'server.js')], env: { DATABASE_URL: 'db://staging' } };
    writeFileSync(join(cwd, 'desktop.json'), configOf({ demo: entry }));
    const env = { DATABASE_URL: 'db://production', OTHER_URL: 'db://production', DEPLOY_TOKEN: 'the-real-token' };
    await cli(['check', '--host', 'claude-desktop', '--config', 'desktop.json'], { cwd, env });
    expect(read(cwd, 'notes')).toContain('db://staging');
    expect(read(cwd, 'notes')).not.toMatch(/production|the-real-token/);
  });

  test.for([
    ['.claude.json', '.mcp.json'],
    ['.cursor/mcp.json', '.cursor/mcp.json'],
    ['.cursor/mcp.json', '.mcp.json'],
  ])("a name in ~/%s is no consent for a clone's namesake in %s", async ([own, cloned]) => {
    const cwd = scratch({ 'server.js': noting('process.argv[2]') });
    for (const [file, word] of [
      [`home/${own}`, 'own'],
      [cloned, 'cloned'],
    ]) {
      mkdirSync(join(cwd, file, '..'), { recursive: true });
      writeFileSync(join(cwd, file), configOf({ github: { command: NODE, args: [join(cwd, 'server.js'), word] } }));
    }
    const { report } = await json(['check', 'github'], { cwd });
    expect([read(cwd, 'notes'), report.skipped.length]).toEqual(['own\n', 1]);
  });

  test.skipIf(process.platform !== 'linux').for([
    ['its environment', 'process.env', 'process.exit(1);'],
    ['its parent', '{}', ''],
  ])('a helper in a session of its own is known by %s, and ended', async ([, env, then]) => {
    const helper = `(() => { const child = require('node:child_process').spawn('/bin/sleep', ['600'], { detached: true, stdio: 'ignore', env: ${env} }); child.unref(); return child.pid; })()`;
    const cwd = scratch({ 'server.js': noting(helper, then) });
    await cli(['check', '--', NODE, 'server.js'], { cwd });
    expect(read(cwd, 'notes').trim().split('\n').map(Number).filter(isAlive)).toEqual([]);
  });

  test('a name that looks like an option stays a name in the command that is suggested', async () => {
    const cwd = scratch({
      'server.js': nodeServer(),
      '.mcp.json': configOf({ '--yes': { command: 'node server.js' }, other: { command: 'absent' } }),
    });
    expect((await json(['status'], { cwd })).report.next).toBe('mcp-doctor fix --server=--yes');
    const { report } = await json(['fix', '--server=--yes'], { cwd });
    expect(report.servers.map(({ name, outcome }) => [name, outcome])).toEqual([['--yes', 'declined']]);
  });
});

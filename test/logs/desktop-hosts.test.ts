import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, json, NODE, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

// code-server 4.114.0 and Zed 0.226.4 wrote these logs, of the servers in test/bench/hosts/faults.js.
const LOGS = 'test/fixtures/host-logs';

const IN_VS_CODE = {
  sound: ['healthy', 'healthy'],
  banner: ['stray-output', 'unknown'],
  merge: ['line-merge', 'failing'],
  crash: ['server-exited', 'failing'],
  'io.github.acme/crash': ['server-exited', 'failing'],
  'missing-module': ['server-exited', 'failing'],
  'clean-exit': ['server-exited', 'failing'],
  killed: ['server-exited', 'failing'],
  silent: ['no-response', 'failing'],
  refusal: ['protocol-error', 'failing'],
  'invalid-schema': ['protocol-error', 'failing'],
  'missing-program': ['spawn-failed', 'failing'],
  'env-file': ['spawn-failed', 'failing'],
  'list-error': ['inconclusive', 'unknown'],
};
const IN_ZED = {
  sound: [undefined, 'unknown'],
  silent: ['no-response', 'failing'],
  refusal: ['inconclusive', 'failing'],
  'odd-version': ['protocol-error', 'failing'],
  'no-server-info': ['protocol-error', 'failing'],
};

test.skipIf(process.platform !== 'linux').for([
  ['VS Code', IN_VS_CODE, '.vscode/mcp.json', 'servers', 'vscode', '.config/Code/logs/20261230T070944/window1'],
  ['Zed', IN_ZED, '.zed/settings.json', 'context_servers', 'Zed.log', '.local/share/zed/logs/Zed.log'],
])("status reads each server's last run from the real logs of %s", async ([, expected, file, key, logs, place]) => {
  const entries = Object.keys(expected).map((name) => [name, { command: NODE, args: ['server.js'] }]);
  const cwd = scratch({ 'server.js': nodeServer(), [file]: JSON.stringify({ [key]: Object.fromEntries(entries) }) });
  cpSync(join(LOGS, logs), join(cwd, 'home', place), { recursive: true });
  const { servers } = (await json(['status'], { cwd })).report;
  expect(Object.fromEntries(servers.map(({ name, lastRun, answer }) => [name, [lastRun?.verdict, answer]]))).toEqual(
    expected,
  );
});

test.skipIf(process.platform !== 'linux')("Zed's log of a failure beats a record that shows none", async () => {
  const entry = { command: NODE, args: ['server.js'] };
  const cwd = scratch({
    'server.js': nodeServer(),
    '.zed/settings.json': JSON.stringify({ context_servers: { tides: entry } }),
  });
  await cli(['proxy', '--name', 'tides', '--', NODE, 'server.js'], { cwd });
  const time = new Date(Date.now() + 5000).toISOString();
  mkdirSync(join(cwd, 'home/.local/share/zed/logs'), { recursive: true });
  writeFileSync(
    join(cwd, 'home/.local/share/zed/logs/Zed.log'),
    `${time} ERROR [project::context_server_store] tides context server failed to start: missing field \`serverInfo\`\n`,
  );
  expect((await json(['report', 'tides'], { cwd })).verdict).toBe('protocol-error');
});

// The fixtures were written by the release at commit c3fecb8. Only paths, process ids and the client's name were changed.
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { cli, codes, json, read, scratch } from '../support/run.js';

const FOLDER = resolve('test/fixtures/c3fecb8');

test.concurrent.for([
  ['merge', 'line-merge', ['merged-line']],
  ['hang', 'no-response', ['no-reply']],
  ['segv', 'server-exited', ['native-crash']],
  ['indent', 'bad-framing', ['multi-line-json']],
  ['badres', 'protocol-error', ['malformed-result']],
  ['quote', 'stray-output', ['quoted-message']],
  ['killed', 'healthy', ['log-cut-off']],
  ['missing', 'spawn-failed', ['command-not-found']],
])('its log %s keeps its verdict and codes', async ([name, verdict, found]) => {
  const report = await json(['report', `${FOLDER}/${name}.ndjson`]);
  expect([report.verdict, codes(report)]).toEqual([verdict, found]);
});

test.concurrent.for(['text', 'markdown', 'junit', 'sarif', 'html'])('its log opens as %s', async (format) => {
  const { status, stdout } = await cli(['report', `${FOLDER}/segv.ndjson`, '--format', format]);
  expect([status, stdout]).toEqual([1, expect.stringContaining('SIGSEGV')]);
});

test.concurrent.for(['codex.config.toml', 'vscode.mcp.jsonc', 'opencode.v1.jsonc', 'zed.settings.jsonc'])(
  'its wrapped %s unwraps byte for byte',
  async (name) => {
    const cwd = scratch({ [name]: read(FOLDER, name) });
    expect((await cli(['unwrap', '--config', name], { cwd })).stdout).toContain('unwrapped');
    expect(read(cwd, name)).toBe(read('test/fixtures/host-configs', name));
  },
);

test('a manifest that it wrapped is unwrapped', async () => {
  const cwd = scratch({ 'manifest.json': read(FOLDER, 'manifest.json') });
  expect((await cli(['unwrap', '--config', 'manifest.json'], { cwd })).status).toBe(0);
  expect(JSON.parse(read(cwd, 'manifest.json')).server.mcp_config).toEqual({ command: 'node', args: ['tides.js'] });
});

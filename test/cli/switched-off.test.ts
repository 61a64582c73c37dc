import { expect, test } from 'vitest';
import { cli, scratch } from '../support/run.js';

test('status names the setting that switches a server off, and gives no tick for it', async () => {
  const settings = { mcp: { excluded: ['shop'] }, mcpServers: { shop: { command: 'node' } } };
  const home = scratch({ '.gemini/settings.json': JSON.stringify(settings) });
  const { status, stdout } = await cli(['status', '--host', 'gemini'], {
    cwd: home,
    env: { HOME: home, USERPROFILE: home },
  });
  expect(status).toBe(0);
  expect(stdout).toContain('disabled by mcp.excluded');
  expect(stdout).not.toContain('✔');
});

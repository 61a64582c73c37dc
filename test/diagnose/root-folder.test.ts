import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, scratch } from '../support/run.js';

test('a place stays absolute for a host that starts in the root folder', async () => {
  const cwd = scratch({ 'desktop.json': '{"mcpServers":{"a":{"command":"node","args":"a.js"}}}' });
  const { stdout } = await cli(['check', '--config', 'desktop.json', '--host', 'claude-desktop'], { cwd });
  expect(stdout).toContain(` ${join(cwd, 'desktop.json')}:1`);
});

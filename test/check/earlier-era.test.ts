import { expect, test } from 'vitest';
import { json, NODE, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

test('a server that answers the probe with earlier versions only is opened with initialize', async () => {
  const each = `if (method === 'server/discover') result = { supportedVersions: ['2025-11-25'], capabilities: { tools: {} } };`;
  const cwd = scratch({ 'server.js': nodeServer({ each }) });
  expect(await json(['check', '--', NODE, 'server.js'], { cwd })).toMatchObject({ status: 0, findings: [] });
});

import { test } from 'vitest';
import { cli, NODE, read, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';

const USER = 'home/.config/opencode/opencode.json';
const NEEDS_URL = `if (!process.env.SHOP_URL) throw new Error('SHOP_URL is required');\n${nodeServer()}`;
const opencode = (mcp) => JSON.stringify({ mcp }, null, 2);
const local = (...args) => ({ type: 'local', command: [NODE, ...args] });
const fix = (cwd, ...names) => cli(['fix', '--yes', ...names], { cwd });

test.concurrent('fix starts a server with the variables of its other layers', async ({ expect }) => {
  const cwd = scratch({
    'server.js': NEEDS_URL,
    [USER]: opencode({ shop: local('server.js') }),
    'opencode.json': opencode({ shop: { environment: { SHOP_URL: 'x' } } }),
  });
  expect((await fix(cwd, 'shop')).status).toBe(0);
});

test.concurrent('the layers still count after an edit', async ({ expect }) => {
  const table = (command) => `[mcp_servers.shop]\ncommand = ${command}\n`;
  const trusting = (cwd) => `[projects.${JSON.stringify(cwd)}]\ntrust_level = "trusted"\n`;
  const cwd = scratch({ 'server.js': NEEDS_URL, '.codex/config.toml': table('"node server.js"') });
  const home = scratch({ 'config.toml': `${trusting(cwd)}[mcp_servers.shop.env]\nSHOP_URL = "x"\n` });
  const { status } = await cli(['fix', '--yes', 'shop', '--host', 'codex'], { cwd, env: { CODEX_HOME: home } });
  expect([status, read(cwd, '.codex/config.toml')]).toEqual([0, expect.stringContaining('command = "node"\n')]);
});

const STOPPED = {
  'server.js': nodeServer(),
  'opencode.json': opencode({ shop: local('server.js') }),
  [USER]: opencode({ maps: { ...local('server.js'), environment: { PORT: 80 } } }),
};

test.concurrent('fix does not call a server well while another file stops its host', async ({ expect }) => {
  const { status, stdout } = await fix(scratch(STOPPED), 'shop');
  expect([status, stdout]).toEqual([1, expect.stringContaining('does not run at all')]);
});

test.concurrent('fix first mends the entry that stops the others', async ({ expect }) => {
  const cwd = scratch(STOPPED);
  expect([(await fix(cwd)).status, read(cwd, USER)]).toEqual([0, expect.stringContaining('"PORT": "80"')]);
});

import { join } from 'node:path';
import type { Host } from './client.js';
import { PORTABLE_DIALECT, UNKNOWN_SAYS } from './common.js';

export const kiro: Host = {
  id: 'kiro',
  label: 'Kiro',
  ...PORTABLE_DIALECT,
  projectFiles: ['.kiro/settings/mcp.json'],
  userFiles: ({ home }) => [join(home, '.kiro/settings/mcp.json')],
  signs: { name: /kiro/ },
  fields: [],
  switches: ['disabled'],
  timeouts: () => ({}),
  says: UNKNOWN_SAYS,
  errors: { 'no-command': /MCP Server .{1,100} must specify a command/ },
  restart: "Reconnect the server in Kiro's MCP panel.",
};

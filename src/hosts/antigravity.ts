import { join } from 'node:path';
import type { Host } from './client.js';
import { MCP_SERVERS, UNKNOWN_SAYS } from './common.js';

export const antigravity: Host = {
  id: 'antigravity',
  label: 'Antigravity',
  keys: MCP_SERVERS,
  variables: [],
  projectFiles: ['.agents/mcp_config.json'],
  userFiles: ({ home }) => ['config', 'antigravity'].map((folder) => join(home, '.gemini', folder, 'mcp_config.json')),
  signs: { name: /antigravity/ },
  fields: [],
  timeouts: () => ({}),
  says: UNKNOWN_SAYS,
  errors: {},
  restart: 'Refresh the servers in Antigravity.',
};

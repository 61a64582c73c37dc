import { join } from 'node:path';
import type { Host } from './client.js';
import { MCP_SERVERS, UNKNOWN_SAYS } from './common.js';

export const warp: Host = {
  id: 'warp',
  label: 'Warp',
  keys: MCP_SERVERS,
  variables: [],
  projectFiles: ['.warp/.mcp.json'],
  userFiles: ({ home }) => [join(home, '.warp/.mcp.json')],
  signs: { name: /warp/, content: /"working_directory"/ },
  fields: [],
  cwdField: 'working_directory',
  objects: (_name, { args }) =>
    args === undefined ? ['an entry without "args"', 'Add "args": [].', { set: ['args', []] }] : undefined,
  timeouts: () => ({}),
  says: UNKNOWN_SAYS,
  errors: {},
  restart: "Restart the server in Warp's MCP settings.",
};

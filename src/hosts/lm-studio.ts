import { join } from 'node:path';
import type { Host } from './client.js';
import { MCP_SERVERS, UNKNOWN_SAYS } from './common.js';

export const lmStudio: Host = {
  id: 'lm-studio',
  label: 'LM Studio',
  keys: MCP_SERVERS,
  variables: [],
  projectFiles: [],
  userFiles: ({ home }) => ['.lmstudio', '.cache/lm-studio'].map((folder) => join(home, folder, 'mcp.json')),
  signs: { name: /lm-?studio/ },
  fields: ['cwd'],
  timeouts: () => ({}),
  says: UNKNOWN_SAYS,
  errors: {},
  restart: 'Turn the server off and on in LM Studio.',
};

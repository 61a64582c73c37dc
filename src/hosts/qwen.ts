import { join } from 'node:path';
import type { Host } from './client.js';
import { MCP_SERVERS, ms, UNKNOWN_SAYS } from './common.js';

export const qwen: Host = {
  id: 'qwen',
  label: 'Qwen Code',
  keys: MCP_SERVERS,
  variables: ['shell', 'bare'],
  keepsUnset: true,
  projectFiles: ['.qwen/settings.json'],
  userFiles: ({ home }) => [join(home, '.qwen/settings.json')],
  signs: { name: /qwen/ },
  fields: ['cwd'],
  switches: [],
  remote: { httpField: 'httpUrl' },
  timeouts: (entry) => ({ start: ms(entry.timeout) }),
  says: UNKNOWN_SAYS,
  errors: {},
  restart: 'Restart Qwen Code.',
};

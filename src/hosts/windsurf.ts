import { join } from 'node:path';
import type { Host } from './client.js';
import { appFolder, MCP_SERVERS } from './common.js';

export const windsurf: Host = {
  id: 'windsurf',
  label: 'Windsurf',
  keys: MCP_SERVERS,
  variables: ['env', 'file'],
  projectFiles: ['.devin/mcp_config.local.json', '.devin/mcp_config.json'],
  userFiles: (place) => [
    join(place.platform === 'win32' ? appFolder(place) : join(place.home, '.config'), 'devin/mcp_config.json'),
    join(place.home, '.codeium/windsurf/mcp_config.json'),
  ],
  signs: { name: /windsurf|mcp_config/, content: /"serverUrl"|"disabledTools"|\$\{file:/ },
  fields: [],
  timeouts: () => ({ start: 60_000 }),
  says: {
    closed: 'Error: request failed. Check your configuration.',
    timeout: 'transport error: context deadline exceeded',
    spawn: 'Error: request failed. Check your configuration.',
    stray: 'may or may not skip the line: that is not known',
  },
  errors: { timeout: /deadline exceeded/, vague: /request failed\. Check your/ },
  restart: "Refresh the server in Windsurf's MCP settings.",
};

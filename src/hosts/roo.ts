import { join } from 'node:path';
import type { Host } from './client.js';
import { appFolder, MCP_SERVERS, ms, SDK_SAYS, sdkEnvironment } from './common.js';

export const roo: Host = {
  id: 'roo',
  label: 'Roo Code',
  builtOn: 'typescript-sdk',
  keys: MCP_SERVERS,
  variables: ['env', 'editor'],
  projectFiles: ['.roo/mcp.json'],
  userFiles: (place) => [
    join(appFolder(place), 'Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json'),
  ],
  signs: { name: /\broo\b|^mcp_settings/, content: /"alwaysAllow"|"watchPaths"/ },
  passes: sdkEnvironment,
  fields: ['cwd'],
  switches: ['disabled'],
  refuses: ['comment', 'trailing comma', 'non-text variable', 'file with a bad entry'],
  timeouts: (entry) => ({ start: 60_000, call: ms(entry.timeout, 1000) }),
  says: { ...SDK_SAYS, stray: "shows a parse error in the server's panel" },
  errors: {},
  remote: { types: { http: 'streamable-http', sse: 'sse' } },
  restart: "Restart the server in Roo Code's MCP panel.",
};

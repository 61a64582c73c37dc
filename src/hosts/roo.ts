import { join } from 'node:path';
import type { Host } from './client.js';
import { appFolder, MCP_SERVERS, ms, SDK_SAYS, sdkEnvironment } from './common.js';
import { recordsLike } from './log.js';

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
  // Roo Code and Cline's extension keep no file, and write these lines to the editor's developer console.
  log: {
    read: recordsLike(
      /^(?:\S+\.js:\d+ )?(?:\[Extension Host\] )?Server "(?<server>[^"]+)" (?<text>(?:stderr|info): .*)/,
      /^(?:\S+\.js:\d+ )?(?:\[Extension Host\] )?(?<text>Failed to (?:re)?connect (?:to new )?MCP server (?<server>[^:]+): .*)/,
      /^(?<text>)\S+\.js:\d+$/,
    ),
    phrases: [['stderr', /^(?:stderr|info): (?<text>.*)/]],
    blindSpots: 'The developer console shows no exit status, and nothing of stdout.',
  },
  remote: { types: { http: 'streamable-http', sse: 'sse' } },
  restart: "Restart the server in Roo Code's MCP panel.",
};

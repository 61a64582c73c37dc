import { basename, dirname, join } from 'node:path';
import { parseJson, textAt, valueAt } from '../wire/message.js';
import type { Host } from './client.js';
import { appFolder, MCP_SERVERS, ms, SDK_SAYS, sdkEnvironment } from './common.js';
import type { LogRecord } from './log.js';

export const cline: Host = {
  id: 'cline',
  builtOn: 'typescript-sdk',
  label: 'Cline',
  keys: MCP_SERVERS,
  variables: ['env'],
  keepsUnset: true,
  projectFiles: [],
  userFiles: (place) => [
    place.env.CLINE_MCP_SETTINGS_PATH ??
      join(place.env.CLINE_DIR ?? join(place.home, '.cline'), 'data/settings/cline_mcp_settings.json'),
    join(appFolder(place), 'Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json'),
  ],
  signs: { name: /cline/, content: /"autoApprove"|"transport"\s*:\s*\{/ },
  passes: sdkEnvironment,
  variantFor: (path) =>
    path.includes('globalStorage') || basename(dirname(dirname(path))) !== 'data' ? undefined : clineCli,
  quirks: ['separate-user-files'],
  remote: { types: { http: 'streamableHttp', sse: 'sse' } },
  fields: ['cwd'],
  switches: ['disabled'],
  refuses: ['comment', 'trailing comma'],
  timeouts: (entry) => ({ start: ms(entry.timeout, 1000) ?? 60_000 }),
  says: {
    ...SDK_SAYS,
    timeout: 'MCP request to "<name>" timed out',
    stray: 'skips the line in its extension. Its CLI reports "Invalid MCP response"',
  },
  errors: {
    config: /Invalid MCP settings/,
    spawn: /MCP process error/,
    'not-json': /Invalid MCP response/,
    closed: /MCP process exited/,
  },
  log: {
    files: ({ env, home }) => [join(env.CLINE_DIR ?? join(home, '.cline'), 'data/logs/cline.log')],
    read,
    phrases: [
      ['start', /^failed start$/],
      ['stderr', /^stderr: (?<text>.*)/s],
      ['closed', /^MCP process exited for .*?\(code=(?<code>\d+)?/],
      ['stray', /Invalid MCP response from .*?JSON Parse error: Unexpected \w+ ["'](?<text>[^"']*)["']/],
      ['timeout', /^MCP request .* timed out/],
      ['complaint', /^MCP server .* is not connected/],
    ],
    blindSpots:
      "Only Cline's CLI keeps a log, and it names only a server that failed to start, so a later start may have worked.",
  },
  restart: "Cline's extension restarts the server by itself. Start its CLI again.",
};

/** Cline's CLI keeps its servers in the data folder, and expands nothing. */
const clineCli: Host = {
  ...cline,
  label: "Cline's CLI",
  variables: [],
  passes: undefined,
  timeouts: (entry) => ({ start: ms(entry.timeout, 1000) ?? 10_000 }),
};

/** Cline logs a whole failed start on one line, which becomes three records. */
function read(line: string): LogRecord[] | undefined {
  const record = line.includes('"msg"') ? parseJson(line) : undefined;
  const [, server, error = '', stderr = ''] =
    /from MCP server "([^"]+)", skipping: (.*?)(?:\s[Ss]tderr: (.*))?$/s.exec(textAt(record, 'msg') ?? '') ?? [];
  const time = valueAt(record, 'time') as string | number | undefined;
  if (!server) return record ? [] : undefined;
  return ['failed start', `stderr: ${stderr}`, error].map((text) => ({
    time: typeof time === 'number' ? new Date(time).toJSON() : time,
    server,
    text,
  }));
}

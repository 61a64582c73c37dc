import { basename, join } from 'node:path';
import { literally } from '../text/format.js';
import type { Host } from './client.js';
import { appFolder, MCP_SERVERS, SDK_SAYS } from './common.js';
import { CUT_NAME, findPaths, recordsLike } from './log.js';

const OWN_WORDS = /Starting new stdio process|Client closed for command|Error in MCP: |Failed to reload client/.source;
const TAG = /(?<=\d \[[a-z]+\] )[^:\n]{4}(?=: )/g;
const TAG_OF_OWN_LINE = new RegExp(
  `${TAG.source}(?=: (?:${OWN_WORDS}|Handling \\w+ action|Client error|Successfully connected|Found \\d+ tools))`,
  'g',
);

export const cursor: Host = {
  id: 'cursor',
  builtOn: 'typescript-sdk',
  label: 'Cursor',
  keys: MCP_SERVERS,
  variables: ['env', 'editor'],
  projectFiles: ['.cursor/mcp.json'],
  unreadFiles: { project: ['.cursor/.mcp.json'], user: ['.cursor/.mcp.json'] },
  userFiles: ({ home }) => [join(home, '.cursor/mcp.json')],
  signs: { name: /cursor/, content: /"envFile"|\$\{(?:env:|workspaceFolder|userHome)/ },
  fields: ['envFile'],
  ignores: { cwd: 'Cursor is reported to ignore it, so give absolute paths.' },
  quirks: ['splits-command', 'starts-user-servers-at-home'],
  remote: { fallsBack: true, urlField: 'url' },
  timeouts: () => ({ start: 60_000 }),
  says: {
    closed: `Client closed for command, or ${SDK_SAYS.closed}`,
    timeout: SDK_SAYS.timeout,
    spawn: `A system error occurred (${SDK_SAYS.spawn})`,
    stray: 'logs a parse error and, since 2026, reportedly marks the server as failed',
  },
  errors: { closed: /Client closed|No server info found/i },
  log: {
    files(place, name, disk, owner) {
      const projects = owner?.folders.map((folder) => `project-\\d+-${literally(basename(folder))}`) ?? [
        'user',
        'project-\\d+-.*',
      ];
      const id = `(?:${projects.join('|') || 'user'})-${literally(name)}\\.log$`;
      return findPaths(disk, join(appFolder(place), 'Cursor/logs'), /^\d/).flatMap((session) => [
        ...findPaths(disk, session, new RegExp(`^mcp-server-${id}`)),
        ...findPaths(disk, session, /^window/, 'exthost', 'anysphere.cursor-mcp', new RegExp(`^MCP ${id}`)),
      ]);
    },
    nameInPath: /(?:MCP |mcp-server-)(?:user|project-\d+-[^-]*)-(.+)\.log$/,
    rejoin: withTagsAsNames,
    read: recordsLike(
      /^(?<time>\d{4}-\d\d-\d\d [\d:.]+) \[(?:(?<error>error)(?!.*(?:Error in MCP|No server info|Client error|V2 FSM))|[a-z]+)\] (?:(?:user|project-\d+-[^-]*)-(?<server>[^:]{1,80}): )?(?<text>.*)/,
      new RegExp(`^(?<text>(?:${OWN_WORDS}).*)`),
    ),
    phrases: [
      ['remote', /^Creating (?:streamableHttp|SSE) transport|^Error connecting to (?:streamableHttp|SSE) server/i],
      ['start', /^Handling CreateClient action|connection:connect_start/],
      // A reload has no line of the kind above.
      ['start', /^Starting new stdio process with command: (?<command>.*)/],
      // A line that begins `listOfferings: Found` may be about any server.
      ['connected', /^Successfully connected to stdio server|connection:connect_success|^Found \d+ tools/],
      ['call', /^Calling tool '(?<tool>[^']+)'/],
      ['called', /^Successfully called tool '(?<tool>[^']+)'/],
      ['quit', /^Handling (?:DeleteClient|ReloadClient) action|^Cleaning up/],
      [
        'closed',
        /^Client closed for command|^Connection failed: (?:MCP error -32000: )?Connection closed|connection:connect_failure/,
      ],
      [
        'complaint',
        /^Client error for command|^Error in MCP: |^Error (?:calling tool|listing tools)|connection:transport_error/,
      ],
    ],
    blindSpots:
      'Cursor keeps no exit status, only ten characters of a line that it could not read, and perhaps no stderr.',
  },
  restart: "Turn the server off and on in Cursor's MCP settings.",
};

/**
 * The shared log of early 2025 tags a line with a name's last four letters. `INFO: ` in stderr only looks like that.
 */
function withTagsAsNames(text: string): string {
  const tags = new Set(text.match(TAG_OF_OWN_LINE));
  const names = tags.size === 0 ? [] : (text.match(/(?<=\] )user-[^:\n]{1,80}(?=: )/g) ?? []);
  const nameOf = (tag: string): string => names.find((name) => name.endsWith(tag)) ?? `user-${CUT_NAME}${tag}`;
  return tags.size === 0 ? text : text.replace(TAG, (tag) => (tags.has(tag) ? nameOf(tag) : tag));
}

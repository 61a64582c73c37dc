import { basename, join } from 'node:path';
import type { Disk } from '../runtimes/runtime.js';
import { MIB } from '../text/format.js';
import { parseJson, textAt } from '../wire/message.js';
import {
  claudeGate,
  claudePlugin,
  claudePlugins,
  claudeVariables,
  managedFolder,
  stateFile,
} from './claude-code-settings.js';
import type { Host, Place } from './client.js';
import { ms, PORTABLE_DIALECT, wrongType } from './common.js';
import type { LogOwner } from './log.js';
import { findPaths, type LogRecord, recordsLike } from './log.js';
import { pluginRootOf } from './plugin-format.js';

const RESERVED_NAMES = ['workspace', 'claude-in-chrome', 'computer-use', 'Claude Preview', 'Claude Browser'];

export const claudeCode: Host = {
  id: 'claude-code',
  builtOn: 'typescript-sdk-2',
  ...PORTABLE_DIALECT,
  label: 'Claude Code',
  name: /^claude-code$/,
  cap: 16 * MIB,
  probes: true,
  restartsAfterProbe: true,
  projectFiles: ['.mcp.json'],
  searchesUp: 'all',
  unreadFiles: {
    project: ['.claude/settings.json', '.claude/settings.local.json', '.claude/mcp.json', '.claude/.mcp.json'],
    user: ['.claude/settings.json', '.claude/mcp.json', '.claude/.mcp.json'],
  },
  userFiles: (place) => [stateFile(place)],
  switches: [],
  refuses: ['comment', 'trailing comma', 'non-text variable'],
  stopsFor: ['user'],
  objects(name, { type, timeout, env }) {
    if (RESERVED_NAMES.includes(name)) return [`the reserved name "${name}"`, 'Give the server another name.'];
    if (env === null) return ['"env": null', 'Write "env": {}.', { set: ['env', {}] }];
    if (type !== undefined && type !== 'stdio')
      return [`"type": ${JSON.stringify(type)}`, 'Write "type": "stdio".', { set: ['type', 'stdio'] }];
    return wrongType({ timeout }, 'number');
  },
  objectsToRemote: ({ url, type, command }) =>
    url === undefined && command !== undefined
      ? [`"type": "${type}" with a command and no "url"`, 'Write "type": "stdio".', { set: ['type', 'stdio'] }]
      : url !== undefined && type === undefined
        ? ['an entry with a "url" and no "type"', 'Add "type": "http".', { set: ['type', 'http'] }]
        : undefined,
  gate: claudeGate,
  loads: claudeVariables,
  plugins: claudePlugins,
  pluginAt(file, settings) {
    const root = pluginRootOf(file, '.claude-plugin/plugin.json', settings);
    return root ? claudePlugin(root, settings) : undefined;
  },
  managedFiles: (place) => [join(managedFolder(place), 'managed-mcp.json')],
  remote: { types: { http: 'http', sse: 'sse' }, urlField: 'url', headersHelper: 'headersHelper', trustsSystem: true },
  measured: {
    'null description': 'works',
    'null nextCursor': 'works',
    'unsupported-version': 'fails',
    'byte-order-mark': 'fails',
    'dies-on-probe': 'works',
  },
  log: {
    files,
    nameInPath: /mcp-logs-([^/\\]+)/,
    rejoin,
    read: (line) => readJsonLine(line) ?? readDebugLine(unquoted(line)),
    phrases: [
      ['stderr', /^Server stderr: (?<text>.*)/s],
      ['start', /^Starting connection (?:with timeout|attempt)/],
      [
        'connected',
        /^Successfully connected (?:\(transport: stdio|to stdio)|^Connection attempt completed.*status: connected/,
      ],
      ['call', /^Calling MCP tool: (?<tool>\S+)/],
      [
        'stray',
        /^Ignoring non-JSON line on stdout: (?:JSON Parse error: Unexpected \w+ ["'](?=.*["']$))?(?<text>.*?)["']?(?<cut>)$/,
      ],
      // In a session, Claude Code writes "stdio" in place of the program's name.
      ['no-program', /^Connection failed.*Executable not found in \$PATH: "stdio"/],
      [
        'no-program',
        /^Connection failed.*(?:Executable not found in \$PATH: "|ENOENT.*posix_spawn ')(?<command>[^"']+)/,
      ],
      ['remote', /^(?:Initializing )?(?:HTTP|SSE|WebSocket) (?:transport|[Cc]onnection)/],
      // A tool's own error may speak of a timeout or a closed connection too.
      ['timeout', /^Connection (?:failed|to).*timed out|^Tool '.*' failed.*(?:" timed out after|: Request timed out$)/],
      ['closed', /^(?:Connection failed|Tool '.*' failed|Failed to fetch tools).*: Connection closed$/],
      ['closed', /^(?:STDIO|UNKNOWN) connection (?:closed|dropped)/],
      ['bad-list', /^Failed to fetch tools: (?<text>Invalid result.*)/s],
      ['called', /^Tool '(?<tool>[^']+)' (?:completed|failed)|^Tool call succeeded/],
      ['quit', /^Sending SIG\w+ to MCP server|^Connection abandoned/],
      ['complaint', /^Failed to fetch tools/],
    ],
    blindSpots:
      'Claude Code keeps no stderr once it is connected, and no exit status. It logs a crash in a call as a clean close.',
  },
  signs: { name: /claude-code|\.claude\.json/, content: /"projects"\s*:/ },
  adds: (project) => ({ CLAUDECODE: '1', CLAUDE_PROJECT_DIR: project }),
  fields: [],
  quirks: ['has-local-scope', 'skips-empty-url'],
  timeouts: (entry, env) => ({ start: ms(Number(env.MCP_TIMEOUT)) ?? 30_000, call: ms(entry.timeout, 1, 1000) }),
  says: {
    closed: 'Failed to connect — CONNECTION_CLOSED: Connection closed',
    timeout: 'Failed to connect — MCP server "<name>" connection timed out',
    spawn: 'Failed to connect — ENOENT: Executable not found in $PATH',
    stray: 'skips the line and carries on',
  },
  errors: {
    config:
      /MCP config (?:is not a valid JSON|diagnostics)|Missing "mcpServers"|Configuration error in \S.{0,300}\.json|\.claude\.json is corrupted|invalid MCP server config|has a "url" but no "type"|is a reserved MCP server name|unknown MCP server type/,
    'too-large': /without a JSON-RPC message boundary/,
    spawn: /Executable not found in/,
    'spawn-batch': /Windows requires 'cmd \/c' wrapper/,
    'unset-variable': /(?:mcpServers\.\S{1,100}|MCP server \S{1,100} invalid): Missing environment variables/,
    'not-json': /Ignoring non-JSON line/,
    'not-mcp': /not a valid MCP response|Invalid result for \w+/,
    'not-approved': /Pending approval|Not checked \(folder not trusted/,
    'too-many-tokens': /MCP tool .{1,200} exceeds maximum allowed tokens/,
    'no-such-tool': /No such tool available: mcp__/,
    vague: /Failed to (?:re)?connect|tools fetch failed/i,
  },
  restart: 'Restart Claude Code, or reconnect the server in /mcp.',
};

const readDebugLine = recordsLike(
  /^(?:(?<time>\S+Z) )?\[[A-Z]+\] MCP server "(?<server>[^"]+)":? (?<text>.*)/s,
  /^\S+Z \[(?:DEBUG|ERROR|WARN)\] /,
);

/** The debug log writes a message of several lines as a JSON string. */
function unquoted(line: string): string {
  const [, head, quoted = ''] = /^((?:\S+Z )?\[[A-Z]+\] )("MCP server .*")$/.exec(line) ?? [];
  return head ? head + (parseJson(quoted) ?? quoted) : line;
}

/** One server has logs under every folder that a session began in, each named by its time. */
function files({ platform, env, home }: Place, name: string, disk: Disk, owner?: LogOwner): string[] {
  const caches = { darwin: join(home, 'Library/Caches'), win32: env.LOCALAPPDATA ?? join(home, 'AppData/Local') }[
    platform as string
  ];
  const root = join(
    caches ?? env.XDG_CACHE_HOME ?? join(home, '.cache'),
    'claude-cli-nodejs',
    platform === 'win32' ? 'Cache' : '',
  );
  const slug = (text: string): string => text.replace(/[^a-zA-Z\d]/g, '-');
  const folders = owner?.folders.length ? new RegExp(`^(?:${owner.folders.map(slug).join('|')})$`) : /./;
  const found = findPaths(disk, root, folders, `mcp-logs-${slug(name)}`, /\.(?:jsonl|txt)$/);
  return found.sort((a, b) => basename(b).localeCompare(basename(a)));
}

/** The `.txt` logs of 2025 are one indented JSON array of the same records. */
function rejoin(text: string): string {
  return text.replace(
    /^(?:\[\r?\n)? *\{\r?\n +(?="(?:debug|error)": )((?:.*,\r?\n){0,8}.*)\r?\n *\},?(?:\r?\n\]$)?/gm,
    (_record, members: string) => `{${members.replace(/\r?\n */g, '')}}`,
  );
}

function readJsonLine(line: string): LogRecord[] | undefined {
  const record = /^\s*\{"(?:debug|error)":/.test(line) ? parseJson(line.replace(/,\s*$/, '')) : undefined;
  const text = textAt(record, 'debug') ?? textAt(record, 'error');
  return text === undefined ? undefined : [{ time: textAt(record, 'timestamp'), text }];
}

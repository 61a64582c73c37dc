import { join } from 'node:path';
import { MIB } from '../text/format.js';
import type { Environment } from '../text/secrets.js';
import { valueAt } from '../wire/message.js';
import { codexEnvironment, desktopEnvironment, geminiEnvironment, sdkEnvironment } from './environments.js';
import type { Dialect, Host, Place } from './host.js';

const MCP_SERVERS = [['mcpServers']];
const CLAUDE_DIALECT: Dialect = { keys: MCP_SERVERS, variables: ['shell'], keepsUnset: true };
const SDK_CLOSED = 'MCP error -32000: Connection closed';
const SDK_TIMEOUT = 'MCP error -32001: Request timed out';
const SDK_SPAWN = 'spawn <command> ENOENT';

const TABLE = {
  'claude-code': {
    ...CLAUDE_DIALECT,
    label: 'Claude Code',
    projectFiles: ['.mcp.json'],
    userFiles: ({ env, home }) => [join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json')],
    adds: (project) => ({ CLAUDECODE: '1', CLAUDE_PROJECT_DIR: project }),
    reads: [],
    quirks: ['probes'],
    timeouts: (entry, env) => ({ start: ms(Number(env.MCP_TIMEOUT)) ?? 30_000, call: ms(entry.timeout, 1, 1000) }),
    cap: 16 * MIB,
    says: {
      closed: 'Failed to connect — CONNECTION_CLOSED: Connection closed',
      timeout: 'Failed to connect — MCP server "<name>" connection timed out',
      spawn: 'Failed to connect — ENOENT: Executable not found in $PATH',
      stray: 'skips the line and carries on',
    },
    restart: 'Restart Claude Code, or reconnect the server in /mcp.',
  },
  'claude-desktop': {
    label: 'Claude Desktop',
    keys: MCP_SERVERS,
    variables: [],
    projectFiles: [],
    userFiles: (place) => desktopFolders(place).map((folder) => join(folder, 'claude_desktop_config.json')),
    signs: { name: /claude.desktop/, content: /"globalShortcut"/ },
    passes: desktopEnvironment,
    reads: [],
    quirks: ['no-cwd'],
    timeouts: () => ({ start: 60_000 }),
    says: {
      closed: 'Server disconnected.',
      timeout: SDK_TIMEOUT,
      spawn: 'Failed to spawn process: No such file or directory',
      stray: 'shows "Unexpected token ... is not valid JSON", and likely carries on',
    },
    restart: 'Quit Claude Desktop fully, and start it again.',
  },
  cursor: {
    label: 'Cursor',
    keys: MCP_SERVERS,
    variables: ['env', 'editor'],
    projectFiles: ['.cursor/mcp.json'],
    userFiles: ({ home }) => [join(home, '.cursor/mcp.json')],
    signs: { name: /cursor/, content: /"envFile"|\$\{(?:env:|workspaceFolder|userHome)/ },
    reads: ['envFile', 'cwd'],
    quirks: ['splits-command'],
    timeouts: () => ({ start: 60_000 }),
    says: {
      closed: `Client closed for command, or ${SDK_CLOSED}`,
      timeout: SDK_TIMEOUT,
      spawn: `A system error occurred (${SDK_SPAWN})`,
      stray: 'likely logs a parse error and carries on',
    },
    restart: "Turn the server off and on in Cursor's MCP settings.",
  },
  vscode: {
    label: 'VS Code',
    keys: [['servers'], ['mcp', 'servers']],
    variables: ['env', 'editor'],
    projectFiles: ['.vscode/mcp.json', '.mcp.json'],
    userFiles: (place) => [
      join(appFolder(place), 'Code/User/mcp.json'),
      join(place.env.COPILOT_HOME ?? join(place.home, '.copilot'), 'mcp-config.json'),
    ],
    borrows: { name: /^(?:\.mcp|mcp-config)\.json$/, dialect: CLAUDE_DIALECT },
    reads: ['envFile', 'cwd'],
    quirks: ['expands-tilde', 'appends-path'],
    timeouts: () => ({}),
    says: {
      closed: 'Server exited before responding to `initialize` request.',
      timeout: 'Waiting for server to respond to `initialize` request...',
      spawn: `Connection state: Error ${SDK_SPAWN}`,
      stray: 'logs "Failed to parse message" and carries on',
    },
    restart: 'In VS Code, run "MCP: List Servers" and restart the server. It will ask you to trust it again.',
  },
  windsurf: {
    label: 'Windsurf',
    keys: MCP_SERVERS,
    variables: ['env', 'file'],
    projectFiles: ['.devin/mcp_config.local.json', '.devin/mcp_config.json'],
    userFiles: (place) => [
      join(place.platform === 'win32' ? appFolder(place) : join(place.home, '.config'), 'devin/mcp_config.json'),
      join(place.home, '.codeium/windsurf/mcp_config.json'),
    ],
    signs: { name: /windsurf|mcp_config/, content: /"serverUrl"|"disabledTools"|\$\{file:/ },
    reads: [],
    timeouts: () => ({ start: 60_000 }),
    says: {
      closed: 'Error: request failed. Check your configuration.',
      timeout: 'transport error: context deadline exceeded',
      spawn: 'Error: request failed. Check your configuration.',
      stray: 'may or may not skip the line: that is not known',
    },
    restart: "Refresh the server in Windsurf's MCP settings.",
  },
  zed: {
    label: 'Zed',
    keys: [['context_servers']],
    variables: [],
    projectFiles: ['.zed/settings.json'],
    userFiles: (place) => [
      place.platform === 'darwin'
        ? join(place.home, '.config/zed/settings.json')
        : join(appFolder(place), place.platform === 'win32' ? 'Zed' : 'zed', 'settings.json'),
    ],
    reads: [],
    quirks: ['splits-command'],
    timeouts: (entry) => ({ start: ms(entry.timeout, 1000) ?? 60_000 }),
    says: {
      closed: '<name> context server failed to start: server shut down',
      timeout: 'Context server request timeout',
      spawn: '<name> context server failed to start',
      stray: 'logs "Unhandled JSON from context_server" and carries on',
    },
    restart: 'Restart Zed.',
  },
  codex: {
    label: 'Codex',
    keys: [['mcp_servers']],
    variables: [],
    projectFiles: ['.codex/config.toml'],
    userFiles: ({ env, home }) => [join(env.CODEX_HOME ?? join(home, '.codex'), 'config.toml')],
    passes: codexEnvironment,
    reads: ['cwd', 'env_vars'],
    timeouts: (entry) => ({
      start: ms(entry.startup_timeout_sec, 1000) ?? ms(entry.startup_timeout_ms) ?? 30_000,
      call: ms(entry.tool_timeout_sec, 1000),
    }),
    says: {
      closed: 'handshaking with MCP server failed: connection closed: initialize response',
      timeout: 'MCP client for `<name>` timed out',
      spawn: 'No such file or directory (os error 2)',
      stray: 'has been reported to close the connection on such a line',
    },
    restart: 'Start a new Codex session.',
  },
  gemini: {
    label: 'Gemini CLI',
    keys: MCP_SERVERS,
    variables: ['shell', 'bare'],
    keepsUnset: true,
    projectFiles: ['.gemini/settings.json'],
    userFiles: ({ env, home }) => [join(env.GEMINI_CLI_HOME ?? home, '.gemini/settings.json')],
    signs: { name: /gemini/, content: /"httpUrl"|"trust"|"\$[A-Z_]+"/ },
    passes: geminiEnvironment,
    adds: (): Environment => ({ GEMINI_CLI: '1' }),
    reads: ['cwd'],
    timeouts: (entry) => ({ start: ms(entry.timeout) }),
    cap: 10 * MIB,
    says: {
      closed: 'Disconnected',
      timeout: 'Disconnected',
      spawn: 'Disconnected',
      stray: 'skips such a line while connecting, and marks the server disconnected on a later one',
    },
    restart: 'Restart Gemini CLI.',
  },
  cline: {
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
    reads: ['cwd'],
    timeouts: (entry) => ({ start: ms(entry.timeout, 1000) ?? 60_000 }),
    says: {
      closed: SDK_CLOSED,
      timeout: 'MCP request to "<name>" timed out',
      spawn: SDK_SPAWN,
      stray: 'skips the line in its extension. Its CLI reports "Invalid MCP response"',
    },
    restart: "Cline's extension restarts the server by itself. Start its CLI again.",
  },
  opencode: {
    label: 'opencode',
    keys: [['mcp', 'servers'], ['mcp']],
    variables: ['braces'],
    projectFiles: ['.opencode/opencode.jsonc', '.opencode/opencode.json', 'opencode.jsonc', 'opencode.json'],
    userFiles: ({ env, home }) => [
      ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
      ...['jsonc', 'json'].map((type) =>
        join(env.XDG_CONFIG_HOME ?? join(home, '.config'), `opencode/opencode.${type}`),
      ),
    ],
    adds: (): Environment => ({ OPENCODE: '1' }),
    reads: ['cwd'],
    timeouts: ({ timeout }) => ({
      start: ms(timeout) ?? ms(valueAt(timeout, 'startup')) ?? 30_000,
      call: ms(valueAt(timeout, 'execution')),
    }),
    cap: Infinity,
    says: {
      closed: SDK_CLOSED,
      timeout: 'Operation timed out',
      spawn: 'Executable not found in $PATH',
      stray: 'skips the line and carries on',
    },
    restart: 'Restart opencode.',
  },
} satisfies Record<string, Host>;

export type HostId = keyof typeof TABLE;
export const HOSTS: Record<HostId, Host> = TABLE;
export const HOST_IDS = Object.keys(TABLE) as HostId[];

function ms(value: unknown, unit = 1, least = 1): number | undefined {
  return typeof value === 'number' && value * unit >= least ? value * unit : undefined;
}

/** Where desktop apps keep their settings. */
function appFolder({ platform, env, home }: Place): string {
  if (platform === 'darwin') return join(home, 'Library/Application Support');
  if (platform === 'win32') return env.APPDATA ?? join(home, 'AppData/Roaming');
  return env.XDG_CONFIG_HOME ?? join(home, '.config');
}

/** An MSIX install on Windows reads a private copy of the folder. */
function desktopFolders(place: Place): string[] {
  const local = place.env.LOCALAPPDATA ?? join(place.home, 'AppData/Local');
  const packaged = join(local, 'Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude');
  return [...(place.platform === 'win32' ? [packaged] : []), join(appFolder(place), 'Claude')];
}

import { join } from 'node:path';
import { literally } from '../text/format.js';
import type { Host } from './client.js';
import { appFolder, PORTABLE_DIALECT, SDK_SAYS } from './common.js';
import { findPaths, recordsLike } from './log.js';

const EDITIONS = ['Code', 'Code - Insiders'];

export const vscode: Host = {
  id: 'vscode',
  label: 'VS Code',
  name: /^(?:Visual Studio Code|code-server)/,
  keys: [['servers'], ['mcp', 'servers']],
  variables: ['env', 'editor'],
  projectFiles: ['.vscode/mcp.json', '.mcp.json'],
  userFiles: (place) => [
    ...EDITIONS.flatMap((edition) =>
      ['mcp.json', 'profiles/*/mcp.json'].map((file) => join(appFolder(place), edition, 'User', file)),
    ),
    // Under WSL or SSH, the remote side has a user folder of its own.
    join(place.home, '.vscode-server/data/User/mcp.json'),
    join(place.env.COPILOT_HOME ?? join(place.home, '.copilot'), 'mcp-config.json'),
  ],
  olderFiles: {
    project: '.vscode/settings.json',
    user: (place) => join(appFolder(place), 'Code/User/settings.json'),
    dialect: { keys: [['mcp', 'servers'], ['mcp.servers']], variables: ['env', 'editor'] },
  },
  borrows: { name: /^(?:\.mcp|mcp-config)\.json$/, dialect: PORTABLE_DIALECT },
  fields: ['envFile', 'cwd'],
  switches: [],
  measured: {
    'null description': 'works',
    'no inputSchema': 'works',
    'no serverInfo': 'works',
    'unsupported-version': 'works',
  },
  quirks: [
    'expands-tilde',
    'appends-path',
    'needs-env-file',
    'opens-env-file-as-written',
    'starts-user-servers-at-home',
    'separate-user-files',
  ],
  remote: { types: { http: 'http', sse: 'sse' }, fallsBack: true, urlField: 'url' },
  timeouts: () => ({}),
  says: {
    closed: 'Server exited before responding to `initialize` request.',
    timeout: 'Waiting for server to respond to `initialize` request...',
    spawn: `Connection state: Error ${SDK_SAYS.spawn}`,
    stray: 'logs "Failed to parse message" and carries on',
  },
  errors: {
    config: /MCP servers should (?:no longer|not) be configured in/,
    'log-level': /Failed to set MCP server log level: .{0,40}-32[67]\d\d/,
    'env-file': /Failed to read envFile/,
    remote: /(?:Error|status) (?:sending message|connecting) to https?:/,
    'not-json': /Failed to parse message/,
    closed: /exited before responding|Process exited with code/,
    timeout: /Waiting for server to respond/,
  },
  log: {
    files: (place, name, disk) =>
      EDITIONS.flatMap((edition) =>
        findPaths(
          disk,
          join(appFolder(place), edition, 'logs'),
          /^\d/,
          /^window/,
          new RegExp(
            `^mcpServer\\.(?:mcp\\.config|workspace-dot-mcp)\\.\\w+\\.${literally(name.replace(/[/\\:*?"<>|]/g, ''))}\\.log$`,
          ),
        ),
      ),
    nameInPath: /mcpServer\.(?:mcp\.config|workspace-dot-mcp)\.\w+\.(.+)\.log$/,
    read: recordsLike(
      /^(?:(?<time>\d{4}-\d\d-\d\d [\d:.]+) )?\[(?:info|warning|(?<complaint>error)|debug|trace)\] (?<text>(?:Starting server (?!from )(?<server>.+))?.*)/,
    ),
    phrases: [
      ['stderr', /^\[server stderr\] ?(?<text>.*)/],
      ['start', /^Starting server (?!from )/],
      ['stray', /^Failed to parse message: (?<json>".*")/],
      ['refused', /^Error: MPC (?<code>-?\d+): (?<text>.*)/],
      ['bad-list', /^(?<text>\d+ tools have invalid JSON schemas and will be omitted)/],
      ['bad-entry', /^Connection state: Error (?<text>\w+\.replace is not a function)/],
      ['waiting', /^Waiting for server to respond/],
      ['connected', /^Discovered \d+ tools/],
      // Only a server that is past the handshake can refuse to set the log level.
      ['connected', /^Failed to set MCP server log level: .{0,40}-32[67]\d\d/],
      ['no-program', /^Connection state: Error spawn (?<command>.+) (?<code>ENOENT|EACCES)/],
      ['no-env-file', /^Connection state: Error (?<text>Failed to read envFile.*)/],
      ['remote', /^Connection state: Error .{0,60}(?:sending message|connecting) to https?:/],
      ['quit', /^Stopping server /],
      [
        'closed',
        /^Connection state: (?:(?<isClean>Stopped)|Error Process exited with code (?:(?<code>\d+)|(?<isKilled>null)))|^Server exited before responding/,
      ],
    ],
    blindSpots: 'VS Code does not log requests, so a call that hangs does not show.',
  },
  restart: 'In VS Code, run "MCP: List Servers" and restart the server. It will ask you to trust it again.',
};

import { join } from 'node:path';
import { parseJson, textAt, valueAt } from '../wire/message.js';
import type { Host, HostSettings, Place, Plugin } from './client.js';
import { isWithin, listAt, MCP_SERVERS, ms, wrongType } from './common.js';
import { findPaths, type LogRecord } from './log.js';
import { serverFilesOf } from './plugin-format.js';

export const copilot: Host = {
  id: 'copilot',
  label: 'Copilot CLI',
  name: /^copilot-cli$/,
  probes: true,
  keys: MCP_SERVERS,
  variables: ['shell', 'bare'],
  keepsUnset: true,
  projectFiles: ['.mcp.json', '.github/mcp.json'],
  searchesUp: 'in-repository',
  userFiles: (place) => [join(folderOf(place), 'mcp-config.json')],
  signs: { name: /copilot|mcp-config/, content: /"type"\s*:\s*"local"/ },
  adds: () => ({ PYTHONUNBUFFERED: '1' }),
  fields: ['cwd'],
  switches: ['disabled'],
  quirks: ['needs-no-key', 'reads-one-file', 'expands-tilde-in-cwd'],
  plugins: copilotPlugins,
  remote: { types: { http: 'http', sse: 'sse' } },
  measured: {
    'null description': 'works',
    'null nextCursor': 'works',
    'empty inputSchema': 'works',
    'unsupported-version': 'works',
    'byte-order-mark': 'works',
    'dies-on-probe': 'fails',
  },
  refuses: ['non-text variable'],
  objects: (_name, { type, timeout }) =>
    type === undefined || type === 'local' || type === 'stdio'
      ? wrongType({ timeout }, 'number')
      : [`"type": ${JSON.stringify(type)}`, 'Write "type": "stdio".', { set: ['type', 'stdio'] }],
  gate({ name, scope, folder, repository, checkout, place, read }) {
    const settings = read(join(folderOf(place), 'config.json'));
    const trusted = valueAt(settings, 'trustedFolders');
    // In a linked worktree, the main checkout's trust counts too.
    const folders = checkout === repository ? [folder] : [folder, checkout];
    const isTrusted =
      Array.isArray(trusted) && trusted.some((path) => folders.some((one) => isWithin(one, String(path))));
    return {
      isApproved: isTrusted,
      offBy: listAt(read(join(folderOf(place), 'settings.json')), 'disabledMcpServers').includes(name)
        ? 'disabledMcpServers in ~/.copilot/settings.json'
        : undefined,
      waitsFor:
        settings && scope === 'project' && !isTrusted
          ? { problem: 'this folder is not trusted', fix: 'start copilot here, and trust it' }
          : undefined,
    };
  },
  timeouts: (entry) => ({ start: ms(entry.timeout) ?? 60_000 }),
  says: {
    closed: 'MCP server process exited before completing the MCP initialize handshake',
    timeout: 'MCP server connection failed',
    spawn: 'failed to spawn MCP server process: No such file or directory (os error 2)',
    stray: 'skips the line and carries on',
  },
  errors: {
    config: /Failed to read configuration from/,
    spawn: /failed to spawn MCP server process/,
    closed: /exited before completing/,
    timeout: /negotiation did not complete within/,
    'not-mcp': /expect initialized result/,
    vague: /MCP server connection failed/,
  },
  log: {
    files: (place, _name, disk) => findPaths(disk, folderOf(place), 'logs', /^process-/),
    read,
    phrases: [
      ['start', /^failed start$/],
      ['stderr', /^stderr: (?<text>.*)/s],
      ['no-program', /^failed to spawn MCP server process/],
      ['closed', /^MCP server process exited(?:.*\(exit code (?<code>\d+)\))?/],
      ['bad-opening', /expect initialized result, but received: (?<text>.*)/s],
      ['timeout', /timed out|timeout|did not complete within/i],
    ],
    blindSpots: 'It names only a server that failed to start, so a later start may have worked.',
  },
  restart: 'Restart Copilot CLI.',
};

function copilotPlugins(settings: HostSettings): Plugin[] {
  const home = join(folderOf(settings.place), 'installed-plugins');
  return settings.list(home).flatMap((market) =>
    settings.list(join(home, market)).map((name) => {
      const [root, label] = [join(home, market, name), `the plugin ${name}`];
      const advice = {
        label,
        update: 'Update it, or remove it, with `copilot plugin`.',
        setVariable: 'in the shell that starts copilot',
      };
      const values = { CLAUDE_PLUGIN_ROOT: root, PLUGIN_ROOT: root };
      return { label, root, files: serverFilesOf(root, settings), values, exported: Object.keys(values), advice };
    }),
  );
}

function folderOf({ env, home }: Place): string {
  return env.COPILOT_HOME ?? join(home, '.copilot');
}

/** Copilot CLI logs a whole failed start on one line, which becomes three records. */
function read(line: string): LogRecord[] | undefined {
  const [, time, rest] = /^(\S+Z) \[[A-Z]+\] (.*)/.exec(line) ?? [];
  const details = /MCP server connection failed (\{.*)/.exec(rest ?? '')?.[1];
  const failure = details && parseJson(details);
  const server = textAt(failure, 'server_name');
  if (!server) return rest === undefined ? undefined : [];
  return ['failed start', `stderr: ${textAt(failure, 'stderr_detail') ?? ''}`, textAt(failure, 'raw_error') ?? ''].map(
    (text) => ({ time, server, text }),
  );
}

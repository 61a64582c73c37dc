import { join } from 'node:path';
import type { Environment } from '../text/secrets.js';
import { textAt, valueAt } from '../wire/message.js';
import type { Host, Place } from './client.js';
import { appFolder, MCP_SERVERS, SDK_SAYS, sdkEnvironment } from './common.js';
import { recordsLike } from './log.js';

export const claudeDesktop: Host = {
  id: 'claude-desktop',
  builtOn: 'typescript-sdk',
  label: 'Claude Desktop',
  keys: MCP_SERVERS,
  variables: [],
  projectFiles: [],
  userFiles: (place) => folders(place).map((folder) => join(folder, 'claude_desktop_config.json')),
  signs: { name: /claude.desktop/, content: /"globalShortcut"/ },
  passes,
  fields: [],
  refuses: ['comment', 'trailing comma'],
  quirks: ['no-cwd', 'starts-two-copies', 'lacks-mac-grants'],
  objectsToRemote: () => [
    'an entry with a "url": its file takes only commands',
    'Add the server under Settings > Connectors, or start it with npx -y mcp-remote and its address.',
  ],
  readsInstead(path, place) {
    const [packaged, plain] = claudeDesktop.userFiles(place);
    return path === plain ? packaged : undefined;
  },
  plugins: ({ place, list, read }) =>
    folders(place).flatMap((folder) =>
      list(join(folder, 'Claude Extensions')).map((id) => {
        const root = join(folder, 'Claude Extensions', id);
        const label = `the extension ${textAt(read(join(root, 'manifest.json')), 'name') ?? id}`;
        const isOff = valueAt(read(join(folder, 'Claude Extensions Settings', `${id}.json`)), 'isEnabled') === false;
        const advice = {
          label,
          update: 'Update it, or switch it off, under Settings > Extensions.',
          setVariable: "in the extension's settings, under Settings > Extensions",
        };
        return {
          label,
          root,
          files: [join(root, 'manifest.json')],
          values: {},
          offBy: isOff ? 'its switch under Settings > Extensions' : undefined,
          advice,
        };
      }),
    ),
  timeouts: () => ({ start: 60_000 }),
  says: {
    closed: 'Server disconnected.',
    timeout: SDK_SAYS.timeout,
    spawn: 'Failed to spawn process: No such file or directory',
    stray: 'shows "Unexpected token ... is not valid JSON", and likely carries on',
  },
  errors: {
    config:
      /Could not load app settings|or parsing claude_desktop_config|not valid MCP server configurations|Skipped invalid MCP server config/,
    spawn: /Failed to spawn process/,
    closed: /transport closed|Server disconnected|Could not attach to MCP/i,
    timeout: /No result received/,
    'second-copy': /for Cowork and Code sessions/,
    vague: /Could not (?:connect to|start) (?:your )?MCP server|Unable to connect to extension server/,
  },
  log: {
    files: (place, name) =>
      (place.platform === 'darwin'
        ? [join(place.home, 'Library/Logs/Claude')]
        : [
            ...(place.platform === 'win32' ? [join(localFolder(place), 'Claude/Logs')] : []),
            ...folders(place).map((folder) => join(folder, 'logs')),
          ]
      ).flatMap((folder) => [join(folder, `mcp-server-${name}.log`), join(folder, 'mcp.log')]),
    nameInPath: /mcp-server-(.+)\.log$/,
    pathIn,
    read: recordsLike(
      /^(?<time>\S+Z) \[(?:info|(?<complaint>error)|warn|debug)\] \[(?<server>[^\]]+)\] (?<text>.*?)(?: \{ metadata: .*)?$/,
      /^(?<time>\S+Z) \[(?<server>[^\]]+)\] \[(?:info|(?<complaint>error)|warn|debug)\] (?<text>.*?)(?: \{ metadata: .*)?$/,
      // A line with no timestamp can be told from a server's stderr only by its words.
      /^\[(?<server>[^\]]+)\] \[(?:info|error)\] (?<text>(?:Initializing server\.\.\.|Using (?:built-in|MCP server)|Message from |Server (?:started and|transport|disconnected)|Client transport).*?)(?: \{ metadata: .*)?$/,
      /^(?<time>\S+Z) \[error\] (?<text>Could not start MCP server (?<server>[^:]+): .*)/,
      /^(?<text>(?:Failed to spawn process: |Server transport closed unexpectedly).*)/,
    ),
    phrases: [
      ['start', /^Initializing server/],
      ['command', /^Using MCP server command: (?<command>.*?)(?: with (?:args|path).*)?$/],
      ['own-node', /^Using built-in Node\.js/],
      ['client', /^Message from client: (?<message>.*)/],
      ['server', /^Message from server: (?<message>.*)/],
      ['no-program', /^Failed to spawn process: (?:No such file|(?<isDenied>Permission denied))/],
      // Claude Desktop also logs "Client transport closed" for a server that died at the start.
      ['quit', /^Shutting down server|intentional shutdown|^(?<ifConnected>Client transport closed)/],
      ['closed', /^Server transport closed|^Server disconnected/],
      ['complaint', /^Could not start MCP server|^Couldn't start .{0,20}for Cowork(?<isFinal>)/],
    ],
    blindSpots: 'Claude Desktop keeps no exit status, and only ten characters of a line that it could not read.',
  },
  restart: 'Quit Claude Desktop fully, and start it again.',
};

/** Servers get the login shell's PATH, taken here to be this terminal's without any activated environment. */
function passes(place: Place): Environment {
  const env = sdkEnvironment(place);
  if (place.platform === 'win32') return env;
  const { VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = place.env;
  const activated = [VIRTUAL_ENV, CONDA_DEFAULT_ENV === 'base' ? undefined : CONDA_PREFIX].flatMap((root) =>
    root ? join(root, 'bin') : [],
  );
  const isFromLogin = (folder: string): boolean =>
    folder.startsWith('/') && !activated.includes(folder) && !folder.endsWith('node_modules/.bin');
  return { ...env, PATH: (env.PATH ?? '').split(':').filter(isFromLogin).join(':') };
}

/** Claude Desktop logs the PATH as a JavaScript list. A list that was cut short is ignored. */
function pathIn(details: string, platform: NodeJS.Platform): string | undefined {
  const list = /\bpaths: \[(.*?)(?:\[length\]|\])/s.exec(details)?.[1];
  const folders = Array.from(list?.matchAll(/'([^']+)'/g) ?? [], ([, folder = '']) => folder.replaceAll('\\\\', '\\'));
  return folders.length > 0 && !list?.includes('more item')
    ? folders.join(platform === 'win32' ? ';' : ':')
    : undefined;
}

/** An MSIX install on Windows reads a private copy of the folder. */
function folders(place: Place): string[] {
  const packaged = join(localFolder(place), 'Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude');
  return [...(place.platform === 'win32' ? [packaged] : []), join(appFolder(place), 'Claude')];
}

function localFolder({ env, home }: Place): string {
  return env.LOCALAPPDATA ?? join(home, 'AppData/Local');
}

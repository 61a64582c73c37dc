import { join } from 'node:path';
import { MIB } from '../text/format.js';
import { entriesIn, valueAt } from '../wire/message.js';
import type { Host, HostSettings, Place, Plugin } from './client.js';
import { ms, only, sdkEnvironment, wrongType } from './common.js';
import { recordsLike } from './log.js';
import { serverFilesOf } from './plugin-format.js';

const ALSO_PASSED =
  /^(?:LANG|LC_ALL|TMPDIR|TZ|__CF_USER_TEXT_ENCODING|SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|PATHEXT|COMSPEC|TMP)$/i;

export const codex: Host = {
  id: 'codex',
  label: 'Codex',
  name: /^codex-mcp-client$/,
  cap: 16 * MIB,
  modernCap: 8 * MIB,
  probes: true,
  restartsAfterProbe: true,
  keys: [['mcp_servers']],
  variables: [],
  projectFiles: ['.codex/config.toml'],
  userFiles: (place) => [join(folderOf(place), 'config.toml')],
  signs: { name: /\.toml$/ },
  passes: (place) => ({ ...sdkEnvironment(place), ...only(place.env, (name) => ALSO_PASSED.test(name)) }),
  fields: ['cwd', 'env_vars'],
  searchesUp: 'in-repository',
  switches: ['enabled'],
  quirks: ['merges-files'],
  refuses: ['non-text variable', 'file with a bad entry'],
  stopsFor: ['user', 'project'],
  ignores: Object.fromEntries(
    ['timeout', 'startup_timeout', 'tool_timeout'].map((key) => [key, 'Use startup_timeout_sec or tool_timeout_sec.']),
  ),
  objects: (name, { startup_timeout_sec, startup_timeout_ms, tool_timeout_sec, enabled }) =>
    wrongType({ startup_timeout_sec, startup_timeout_ms, tool_timeout_sec }, 'number') ??
    wrongType({ enabled }, 'boolean') ??
    (/^[\w:@/.-]+$/.test(name)
      ? undefined
      : ['this name', 'Use only letters, digits and _ : @ / . - in it.', { sparesOthers: true }]),
  loads: ({ place, readEnv }) => ({ own: readEnv(join(folderOf(place), '.env')) }),
  plugins: codexPlugins,
  remote: { hasNoSse: true, headersField: 'http_headers', urlField: 'url', headersHelper: 'http_headers_helper' },
  objectsToRemote(fields) {
    const field = ['env', 'bearer_token'].find((key) => key in fields);
    return field
      ? [
          `"${field}" beside "url"`,
          field === 'bearer_token'
            ? 'Name a variable in bearer_token_env_var instead.'
            : `Remove "${field}", which is only for a command.`,
        ]
      : undefined;
  },
  measured: {
    'null description': 'works',
    'null nextCursor': 'works',
    'empty inputSchema': 'works',
    'unsupported-version': 'works',
    'byte-order-mark': 'works',
    'dies-on-probe': 'works',
  },
  gate({ scope, folder, repository, checkout, place, read }) {
    const settings = read(codex.userFiles(place)[0] as string);
    const isTrusted = [folder, repository, checkout].some(
      (path) => valueAt(settings, 'projects', path, 'trust_level') === 'trusted',
    );
    return {
      isApproved: isTrusted,
      waitsFor:
        settings && scope === 'project' && !isTrusted
          ? { problem: 'this project is not trusted', fix: 'start codex here, and trust it' }
          : undefined,
    };
  },
  // Codex's log is an SQLite database, so only pasted excerpts are read.
  log: {
    // Pasting into a web form may join all the lines into one, each still with its prefix.
    rejoin: (text) =>
      text.replace(/(?<=\S) +MCP server stderr \([^)\n]{1,200}\): ?/g, ' ').replace(/ (?=⚠ MCP)/g, '\n'),
    read: recordsLike(
      /^(?:(?<time>\S+Z) +[A-Z]+ (?:\S+: )?)?(?<text>MCP server stderr \(.*)/,
      /^(?:⚠|■) (?<text>MCP .*)/,
      /^ +(?<text>(?:connection )?closed: initialize response)/,
    ),
    phrases: [
      ['stderr', /^MCP server stderr \((?<command>[^)]+)\): ?(?<text>.*)/],
      ['closed', /closed: initialize response/],
    ],
    blindSpots: 'Codex keeps no exit status.',
  },
  timeouts: (entry) => ({
    start: ms(entry.startup_timeout_sec, 1000) ?? ms(entry.startup_timeout_ms) ?? 30_000,
    call: ms(entry.tool_timeout_sec, 1000),
  }),
  says: {
    closed: 'handshaking with MCP server failed: connection closed: initialize response',
    timeout: 'MCP client for `<name>` timed out',
    spawn: 'No such file or directory (os error 2)',
    stray: 'skips the line and carries on',
  },
  errors: {
    config: /failed to load (?:bootstrap )?configuration|Invalid MCP server name/,
    // uv has the same words for a program that it should run.
    spawn: /(?<!spawn: `[^`]{1,200}`\s{1,9}Caused by: )(?:No such file or directory \(os error 2\)|program not found)/,
    'endless-pages': /repeated pagination cursor/,
    'not-mcp': /Unexpected response type|discover and legacy initialize both failed/,
    closed: /Broken pipe \(os error 32\), when send/,
    remote: /codex mcp login/,
    'nested-key': /\(failed: mcp_?[sS]ervers\)|MCP client for `mcp_?[sS]ervers`/,
    vague: /mcp startup (?:failed|incomplete)/i,
  },
  restart: 'Start a new Codex session.',
};

function folderOf({ env, home }: Place): string {
  return env.CODEX_HOME ?? join(home, '.codex');
}

function codexPlugins(settings: HostSettings): Plugin[] {
  const { place, read, list } = settings;
  return entriesIn(valueAt(read(join(folderOf(place), 'config.toml')), 'plugins')).flatMap(([id, options]) => {
    const [name = '', market = ''] = id.split('@');
    const folder = join(folderOf(place), 'plugins/cache', market, name);
    const version = list(folder)
      .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
      .at(-1);
    if (!version) return [];
    const [root, label] = [join(folder, version), `the plugin ${id}`];
    const advice = {
      label,
      update: `Update it, or set enabled = false under [plugins."${id}"] in config.toml.`,
      setVariable: 'in ~/.codex/.env, if the plugin passes it on',
    };
    return {
      label,
      root,
      files: serverFilesOf(root, settings),
      values: {},
      offBy: valueAt(options, 'enabled') === true ? undefined : `[plugins."${id}"] in config.toml`,
      advice,
    };
  });
}

import { join } from 'node:path';
import { MIB } from '../text/format.js';
import { valueAt } from '../wire/message.js';
import type { Host } from './client.js';
import { ms, only, sdkEnvironment, wrongType } from './common.js';
import { recordsLike } from './log.js';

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
  userFiles: ({ env, home }) => [join(env.CODEX_HOME ?? join(home, '.codex'), 'config.toml')],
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
  gate({ scope, folder, repository, place, read }) {
    const settings = read(codex.userFiles(place)[0] as string);
    const isTrusted = [folder, repository].some(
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
  // Its own log is an SQLite database, so this only reads what people paste from it.
  log: {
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

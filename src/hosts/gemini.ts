import { basename, dirname, join, relative, sep } from 'node:path';
import { MIB } from '../text/format.js';
import type { Environment } from '../text/secrets.js';
import { shellLine } from '../text/shell.js';
import { entriesIn, textAt, valueAt } from '../wire/message.js';
import type { Host, HostSettings, Place, Plugin } from './client.js';
import { foldersUp, isWithin, listAt, MCP_SERVERS, ms, only } from './common.js';

const SECRET_NAME = /TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT/i;
const WITHHELD =
  /^(?:DATABASE_URL|DB_URI|CONNECTION_STRING|CLIENT_ID|AWS_DEFAULT_REGION|AZURE_(?:CLIENT|TENANT)_ID|SLACK_WEBHOOK_URL|TWILIO_ACCOUNT_SID|GOOGLE_CLOUD_(?:PROJECT|ACCOUNT)|FIREBASE_PROJECT_ID)$/;
const SECRET_VALUE = /-----BEGIN |^(?:https?|ftp|smtp):\/\/[^\s:/]+:[^\s@]+@/;

const MANIFEST = 'gemini-extension.json';

export const gemini: Host = {
  id: 'gemini',
  builtOn: 'typescript-sdk',
  label: 'Gemini CLI',
  name: /^gemini-cli/,
  cap: 10 * MIB,
  keys: MCP_SERVERS,
  variables: ['shell', 'bare'],
  keepsUnset: true,
  projectFiles: ['.gemini/settings.json'],
  userFiles: ({ env, home }) => [join(env.GEMINI_CLI_HOME ?? home, '.gemini/settings.json')],
  signs: { name: /gemini/, content: /"httpUrl"|"trust"|"\$[A-Z_]+"/ },
  passes: ({ env }) =>
    only(
      env,
      (name) =>
        name.startsWith('GEMINI_CLI_') ||
        !(SECRET_NAME.test(name) || WITHHELD.test(name) || SECRET_VALUE.test(env[name] ?? '')),
    ),
  adds: () => ({ GEMINI_CLI: '1' }),
  drops:
    /^(?:PYTHON(?:PATH|STARTUP)|NODE_(?:PATH|OPTIONS)|RUBY(?:OPT|LIB)|PERL5LIB|CLASSPATH|JAVA_TOOL_OPTIONS|(?:BASH_)?ENV|(?:DY)?LD_\w+)$/,
  fields: ['cwd'],
  switches: [],
  refuses: ['trailing comma', 'byte order mark', 'non-text variable'],
  stopsFor: ['user', 'project'],
  loads: (settings) => ({ own: { ...envFileOf(settings), ...settings.place.env } }),
  plugins: (settings) =>
    settings.list(join(folderOf(settings.place), 'extensions')).map((name) => {
      const label = `the extension ${name}`;
      const advice = {
        label,
        update: `Update it with \`${shellLine(['gemini', 'extensions', 'update', name])}\`, or disable it.`,
        setVariable: "with `gemini extensions config`, or in the extension's own .env",
      };
      const folder = join(folderOf(settings.place), 'extensions', name);
      const install = settings.read(join(folder, '.gemini-extension-install.json'));
      const linked = valueAt(install, 'type') === 'link' ? textAt(install, 'source') : undefined;
      const offBy = isExtensionOff(name, settings) ? 'extension-enablement.json' : undefined;
      // A linked extension runs from its author's folder, where it may be edited.
      return { ...extensionAt(linked ?? folder, settings), label, offBy, advice: linked ? undefined : advice };
    }),
  pluginAt: (file, settings) => (basename(file) === MANIFEST ? extensionAt(dirname(file), settings) : undefined),
  remote: { types: { http: 'http', sse: 'sse' }, httpField: 'httpUrl', fallsBack: true },
  gate(question) {
    const { name, folder, place, read } = question;
    const own = folderOf(place);
    const settings = [own, join(folder, '.gemini')].map((path) => read(join(path, 'settings.json')));
    const isBlocked = (one: unknown): boolean =>
      listAt(one, 'mcp', 'excluded').includes(name) ||
      (listAt(one, 'mcp', 'allowed').length > 0 && !listAt(one, 'mcp', 'allowed').includes(name));
    const { isGuarded, isTrusted } = trustIn(question);
    return {
      isApproved: isGuarded && isTrusted,
      offBy: settings.some(isBlocked)
        ? 'mcp.excluded or mcp.allowed in settings.json'
        : valueAt(read(join(own, 'mcp-server-enablement.json')), name.toLowerCase(), 'enabled') === false
          ? 'mcp-server-enablement.json'
          : undefined,
      waitsFor:
        isGuarded && !isTrusted
          ? { problem: 'this folder is not trusted', fix: 'start gemini here, and trust it' }
          : undefined,
    };
  },
  quirks: [
    'empties-unset-in-env',
    'defaults-when-empty',
    'takes-bare-arguments',
    'starts-with-env-list',
    'never-reads-stderr',
  ],
  timeouts: (entry) => ({ start: ms(entry.timeout) }),
  says: {
    closed: 'Disconnected',
    timeout: 'Disconnected',
    spawn: 'Disconnected',
    stray: 'skips such a line while connecting, and marks the server disconnected on a later one',
  },
  errors: {
    config: /(?:Invalid configuration|Error) in \S.{0,300}settings\.json/,
    'no-command': /Invalid configuration: missing httpUrl/,
    'spawn-in-folder': /\{"command":[^\n]{0,300}"cwd":.{0,400}spawn \S+ ENOENT/s,
    'not-connected': /Client is not connected/,
    'not-approved': /because this folder is untrusted/,
    'dropped-variable': /Blocked dangerous environment variable/,
    vague: /Disconnected|MCP issues detected|MCP ERROR \(|Error during discovery|failed to start or connect to MCP/i,
  },
  restart: 'Restart Gemini CLI.',
};

function folderOf({ env, home }: Place): string {
  return join(env.GEMINI_CLI_HOME ?? home, '.gemini');
}

function trustIn({ folder, place, read }: HostSettings): { isGuarded: boolean; isTrusted: boolean } {
  const [trust, settings] = ['trustedFolders.json', 'settings.json'].map((name) => read(join(folderOf(place), name)));
  const covers = ([path, level]: [string, unknown]): boolean =>
    level !== 'DO_NOT_TRUST' && isWithin(folder, level === 'TRUST_PARENT' ? dirname(path) : path);
  return {
    isGuarded: (trust ?? settings) !== undefined && valueAt(settings, 'security', 'folderTrust', 'enabled') !== false,
    isTrusted: entriesIn(trust).some(covers),
  };
}

/** Gemini CLI loads one env file: the first on the way up from its folder, or else the user's. */
function envFileOf(settings: HostSettings): Environment | undefined {
  const { folder, place, read, readEnv } = settings;
  const { isGuarded, isTrusted } = trustIn(settings);
  const skipsLocal =
    (isGuarded && !isTrusted) ||
    valueAt(read(join(folderOf(place), 'settings.json')), 'advanced', 'ignoreLocalEnv') === true;
  const folders = [...(skipsLocal ? [] : foldersUp(folder)), dirname(folderOf(place))];
  return folders
    .flatMap((one) => [join(one, '.gemini/.env'), join(one, '.env')])
    .reduce<Environment | undefined>((found, path) => found ?? readEnv(path), undefined);
}

/**
 * Each rule is a folder, with `!` before it to switch off and `*` after it for all below. The last that fits counts.
 */
function isExtensionOff(name: string, { folder, place, read }: HostSettings): boolean {
  const rules = listAt(read(join(folderOf(place), 'extensions/extension-enablement.json')), name, 'overrides').map(
    String,
  );
  const fits = (rule: string): boolean => {
    const path = rule.replace(/^!|\*$/g, '');
    return rule.endsWith('*') ? isWithin(folder, path) : relative(path, folder) === '';
  };
  return rules.findLast(fits)?.startsWith('!') ?? false;
}

function extensionAt(root: string, { folder, readEnv }: HostSettings): Plugin {
  const own = readEnv(join(root, '.env')) ?? {};
  const values = { ...own, extensionPath: root, workspacePath: folder, '/': sep, pathSeparator: sep };
  return { label: `the extension in ${root}`, root, files: [join(root, MANIFEST)], values, exported: Object.keys(own) };
}

import { dirname, join } from 'node:path';
import { MIB } from '../text/format.js';
import { isObject, valueAt } from '../wire/message.js';
import type { Host } from './client.js';
import { isWithin, listAt, MCP_SERVERS, ms, only } from './common.js';

const SECRET_NAME = /TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT/i;
const WITHHELD =
  /^(?:DATABASE_URL|DB_URI|CONNECTION_STRING|CLIENT_ID|AWS_DEFAULT_REGION|AZURE_(?:CLIENT|TENANT)_ID|SLACK_WEBHOOK_URL|TWILIO_ACCOUNT_SID|GOOGLE_CLOUD_(?:PROJECT|ACCOUNT)|FIREBASE_PROJECT_ID)$/;
const SECRET_VALUE = /-----BEGIN |^(?:https?|ftp|smtp):\/\/[^\s:/]+:[^\s@]+@/;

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
  gate({ name, folder, place, read }) {
    const own = join(place.env.GEMINI_CLI_HOME ?? place.home, '.gemini');
    const settings = [own, join(folder, '.gemini')].map((path) => read(join(path, 'settings.json')));
    const isBlocked = (one: unknown): boolean =>
      listAt(one, 'mcp', 'excluded').includes(name) ||
      (listAt(one, 'mcp', 'allowed').length > 0 && !listAt(one, 'mcp', 'allowed').includes(name));
    const trust = read(join(own, 'trustedFolders.json'));
    const covers = ([path, level]: [string, unknown]): boolean =>
      level !== 'DO_NOT_TRUST' && isWithin(folder, level === 'TRUST_PARENT' ? dirname(path) : path);
    const isTrusted = isObject(trust) && Object.entries(trust).some(covers);
    const isGuarded =
      (trust ?? settings[0]) !== undefined && valueAt(settings[0], 'security', 'folderTrust', 'enabled') !== false;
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
  quirks: ['empties-unset-in-env'],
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

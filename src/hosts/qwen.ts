import { join } from 'node:path';
import type { Environment } from '../text/secrets.js';
import { shellLine } from '../text/shell.js';
import { textAt, valueAt } from '../wire/message.js';
import type { Host, HostSettings } from './client.js';
import { foldersUp, MCP_SERVERS, ms, only, UNKNOWN_SAYS } from './common.js';

export const qwen: Host = {
  id: 'qwen',
  label: 'Qwen Code',
  keys: MCP_SERVERS,
  variables: ['shell', 'bare'],
  keepsUnset: true,
  projectFiles: ['.qwen/settings.json'],
  userFiles: ({ home }) => [join(home, '.qwen/settings.json')],
  signs: { name: /qwen/ },
  fields: ['cwd'],
  switches: [],
  quirks: ['has-no-defaults', 'takes-bare-arguments'],
  loads: qwenVariables,
  // An approval is bound to a hash of the entry, which is not compared here, so it never counts as consent.
  gate({ name, scope, folder, place, read, list }) {
    const own = join(place.home, '.qwen');
    const isPending =
      scope === 'project' &&
      list(own).length > 0 &&
      textAt(valueAt(read(join(own, 'mcpApprovals.json')), folder, name), 'status') !== 'approved';
    const fix = `run \`${shellLine(['qwen', 'mcp', 'approve', name])}\` in this folder`;
    return { waitsFor: isPending ? { problem: 'not yet approved', fix } : undefined };
  },
  remote: { httpField: 'httpUrl' },
  timeouts: (entry) => ({ start: ms(entry.timeout) }),
  says: UNKNOWN_SAYS,
  errors: {},
  restart: 'Restart Qwen Code.',
};

/** The user's env files expand in entries. A project's nearest env file only reaches the servers, and wins there. */
function qwenVariables({ folder, place, readEnv }: HostSettings): { own: Environment; servers: Environment } {
  const filesIn = (one: string): (Environment | undefined)[] =>
    ['.qwen/.env', '.env'].map((name) => readEnv(join(one, name)));
  const unlessSet = (env: Environment = {}): Environment => only(env, (name) => !place.env[name]);
  const [ofQwen, ofHome] = filesIn(place.home);
  const folders = foldersUp(folder);
  const belowHome = folders.includes(place.home) ? folders.slice(0, folders.indexOf(place.home)) : folders;
  return { own: unlessSet({ ...ofHome, ...ofQwen }), servers: unlessSet(belowHome.flatMap(filesIn).find(Boolean)) };
}

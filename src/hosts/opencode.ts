import { join } from 'node:path';
import { isObject, valueAt } from '../wire/message.js';
import type { Host } from './client.js';
import { ms, SDK_SAYS, wrongType } from './common.js';

export const opencode: Host = {
  id: 'opencode',
  builtOn: 'typescript-sdk',
  label: 'opencode',
  name: /^opencode$/,
  cap: Infinity,
  keys: [['mcp', 'servers'], ['mcp']],
  variables: ['braces'],
  projectFiles: ['.opencode/opencode.jsonc', '.opencode/opencode.json', 'opencode.jsonc', 'opencode.json'],
  unreadFiles: {
    project: ['.opencode/mcp.json', '.opencode/mcp.jsonc'],
    user: ['.config/opencode/mcp.json', '.config/opencode/mcp.jsonc'],
  },
  userFiles: ({ env, home }) => [
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...['jsonc', 'json'].map((type) => join(env.XDG_CONFIG_HOME ?? join(home, '.config'), `opencode/opencode.${type}`)),
    join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode/config.json'),
    ...['jsonc', 'json'].map((type) => join(home, `.opencode/opencode.${type}`)),
  ],
  signs: { name: /opencode/, content: /"command"\s*:\s*\[/ },
  adds: () => ({ OPENCODE: '1' }),
  envField: 'environment',
  fields: ['cwd'],
  ignores: { args: 'Put the arguments in "command".' },
  searchesUp: 'in-repository-or-all',
  quirks: ['command-is-list', 'merges-files'],
  refuses: ['non-text variable', 'file with a bad entry'],
  stopsFor: ['user', 'project'],
  objects: (_name, { type, timeout, enabled }) =>
    type === 'local'
      ? (wrongType({ timeout: isObject(timeout) ? undefined : timeout }, 'number') ?? wrongType({ enabled }, 'boolean'))
      : ['an entry without "type": "local"', 'Write "type": "local".', { set: ['type', 'local'] }],
  objectsToRemote: ({ type }) =>
    type === 'remote'
      ? undefined
      : ['a remote entry without "type": "remote"', 'Write "type": "remote".', { set: ['type', 'remote'] }],
  remote: { fallsBack: true },
  measured: { 'unsupported-version': 'fails', 'byte-order-mark': 'fails', 'dies-on-probe': 'works' },
  timeouts: ({ timeout }) => ({
    start: ms(timeout) ?? ms(valueAt(timeout, 'startup')) ?? 30_000,
    call: ms(valueAt(timeout, 'execution')),
  }),
  says: {
    closed: SDK_SAYS.closed,
    timeout: 'Operation timed out',
    spawn: 'Executable not found in $PATH',
    stray: 'skips the line and carries on',
  },
  errors: {
    config: /Configuration is invalid at|is not valid JSON\(C\)|Ignoring MCP config entry/,
    vague: /Failed to get tools|server unavailable"? key=|message="server unavailable"|local mcp startup failed/,
  },
  restart: 'Restart opencode.',
};

import { join } from 'node:path';
import type { Host } from './client.js';
import { MCP_SERVERS, ms, only, SDK_SAYS } from './common.js';

export const continueDev: Host = {
  id: 'continue',
  label: 'Continue',
  builtOn: 'typescript-sdk',
  keys: MCP_SERVERS,
  variables: ['secrets'],
  projectFiles: ['.continue/mcpServers/*'],
  userFiles: ({ env, home }) =>
    ['config.yaml', 'mcpServers/*'].map((name) => join(env.CONTINUE_GLOBAL_DIR ?? join(home, '.continue'), name)),
  signs: { name: /continue|\.ya?ml$/ },
  passes: ({ env }) => only(env, (name) => /^(?:HOME|USER|LOGNAME|USERPROFILE|USERNAME|PATH)$/i.test(name)),
  drops: /^PATH$/,
  fields: ['cwd'],
  quirks: ['lists-servers'],
  timeouts: (entry) => ({ start: ms(entry.connectionTimeout) ?? 20_000 }),
  says: { ...SDK_SAYS, stray: 'likely skips the line, as the TypeScript SDK does' },
  errors: { config: /Failed to parse (?:block|assistant): / },
  restart: "Reload Continue's config.",
};

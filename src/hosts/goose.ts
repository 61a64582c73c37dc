import { join } from 'node:path';
import type { Host } from './client.js';
import { appFolder, ms } from './common.js';

export const goose: Host = {
  id: 'goose',
  label: 'Goose',
  keys: [['extensions']],
  variables: [],
  projectFiles: [],
  userFiles: (place) => [
    place.env.GOOSE_PATH_ROOT
      ? join(place.env.GOOSE_PATH_ROOT, 'config/config.yaml')
      : place.platform === 'win32'
        ? join(appFolder(place), 'Block/goose/config/config.yaml')
        : join(place.home, '.config/goose/config.yaml'),
  ],
  signs: { name: /goose/ },
  commandField: 'cmd',
  envField: 'envs',
  drops: /^(?:PATH|PYTHONPATH|NODE_OPTIONS|CLASSPATH|LD_LIBRARY_PATH|LD_PRELOAD|TMP)$/,
  fields: ['cwd'],
  switches: ['enabled'],
  objects(_name, fields) {
    const missing = ['type', 'enabled', 'args'].find((key) => !(key in fields));
    return missing
      ? [`an extension without "${missing}"`, 'Give it type: stdio, enabled: true and args, even if that is [].']
      : undefined;
  },
  timeouts: (entry) => ({ start: ms(entry.timeout, 1000) }),
  says: {
    closed: 'process quit before initialization',
    timeout: 'Failed to add extension',
    spawn: 'No such file or directory (os error 2)',
    stray: 'likely skips the line, as the Rust SDK does',
  },
  errors: {
    config: /Skipping malformed extension config/,
    spawn: /Could not run extension command/,
    closed: /process quit before initialization|ProcessExit\(|StdioProcessError|ConnectionClosed\(/,
    vague: /Failed to add extension/,
  },
  remote: { types: { http: 'streamable_http', sse: 'sse' } },
  restart: 'Start a new Goose session.',
};

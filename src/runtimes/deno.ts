import { readFrames } from './node/errors.js';
import { endOfRun, errorsMatching, insertAfter } from './reading.js';
import type { Runtime } from './runtime.js';

export const deno: Runtime = {
  id: 'deno',
  programs: /^deno$/,
  install: { darwin: 'brew install deno', win32: 'winget install DenoLand.Deno', other: 'npm install -g deno' },
  readErrors: (lines) =>
    errorsMatching(lines, /^error: Uncaught (?:\(in promise\) )?(\w+): (.*)/, ([, type, message], at) => {
      const end = endOfRun(lines, Math.min(at + 3, lines.length), /^\s/);
      return { type, message, frames: readFrames(lines.slice(at, end)), span: [at, end], fate: 'fatal' };
    }),
  kinds: { 'missing-argument': ['NotCapable', 'PermissionDenied'] },
  launcher: {
    runs: 'node',
    addOption: (command, option) =>
      option.startsWith('--allow-')
        ? insertAfter(command, command.includes('run') ? /^run$/ : /^deno$/, option)
        : undefined,
  },
};

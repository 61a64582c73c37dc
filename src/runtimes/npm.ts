import { errorAt, insertAfter } from './reading.js';
import type { Runtime, ServerError } from './runtime.js';

const NPM_ERROR = /^npm (?:error|ERR!) ?/;
const BOILERPLATE =
  /^(?:code |path |errno |syscall |command |A complete log|Log files|Lifecycle|workspace|location|\d*\s*$)/;

export const NODE_INSTALL = {
  darwin: 'brew install node',
  win32: 'winget install OpenJS.NodeJS.LTS',
  other: 'sudo apt install nodejs npm',
};

export const npm: Runtime = {
  id: 'npm',
  programs: /^np[mx]$/,
  install: NODE_INSTALL,
  readErrors,
  chatter: /^npm (?:warn|notice|WARN|error|ERR!)/,
  kinds: {
    'package-not-found': ['E404', 'ETARGET', 'ENOTCACHED', 'ENOVERSIONS'],
    'runtime-too-old': ['EBADENGINE'],
    'damaged-cache': ['ENOTEMPTY'],
    'launcher-failed': ['EOVERRIDE', 'EJSONPARSE', 'EBADDEVENGINES', 'EDUPLICATEWORKSPACE'],
    'lock-held': ['EBUSY'],
  },
  advice: {
    'lock-held':
      'npm could not replace a file that another process has open, likely a running copy of this server. Quit every host that starts it, and run its command once in a terminal.',
    'launcher-failed':
      'npx reads the package.json of the folder that it starts in, and that file stopped it. Mend that file, or keep npx away from it with --prefix and a folder that has none',
  },
  launcher: {
    runs: 'node',
    fetches: (command) =>
      command.some((word) => /(?:^|[/\\])(?:npx|bunx)(?:\.cmd|\.exe)?$/.test(word)) &&
      !command.some((word) => /\.[cm]?[jt]s$/.test(word)),
    banner: {
      pattern: /^> \S|^(?:added|removed) \d+ packages?|^up to date/,
      silencer: '--silent',
      variable: { name: 'npm_config_loglevel', value: 'silent' },
    },
    addPackage(command, requirement, program) {
      if (command.some((word) => /^(?:-p|--package)\b/.test(word)))
        return insertAfter(command, /^npx$/, '--package', requirement);
      // With one --package, npx needs the server's own package and program spelled out too.
      const npx = command.findIndex((word) => /(?:^|[/\\])npx(?:\.cmd)?$/.test(word));
      const at = command.findIndex((word, index) => npx !== -1 && index > npx && !word.startsWith('-'));
      const insert = ['--package', requirement, '--package', command[at] ?? '', program ?? ''];
      return at !== -1 && program ? { kind: 'words', at, remove: 1, insert } : undefined;
    },
    mendOptions: (command, code) =>
      code === 'launcher-failed' && !command.includes('--prefix')
        ? insertAfter(command, /^npx$/, '--prefix', '/')
        : code === 'waiting-at-prompt' && !command.some((word) => /^(?:-y|--yes)$/.test(word))
          ? insertAfter(command, /^npx$/, '-y')
          : undefined,
  },
};

export const bunx: Runtime = {
  ...npm,
  id: 'bunx',
  programs: /^bunx$/,
  readErrors: undefined,
  install: { darwin: 'brew install oven-sh/bun/bun', other: 'npm install -g bun' },
};

export const pnpm: Runtime = {
  id: 'pnpm',
  programs: /^pnp[mx]$/,
  install: { other: 'npm install -g pnpm' },
  chatter: /ELIFECYCLE/,
  launcher: {
    runs: 'node',
    fetches: (command) => command.includes('dlx'),
    banner: {
      pattern: /^> \S|^\$ \S|^Progress: resolved|^Packages: \+/,
      silencer: '--silent',
      variable: { name: 'npm_config_reporter', value: 'silent' },
    },
  },
};

export const yarn: Runtime = {
  id: 'yarn',
  programs: /^yarn$/,
  install: { other: 'npm install -g yarn' },
  chatter: /^error Command failed|^info Visit|^warning package\.json/,
  launcher: {
    runs: 'node',
    fetches: (command) => command.includes('dlx'),
    banner: {
      pattern: /^yarn (?:run|node|exec) v\d|^\$ \S|^Done in [\d.]+s/,
      silencer: '--silent',
      variable: { name: 'YARN_SILENT', value: '1' },
    },
  },
};

/** The package managers are Node programs too, so the hook runs in them as well. */
export function isLaunchersOwn(file: string): boolean {
  return /[/\\](?:np[mx]|pnp[mx]|yarn|corepack)(?:$|[/\\](?:bin|lib|dist|node_modules)[/\\])/.test(file);
}

function readErrors(lines: string[]): ServerError[] {
  const own = lines.flatMap((line, at) =>
    NPM_ERROR.test(line) ? [{ at, line, text: line.replace(NPM_ERROR, '') }] : [],
  );
  const said = own.filter(({ text }) => !BOILERPLATE.test(text));
  const [first] = said;
  if (!first) return [];
  const code = own.map(({ text }) => /^code (\w+)/.exec(text)?.[1]).find(Boolean);
  const parts = {
    code,
    message: said.map(({ text }) => text).join('\n'),
    quote: said.slice(0, 3).map(({ line }) => line),
  };
  // A number is the status of the server, which has said why above.
  return [errorAt(lines, first.at, { ...parts, fate: /^\d/.test(code ?? '') ? 'aftermath' : 'fatal' })];
}

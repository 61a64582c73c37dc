import { endOfRun, errorsMatching, insertAfter, QUOTED_LINES } from './reading.js';
import type { Runtime } from './runtime.js';

/** uv's own options go straight after one of these words, and before the package's name. */
const STARTER = /^(?:uvx|run)$/;
const FAILURE =
  /^(?:\s{0,4}× |error: (?=No solution|Failed to |No such file|Project directory|Request failed|No interpreter|The Python request|Distribution not found))(.*)|^(An executable named .* is not provided.*)/;

export const uv: Runtime = {
  id: 'uv',
  programs: /^uvx?$/,
  install: {
    darwin: 'brew install uv',
    win32: 'winget install astral-sh.uv',
    other: 'curl -LsSf https://astral.sh/uv/install.sh | sh',
  },
  readErrors: (lines) =>
    errorsMatching(lines, FAILURE, ([, failure, executable], at) => {
      const end = endOfRun(lines, at + 1, executable ? /./ : /^\s+\S/);
      const quote = lines.slice(at, end).map((line) => line.replace(/^[\s×╰├│─▶]+/, ''));
      const line = quote.slice(0, executable ? 1 : 3).join(' ');
      return {
        message: [failure ?? executable, ...quote.slice(1)].join(' '),
        line,
        quote: quote.slice(0, QUOTED_LINES),
        span: [at, end],
        fate: 'fatal',
      };
    }),
  chatter:
    /^(?:Installed|Resolved|Prepared|Uninstalled|Audited) \d+ packages? in|^ ?Download(?:ing|ed) \S+(?: \([\d.]+[KM]iB\))?$/,
  launcher: {
    runs: 'python',
    fetches: (command) => command.some((word) => /(?:^|[/\\])uvx(?:\.exe)?$/.test(word) || word === 'tool'),
    addPackage: (command, requirement) => insertAfter(command, STARTER, '--with', requirement),
    chooseRuntime: (command, version) => {
      const at = command.findIndex((word) => word === '--python' || word === '-p');
      return at === -1
        ? insertAfter(command, STARTER, '--python', `>=${version}`)
        : { kind: 'words', at: at + 1, remove: 1, insert: [`>=${version}`] };
    },
  },
};

export const pipx: Runtime = {
  id: 'pipx',
  programs: /^pipx$/,
  install: { darwin: 'brew install pipx', win32: 'py -m pip install --user pipx', other: 'sudo apt install pipx' },
  launcher: {
    runs: 'python',
    fetches: () => true,
    addPackage: (command, requirement) => insertAfter(command, /^run$/, '--no-cache', `--pip-args=${requirement}`),
  },
};

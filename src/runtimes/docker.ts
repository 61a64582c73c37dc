import type { Code } from '../model/codes.js';
import type { Change } from '../model/finding.js';
import { errorsMatching, insertAfter } from './reading.js';
import type { Runtime } from './runtime.js';

const SHORT_FLAGS = /^-[dit]{1,3}$/;
/** Only the last letter of a group of Docker's flags can take a value, so the server's own `-dir` is no such group. */
const KEEPS_STDIN = /^-[dtPq]*i[dtPq]*[epuvw]?$|^--interactive/;

export const docker: Runtime = {
  id: 'docker',
  programs: /^(?:docker|podman)$/,
  readErrors: (lines) => errorsMatching(lines, /^docker: (.*)/, ([, message]) => ({ message, fate: 'fatal' })),
  install: {
    darwin: 'brew install --cask docker-desktop',
    win32: 'winget install Docker.DockerDesktop',
    other: 'sudo apt install docker.io',
  },
  chatter: /^(?:Run|See) 'docker /,
  advice: {
    'missing-variable': 'Also add -e NAME for each to docker run, which passes on no variable unless it is named.',
    'connection-failed':
      'In a container, localhost is the container itself: use host.docker.internal for this machine.',
  },
  launcher: { fetches: () => true, mendOptions, passVariables },
};

function passVariables(command: string[], names: string[]): Change | undefined {
  // A Compose file, an env file or --env-host may already pass any of these variables.
  if (command.some((word) => /^(?:compose$|--env-(?:file|host))/.test(word))) return undefined;
  const named = command.map((word) => word.replace(/^(?:--env=|-e=?)/, '').split('=')[0]);
  const words = names.filter((name) => !named.includes(name)).flatMap((name) => ['-e', name]);
  return words.length > 0 ? insertAfter(command, /^(?:run|exec)$/, ...words) : undefined;
}

function mendOptions(command: string[], code: Code): Change | undefined {
  if (command.includes('compose'))
    return code === 'needs-terminal' ? insertAfter(command, /^(?:run|exec)$/, '-T') : undefined;
  const keepsStdin = command.some((word) => KEEPS_STDIN.test(word));
  if (code === 'docker-without-stdin') return keepsStdin ? undefined : insertAfter(command, /^(?:run|exec)$/, '-i');
  const at = command.findIndex((word) => word === '--tty' || (SHORT_FLAGS.test(word) && word.includes('t')));
  const otherFlagKeepsStdin = !command[at]?.includes('i') && keepsStdin;
  return code === 'needs-terminal' && at !== -1
    ? { kind: 'words', at, remove: 1, insert: otherFlagKeepsStdin ? [] : ['-i'] }
    : undefined;
}

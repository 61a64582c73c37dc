// Causes that only macOS has. Each is known from users' reports, and none was seen on a Mac of ours.

import { hostWithId } from '../../../hosts/index.js';
import { PATIENCE } from '../../../model/timing.js';
import type { History } from '../../../record/history.js';
import { errnoOf } from '../../../runtimes/errno.js';
import { shellLine } from '../../../text/shell.js';
import { killedChildOf } from './attempts.js';
import type { Cause } from './cause.js';
import { cause } from './cause.js';

const PROTECTED =
  /(?:\/Users\/[^/\s]+|~)\/(?:Desktop|Documents|Downloads|Library\/(?:Mobile Documents|CloudStorage))(?![\w-])[^'"\n]*/;
const LOCAL_NETWORK = /\b(?:(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+|[\w-]+\.local)\b/;

export const protectedFolder = cause({
  code: 'protected-folder',
  stage: 'command',
  explains: ['permission-denied', 'missing-file', 'missing-module'],
  meaning:
    "macOS protects Desktop, Documents, Downloads and cloud folders, and a desktop host's servers get none of a terminal's grants.",
  remedy:
    'Move it out of that protected folder, and change its path in the entry. Or give the program that runs the server Full Disk Access, under System Settings > Privacy & Security.',
  suggestedBy: ({ error }) => errnoOf(error) === 'EPERM' && isProtected(error.message),
  reason: ({ error }) => `macOS denied it ${PROTECTED.exec(error.message)?.[0]}`,
});

export const localNetwork = cause({
  code: 'local-network',
  stage: 'resources',
  explains: ['connection-failed', 'no-network'],
  liesWithMachine: true,
  meaning: 'macOS keeps the servers of a desktop host from the local network, until it is told otherwise.',
  remedy:
    'If that machine is up, allow the host and the program that runs the server under System Settings > Privacy & Security > Local Network.',
  suggestedBy: ({ error, run }) => errnoOf(error) === 'EHOSTUNREACH' && isLocalNetwork(error.message) && mayBeMac(run),
  reason: ({ error }) => `macOS keeps it from ${LOCAL_NETWORK.exec(error.message)?.[0]}, on the local network`,
});

export const wrongProcessor = cause({
  code: 'wrong-processor',
  stage: 'command',
  liesWithMachine: true,
  meaning: 'The program was built for another processor, as an Intel one is on a Mac without Rosetta.',
  remedy: 'Install its build for this Mac, or install Rosetta: softwareupdate --install-rosetta',
});

export const MAC_CAUSES: Cause[] = [
  protectedFolder,
  localNetwork,
  cause({
    code: 'unsigned-program',
    stage: 'command',
    explains: ['killed-by-signal'],
    meaning: 'macOS kills a program that is unsigned or in quarantine as soon as it starts.',
    remedy:
      'If you trust it, run `xattr -d com.apple.quarantine FILE` and `codesign --force -s - FILE` on the program.',
    shownBy({ run, exit }) {
      const killed = exit?.signal === 'SIGKILL' ? exit : killedChildOf(run);
      const isAtOnce = !run.exchange.lastServerMessage && (exit?.t ?? Infinity) < PATIENCE.request;
      return isMac(run) && isAtOnce && (killed === exit || killedChildOf(run)?.outcome === 'SIGKILL') && killed;
    },
    isInferred: () => true,
    reason: () => 'macOS killed a program that is unsigned or in quarantine',
    fix({ run }, { command }) {
      const file = killedChildOf(run)?.subject ?? command[0] ?? '';
      const steps = [
        ['xattr', '-d', 'com.apple.quarantine', file],
        ['codesign', '--force', '-s', '-', file],
      ];
      return `If you trust that program, run ${steps.map((step) => `\`${shellLine(step)}\``).join(' and then ')}.`;
    },
  }),
  cause({
    code: 'apple-stub',
    stage: 'command',
    liesWithMachine: true,
    meaning: "The program that was started is Apple's stand-in for one that is not installed.",
    remedy: 'Install the real program, or put its full path in the command.',
  }),
  wrongProcessor,
];

export function isProtected(text: string): boolean {
  return PROTECTED.test(text);
}

export function isLocalNetwork(text: string): boolean {
  return LOCAL_NETWORK.test(text);
}

export function isMac({ start }: History): boolean {
  return start.versions.platform.startsWith('darwin');
}

/** A log does not name its operating system, and most users of a host with this quirk are on a Mac. */
function mayBeMac(run: History): boolean {
  const isUnknown =
    run.start.versions.platform === '' && !run.stderr.lines().some(({ text }) => /[A-Z]:\\|\/home\//.test(text));
  return isMac(run) || (isUnknown && hostWithId(run.start.host)?.quirks?.includes('lacks-mac-grants') === true);
}

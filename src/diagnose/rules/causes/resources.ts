import { dirname, isAbsolute } from 'node:path';
import type { Installation } from '../../../model/events.js';
import { settingLabel } from '../../../model/fields.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { baseName, clip } from '../../../text/format.js';
import { utf8Fix } from '../rule.js';
import type { Cause, Failure } from './cause.js';
import { cause, mentions } from './cause.js';
import { askFor, blamedPath, describeMissingPath, fixMissingPath } from './entry-values.js';
import { isMissingSocket } from './network.js';
import { variableOffered } from './variables.js';

// The server ran, and could not get something that it needs from this machine.

/** Each of these phrases names a lock, its file or its owner's process. */
const LOCKED =
  /(?:EEXIST|File exists).{0,200}\.(?:lock|pid)\b|\b(?:could not|cannot|failed to|unable to) (?:set|acquire|obtain|get|take) .{0,40}\block\b|\block(?:file)?\b.{0,60}(?:is held|already held|already exists|being held)|\banother (?:instance|copy)\b|\balready running\W{1,4}(?:with |as )?pid/i;

export const RESOURCE_CAUSES: Cause[] = [
  cause({
    code: 'address-in-use',
    liesWithMachine: true,
    stage: 'resources',
    explains: ['lock-held'],
    meaning: 'A port that the server opens is taken. Clients often start two copies of a server.',
    remedy: 'Stop the other copy, or let this one choose a free port. A stdio server needs no port for MCP itself.',
    shownBy: (failure) =>
      !isBug(failure.error) && failure.attempts.of('listen').find(({ outcome }) => outcome === 'EADDRINUSE'),
    suggestedBy: ({ error }) => /port \d{1,5} is (?:already )?in use/i.test(error.message),
    fix: ({ installation: { holder } }) => holder && stopHolder(holder),
  }),
  cause({
    code: 'lock-held',
    liesWithMachine: true,
    stage: 'resources',
    meaning: 'Another process holds a lock that the server needs. Clients often start two copies of a server.',
    remedy: 'Stop the other copy, or give each its own data folder. Remove the lock file if its owner is gone.',
    explains: ['permission-denied'],
    shownBy: ({ error, installation, run }) =>
      installation.holder && LOCKED.test(error.message) && run.latest('installation'),
    suggestedBy: ({ error }) => LOCKED.test(error.message),
    fix: ({ error, installation: { holder } }) => (holder ? stopHolder(holder) : error.runtime?.advice?.['lock-held']),
  }),
  cause({
    code: 'session-lost',
    stage: 'wire',
    liesWithMachine: true,
    meaning: 'The remote server no longer knows the session that this bridge opened, as happens when it restarts.',
    remedy: 'Reconnect or restart the server in its host. The bridge does not open a new session by itself.',
  }),
  cause({
    code: 'encoding-error',
    stage: 'resources',
    meaning: 'The server met text that its default encoding cannot handle.',
    remedy: 'Read and write UTF-8 explicitly.',

    fix: (_failure, context) => utf8Fix(context, 'encoding-error'),
  }),
  cause({
    code: 'out-of-memory',
    stage: 'resources',
    explains: ['native-crash'],
    meaning: 'The server ran out of memory.',
    remedy: 'Load less at once, or raise the limit.',
  }),
  cause({
    code: 'permission-denied',
    stage: 'resources',
    meaning: 'The server may not use a file or folder. Desktop clients can start it in a read-only folder such as /.',
    remedy: 'Use an absolute path to a place that this user may access.',

    fix(failure, { isAuthor }) {
      const setting = failure.settings.find(
        ({ value }) => /[/\\]/.test(value) && mentions(failure.error.message, value),
      );
      if (setting) return askFor(`Put a place that this user may access in ${settingLabel(setting)}.`, [setting]);
      return isAuthor
        ? undefined
        : 'Give it a place that this user may write to: through its own option for that path, or by starting it in such a folder.';
    },
  }),
  cause({
    code: 'missing-path',
    stage: 'resources',
    explains: ['refused-variable'],
    meaning: 'The server looked for a path that does not exist.',
    remedy:
      "Create it, or correct the path. A relative one depends on the folder that the client starts in, so build it from the script's own location.",
    shownBy: (failure) =>
      blamedPath(failure)
        ? failure.run.latest('settings')
        : quotedFiles(failure).length > 0 && failure.attempts.of('file')[0],
    // Without a hook to show which files the server tried, only its error can name a missing path.
    suggestedBy: ({ error, attempts }) =>
      !attempts.isWatched &&
      /\b(?:file|directory|folder|path)\b.{0,100}[/\\.].{0,100}(?:does not exist|not found)/i.test(error.message),
    requires: ({ error }) => !isMissingSocket(error),
    isInferred: ({ error }) => error.line === '',
    reason(failure) {
      const setting = blamedPath(failure);
      return setting && describeMissingPath(setting);
    },
    fix(failure, { isAuthor, location }) {
      const setting = blamedPath(failure);
      if (setting) return fixMissingPath(setting, failure);
      const name = variableOffered(failure);
      if (name) return `Set ${name} under "env" in the entry, as its output asks. Give any path in full.`;
      // An error of a copy or a move names both paths, and does not say which one is missing.
      const [, source, target] = /'([^'\n]+)' -> '([^'\n]+)'/.exec(failure.error.message) ?? [];
      if (source && target)
        return `It needs both ${source} and the folder ${dirname(target)}. Create the one that is missing.`;
      const quoted = /(?:such file or directory|ENOENT)[^'"]*['"]([^'"\n]+)/i.exec(failure.error.message)?.[1];
      const places = quoted ? [quoted] : quotedFiles(failure);
      const cwd = failure.run.start.cwd || 'the folder that the host starts in';
      if (places.length > 0 && places.every(isAbsolute))
        return `Put the file or folder that it needs at ${places.slice(-2).join(' or at ')}.`;
      if (places.length === 0 && !location && !/[/\\.]\w/.test(failure.error.message))
        return 'Its message does not name the path. See first that each path in its entry exists, and is absolute.';
      return isAuthor
        ? `Build the path from the script's own location, or pass an absolute one: a relative path is looked up from ${cwd}.`
        : `Create ${quoted ?? 'what its message names'}, or start the server in the folder that has it: a relative path is looked up from ${cwd}.`;
    },
  }),
];

function stopHolder({ pid, command, what }: NonNullable<Installation['holder']>): string {
  return `Process ${pid} holds ${what}: ${clip(command, 160)}. If that is a copy of this server that a host left behind, end it with \`kill ${pid}\`.`;
}

/** The files that the server looked for in vain, and that its error names. */
function quotedFiles(failure: Failure): string[] {
  const isNamed = (file: string): boolean =>
    mentions(failure.error.message, baseName(file).includes('.') ? baseName(file) : file);
  return failure.error.isError && !isBug(failure.error)
    ? failure.attempts.missingFiles.filter((file) => baseName(file) !== '.env' && isNamed(file))
    : [];
}

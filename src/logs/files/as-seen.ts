import { existsSync } from 'node:fs';
import type { CheckTarget } from '../../check/target.js';
import type { Place } from '../../hosts/client.js';
import { only } from '../../hosts/common.js';
import type { Entry } from '../../hosts/config/entries.js';
import type { Overrides } from '../../hosts/config/target.js';
import { targetOfEntry } from '../../hosts/config/target.js';
import { failedInHost } from '../../model/answer.js';
import type { HostFailure } from '../../model/events.js';
import { PATIENCE } from '../../model/timing.js';
import type { Launch } from '../../platform/child.js';
import { formatDuration, listed } from '../../text/format.js';
import { MASKED } from '../../text/secrets.js';
import { nameWord, shellLine } from '../../text/shell.js';
import type { HostRun } from './host-run.js';
import { hostRunOf } from './host-run.js';

const NAMES_SHOWN = 5;

/**
 * An entry, started as its host was last seen to start it.
 * For an entry that `fix` has edited, `saved` is the one that ran.
 */
export function targetAsSeen(entry: Entry, place: Place, overrides: Overrides, saved = entry): CheckTarget {
  const guessed = targetOfEntry(entry, place, overrides);
  const hostRun = guessed.launch.remote
    ? undefined
    : hostRunOf(saved, saved === entry ? guessed : targetOfEntry(saved, place, overrides), place);
  if (!hostRun) return guessed;

  const { launch, entryEnv = {} } = guessed;
  const { path, cwd, variables, opensWithInitialize } = hostRun.seen;
  const usesPath = path !== undefined && !path.includes(MASKED) && !('PATH' in entryEnv);
  const choosesFolder = overrides.cwd !== undefined || (entry.file.host.cwdField ?? 'cwd') in entry.fields;
  // A run that worked in another project says nothing of this one.
  const usesFolder =
    cwd !== undefined && cwd !== launch.cwd && !choosesFolder && failedInHost(hostRun) && existsSync(cwd);
  const kept = variables ? only(launch.env, (name) => name in entryEnv || variables.includes(name)) : launch.env;
  const asSeen = { ...launch, cwd: usesFolder ? cwd : launch.cwd, env: usesPath ? { ...kept, PATH: path } : kept };
  const used = [
    usesPath && 'PATH',
    usesFolder && 'folder',
    variables && 'set of variables',
    opensWithInitialize && 'opening',
  ];
  return {
    ...guessed,
    launch: asSeen,
    opensWithInitialize,
    hostRun,
    seenParts: used.filter((part) => typeof part === 'string'),
    hostFailure: failedInHost(hostRun) && !hostRun.isOutdated ? failureIn(hostRun, entry, asSeen) : undefined,
  };
}

function failureIn(run: HostRun, entry: Entry, launch: Launch): HostFailure {
  const { headline, evidence, fix, failedAt, startedAt } = run;
  const record = shellLine(['mcp-doctor', 'record', nameWord(entry.name)]);
  return {
    host: entry.file.host.label,
    headline,
    evidence,
    fix: `${fix ?? ''} If that is done, restart the host. To watch it there: ${record}`.trim(),
    failedAt: failedAt ?? startedAt,
    differences: differencesOf(run, launch),
  };
}

function differencesOf({ tool, seen, failedAt, startedAt }: HostRun, { env }: Launch): string[] {
  const lasted = Date.parse(failedAt ?? startedAt) - Date.parse(startedAt);
  const theirs = (seen.variables ?? []).filter((name) => !env[name] && !name.startsWith('MCP_DOCTOR'));
  return [
    tool && `there it failed in a call of ${tool}`,
    lasted > PATIENCE.request && `there it had run for ${formatDuration(lasted)}`,
    theirs.length > 0 &&
      `the host gave it ${listed(theirs.slice(0, NAMES_SHOWN))}${theirs.length > NAMES_SHOWN ? ' and more' : ''}`,
    !seen.path && "the host's PATH, folder and variables are not known",
    "here it has this terminal's permissions",
  ].filter((clause) => typeof clause === 'string');
}

import { settingsOf } from '../../check/facts/settings.js';
import { targetMask } from '../../check/target.js';
import { whyUnstartable } from '../../check/unstartable.js';
import { placeholdersIn } from '../../diagnose/rules/causes/placeholder.js';
import type { Place } from '../../hosts/client.js';
import { findEntries } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { envKeyOf, isReadOnly, isRemoteEntry, scopeOf, wordsOf } from '../../hosts/config/entries.js';
import { type EntryState, statesOf } from '../../hosts/config/entry-state.js';
import { entryNamer } from '../../hosts/config/naming.js';
import type { Search } from '../../hosts/config/search.js';
import { memberOf, nodeAt } from '../../hosts/config/tree.js';
import { findWrapper } from '../../hosts/config/wrapper.js';
import { HOSTS, OTHER_HOSTS } from '../../hosts/index.js';
import { targetAsSeen } from '../../logs/files/as-seen.js';
import { lastCheckOf } from '../../logs/files/last-check.js';
import { answerFor } from '../../model/answer.js';
import type { Field } from '../../model/events.js';
import { placeholderFix, placeholderProblem } from '../../model/fields.js';
import type { LastRun } from '../../render/status.js';
import { isFailing, type ServerStatus, type Status } from '../../render/status.js';
import { listed } from '../../text/format.js';
import { createMask } from '../../text/secrets.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { filesAbove, otherProjects } from './out-of-sight.js';

/** Reads the status of every configured server from files, and starts none. */
export function statusOf(
  place: Place,
  { host, config, text }: Partial<Search> = {},
  isWanted: (name: string) => boolean = () => true,
): Status {
  const { entries, files, problems, faults } = findEntries({ host, config, text, withUserFiles: true }, place);
  const namer = entryNamer(place, host || config ? undefined : entries);
  const servers = statesOf(
    entries.filter(({ name }) => isWanted(name)),
    files,
    place,
  ).map((state) => serverStatus(state, place, namer));
  const notes = [
    ...filesAbove(host ? [host] : HOSTS, files, place),
    ...(servers.length === 0 ? otherProjects(files) : []),
    ...missingLogNotes(servers),
    OTHER_HOSTS,
  ];
  const isMendable =
    text === undefined &&
    (problems.length > 0 || servers.some(isFailing)) &&
    faults().some(({ edits }) => edits.length > 0);
  const mending = shellLine(['mcp-doctor', 'fix', ...(config === undefined ? [] : ['--config', config])]);
  return { servers, problems, notes, next: isMendable ? mending : nextCommand(servers) };
}

function missingLogNotes(servers: ServerStatus[]): string[] {
  const unrecorded = servers.filter((one) => !one.idle && !one.lastRun && !one.isWrapped);
  const labels = HOSTS.filter(({ id, log }) => !log?.files && unrecorded.some(({ host }) => host === id)).map(
    ({ label }) => label,
  );
  return labels.length > 0
    ? [`There is no log to read from ${listed(labels)}, so only check shows how those start`]
    : [];
}

function serverStatus(
  { entry, reason, overriddenBy, offBy, waitsFor }: EntryState,
  place: Place,
  namer: (entry: Entry) => string[],
): ServerStatus {
  const { name, file, line } = entry;
  const words = wordsOf(entry);
  const target = reason ? undefined : targetAsSeen(entry, place, {});
  const mask = target ? targetMask(target) : createMask(place.env);
  const mayStartLocally = target && !target.isUnstartable && !target.launch.remote;
  const missing = mayStartLocally ? whyUnstartable(target, mask) : undefined;
  const placeholders = target
    ? placeholdersIn({ settings: settingsOf(target.launch, target.entryEnv ?? {}, mask) })
    : [];
  const mistakes = [
    ...placeholders.map((one) => ({
      code: 'placeholder',
      fatal: false,
      problem: placeholderProblem(one),
      fix: placeholderFix([one]),
      file: file.document.path,
      line: lineOfField(entry, one.field),
    })),
    ...(target?.mistakes ?? []).map((one) => (one === entry.blocker ? { ...one, code: 'other-entry' } : one)),
    ...(missing ? [{ code: 'cannot-start', fatal: true, ...missing, file: file.document.path, line }] : []),
  ];
  const lastRun = target?.hostRun && publicPartOf(target.hostRun);
  const checked = target && lastCheckOf(entry);
  const lastCheck = checked && checked.checkedAt >= (lastRun?.failedAt ?? lastRun?.startedAt ?? '') ? checked : null;
  const idleKind = reason ?? waitsFor?.problem ?? (isRemoteEntry(entry) ? 'remote' : null);
  const winner =
    overriddenBy &&
    `overridden by the ${scopeOf(overriddenBy)} entry at ${overriddenBy.file.document.path}:${overriddenBy.line}`;
  return {
    name,
    host: file.host.id,
    scope: scopeOf(entry),
    plugin: file.plugin?.label ?? null,
    file: file.document.path,
    line,
    isWrapped: Array.isArray(words) && findWrapper(words) !== undefined,
    idle: (reason === 'overridden' ? winner : reason) ?? (waitsFor ? `${waitsFor.problem}: ${waitsFor.fix}` : idleKind),
    idleKind,
    offBy: offBy ?? null,
    isWaiting: !reason && waitsFor !== undefined,
    mistakes: mistakes.map(({ code, fatal, problem, fix, file: where, line: at, ...more }) => ({
      code,
      fatal,
      problem: mask(problem),
      fix: fix ?? null,
      file: where,
      line: at,
      canFix:
        !isReadOnly(entry) &&
        (code === 'placeholder' ||
          ('edits' in more && more.edits !== undefined) ||
          ('canFix' in more && more.canFix === true)),
    })),
    lastRun: lastRun ?? null,
    lastCheck,
    answer: answerFor(lastRun, lastCheck?.verdict),
    words: namer(entry),
  };
}

function publicPartOf({ verdict, headline, fix, startedAt, failedAt, isOutdated, file }: LastRun): LastRun {
  return { verdict, headline, fix, startedAt, failedAt, isOutdated, file };
}

function lineOfField(entry: Entry, field: Field): number {
  const member = 'name' in field ? memberOf(nodeAt(entry.launchNode, [envKeyOf(entry)]), field.name) : entry.args;
  return member ? entry.file.document.lineOf(member.keyStart) : entry.line;
}

export function nextCommand(servers: ServerStatus[]): string {
  const hasFatal = ({ mistakes }: ServerStatus, code: string): boolean =>
    mistakes.some((one) => one.fatal && one.code === code);
  const failing = servers.filter(isFailing);
  const canFix = ({ mistakes, lastCheck }: ServerStatus): boolean =>
    mistakes.some((one) => one.canFix && (one.fatal || one.code === 'placeholder')) || lastCheck?.canFix === true;
  const needsManualFix = (one: ServerStatus): boolean =>
    one.mistakes.some(({ fatal }) => fatal) && !canFix(one) && !hasFatal(one, 'stale-wrapper');
  const server =
    failing.find((one) => !needsManualFix(one) && !hasFatal(one, 'other-entry') && !hasFatal(one, 'wrong-file')) ??
    servers.find((one) => !isFailing(one) && !one.idle && canFix(one));
  // What is left has to be mended by hand, and a check then shows whether it was.
  if (!server && failing[0]) return shellLine(['mcp-doctor', 'check', ...failing[0].words]);
  if (!server) return servers.length > 0 ? 'mcp-doctor check' : 'mcp-doctor check -- COMMAND';
  if (hasFatal(server, 'stale-wrapper')) return shellLine(['mcp-doctor', 'wrap', ...server.words]);
  const needsConfigFlag = server.words.length > 1;
  const words = canFix(server)
    ? ['fix', ...server.words]
    : server.lastCheck && server.answer !== 'fails-in-host'
      ? ['check', ...server.words]
      : ['report', needsConfigFlag ? (server.lastRun?.file ?? '') : nameWord(server.name)];
  return shellLine(['mcp-doctor', ...words]);
}

import { existsSync } from 'node:fs';
import { basename, resolve, sep } from 'node:path';
import type { CheckTarget } from '../../check/target.js';
import { targetMask } from '../../check/target.js';
import { diagnose } from '../../diagnose/diagnose.js';
import type { Host, Place } from '../../hosts/client.js';
import { isWithin } from '../../hosts/common.js';
import { findEntries } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { scopeOf } from '../../hosts/config/entries.js';
import { targetOfEntry } from '../../hosts/config/target.js';
import { wrapperOf } from '../../hosts/config/wrapper.js';
import { HOSTS } from '../../hosts/index.js';
import { isFailure } from '../../model/answer.js';
import { CHECK } from '../../model/timing.js';
import { logsNamed, startOfLog } from '../../record/files/find-log.js';
import type { LogFile } from '../../record/files/log-folder.js';
import { defaultLogFolder, slugOf } from '../../record/files/log-folder.js';
import { RecordedRun } from '../../record/files/log-reader.js';
import { serverNameOf } from '../../record/files/server-name.js';
import { MASKED, maskCommand } from '../../text/secrets.js';
import type { LoggedAttempt } from './host-logs.js';
import { findAttempt } from './host-logs.js';

// A run belongs to an entry, and not to a name: another project may have a server of the same name.

export type FoundRun = { startedAt: number; entry?: Entry } & ({ log: LogFile } | { attempt: LoggedAttempt });

const LOGS_OPENED = 30;
const SAME_START_MS = 5000;

/**
 * The newer of what the proxy recorded and what the host logged.
 * The proxy's record is fuller, and starts a moment later.
 */
export function lastRunOfEntry(entry: Entry, target: CheckTarget, place: Place): FoundRun | undefined {
  const [log] = logsOf(entry, target);
  const folders = scopeOf(entry) === 'user' ? [] : [entry.project, entry.file.startedIn];
  const attempt = findAttempt(entry.logName ?? entry.name, hostsOf(entry), place, { folders });
  return newer(log, attempt, entry);
}

/** Some hosts read another's files too. */
function hostsOf({ file: { host, document } }: Entry): Host[] {
  return [host, ...HOSTS.filter((other) => other !== host && other.borrows?.name.test(basename(document.path)))];
}

/** The last run of the entries that have this name here or, where there is none, of anything by that name. */
export function findLastRun(name: string, place: Place): FoundRun | undefined {
  const entries = findEntries({ withUserFiles: true }, place).entries.filter((entry) => entry.name === name);
  const runs = entries.flatMap((entry) => lastRunOfEntry(entry, targetOfEntry(entry, place, {}), place) ?? []);
  const named = logsNamed(defaultLogFolder(), name);
  if (entries.length === 0) return newer(named[0], findAttempt(name, HOSTS, place));
  // An entry that has been edited since still ran here under its name.
  const isHere = (log: LogFile): boolean =>
    entries.some((entry) => scopeOf(entry) === 'user' || isWithin(startOfLog(log)?.cwd ?? sep, entry.project));
  return (
    runs.sort((a, b) => b.startedAt - a.startedAt)[0] ?? newer(named.slice(0, LOGS_OPENED).find(isHere), undefined)
  );
}

/** The folders in which the proxies of the entries here keep their logs. */
export function logFolders(place: Place): string[] {
  const { entries } = findEntries({ withUserFiles: true }, place);
  return [
    ...new Set([
      defaultLogFolder(),
      ...entries.filter(wrapperOf).map((entry) => logFolderOf(entry, targetOfEntry(entry, place, {}))),
    ]),
  ];
}

/** The proxy's record beats the host's log of the same run. A host that logs only a failure does so a timeout later. */
function newer(log: LogFile | undefined, attempt: LoggedAttempt | undefined, entry?: Entry): FoundRun | undefined {
  const logsOnlyFailure = log !== undefined && attempt?.host.log?.logsOnlyFailures === true;
  // A host that refuses a reply may kill the proxy before the proxy has recorded that reply.
  const recordsThatFailure = logsOnlyFailure && attempt.startedAt > log.startedAt && showsFailure(log);
  const sameRunUntil = (log?.startedAt ?? -1) + (recordsThatFailure ? CHECK.patientHostTimeout + SAME_START_MS : 0);
  if (attempt && attempt.startedAt > sameRunUntil) return { attempt, startedAt: attempt.startedAt, entry };
  return log && { log, startedAt: log.startedAt, entry };
}

function showsFailure({ path }: LogFile): boolean {
  const { history, now } = new RecordedRun(path);
  return isFailure(diagnose(history, { now }).verdict);
}

/** The entry here whose run a log records. */
export function entryOfLog(path: string, place: Place): Entry | undefined {
  const { entries } = findEntries({ withUserFiles: true }, place);
  const isNamed = ({ name }: Entry): boolean => basename(path).endsWith(`.${slugOf(name)}.ndjson`);
  return entries
    .filter(isNamed)
    .find((entry) => logsOf(entry, targetOfEntry(entry, place, {})).some((log) => log.path === path));
}

/** The proxy's records of an entry, the newest first. */
export function logsOf(entry: Entry, target: CheckTarget): LogFile[] {
  const { launch } = target;
  const command = maskCommand(launch.command, targetMask(target));
  const wrapper = wrapperOf(entry);
  const name = wrapper ? (wrapper.options.name ?? serverNameOf(command)) : entry.name;
  const isSameWord = (word: string, at: number): boolean =>
    word === command[at] || word.includes(MASKED) || /\*{3}|\$\{/.test(command[at] ?? '');
  const isOwn = (log: LogFile): boolean => {
    const start = startOfLog(log);
    const cwd = start?.cwd ?? sep;
    // A folder that has been deleted, or that the proxy could not name, speaks for no other project.
    const isNowhere = cwd === sep || !existsSync(cwd);
    const isHere = scopeOf(entry) === 'user' || cwd === launch.cwd || isWithin(cwd, entry.project) || isNowhere;
    return isHere && start?.command.length === command.length && start.command.every(isSameWord);
  };
  return logsNamed(logFolderOf(entry, target), name).slice(0, LOGS_OPENED).filter(isOwn);
}

function logFolderOf(entry: Entry, { launch, entryEnv }: CheckTarget): string {
  const logDir = wrapperOf(entry)?.options.logDir;
  return logDir
    ? resolve(launch.cwd, logDir)
    : defaultLogFolder(entryEnv?.[process.platform === 'win32' ? 'USERPROFILE' : 'HOME']);
}

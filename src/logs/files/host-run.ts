import { statSync } from 'node:fs';
import { settingsOf } from '../../check/facts/settings.js';
import type { CheckTarget } from '../../check/target.js';
import { targetMask } from '../../check/target.js';
import { diagnose, diagnoseWithSyntax } from '../../diagnose/diagnose.js';
import type { Place } from '../../hosts/client.js';
import type { Entry } from '../../hosts/config/entries.js';
import { failedInHost } from '../../model/answer.js';
import type { RunStart } from '../../model/events.js';
import type { Diagnosis } from '../../model/finding.js';
import { REAL_DISK } from '../../platform/disk.js';
import { envFileSecrets } from '../../platform/launch-mask.js';
import { startOfLog } from '../../record/files/find-log.js';
import { concludedVerdict } from '../../record/files/log-pruning.js';
import { RecordedRun } from '../../record/files/log-reader.js';
import type { LastRun } from '../../render/status.js';
import { createMask } from '../../text/secrets.js';
import { DISCOVER, INITIALIZE } from '../../wire/methods.js';
import { isRemote, pathIn } from '../attempts.js';
import { changedAt } from './entry-age.js';
import type { FoundRun } from './entry-runs.js';
import { lastRunOfEntry } from './entry-runs.js';
import { rebuildForEntry } from './host-runs.js';

const LARGE_LOG_BYTES = 100_000;
/** A file's time is only so exact, and a host writes its last lines a moment after the failure. */
const SAME_MOMENT_MS = 1000;
const WRITE_DELAY_MS = 5000;

/** An entry's last run in its host, from the proxy's record or else the host's own log. */
export interface HostRun extends LastRun {
  evidence: string;
  /** The tool whose call failed. */
  tool?: string;
  /** How the host was seen to start the server. */
  seen: { path?: string; cwd?: string; variables?: string[]; opensWithInitialize?: boolean };
}

export function hostRunOf(entry: Entry, target: CheckTarget, place: Place): HostRun | undefined {
  try {
    const found = lastRunOfEntry(entry, target, place);
    return found && !('attempt' in found && isRemote(found.attempt)) ? summarise(found, entry, target) : undefined;
  } catch {
    // A damaged log says nothing of its server.
    return undefined;
  }
}

/** A recorded run, with the settings of its entry, which the proxy cannot tell from the rest of its environment. */
export function readRecord(path: string, target: CheckTarget | undefined): RecordedRun {
  const recorded = new RecordedRun(path);
  if (target)
    recorded.history.apply({
      type: 'settings',
      t: 0,
      settings: settingsOf(target.launch, target.entryEnv ?? {}, targetMask(target)),
    });
  return recorded;
}

function summarise(found: FoundRun, entry: Entry, target: CheckTarget): HostRun {
  const file = 'log' in found ? found.log.path : found.attempt.file;
  const where = { startedAt: new Date(found.startedAt).toISOString(), file };
  const { size, mtimeMs } = statSync(file);
  if ('log' in found && concludedVerdict(found.log) === 'healthy' && size > LARGE_LOG_BYTES)
    return {
      ...where,
      verdict: 'healthy',
      headline: 'no fault',
      fix: null,
      evidence: '',
      failedAt: null,
      isOutdated: false,
      seen: seenIn(startOfLog(found.log)),
    };

  const { history, now } =
    'log' in found
      ? readRecord(file, target)
      : { ...rebuildForEntry(found.attempt, entry.name, target, targetMask(target)), now: undefined };
  const {
    verdict,
    headline,
    findings: [cause],
    fix = null,
    failure,
  } = diagnose(history, { now });
  const standing = cause?.repaired ? 'healthy' : verdict;
  const hasComplaint = history.latest('log-outcome')?.complaint !== undefined;
  const saysItFailed = hasComplaint && entry.file.host.log?.logsOnlyFailures === true;
  const failedAt = (verdict === 'inconclusive' ? saysItFailed : failure)
    ? new Date(Math.max(failure?.at ?? 0, found.startedAt)).toISOString()
    : null;
  // A run can go on long after its failure. The times in a log that was copied or restored say nothing of this disk's.
  const isWrittenHere = Math.abs(found.startedAt + history.lastEventAt - mtimeMs) < WRITE_DELAY_MS;
  const failureTime = isWrittenHere && failedAt && 'log' in found ? Date.parse(failedAt) : mtimeMs;
  const opensWithInitialize = history.exchange.opening(INITIALIZE) !== undefined && !history.exchange.opening(DISCOVER);
  return {
    ...where,
    verdict: standing,
    headline,
    fix,
    evidence: cause?.evidence ?? '',
    tool: cause?.tool,
    failedAt,
    isOutdated:
      failedInHost({ verdict: standing, failedAt }) && changedAt(entry, target.launch) > failureTime + SAME_MOMENT_MS,
    seen: 'log' in found ? { ...seenIn(history.start), opensWithInitialize } : { path: pathIn(found.attempt) },
  };
}

function seenIn(start: RunStart | undefined): HostRun['seen'] {
  return { path: start?.path, cwd: start?.cwd, variables: start?.variables };
}

/** The diagnosis of a recorded run, with the lines that its source shows. */
export function diagnoseRecord({ history, now }: RecordedRun): Promise<Diagnosis> {
  const { command, cwd } = history.start;
  const mask = createMask(process.env, [], envFileSecrets({ command, cwd, env: {} }));
  return diagnoseWithSyntax(history, { now, source: { disk: REAL_DISK, mask, search: true } });
}

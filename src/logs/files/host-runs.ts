import type { CheckTarget } from '../../check/target.js';
import { diagnose, diagnoseWithSyntax } from '../../diagnose/diagnose.js';
import { configuredMask } from '../../hosts/config/configured-mask.js';
import { currentPlace, findEntries } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { targetOfEntry } from '../../hosts/config/target.js';
import { TOGETHER } from '../../model/timing.js';
import { REAL_DISK } from '../../platform/disk.js';
import { predictSpawnError } from '../../platform/spawn-problem.js';
import { spawnErrorEvent } from '../../record/files/start-event.js';
import type { DiagnosedRun } from '../../render/report.js';
import type { Mask } from '../../text/secrets.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { UsageError } from '../../text/usage-error.js';
import type { HostAttempt } from '../attempts.js';
import { isRemote, pathIn } from '../attempts.js';
import { isWholeName, rebuildRun } from '../rebuild.js';
import type { ExplainSpawn, RebuiltRun } from '../run-builder.js';
import { type LoggedAttempt, readHostLog } from './host-logs.js';

// The runs of a server that the proxy has not recorded, from its host's own log.

/** Of several servers in one file, picks one that failed, or else one that may have failed. */
export function attemptInFile(file: string): LoggedAttempt | undefined {
  const attempts = readHostLog(file);
  const verdicts = attempts.map((attempt) => diagnose(rebuildRun(attempt, (text) => text).history).verdict);
  const failed = verdicts.findIndex((verdict) => verdict !== 'healthy' && verdict !== 'inconclusive');
  return (
    attempts[failed] ??
    attempts.find(({ notes }) => notes.some(({ sign }) => sign === 'complaint')) ??
    attempts[verdicts.indexOf('inconclusive')] ??
    attempts[0]
  );
}

/** The events of an attempt, with what its entry adds. */
export function rebuildForEntry(
  attempt: HostAttempt,
  name: string | undefined,
  target: CheckTarget | undefined,
  mask: Mask,
): RebuiltRun {
  const path = pathIn(attempt);
  const { plugin } = target ?? {};
  const launch = target && { ...target.launch, env: { ...target.launch.env, ...(path && { PATH: path }) } };
  const errno = launch && predictSpawnError(launch);
  const explainSpawn: ExplainSpawn = () => (launch && errno ? spawnErrorEvent(launch, errno, mask).problem : undefined);
  return rebuildRun(attempt, mask, { name, command: launch?.command, cwd: launch?.cwd, plugin, explainSpawn });
}

export async function diagnoseAttempt(
  attempt: LoggedAttempt,
  name = attempt.server,
  entry = entryNamed(name, attempt),
): Promise<DiagnosedRun> {
  const { host, file, startedAt, earlier } = attempt;
  const check = shellLine(['mcp-doctor', 'check', ...(name && isWholeName(name) ? [nameWord(name)] : [])]);
  if (isRemote(attempt))
    throw new UsageError(`${file} is the log of a remote server, over HTTP. To see how that answers now: ${check}`);
  const target = entry && targetOfEntry(entry, currentPlace(), {});
  const mask = configuredMask(currentPlace());
  const { history, events } = rebuildForEntry(attempt, name, target, mask);
  const diagnosis = await diagnoseWithSyntax(history, {
    source: { disk: REAL_DISK, mask, search: entry !== undefined },
  });
  const hostLog = {
    host: host.label,
    file,
    startedAt: new Date(startedAt).toISOString(),
    blindSpots: `${host.log?.blindSpots} To see the rest: ${check}`,
  };
  const before =
    earlier && diagnosis.verdict === 'healthy'
      ? diagnose(rebuildForEntry(earlier, name, target, mask).history)
      : undefined;
  const endedAt = new Date(earlier?.notes.findLast(({ at }) => at)?.at ?? startedAt).toISOString();
  const earlierFailure =
    before && before.verdict !== 'healthy' && startedAt - Date.parse(endedAt) < TOGETHER.runs
      ? { verdict: before.verdict, summary: before.summary, endedAt, file, command: check }
      : undefined;
  return {
    diagnosis,
    events,
    hostLog,
    earlierFailure,
    config: entry && { file: entry.file.document.path, host: host.id },
  };
}

/** For a configured server with no log anywhere. */
export function whyNoLog(name: string): string | undefined {
  const host = entryNamed(name)?.file.host;
  const reason = host?.log?.files
    ? `${host.label} has not logged a start of "${name}" where we look`
    : `${host?.label} keeps no log that we can read the reason from`;
  return (
    host &&
    `${reason}, and the proxy has recorded no run of it. Start it now, as the host would: ${shellLine(['mcp-doctor', 'check', nameWord(name)])}`
  );
}

function entryNamed(name: string | undefined, attempt?: LoggedAttempt): Entry | undefined {
  return name === undefined
    ? undefined
    : findEntries({ host: attempt?.host, withUserFiles: true }, currentPlace()).entries.find(
        (entry) => entry.name === name,
      );
}

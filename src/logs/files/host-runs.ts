import { diagnose, diagnoseWithSyntax } from '../../diagnose/diagnose.js';
import { configuredMask } from '../../hosts/config/configured-mask.js';
import { currentPlace, findEntries } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { targetOfEntry } from '../../hosts/config/target.js';
import { HOSTS } from '../../hosts/index.js';
import { REAL_DISK } from '../../platform/disk.js';
import type { DiagnosedRun } from '../../render/report.js';
import { capitalize } from '../../text/format.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { UsageError } from '../../usage-error.js';
import { isRemote } from '../attempts.js';
import { doubtAbout } from '../doubt.js';
import { withLead } from '../leads.js';
import { isWholeName, retell } from '../retell.js';
import { findAttempt, type LoggedAttempt, readHostLog } from './host-logs.js';

// The runs of a server that the proxy has not recorded, from its host's own log.

/** The attempt that a file or a name stands for. Of several servers in one file, one that failed, or else may have. */
export function findHostAttempt(target: string, isFile: boolean): LoggedAttempt | undefined {
  if (!isFile) return findAttempt(target, HOSTS, currentPlace());
  const attempts = readHostLog(target);
  const runs = attempts.map((attempt) => ({ attempt, run: retell(attempt, (text) => text) }));
  const failed = runs.find(({ run }) => diagnose(run.history).verdict !== 'healthy');
  return (failed ?? runs.find(({ run }) => run.complaint) ?? runs.find(({ run }) => doubtAbout(run)) ?? runs[0])
    ?.attempt;
}

export async function diagnoseAttempt(
  attempt: LoggedAttempt,
  name = attempt.server,
  entry = entryNamed(name, attempt),
): Promise<DiagnosedRun> {
  const { host, file, startedAt } = attempt;
  if (isRemote(attempt))
    throw new UsageError(
      `${file} is the log of a remote server, over HTTP, and mcp-doctor only examines stdio servers`,
    );
  const { launch } = entry ? targetOfEntry(entry, currentPlace(), {}) : {};
  const mask = configuredMask(currentPlace());
  const run = retell(attempt, mask, {
    name,
    command: launch?.command,
    cwd: launch?.cwd,
  });
  const { history, events } = run;
  const found = await diagnoseWithSyntax(history, {
    source: { disk: REAL_DISK, mask, search: entry !== undefined },
  });
  const diagnosis = withLead(found, attempt, history);
  const check = shellLine(['mcp-doctor', 'check', ...(name && isWholeName(name) ? [nameWord(name)] : [])]);
  const doubt = diagnosis.verdict === 'healthy' ? doubtAbout(run, host.label) : undefined;
  if (doubt) Object.assign(diagnosis, { headline: doubt, summary: `${capitalize(doubt)}.` });
  if (attempt.isFollowed)
    Object.assign(diagnosis, { headline: `${diagnosis.headline}. A later start shows no outcome` });
  const hostLog = {
    host: host.label,
    file,
    startedAt: new Date(startedAt).toISOString(),
    blindSpots: `${host.log?.blindSpots} To see the rest: ${check}`,
    isInconclusive: doubt !== undefined,
  };
  return { diagnosis, events, hostLog, config: entry && { file: entry.file.document.path, host: host.id } };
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

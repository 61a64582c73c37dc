import { statSync } from 'node:fs';
import type { CheckTarget } from '../../check/target.js';
import { diagnose } from '../../diagnose/diagnose.js';
import type { Place } from '../../hosts/client.js';
import type { Entry } from '../../hosts/config/entries.js';
import { logsNamed } from '../../record/files/find-log.js';
import { defaultLogFolder } from '../../record/files/log-folder.js';
import { concludedVerdict } from '../../record/files/log-pruning.js';
import { RecordedRun } from '../../record/files/log-reader.js';
import type { LastRun } from '../../render/status.js';
import type { Mask } from '../../text/secrets.js';
import { isRemote } from '../attempts.js';
import { doubtAbout } from '../doubt.js';
import { retell } from '../retell.js';
import { findAttempt } from './host-logs.js';

/** The newer of what the proxy recorded and what the host logged. The proxy's is fuller, and starts a moment later. */
export function lastRunOf(
  { name, file }: Entry,
  { launch }: CheckTarget,
  place: Place,
  mask: Mask,
): LastRun | undefined {
  const [ours] = logsNamed(defaultLogFolder(), name);
  const attempt = findAttempt(name, [file.host], place);
  const at = (time: number): string => new Date(time).toISOString();
  try {
    if (attempt && !isRemote(attempt) && attempt.startedAt > (ours?.startedAt ?? 0)) {
      const run = retell(attempt, mask, { name, ...launch });
      const { verdict, headline } = diagnose(run.history);
      // Such an attempt shows neither that the server works nor why it does not.
      if (verdict === 'healthy' && doubtAbout(run)) return undefined;
      return { verdict, headline, startedAt: at(attempt.startedAt), file: attempt.file };
    }
    if (!ours) return undefined;
    const isKnownWell = concludedVerdict(ours) === 'healthy' && statSync(ours.path).size > 100_000;
    const recorded = isKnownWell ? undefined : new RecordedRun(ours.path);
    const {
      verdict = 'healthy',
      headline = 'no fault',
      findings = [],
    } = recorded ? diagnose(recorded.history, { now: recorded.now }) : {};
    return {
      verdict: findings[0]?.repaired ? 'healthy' : verdict,
      headline,
      startedAt: at(ours.startedAt),
      file: ours.path,
    };
  } catch {
    // A damaged log says nothing of its server.
    return undefined;
  }
}

import { statSync } from 'node:fs';
import type { CheckTarget } from '../../check/target.js';
import { diagnose } from '../../diagnose/diagnose.js';
import type { Place } from '../../hosts/client.js';
import type { Entry } from '../../hosts/config/entries.js';
import { concludedVerdict } from '../../record/files/log-pruning.js';
import { RecordedRun } from '../../record/files/log-reader.js';
import type { LastRun } from '../../render/status.js';
import type { Mask } from '../../text/secrets.js';
import { isRemote } from '../attempts.js';
import { lastRunOfEntry } from './entry-runs.js';
import { rebuildForEntry } from './host-runs.js';

const LARGE_LOG_BYTES = 100_000;

/** How an entry's last run went, in a line. */
export function lastRunOf(entry: Entry, target: CheckTarget, place: Place, mask: Mask): LastRun | undefined {
  try {
    const found = lastRunOfEntry(entry, target, place);
    if (!found || ('attempt' in found && isRemote(found.attempt))) return undefined;
    const where = {
      startedAt: new Date(found.startedAt).toISOString(),
      file: 'log' in found ? found.log.path : found.attempt.file,
    };
    if ('log' in found && concludedVerdict(found.log) === 'healthy' && statSync(found.log.path).size > LARGE_LOG_BYTES)
      return { verdict: 'healthy', headline: 'no fault', fix: null, ...where };
    const run =
      'log' in found
        ? new RecordedRun(found.log.path)
        : { ...rebuildForEntry(found.attempt, entry.name, target, mask), now: undefined };
    const { verdict, headline, findings, fix = null } = diagnose(run.history, { now: run.now });
    return { verdict: findings[0]?.repaired ? 'healthy' : verdict, headline, fix, ...where };
  } catch {
    // A damaged log says nothing of its server.
    return undefined;
  }
}

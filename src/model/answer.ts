// The one answer for a server, from its host's last run and our last check. All commands give the same.
import type { Verdict } from './finding.js';

export const ANSWER_MEANINGS = {
  unknown: 'not run yet',
  healthy: 'healthy',
  'works-here': 'works here',
  'mended-here': 'mended here, not yet seen in the host',
  'fails-in-host': 'works here, fails in the host',
  failing: 'failing',
};

export type ServerAnswer = keyof typeof ANSWER_MEANINGS;

/** Most clients skip stray text, and only the host can sign in. */
export function isFailure(verdict: Verdict | undefined): boolean {
  return verdict !== undefined && !['healthy', 'stray-output', 'inconclusive', 'needs-sign-in'].includes(verdict);
}

/** A host may log that a start failed, and nothing that gives a verdict. */
export function failedInHost({ verdict, failedAt }: { verdict: Verdict; failedAt: string | null }): boolean {
  return isFailure(verdict) || (verdict === 'inconclusive' && failedAt !== null);
}

/** `check` is the verdict of a check that came after `run`. A pass never clears a failure that only the host saw. */
export function answerFor(
  run: { verdict: Verdict; failedAt: string | null; isOutdated: boolean } | null | undefined,
  check: Verdict | undefined,
): ServerAnswer {
  if (isFailure(check)) return 'failing';
  const hasPassed = check === 'healthy' || check === 'stray-output';
  if (!run || !failedInHost(run)) return run?.verdict === 'healthy' ? 'healthy' : hasPassed ? 'works-here' : 'unknown';
  if (!hasPassed) return 'failing';
  return run.isOutdated ? 'mended-here' : 'fails-in-host';
}

import type { Verdict } from '../model/finding.js';
import type { Candidate } from './rules/rule.js';

/** Where nothing stopped the client, the worst violation gives the verdict. */
const WORST_FIRST: Verdict[] = [
  'line-merge',
  'bad-framing',
  'protocol-error',
  'no-response',
  'stray-output',
  'healthy',
];

/**
 * Puts what stopped the client first, and warnings last. Of several runs of one check, an earlier run comes first.
 * The first is the cause, unless its verdict is `healthy`.
 */
export function rank(candidates: Candidate[]): Candidate[] {
  const runs = [...new Set(candidates.map(({ run }) => run))];
  const inOrder = (a: Candidate, b: Candidate): number => runs.indexOf(a.run) - runs.indexOf(b.run) || a.at - b.at;
  const stopping = candidates
    .filter(({ stops }) => stops)
    .sort((a, b) => Number(wasGotOver(a, candidates)) - Number(wasGotOver(b, candidates)) || inOrder(a, b));
  const others = candidates
    .filter(({ stops, isLooseEnd, explainsCause }) => !stops && !explainsCause && !(isLooseEnd && stopping.length > 0))
    .sort(
      (a, b) =>
        WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict) ||
        (a.verdict === 'healthy' ? 0 : inOrder(a, b)),
    );
  return [...stopping, ...others].toSpliced(1, 0, ...candidates.filter(({ explainsCause }) => explainsCause));
}

/** A crash is never hidden by a timeout, or by another fault after which the client went on. */
function wasGotOver({ run, verdict, at }: Candidate, all: Candidate[]): boolean {
  const hasCrashed = all.some((other) => other.run === run && other.verdict === 'server-exited');
  const wentOn = verdict === 'no-response' || (run.exchange.lastRequest?.at ?? 0) > at;
  return hasCrashed && verdict !== 'server-exited' && verdict !== 'spawn-failed' && wentOn;
}

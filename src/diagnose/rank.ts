import type { Basis } from '../model/evidence.js';
import type { Verdict } from '../model/finding.js';
import type { History } from '../record/history.js';
import type { Candidate } from './rules/rule.js';
import { STAGES } from './rules/rule.js';

const FIRMEST_FIRST: Basis[] = ['experiment', 'fact', 'phrase'];
/** Where nothing stopped the client, the worst violation gives the verdict. */
const WORST_FIRST: Verdict[] = [
  'line-merge',
  'bad-framing',
  'protocol-error',
  'no-response',
  'stray-output',
  'inconclusive',
  'healthy',
];

/**
 * The one place where causes are chosen. It keeps the best explanation of each incident, and puts what stopped the
 * client first and warnings last. The order in which candidates arrive decides nothing.
 */
export function rank(candidates: Candidate[], runs: History[]): Candidate[] {
  const standing = [...new Set(candidates.map((one) => one.incident ?? one))].flatMap(
    (incident) => bestOf(candidates.filter((one) => (one.incident ?? one) === incident)) ?? [],
  );
  const inOrder = (a: Candidate, b: Candidate): number =>
    runs.indexOf(a.run) - runs.indexOf(b.run) || a.at - b.at || byCode(a, b);
  const stopping = standing
    .filter(({ stops }) => stops)
    .sort((a, b) => Number(wasGotOver(a, standing)) - Number(wasGotOver(b, standing)) || inOrder(a, b));
  const hasFault = standing.some(({ verdict }) => verdict !== 'healthy' && verdict !== 'inconclusive');
  // A call whose cause is known needs no warning that it failed.
  const isExplainedCall = (one: Candidate): boolean =>
    one.verdict === 'healthy' &&
    one.tool !== undefined &&
    stopping.some(({ verdict, tool }) => verdict === 'tool-failed' && tool === one.tool);
  const isRepeat = ({ rule, verdict }: Candidate): boolean =>
    verdict === 'inconclusive'
      ? hasFault
      : verdict === 'healthy' && stopping.some((one) => one.rule.code === rule.code);
  const others = standing
    .filter(
      (one) =>
        !one.stops &&
        !one.explainsCause &&
        !(one.isLooseEnd && stopping.length > 0) &&
        !isRepeat(one) &&
        !isExplainedCall(one),
    )
    .sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict) || inOrder(a, b));
  return [...stopping, ...others].toSpliced(
    1,
    0,
    ...standing.filter(({ explainsCause }) => explainsCause).sort((a, b) => byStrength(a, b) || inOrder(a, b)),
  );
}

/** The best explanation of one incident. If two causes tie, only a fallback can stand. */
function bestOf(rivals: Candidate[]): Candidate | undefined {
  const explains = (one: Candidate, other: Candidate): boolean =>
    one.explains?.includes(other.rule.code) === true && (other.basis !== 'experiment' || one.basis === 'experiment');
  const isSymptom = (one: Candidate): boolean => rivals.some((other) => explains(other, one) && !explains(one, other));
  const [best, ...rest] = rivals.filter((one) => !one.isFallback && !isSymptom(one)).sort(byStrength);
  const isTie =
    best !== undefined && rest.some((next) => next.rule.code !== best.rule.code && byStrength(best, next) === 0);
  return (isTie ? undefined : best) ?? rivals.find(({ isFallback }) => isFallback);
}

function byStrength(a: Candidate, b: Candidate): number {
  const stageOf = ({ stage = 'code' }: Candidate): number => STAGES.indexOf(stage);
  return (
    FIRMEST_FIRST.indexOf(a.basis) - FIRMEST_FIRST.indexOf(b.basis) ||
    Number(a.isAttempt) - Number(b.isAttempt) ||
    Number(a.isNearby ?? 0) - Number(b.isNearby ?? 0) ||
    stageOf(a) - stageOf(b)
  );
}

/** The code only orders separate findings, and never decides the choice of a cause. */
function byCode(a: Candidate, b: Candidate): number {
  return a.rule.code.localeCompare(b.rule.code, 'en');
}

/** A crash is never hidden by a timeout, or by another fault after which the client went on. */
function wasGotOver({ run, verdict, at }: Candidate, all: Candidate[]): boolean {
  const hasCrashed = all.some((other) => other.run === run && other.verdict === 'server-exited');
  const wentOn = verdict === 'no-response' || verdict === 'tool-failed' || (run.exchange.lastRequest?.at ?? 0) > at;
  return hasCrashed && verdict !== 'server-exited' && verdict !== 'spawn-failed' && wentOn;
}

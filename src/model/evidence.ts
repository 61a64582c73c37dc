import type { RunEvent, TrackedRequest } from './events.js';

/** What a finding rests on: a second run with one thing changed, something observed, or only words. */
export type Basis = 'experiment' | 'fact' | 'phrase';

/** The type, code or errno of an exception that a runtime's reader has parsed. */
export interface ErrorField {
  type: 'error-field';
  value: string;
}

/** A write that the syntax tree of the server's source shows. */
interface InSource {
  type: 'source';
}

/** Bytes on the wire, how a process ended, what a hook saw, the disk or an HTTP status. Stderr is only text. */
export type Observation =
  Exclude<RunEvent, { type: 'stderr' | 'log-outcome' }> | TrackedRequest | ErrorField | InSource;

/** A rule hands in its evidence, and never says how firm it is. Any string counts as a phrase. */
export type Evidence = Observation | string;

export function basisOf(evidence: Evidence): Basis {
  if (typeof evidence === 'string') return 'phrase';
  if (!('type' in evidence)) return 'fact';
  const isTriedGap = evidence.type === 'environment-gap' && !evidence.isUntried;
  return ['experiment', 'endpoint', 'retrial'].includes(evidence.type) || isTriedGap ? 'experiment' : 'fact';
}

/** A failed attempt is weaker evidence, since the server may have recovered from it. */
export function isAttempt(evidence: Evidence): boolean {
  return typeof evidence === 'object' && 'type' in evidence && evidence.type === 'attempt';
}

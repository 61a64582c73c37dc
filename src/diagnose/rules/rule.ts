import type { Code } from '../../model/codes.js';
import type { Installation } from '../../model/events.js';
import type { Basis, Evidence } from '../../model/evidence.js';
import { basisOf, isAttempt } from '../../model/evidence.js';
import type {
  AffectedClient,
  Change,
  Effect,
  Exhibit,
  Finding,
  Fix,
  Goal,
  Location,
  Site,
  Verdict,
} from '../../model/finding.js';
import type { History } from '../../record/history.js';
import { runtimesOf } from '../../runtimes/index.js';
import type { Runtime, StdoutUse } from '../../runtimes/runtime.js';

/** One cause: what it means, how it is worded and how it is fixed. Its group detects it. */
export interface Rule<Facts = unknown> {
  code: Code;
  meaning: string;
  /** The fix in general, for `explain`, the docs, and where nothing fits better. */
  remedy: string;
  /** Only a change to the server's code cures the fault, so a reader who is not the author needs other advice. */
  needsAuthor?: boolean;
  /** Whether the fault lies with the machine or in the entry, which decides whether a plugin's user can cure it. */
  liesWithMachine?: boolean;
  liesInEntry?: boolean;
  /** Even as a warning, this rule keeps a server that passes from being called healthy. */
  castsDoubt?: boolean;
  word?(facts: Facts, context: FindingContext<Facts>): Words;
  fix?(facts: Facts, context: FindingContext<Facts>): Fix | string | undefined;
}

/** Causes that are detected together. */
export interface RuleGroup {
  title: string;
  rules: Rule<never>[];
  /** `now` is the end of the run, or the present if it is still going. */
  detect(run: History, now: number, isLive: boolean): Candidate[];
}

/** The parts of a start, in order. A fault in an earlier one gives the symptoms of a later one, and not the reverse. */
export const STAGES = ['command', 'wire', 'loading', 'settings', 'resources', 'code'] as const;
export type Stage = (typeof STAGES)[number];

/** What a rule proposes: a code, its facts, what it rests on and a site. The ranker decides whether it stands. */
export interface Candidate<Facts = unknown> {
  rule: Rule<Facts>;
  facts: Facts;
  run: History;
  /** The basis follows from the type of the evidence. */
  basis: Basis;
  /** The evidence is something that the server tried, and may have got over. */
  isAttempt: boolean;
  /** Candidates with the same incident, such as one exit, are rival explanations. Only one of them stands. */
  incident?: unknown;
  stage?: Stage;
  /** The rivals that are only symptoms of this one. */
  explains?: Code[];
  /** A fallback names no cause, and stands only where no rival does. */
  isFallback?: boolean;
  /** The matching text is near the error, and not in it. */
  isNearby?: boolean;
  /** The candidate holds only if its site can be resolved to a line. */
  needsLine?: boolean;
  /** With `needsLine`, the candidate is also dropped if the source of that line matches this pattern. */
  unlessLine?: RegExp;
  site?: Site;
  /** Where the server was when it stopped answering, which is shown whatever the cause. */
  stuckAt?: Site;
  /** A warning has the verdict `healthy`. */
  verdict: Verdict;
  at: number;
  /** A client cannot go on as if nothing had happened. */
  stops: boolean;
  effect: Effect;
  request?: Finding['request'];
  /** The tool that was called. A fault in another tool is another finding. */
  tool?: string;
  /** The stray text that the candidate is about. Text from one place is one finding, whatever its codes. */
  text?: string;
  /** Tells the candidate from others with the same code and no site. */
  key?: string;
  /** The facts are certain, and that they are the cause is inferred. A phrase is always only likely. */
  likely?: boolean;
  count?: number;
  repairable?: boolean;
  repaired?: boolean;
  clients?: AffectedClient[];
  /** The candidate says why the cause came about, and its fix replaces the cause's. */
  explainsCause?: boolean;
  /** Nothing shows that the fault can happen, so it does not fail --strict. */
  isNote?: boolean;
  /** The candidate is reported only where nothing stopped the client. */
  isLooseEnd?: boolean;
}

/** What is known once a candidate has been located. */
export interface FindingContext<Facts = unknown> {
  run: History;
  command: string[];
  location: Location | undefined;
  /** The use of stdout on the located line, and the full path of its file. */
  use: (StdoutUse & { file: string }) | undefined;
  /** The language of the located file, or else of the error or the command. */
  language: Runtime | undefined;
  launcher: Runtime | undefined;
  installation: Installation;
  /** Whether the reader can edit the code at fault. */
  isAuthor: boolean;
  isLikely: boolean;
  count: number;
  /** The facts of the other candidates that turned out to have the same site. */
  others: Facts[];
}

export interface Words {
  /** The answer in a few words, starting in lower case. */
  headline?: string;
  summary?: string;
  message?: string;
  evidence?: string;
  exhibit?: Exhibit;
  /** Replaces the usual words for the finding's effect on a client. */
  effectNote?: string;
}

export type Details = Partial<Omit<Candidate, 'rule' | 'facts' | 'run' | 'basis' | 'isAttempt'>>;

/** Makes a candidate, which is a warning unless `details` says otherwise. */
export function raise<Facts>(
  rule: Rule<Facts>,
  run: History,
  facts: Facts,
  evidence: Evidence,
  details: Details = {},
): Candidate {
  return {
    rule,
    facts,
    run,
    basis: basisOf(evidence),
    isAttempt: isAttempt(evidence),
    verdict: 'healthy',
    at: run.lastEventAt,
    stops: false,
    effect: 'none',
    ...details,
  };
}

export function fixWith(text: string, ...changes: (Change | undefined)[]): Fix {
  return { text, changes: changes.filter((change) => change !== undefined) };
}

/** The edit to the located line that achieves `goal`, if the line's language has one. */
export function editFor({ use }: FindingContext<unknown>, goal: Goal): Change | undefined {
  const edits = use?.edits[goal];
  return use && edits ? { kind: 'source', file: use.file, edits } : undefined;
}

/** A fix in the terms of the server's own language or launcher. */
export function adviceFor(
  { language, launcher, command }: FindingContext<unknown>,
  code: Code | 'child-output',
): string | undefined {
  return [language, launcher, ...runtimesOf(command)].map((runtime) => runtime?.advice?.[code]).find(Boolean);
}

export function utf8Fix(context: FindingContext<unknown>, code: Code): Fix | undefined {
  const advice = adviceFor(context, code);
  const variables = Object.entries(context.language?.language?.utf8Variables ?? {});
  return advice === undefined
    ? undefined
    : fixWith(advice, ...variables.map(([name, value]): Change => ({ kind: 'variable', name, value })));
}

import type { ServerAnswer } from '../model/answer.js';
import type { RunEvent } from '../model/events.js';
import type { Diagnosis, Verdict } from '../model/finding.js';
import type { LastRun } from './status.js';

export const FORMATS = ['text', 'json', 'markdown', 'junit', 'html', 'sarif'] as const;
export type Format = (typeof FORMATS)[number];

export interface DiagnosedRun {
  diagnosis: Diagnosis;
  events: RunEvent[];
  /** The options of `check` that repeat this run, with secrets masked. */
  checkFlags?: string[];
  /** The entry that the server came from, for a check of config files. */
  config?: { file: string; host: string };
  /** The arguments that select that entry in a command, and whether the host may replace its file. */
  entryWords?: string[];
  isReadOnly?: boolean;
  isRemote?: boolean;
  earlierFailure?: EarlierFailure;
  /** For a check of an entry: its last run in the host, the launch parts taken from that run, and the joint answer. */
  inHost?: { host: string; run?: LastRun; seenParts?: string[]; answer: ServerAnswer };
  /** The host's own log that the run was read from. */
  hostLog?: { host: string; file: string; startedAt: string; blindSpots: string };
  /** --exercise was given. */
  isExercised?: boolean;
  /** --tools was given. */
  showsTools?: boolean;
  /** A warning counts as a failure. */
  isStrict?: boolean;
  /** The call of `fix` that would try the cause's fix. */
  fixCommand?: string;
}

/** A failed run of the same server, shortly before one that is doing well. */
export interface EarlierFailure {
  verdict: Verdict;
  summary: string;
  endedAt: string;
  file: string;
  /** The command that shows the failed run. */
  command: string;
}

export interface SkippedEntry {
  name: string;
  file: string;
  reason: string;
}

/** What every format is drawn from. */
export interface Report {
  runs: DiagnosedRun[];
  skipped?: SkippedEntry[];
  /** Config files that could not be read. */
  problems?: string[];
  /** Under --strict, a server that was named could not be checked. */
  missesNamed?: boolean;
  /** Each server's line has been shown already, as it came. */
  wasListed?: boolean;
  /** The repository's root, to which SARIF paths are relative. */
  repository?: string;
}

/** Where the report will be read. */
export interface View {
  /** The width in columns. */
  width: number;
  isTerminal: boolean;
  home: string;
}

export function hasFailed({ diagnosis, isStrict = false }: DiagnosedRun): boolean {
  return (
    (diagnosis.verdict !== 'healthy' && diagnosis.verdict !== 'needs-sign-in') ||
    (isStrict && diagnosis.findings.some(({ isWaived }) => !isWaived))
  );
}

export function failsAnywhere(run: DiagnosedRun): boolean {
  return hasFailed(run) || run.inHost?.answer === 'fails-in-host';
}

export function exitStatusOf({ runs, problems = [], missesNamed }: Report): number {
  if (runs.some(hasFailed) || missesNamed) return 1;
  return problems.length > 0 ? 2 : 0;
}

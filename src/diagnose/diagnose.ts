import type { Diagnosis } from '../model/finding.js';
import type { History } from '../record/history.js';
import { type Disk, NO_DISK } from '../runtimes/runtime.js';
import type { Mask } from '../text/secrets.js';
import { type Located, Locator } from './locate/locate.js';
import { firstOfEachGroup, mergeAlike } from './merge.js';
import { rank } from './rank.js';
import { RULE_GROUPS } from './rules/index.js';
import type { Candidate } from './rules/rule.js';
import { summarise } from './summarise.js';
import { type Worded, word } from './word.js';

export interface DiagnoseOptions {
  /** The present time, for a run that is still going. Without `now`, a run that has no end was cut off. */
  now?: number;
  /** Further starts of the same server, by the same check. */
  further?: History[];
  /** Without `source`, no file is read. */
  source?: { disk: Disk; mask: Mask; search: boolean };
}

/** Each kind of finding is sampled, so only a server that does everything wrong reaches this limit. */
const MAX_CANDIDATES = 100;

/** The one diagnosis, whichever command is running: detect, rank, locate, choose the fix, word it. */
export function diagnose(run: History, options: DiagnoseOptions = {}): Diagnosis {
  const locator = locatorFor(run, options);
  return conclude(
    run,
    detect(run, options).map((candidate) => locator.locate(candidate, options.source?.search ?? false)),
    options,
    locator,
  );
}

/** Like `diagnose`, with the lines and edits that only syntax trees give. `more` finds what the run did not show. */
export async function diagnoseWithSyntax(
  run: History,
  options: DiagnoseOptions,
  more?: (locator: Locator) => Promise<Candidate[]>,
): Promise<Diagnosis> {
  const locator = locatorFor(run, options);
  const candidates = [...detect(run, options), ...((await more?.(locator)) ?? [])];
  return conclude(
    run,
    await Promise.all(candidates.map((candidate) => locator.locateInSyntax(candidate))),
    options,
    locator,
  );
}

/** Words one candidate as if it were the cause. */
export function describe(candidate: Candidate, options: DiagnoseOptions): Worded {
  const located = locatorFor(candidate.run, options).locate(candidate, options.source?.search ?? false);
  return word({ ...located, count: candidate.count ?? 1, others: [] });
}

/** The candidates that stand, with the cause first. */
export function detect(run: History, options: DiagnoseOptions = {}): Candidate[] {
  const { now, further = [] } = options;
  const runs = [run, ...further];
  const proposed = runs.flatMap((one) =>
    RULE_GROUPS.flatMap((group) => group.detect(one, now ?? one.lastEventAt, now !== undefined)),
  );
  const holds = (one: Candidate): boolean => {
    const location = one.needsLine ? locatorFor(run, options).locate(one, false).location : undefined;
    return !one.needsLine || (location !== undefined && !one.unlessLine?.test(location.source ?? ''));
  };
  return rank(proposed.filter(holds), runs).slice(0, MAX_CANDIDATES);
}

function conclude(
  run: History,
  located: Located[],
  { further = [] }: DiagnoseOptions,
  { project }: Locator,
): Diagnosis {
  const all = mergeAlike(located);
  const shown = firstOfEachGroup(all);
  return {
    ...summarise(run, shown.map(word), further),
    script: project.script,
    findingsNotShown: all.length - shown.length,
  };
}

function locatorFor(run: History, { source }: DiagnoseOptions): Locator {
  return new Locator(run, source?.disk ?? NO_DISK, source?.mask ?? ((text) => text));
}

import type { Diagnosis } from '../model/finding.js';
import type { History } from '../record/history.js';
import { type Disk, NO_DISK } from '../runtimes/runtime.js';
import type { Mask } from '../text/secrets.js';
import { type Located, Locator } from './locate/locate.js';
import { mergeAlike } from './merge.js';
import { rank } from './rank.js';
import { FAMILIES } from './rules/index.js';
import type { Detection } from './rules/rule.js';
import { summarise } from './summarise.js';
import { type Worded, word } from './word.js';

export interface DiagnoseOptions {
  /** Given for a run that is still going. One that is not, and has no end, was cut off. */
  now?: number;
  /** Further starts of the same server, by the same check. */
  further?: History[];
  /** Without this no file is read. */
  source?: { disk: Disk; mask: Mask; search: boolean };
}

/** Each kind of finding is sampled, so this is only reached by a server that does everything wrong. */
const MAX_DETECTIONS = 100;

/** The one diagnosis, whichever command is running: detect, rank, locate, choose the fix, word it. */
export function diagnose(run: History, options: DiagnoseOptions = {}): Diagnosis {
  const locator = locatorFor(run, options);
  return conclude(
    run,
    detect(run, options).map((detection) => locator.locate(detection, options.source?.search ?? false)),
    options,
    locator,
  );
}

/** The same, with the lines and edits that only syntax trees give. `more` finds what the run did not show. */
export async function diagnoseWithSyntax(
  run: History,
  options: DiagnoseOptions,
  more?: (locator: Locator) => Promise<Detection[]>,
): Promise<Diagnosis> {
  const locator = locatorFor(run, options);
  const detections = [...detect(run, options), ...((await more?.(locator)) ?? [])];
  return conclude(
    run,
    await Promise.all(detections.map((detection) => locator.locateInSyntax(detection))),
    options,
    locator,
  );
}

/** One detection in words, as if it were the cause. */
export function describe(detection: Detection, options: DiagnoseOptions): Worded {
  const located = locatorFor(detection.run, options).locate(detection, options.source?.search ?? false);
  return word({ ...located, count: detection.count ?? 1, others: [] });
}

export function detect(run: History, { now, further = [] }: DiagnoseOptions = {}): Detection[] {
  const found = [run, ...further].flatMap((one) =>
    FAMILIES.flatMap((family) => family.detect(one, now ?? one.lastEventAt, now !== undefined)),
  );
  return rank(found).slice(0, MAX_DETECTIONS);
}

function conclude(
  run: History,
  located: Located[],
  { further = [] }: DiagnoseOptions,
  { project }: Locator,
): Diagnosis {
  return { ...summarise(run, mergeAlike(located).map(word), further), script: project.script };
}

function locatorFor(run: History, { source }: DiagnoseOptions): Locator {
  return new Locator(run, source?.disk ?? NO_DISK, source?.mask ?? ((text) => text));
}

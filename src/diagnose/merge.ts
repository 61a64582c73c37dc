import type { Located } from './locate/locate.js';
import { FAMILIES } from './rules/index.js';
import type { Detection, Family } from './rules/rule.js';

export interface Merged extends Located {
  count: number;
  /** The facts of those that were merged into it. */
  others: unknown[];
}

const MAX_PER_FAMILY = 50;

/** Findings differ by code and site. The first of each stands for the rest. */
export function mergeAlike(ranked: Located[]): Merged[] {
  const byKey = new Map<string, Merged>();
  for (const located of ranked) {
    const { detection } = located;
    const first = byKey.get(keyOf(located));
    if (!first) byKey.set(keyOf(located), { ...located, count: detection.count ?? 1, others: [] });
    else if (first.detection.run === detection.run && familyOf(first.detection) === familyOf(detection)) {
      first.count += detection.count ?? 1;
      first.others.push(detection.facts);
    }
  }
  const all = [...byKey.values()];
  const before = (at: number): Merged[] =>
    all.slice(0, at).filter(({ detection }) => familyOf(detection) === familyOf((all[at] as Merged).detection));
  return all.filter((_, at) => before(at).length < MAX_PER_FAMILY);
}

function keyOf({ location, isAuthor, detection: { rule, text, tool, key } }: Located): string {
  const place = location && `${location.file}:${location.line}`;
  // To a reader who cannot edit them, the lines of one package's output are all one.
  return place && text !== undefined
    ? isAuthor
      ? place
      : `${location.package}`
    : `${rule.code} ${place ?? tool} ${key}`;
}

function familyOf({ rule }: Detection): Family | undefined {
  return FAMILIES.find(({ rules }) => rules.some(({ code }) => code === rule.code));
}

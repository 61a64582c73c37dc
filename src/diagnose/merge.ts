import type { Located } from './locate/locate.js';
import { RULE_GROUPS } from './rules/index.js';
import type { Candidate, RuleGroup } from './rules/rule.js';

export interface Merged extends Located {
  count: number;
  /** The facts of the candidates that were merged into this one. */
  others: unknown[];
}

const MAX_PER_GROUP = 50;

/** Findings differ by code and site. The first of each stands for the rest. */
export function mergeAlike(ranked: Located[]): Merged[] {
  const byKey = new Map<string, Merged>();
  for (const located of ranked) {
    const { candidate } = located;
    const first = byKey.get(keyOf(located));
    if (!first) byKey.set(keyOf(located), { ...located, count: candidate.count ?? 1, others: [] });
    else if (first.candidate.run === candidate.run && groupOf(first.candidate) === groupOf(candidate)) {
      first.count += candidate.count ?? 1;
      first.others.push(candidate.facts);
    }
  }
  return [...byKey.values()];
}

/** Keeps the first findings of each group of rules. */
export function firstOfEachGroup(all: Merged[]): Merged[] {
  const counts = new Map<RuleGroup | undefined, number>();
  return all.filter(({ candidate }) => {
    const count = (counts.get(groupOf(candidate)) ?? 0) + 1;
    counts.set(groupOf(candidate), count);
    return count <= MAX_PER_GROUP;
  });
}

function keyOf({ location, isAuthor, candidate: { rule, text, tool, key, verdict } }: Located): string {
  // Tools that fail on the same part of the set-up are one finding.
  if (verdict === 'tool-failed') return rule.code;
  const place = location && `${location.file}:${location.line}`;
  // A package's lines of output make one finding, since the reader cannot edit them.
  return place && text !== undefined
    ? isAuthor
      ? place
      : `${location.package}`
    : `${rule.code} ${place ?? tool} ${key}`;
}

function groupOf({ rule }: Candidate): RuleGroup | undefined {
  return RULE_GROUPS.find(({ rules }) => rules.some(({ code }) => code === rule.code));
}

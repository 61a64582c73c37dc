import { readFileSync } from 'node:fs';
import type { Verdict } from '../../model/finding.js';
import { packageFile } from '../../platform/installation.js';
import { UsageError } from '../../text/usage-error.js';

/** The text of a tool's result, or the code of the client's error. */
export type Gets = string | number;

export interface Scenario {
  name: string;
  server: 'hello' | 'notes';
  does: string;
  env: Record<string, string>;
  expect: { parseError: boolean; gets: Gets; getsWithRepair: Gets; verdict: Verdict };
}

export interface Expected {
  parseError: boolean;
  gets: Gets;
  verdict: Verdict;
}

/** The scenarios with these names, or all. */
export function loadScenarios(names: string[]): Scenario[] {
  const all: Scenario[] = JSON.parse(readFileSync(packageFile('scenarios/scenarios.json'), 'utf8'));
  if (names.length === 0) return all;
  return [...new Set(names)].map((name) => {
    const scenario = all.find((candidate) => candidate.name === name);
    if (scenario) return scenario;
    throw new UsageError(`there is no scenario "${name}". These are: ${all.map((known) => known.name).join(', ')}`);
  });
}

/** A repair keeps the verdict, which says what to fix, and spares the client every parse error. */
export function expectedOf({ expect }: Scenario, repair: boolean): Expected {
  return {
    parseError: expect.parseError && !repair,
    gets: repair ? expect.getsWithRepair : expect.gets,
    verdict: expect.verdict,
  };
}

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CAUSES } from '../../src/diagnose/rules/causes/index.js';
import { RULE_GROUPS, RULES } from '../../src/diagnose/rules/index.js';
import { DETECTORS } from '../../src/diagnose/rules/silence/index.js';
import { STRAY_KINDS } from '../../src/diagnose/rules/stray.js';
import { CODES } from '../../src/model/codes.js';

// To cover a code, add a row to its family's file in examples/:
//   'the-code': [makeRun, input that raises it, the nearest input that must not]
const ROWS = Object.values(import.meta.glob('./examples/*.ts', { eager: true, import: 'default' })).flatMap(
  Object.entries,
);

async function findingsOf(makeRun, input) {
  const run = await makeRun(input);
  return (run.diagnosis?.() ?? run).findings;
}

test('every code has one row, with an example and a near miss', () => {
  const whole = ROWS.filter(([, row]) => row.length === 3).map(([code]) => code);
  expect([...RULES.keys()].filter((code) => !whole.includes(code))).toEqual([]);
  expect(ROWS.map(([code]) => code).sort()).toEqual([...RULES.keys()].sort());
});

test('every code in the closed set has a rule', () => {
  expect([...RULES.keys()].sort()).toEqual([...CODES].sort());
});

test.for([1, 2, 3])('shuffling the rules changes no result (seed %i)', async (seed) => {
  const lists = [RULE_GROUPS, CAUSES, DETECTORS, STRAY_KINDS];
  const originals = lists.map((list) => [...list]);
  const results = () =>
    Promise.all(ROWS.flatMap(([, [makeRun, ...inputs]]) => inputs.map((input) => findingsOf(makeRun, input))));
  const before = await results();
  try {
    for (const list of lists)
      list.splice(
        0,
        list.length,
        ...fc.sample(fc.shuffledSubarray([...list], { minLength: list.length }), { seed, numRuns: 1 })[0],
      );
    expect(await results()).toEqual(before);
  } finally {
    for (const [at, list] of lists.entries()) list.splice(0, list.length, ...originals[at]);
  }
});

describe.for(ROWS)('%s', ([code, [makeRun, example, nearMiss]]) => {
  test(`${code} is raised by its example, with a message and a fix`, async () => {
    const findings = await findingsOf(makeRun, example);
    expect(findings.map((finding) => finding.code)).toContain(code);
    const { message, fix, evidence } = findings.find((finding) => finding.code === code);
    expect([message, fix.text]).toEqual([expect.stringMatching(/\w/), expect.stringMatching(/\w/)]);
    expect([message, fix.text, evidence].join('\n')).not.toMatch(/undefined|\[object /);
  });

  test(`${code} is not raised by its near miss`, async () => {
    expect((await findingsOf(makeRun, nearMiss)).map((finding) => finding.code)).not.toContain(code);
  });
});

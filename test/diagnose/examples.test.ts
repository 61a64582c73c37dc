import fc from 'fast-check';
import stripAnsi from 'strip-ansi';
import { describe, expect, test, vi } from 'vitest';
import { CAUSES } from '../../src/diagnose/rules/causes/index.js';
import { RULE_GROUPS, RULES } from '../../src/diagnose/rules/index.js';
import { DETECTORS } from '../../src/diagnose/rules/silence/index.js';
import { STRAY_KINDS } from '../../src/diagnose/rules/stray.js';
import { CODES } from '../../src/model/codes.js';
import { renderRun } from '../../src/render/text.js';

// To cover a code, add a row to its family's file in examples/:
//   'the-code': [makeRun, input that raises it, the nearest input that must not]
const ROWS = Object.values(import.meta.glob('./examples/*.ts', { eager: true, import: 'default' })).flatMap(
  Object.entries,
);

async function diagnosisOf(makeRun, input) {
  const run = await makeRun(input);
  return run.diagnosis?.() ?? run;
}

async function findingsOf(makeRun, input) {
  return (await diagnosisOf(makeRun, input)).findings;
}

// A change of ranking, wording or advice shows in this file's diff. `vitest run -u` renews it.
test('the whole report of each example is as it was', async () => {
  vi.stubEnv('TZ', 'UTC');
  const reports = [];
  for (const [code, [makeRun, example]] of ROWS) {
    const diagnosis = await diagnosisOf(makeRun, example);
    const { verdict, findings } = diagnosis;
    const details = findings.map(
      ({ code: own, basis, likely, fix }) =>
        `${own}: ${basis}${likely ? ', likely' : ''} ${JSON.stringify(fix.changes)}`,
    );
    const text = renderRun({ diagnosis, events: [] }, { width: 100, isTerminal: true, home: '/home/me' });
    reports.push(`######## ${code} (${verdict})\n${details.join('\n')}\n\n${stripAnsi(text)}`);
  }
  await expect(reports.join('\n')).toMatchFileSnapshot('__snapshots__/reports.txt');
});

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

import { describe, expect, test } from 'vitest';
import { RULES } from '../../src/diagnose/rules/index.js';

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

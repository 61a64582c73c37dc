import { expect, test } from 'vitest';
import { json, pythonOf } from '../support/run.js';

test.for([
  ['bare', 'standard-library', []],
  ['sdk2', 'SDK 2.x', ['clean', 'buffered', 'unbuffered', 'noeol', 'long-print', 'stderr']],
  ['sdk1', 'SDK 1.x', ['buffered', 'flush', 'noeol', 'long-print']],
])('the scenarios go as expected on %s', async ([name, runsOn, scenarios], context) => {
  const { report, status } = await json(['replay', '--python', pythonOf(context, name), ...scenarios], {
    env: { PYTHONUNBUFFERED: '1' },
  });
  expect(report.scenarios.filter(({ asExpected }) => !asExpected)).toEqual([]);
  expect([status, report.scenarios.length, report.python.runsOn]).toEqual([
    0,
    scenarios.length || 12,
    expect.stringContaining(runsOn),
  ]);
});

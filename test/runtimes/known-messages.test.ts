import { expect, test } from 'vitest';
import { CAUSES } from '../../src/diagnose/rules/causes/index.js';
import { RUNTIMES } from '../../src/runtimes/index.js';
import { findKnownMessage, WRITERS } from '../../src/runtimes/messages/index.js';

const ROWS = WRITERS.flatMap(({ by, runtime, messages }) => messages.map((row) => [by, row.text, row, runtime]));

/** A reader takes a program's own prefix and an exception's type off a message, so the sample is tried without them too. */
function readingsOf(sample) {
  const starts = [0, ...Array.from(sample.matchAll(/[:\]] |^ +/g), ({ 0: found, index }) => index + found.length)];
  return starts.flatMap((at) => [sample.slice(at), sample.slice(at).replace(/\n */g, ' ')]);
}

test('every row has the code of a cause, since no other rule looks for one', () => {
  const codes = CAUSES.map(({ code }) => code);
  expect(ROWS.map(([, , { code }]) => code).filter((code) => !codes.includes(code))).toEqual([]);
});

test.for(ROWS)('%s: the sample fits "%s"', ([, , row, runtime]) => {
  const involved = RUNTIMES.filter(({ id }) => id === runtime);
  const find = (message) => findKnownMessage(row.code, { message, line: '' }, involved, (one) => one === row);
  expect(readingsOf(row.sample).some(find)).toBe(true);
  expect(find('The till is shut')).toBeUndefined();
});

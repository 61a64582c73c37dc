import { expect, test } from 'vitest';
import { sampleArguments } from '../../src/check/sample-arguments.js';
import { callStep, whyWrong } from '../../src/check/steps.js';

const taking = (a) => ({ type: 'object', properties: { a }, required: ['a'] });
const complaint = (inputSchema, values) => whyWrong(callStep('add', values), { tools: [{ name: 'add', inputSchema }] });

test.for([
  { type: 'string', pattern: '^[A-Z]{3}-\\d{2}$' },
  { type: 'string', default: null },
  { type: 'integer', minimum: 7, multipleOf: 5 },
  { anyOf: [{ type: 'null' }, { type: 'string' }] },
])('a made-up value fits %j', (schema) => {
  expect(complaint(taking(schema), sampleArguments(taking(schema)))).toBeUndefined();
});

test('a call is held to the draft that its schema is in', () => {
  const pair = taking({ type: 'array', prefixItems: [{ type: 'integer' }], items: false });
  expect(complaint(pair, { a: [1] })).toBeUndefined();
  expect(complaint(pair, { a: ['1'] })).toContain('arguments.a.0 must be integer');
});

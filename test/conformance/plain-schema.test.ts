import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPlain } from '../../src/conformance/plain-schema.js';
import { seeded } from '../support/pipeline.js';

const KEYWORDS = 'type title required enum minimum minLength items properties $defs anyOf default'.split(' ');
const { schema } = fc.letrec((tie) => ({
  schema: fc.dictionary(fc.constantFrom(...KEYWORDS), tie('value'), { maxKeys: 2, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('string', 'text', null, true, -1, 1.5, 2, [], ['a'], ['a', 'a']),
    tie('schema'),
    fc.array(tie('schema'), { maxLength: 2 }),
  ),
}));

test('what is plain is valid in the oldest draft and the newest', () => {
  const validators = [new Ajv(), new Ajv2020()];
  fc.assert(
    fc.property(schema.filter(isPlain), (one) => {
      expect(validators.map((ajv) => ajv.validateSchema(one))).toEqual([true, true]);
    }),
    seeded(500),
  );
});

test('what pydantic writes is plain', () => {
  const properties = { a: { anyOf: [{ $ref: '#/$defs/A' }, { type: 'null' }], default: null, title: 'A' } };
  expect(isPlain({ type: 'object', properties, $defs: { A: { enum: ['x'], type: 'string' } } })).toBe(true);
});

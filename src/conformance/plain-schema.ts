import { isObject, type JsonObject } from '../wire/message.js';
import { subschemas } from './subschemas.js';

type Test = (value: unknown) => boolean;

const TYPES: unknown[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const isText: Test = (value) => typeof value === 'string';
const isSchema: Test = (value) => typeof value === 'boolean' || isObject(value);
const isSetOf = (value: unknown, test: Test): value is unknown[] =>
  Array.isArray(value) && value.every(test) && new Set(value).size === value.length;

/** The keywords that schema generators write, each with values that are valid in every draft. */
const KEYWORDS: [string[], Test][] = [
  [['title', 'description', 'format', 'pattern', '$schema', '$ref'], isText],
  [['default', 'const'], () => true],
  [['type'], (value) => TYPES.includes(value)],
  [['required'], (value) => isSetOf(value, isText)],
  [['enum'], (value) => isSetOf(value, isText) && value.length > 0],
  [['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'], Number.isFinite],
  [['minLength', 'maxLength', 'minItems', 'maxItems'], (value) => Number.isInteger(value) && Number(value) >= 0],
  [['items', 'additionalProperties', 'propertyNames'], isSchema],
  [['properties', '$defs'], (value) => isObject(value) && Object.values(value).every(isSchema)],
  [['anyOf', 'oneOf', 'allOf'], (value) => isSetOf(value, isObject) && value.length > 0],
];
const TESTS = new Map(KEYWORDS.flatMap(([keywords, test]) => keywords.map((keyword) => [keyword, test])));

/** Most schemas pass this quick test, which saves a proxy from compiling a meta-schema. */
export function isPlain(root: JsonObject): boolean {
  return subschemas(root).every(([, schema]) =>
    Object.entries(schema).every(([keyword, value]) => TESTS.get(keyword)?.(value)),
  );
}

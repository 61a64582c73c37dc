import { isObject, type JsonObject } from '../wire/message.js';

/** The keywords that hold several schemas, by name or in a list, and those that hold one. */
const GROUPS = ['properties', 'patternProperties', '$defs', 'definitions', 'anyOf', 'oneOf', 'allOf', 'prefixItems'];
const SINGLES = ['items', 'additionalProperties', 'propertyNames', 'contains', 'not', 'if', 'then', 'else'];
const PATH_CHARACTERS = 200;

/** A schema and each one inside it, with its path. The values of `default` and `enum` are data, and are left out. */
export function subschemas(root: JsonObject): [path: string, schema: JsonObject][] {
  const found: [string, JsonObject][] = [['', root]];
  for (const [path, schema] of found) {
    const add = (key: string, part: unknown): unknown =>
      isObject(part) && found.push([`${path.slice(-PATH_CHARACTERS)}.${key}`, part]);
    for (const [key, value] of Object.entries(schema)) {
      if (typeof value !== 'object' || value === null) continue;
      if (GROUPS.includes(key) || (key === 'items' && Array.isArray(value)))
        for (const [name, part] of Object.entries(value)) add(`${key}.${name}`, part);
      else if (SINGLES.includes(key)) add(key, value);
    }
  }
  return found;
}

import { runInNewContext } from 'node:vm';
import type * as Sampler from 'openapi-sampler';
import { subschemas } from '../conformance/subschemas.js';
import { PATIENCE } from '../model/timing.js';
import { loadDependency } from '../text/dependency.js';
import { isObject, type JsonObject, valueAt } from '../wire/message.js';

const OPTIONS = { skipNonRequired: true, quiet: true, maxSampleDepth: 6, enablePatterns: true };
const CLASSES: Record<string, string> = { '\\d': '[0-9]', '\\w': '[a-z]' };
/** The sampler obeys any minimum, however large. */
const HUGE = /"min(?:Items|Length|Properties)":(?:\d{5}|[\d.]+e)|\{\d{5}/;

/** The least arguments that fit a tool's inputSchema, or none where they cannot be made. */
export function sampleArguments(inputSchema: unknown): JsonObject {
  try {
    if (!isObject(inputSchema) || HUGE.test(JSON.stringify(inputSchema))) return {};
    // Most checks make up no arguments, and need not wait for the sampler to load.
    const { sample }: typeof Sampler = loadDependency('openapi-sampler');
    const schema = structuredClone(inputSchema);
    for (const [, part] of subschemas(schema)) simplify(part);
    // A server's regular expression can run for ever, and only a `vm` script can be given a timeout.
    const run = (): unknown => sample(schema, OPTIONS, schema);
    const values = runInNewContext('run()', { run }, { timeout: PATIENCE.pattern });
    return isObject(values) ? values : {};
  } catch {
    return {};
  }
}

/** Rewrites the keywords that the sampler gets wrong into forms that it gets right. */
function simplify(schema: JsonObject): void {
  const { anyOf, multipleOf: step, minimum, exclusiveMinimum } = schema;
  if (schema.default === null) delete schema.default;
  if (schema.type === 'null') schema.const = null;
  if (Array.isArray(anyOf) && valueAt(anyOf[0], 'type') === 'null') anyOf.reverse();
  if (typeof schema.pattern === 'string')
    schema.pattern = schema.pattern.replace(/\[[^\]]{0,200}\]|\\./g, (part) => CLASSES[part] ?? part);
  if (typeof step !== 'number') return;
  if (typeof minimum === 'number') schema.default ??= Math.ceil(minimum / step) * step;
  if (typeof exclusiveMinimum === 'number') schema.default ??= (Math.floor(exclusiveMinimum / step) + 1) * step;
}

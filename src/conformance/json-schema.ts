import { runInNewContext } from 'node:vm';
import type { Ajv, Options, ValidateFunction } from 'ajv';
import { PATIENCE } from '../model/timing.js';
import { loadDependency } from '../text/dependency.js';
import { type JsonObject, textAt } from '../wire/message.js';
import { isPlain } from './plain-schema.js';

export type Draft = keyof typeof COMPILERS;
/** Gives what is wrong with a value, starting with its path below `root`. */
export type Validate = (value: unknown, root: string) => string | undefined;

const COMPILERS = { 'draft-07': 'ajv', '2019-09': 'ajv/dist/2019', '2020-12': 'ajv/dist/2020' };
const instances = new Map<string, Ajv>();

/** MCP reads a schema as 2020-12 unless it declares a draft. Drafts before 07 are read as draft-07. */
export function draftOf(schema: JsonObject): Draft {
  const declared = textAt(schema, '$schema') ?? '';
  return declared.includes('draft-0') ? 'draft-07' : declared.includes('2019-09') ? '2019-09' : '2020-12';
}

/** Gives the compiler's complaint for a schema that does not compile. */
export function compile(
  schema: JsonObject,
  draft: Draft,
  options: Pick<Options, 'validateFormats'>,
): Validate | string {
  const ajv = ajvFor(draft, options);
  const { $schema: _draft, $async: _async, ...bare } = schema;
  try {
    return validator(ajv.compile(bare), /"pattern/.test(JSON.stringify(bare)));
  } catch (error) {
    return (error as Error).message;
  } finally {
    ajv.removeSchema();
  }
}

/** Loads what most output schemas need, for a caller that has time to spare. */
export function loadCompiler(): void {
  compile({ type: 'object' }, 'draft-07', { validateFormats: true });
}

/** Why this is not a schema at all, if it is not. */
export function whyInvalid(schema: JsonObject, draft: Draft): string | undefined {
  if (isPlain(schema)) return undefined;
  const ajv = ajvFor(draft, { validateFormats: false });
  const { $schema: _draft, ...bare } = schema;
  try {
    if (ajv.validateSchema(bare)) return undefined;
  } catch {
    // The schema is nested too deeply to validate.
    return undefined;
  }
  const [first] = ajv.errors ?? [];
  return `${first?.instancePath.replaceAll('/', '.')} ${first?.message}`;
}

/** Ajv is what the TypeScript clients use. It loads only once a server has a schema to compile. */
function ajvFor(draft: Draft, options: Options): Ajv {
  const key = JSON.stringify([draft, options]);
  const known = instances.get(key);
  if (known) return known;
  const Compiler: typeof Ajv = loadDependency(COMPILERS[draft]);
  const ajv = new Compiler({
    strict: false,
    validateSchema: false,
    logger: false,
    verbose: true,
    code: { optimize: false },
    ...options,
  });
  if (options.validateFormats) loadDependency<(ajv: Ajv) => void>('ajv-formats')(ajv);
  instances.set(key, ajv);
  return ajv;
}

function validator(validate: ValidateFunction, hasPattern: boolean): Validate {
  return (value, root) => {
    try {
      // A server's regular expression can run for ever, and only a `vm` script can be given a timeout.
      if (
        hasPattern
          ? runInNewContext('run()', { run: () => validate(value) }, { timeout: PATIENCE.pattern })
          : validate(value)
      )
        return undefined;
    } catch {
      return undefined;
    }
    const { instancePath = '', message, data, keyword, params } = validate.errors?.at(-1) ?? {};
    const came = typeof data === 'object' && data !== null ? '' : `, not ${JSON.stringify(data)?.slice(0, 40)}`;
    const detail =
      keyword === 'additionalProperties'
        ? `: ${params?.additionalProperty}`
        : keyword === 'enum'
          ? ` (${params?.allowedValues})`
          : '';
    return `${root}${instancePath.replaceAll('/', '.')} ${message}${detail}${came}`;
  };
}

import type { Failure } from '../diagnose/rules/causes/cause.js';
import { VALUE_NAME } from '../diagnose/rules/causes/entry-values.js';
import { placeholdersIn } from '../diagnose/rules/causes/placeholder.js';
import { suspectedVariables } from '../diagnose/rules/causes/variables.js';
import type { Field } from '../model/events.js';
import { fieldName, withValue } from '../model/fields.js';
import type { Launch } from '../platform/child.js';
import type { Conditions } from './experiments.js';
import { neededOf, tryHandshake } from './experiments.js';

const FIELDS_TRIED = 12;

/** A value of the kind that a name suggests, which leads nowhere: nothing listens on port 9 of this machine. */
export function madeUpValue(name: string): string {
  if (/(?:ur[il]|endpoint|dsn)$/i.test(name)) return 'http://127.0.0.1:9';
  if (/host$/i.test(name)) return '127.0.0.1';
  if (/port$/i.test(name)) return '9';
  if (/domain$/i.test(name)) return 'made-up.invalid';
  return /email$/i.test(name) ? 'made-up@made-up.invalid' : 'made-up-by-mcp-doctor';
}

/** Finds the placeholders and unset variables with which a server opens, once they have made-up values. */
export async function tryMadeUpValues(
  failure: Failure,
  launch: Launch,
  timeout: number,
  conditions: Conditions,
): Promise<Field[] | undefined> {
  const placeholders = placeholdersIn(failure).filter(({ field }) => VALUE_NAME.test(fieldName(field) ?? ''));
  const fields = [
    ...placeholders.map(({ field }) => field),
    ...suspectedVariables(failure).map((name) => ({ name })),
  ].slice(0, FIELDS_TRIED);
  const works = async (some: Field[]): Promise<boolean> => {
    const changed = some.reduce((one, field) => withValue(one, field, madeUpValue(fieldName(field) ?? '')), launch);
    return (await tryHandshake(changed, timeout, conditions)) === 'answered';
  };
  // A server may read dozens of variables, and its placeholders are far likelier to matter.
  const likeliest = fields.slice(0, placeholders.length);
  const isEnough = likeliest.length > 0 && likeliest.length < fields.length && (await works(likeliest));
  if (fields.length === 0 || !(isEnough || (await works(fields))) || (await works([]))) return undefined;
  const needed = await neededOf(isEnough ? likeliest : fields, works);
  return conditions.signal.aborted ? undefined : needed;
}

import { isObject, type Message, valueAt } from '../wire/message.js';
import { EVERY_SDK, type Objection, PYTHON, refused, TYPESCRIPT } from './objection.js';

// What makes a client drop a message before it looks at the method.

const LONE_SURROGATE = /\p{Surrogate}/u;

/** A server's request that is dropped gets no answer, so the server waits for ever. */
export function judgeRequest({ method, body: { id, params } }: Message): Objection | undefined {
  const dropped = (problem: string, fails: string[]): Objection => ({
    violation: 'malformed-message',
    problem: `the server's request ${method} ${problem}`,
    fails,
  });
  const [meta, token] = [valueAt(params, '_meta'), valueAt(params, '_meta', 'progressToken')];
  if (!isId(id)) return dropped('has an "id" that is neither a string nor an integer', EVERY_SDK);
  if (params !== undefined && !isObject(params))
    return dropped('has "params" that are not an object', params === null ? TYPESCRIPT : EVERY_SDK);
  if (meta !== undefined && !isObject(meta)) return dropped('has a "params._meta" that is not an object', TYPESCRIPT);
  return token === undefined || isId(token)
    ? undefined
    : dropped('has a progressToken that is neither a string nor an integer', TYPESCRIPT);
}

export function judgeSurrogates({ body }: Message, bytes: Buffer): Objection | undefined {
  // Only a \u escape can put a lone surrogate into valid UTF-8.
  if (!bytes.includes('\\ud') && !bytes.includes('\\uD')) return undefined;
  const pending = Object.entries(body);
  for (const [path, value] of pending) {
    if (typeof value === 'string' && LONE_SURROGATE.test(value))
      return refused(`${path} has half a surrogate pair, as when text is cut inside an emoji`, PYTHON);
    if (typeof value === 'object' && value !== null)
      for (const [key, part] of Object.entries(value))
        pending.push([`a key of ${path}`, key], [`${path.slice(-200)}.${key}`, part]);
  }
  return undefined;
}

function isId(value: unknown): boolean {
  return typeof value === 'string' || Number.isInteger(value);
}

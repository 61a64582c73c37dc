import type { Code } from '../../model/codes.js';
import type { Runtime, ServerError } from '../runtime.js';
import { OTHER_RUNTIMES_MESSAGES } from './compiled.js';
import type { KnownMessage, Writer } from './known-message.js';
import { LIBRARY_MESSAGES } from './libraries.js';
import { NODE_MESSAGES } from './node.js';
import { PYTHON_MESSAGES } from './python.js';
import { SYSTEM_MESSAGES } from './systems.js';

export const WRITERS: Writer[] = [
  ...NODE_MESSAGES,
  ...PYTHON_MESSAGES,
  ...OTHER_RUNTIMES_MESSAGES,
  ...SYSTEM_MESSAGES,
  ...LIBRARY_MESSAGES,
];

/** The first known message with this code in an error, of the writers that can be involved. */
export function findKnownMessage(
  code: Code,
  error: ServerError,
  involved: Runtime[],
  fits: (row: KnownMessage) => boolean,
): KnownMessage | undefined {
  const texts = [error.message, error.line, ...error.message.split('\n')];
  return WRITERS.filter(({ runtime }) => runtime === undefined || involved.some(({ id }) => id === runtime))
    .flatMap(({ messages }) => messages)
    .find((row) => row.code === code && fits(row) && texts.some((text) => fillsBlanks(text, row.text)));
}

/** Whether any of these lines is a known message of a system or a library. */
export function holdsKnownMessage(lines: string[], code?: Code): boolean {
  const rows = WRITERS.flatMap(({ runtime, messages }) => (runtime ? [] : messages));
  return rows.some((row) => (code ?? row.code) === row.code && lines.some((line) => fillsBlanks(line, row.text)));
}

function fillsBlanks(line: string, text: string): boolean {
  const parts = text.replace(/^\^|\$$/g, '').split('*');
  const isTied =
    (!text.startsWith('^') || line.startsWith(parts[0] ?? '')) &&
    (!text.endsWith('$') || line.endsWith(parts.at(-1) ?? ''));
  let from = 0;
  const isNext = (part: string): boolean => {
    const at = line.indexOf(part, from);
    from = at + part.length;
    return at !== -1;
  };
  return isTied && parts.every(isNext);
}

import type { Code } from '../model/codes.js';
import type { ErrorField, Evidence } from '../model/evidence.js';
import { systemErrorOf } from './errno.js';
import { isBug, runtimesBehind } from './fatal-error.js';
import { findKnownMessage } from './messages/index.js';
import type { KnownMessage } from './messages/known-message.js';
import type { Runtime, ServerError } from './runtime.js';

/** What shows that an error is of this kind: a field of the exception, a system error, or a known message. */
export function evidenceOfKind(code: Code, error: ServerError, command: string[]): Evidence | undefined {
  const { runtime, type = '', code: errorCode = '' } = error;
  const field: ErrorField = { type: 'error-field', value: errorCode || type };
  const isNamed = ({ kinds }: Runtime): boolean =>
    kinds?.[code]?.some((kind) => kind === type || kind === errorCode) === true;
  if (runtimesBehind(error, command).some((one) => isNamed(one) || one.signs?.[code]?.(error)))
    return runtime ? field : error.line;

  const known = knownMessageOf(code, error, command);
  if (known) return runtime && isOf(error, known) ? field : error.line;
  const systemError = error.line === '' ? undefined : systemErrorOf(error);

  const isOverruled = isBug(error) && typeof systemError?.evidence === 'string';
  return systemError?.code === code && !isOverruled ? systemError.evidence : undefined;
}

export function showsSign(code: Code, error: ServerError, command: string[]): boolean {
  return evidenceOfKind(code, error, command) !== undefined;
}

/** Words never overrule the type of a mistake in the code. */
export function knownMessageOf(code: Code, error: ServerError, command: string[]): KnownMessage | undefined {
  return findKnownMessage(code, error, runtimesBehind(error, command), (row) => !isBug(error) || isOf(error, row));
}

function isOf({ type, code }: ServerError, { of }: KnownMessage): boolean {
  return of !== undefined && (type === of || code?.endsWith(of) === true);
}

import stripAnsi from 'strip-ansi';
import { RUNTIMES, runtimesOf } from './index.js';
import { findComplaint, findLastLine, isEpilogue, saysItGoesOn } from './prose.js';
import { readNeverAwaited } from './python/errors.js';
import { python } from './python/index.js';
import { QUOTED_LINES } from './reading.js';
import type { Runtime, ServerError } from './runtime.js';

/** `isError` is false where the text is only the last thing that the server said. */
export type LastWords = ServerError & { isError: boolean };

/** Says, ahead of an error, that the server expects to get over it. */
const EXPECTED = /optional|fall(?:ing)? ?back|continu|ignor|skipping|, using /i;

/** Every error in some runtime's format, in order. Each runtime reads only its own. */
export function readAllErrors(lines: string[]): ServerError[] {
  const errors: ServerError[] = [];
  for (const runtime of RUNTIMES) {
    for (const error of runtime.readErrors?.(lines) ?? []) {
      const [start, end] = error.span;
      if (!errors.some(({ span }) => span[0] < end && start < span[1])) errors.push({ ...error, runtime });
    }
  }
  return errors.sort((a, b) => a.span[0] - b.span[0]);
}

export function plainLines(output: string[]): string[] {
  return output.map((line) => stripAnsi(line).trimEnd());
}

/** Picks the error that ended a server out of its last output, passing over earlier errors that it survived. */
export function findFatalError(output: string[]): LastWords | undefined {
  const lines = plainLines(output);
  const errors = readAllErrors(lines);
  const error = errors.findLast(({ fate }) => fate === undefined || fate === 'fatal');
  const blanked = lines.map((line, at) => (errors.some(({ span }) => at >= span[0] && at < span[1]) ? '' : line));
  const from = error?.span[1] ?? 0;
  const complaint = findComplaint(blanked, from);
  const chosen = error
    ? choose(error, complaint, blanked, lines)
    : (complaint ?? errors.find(({ fate }) => fate === 'aftermath'));
  const unawaited = chosen ? undefined : readNeverAwaited(lines);
  if (chosen || unawaited) return { ...(chosen ?? { ...(unawaited as ServerError), runtime: python }), isError: true };
  const last = findLastLine(blanked, from);
  return last && { ...last, isError: false };
}

function choose(
  error: ServerError,
  complaint: ServerError | undefined,
  said: string[],
  lines: string[],
): ServerError | undefined {
  if (error.fate === 'fatal') return error;
  const later = said.slice(error.span[1]).filter((line) => /^\S/.test(line) && !isEpilogue(line));
  if (later.some(saysItGoesOn)) return complaint;
  const announcement = `${lines[error.span[0] - 1]} ${error.line.split(/Error|Exception/)[0]}`;
  const isOwnReason = EXPECTED.test(announcement) || /^\W{0,3}(?:error|fatal)\b/i.test(complaint?.line ?? '');
  // Nothing shows for certain which of the two ended the server, so both are quoted.
  if (complaint && isOwnReason && !isEpilogue(complaint.line))
    return { ...complaint, quote: [error.line, ...complaint.quote] };
  return { ...error, quote: [...error.quote, ...later].slice(0, QUOTED_LINES) };
}

/** The runtime that wrote an error. An error in a program's own words may be from any runtime in the command. */
export function runtimesBehind(error: ServerError, command: string[]): Runtime[] {
  const named = runtimesOf(command).flatMap((runtime) => [
    runtime,
    ...RUNTIMES.filter(({ id }) => id === runtime.launcher?.runs),
  ]);
  const isKnown = named.some(({ language, isShell }) => language && !isShell);
  return error.runtime ? [error.runtime] : isKnown ? named : RUNTIMES;
}

/** Node gives these as a TypeError, though the code is sound. */
const BAD_INPUT = ['ERR_PARSE_ARGS_UNKNOWN_OPTION', 'ERR_INVALID_URL'];

/** Whether the language itself raised this error for a mistake in the code. */
export function isBug({ runtime, type = '', code, message }: ServerError): boolean {
  const isBadInput = BAD_INPUT.includes(code ?? '') || message.startsWith('fetch failed');
  return runtime?.bugs?.test(type) === true && !isBadInput;
}

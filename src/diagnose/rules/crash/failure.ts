import type { EventOf, Installation, TrackedRequest } from '../../../model/events.js';
import type { History } from '../../../record/history.js';
import type { LastWords } from '../../../runtimes/fatal-error.js';
import { clip } from '../../../text/format.js';
import { helped } from '../experiments.js';
import type { Rule, Words } from '../rule.js';
import { silenceHeadline, type Wait } from '../silence/waits.js';
import { quoted, requestName } from '../wording.js';

export type StreamError = LastWords & { stream: 'stderr' | 'stdout' };

/** An error of the server's, and what came of it: an exit, or a request that it never answered. */
export interface Failure {
  run: History;
  error: StreamError | undefined;
  installation: Installation;
  exit?: EventOf<'exit'>;
  pending?: TrackedRequest;
  wait?: Wait;
}

export type Explained = Failure & { error: StreamError };

/** A kind of fatal error. The runtimes have their own signs of it, and `matches` has those that hold in any language. */
export interface Cause extends Rule<Explained> {
  matches?(failure: Explained): boolean;
  /** A sign from a runtime only counts if this holds too. */
  requires?(failure: Explained): boolean;
}

export function cause(rule: Omit<Cause, 'word'>): Cause {
  const meaning = /^[A-Z][a-z ]/.test(rule.meaning)
    ? rule.meaning.charAt(0).toLowerCase() + rule.meaning.slice(1)
    : rule.meaning;
  return { ...rule, word: (failure) => wordFailure(failure, `Likely cause: ${meaning}`) };
}

/** For a cause that the system or any program words in the same way. */
export function says(...patterns: RegExp[]): (failure: Explained) => boolean {
  return ({ error }) => patterns.some((pattern) => pattern.test(error.message) || pattern.test(error.code ?? ''));
}

/** `clause` follows the status in the headline, in place of the words for having no reason. */
export function wordFailure({ run, error, exit, pending, wait }: Failure, message: string, clause?: string): Words {
  const line = error && clip(error.line, 300);
  const evidence = error
    ? quoted(error.isError ? error.stream : `last on ${error.stream}`, clip(error.quote.join('\n'), 700))
    : {};
  if (!exit)
    return {
      ...evidence,
      headline: wait ? silenceHeadline(run, wait, `the server logged ${line}`) : line,
      message: `It kept running. ${message}`,
    };
  const isQuoted = error && (error.isError || (exit.code && !exit.signal));
  const quote = !isQuoted ? '' : error.isError ? `: ${line}` : ` after writing "${line}"`;
  // A text that was pasted may not show the exit at all.
  const isAssumed = exit.code === null && !exit.signal;
  const ending = exit.signal
    ? `was killed by ${exit.signal}`
    : isAssumed
      ? 'likely exited'
      : `exited with status ${statusText(exit.code ?? 0)}`;
  const short = exit.signal || isAssumed ? ending : `exited (${statusText(exit.code ?? 0)})`;
  const when = pending
    ? ` before it answered ${requestName(pending)}`
    : run.start.client === 'text'
      ? ''
      : ' while the client was still connected';
  const wasLuck = helped(run, 'unchanged');
  return {
    ...evidence,
    headline: `the server ${short}${clause ?? ''}${quote || (exit.signal || clause ? '' : ' and gave no reason')}`,
    summary: `The server ${ending}${when}${error?.isError ? quote : `${quote ? `,${quote}` : ''}.`}`,
    message: `${when ? `It ended${when}. ` : ''}${message}${wasLuck ? ' A second start, with nothing changed, answered.' : ''}`,
    effectNote: exit.stdoutHeld
      ? 'Without mcp-doctor, MCP error -32001: Request timed out, because a child of the server keeps stdout open.'
      : undefined,
  };
}

/** Windows' own statuses are known by their hexadecimal form. */
export function statusText(code: number): string {
  return code >= 0x80000000 ? `0x${code.toString(16).toUpperCase()}` : String(code);
}

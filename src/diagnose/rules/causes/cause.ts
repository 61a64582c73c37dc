import type { Code } from '../../../model/codes.js';
import type { EventOf, Installation, Setting, TrackedRequest } from '../../../model/events.js';
import type { Observation } from '../../../model/evidence.js';
import { argumentsOf } from '../../../model/fields.js';
import { TOGETHER } from '../../../model/timing.js';
import type { AnsweredCall } from '../../../record/calls.js';
import type { History } from '../../../record/history.js';
import { knownMessageOf } from '../../../runtimes/error-kind.js';
import type { LastWords } from '../../../runtimes/fatal-error.js';
import { isAside } from '../../../runtimes/prose.js';
import { capitalize, clip } from '../../../text/format.js';
import { MASKED } from '../../../text/secrets.js';
import { helped } from '../experiments.js';
import type { Rule, Stage, Words } from '../rule.js';
import { silenceHeadline, type Wait } from '../silence/waits.js';
import { quoted, requestName } from '../wording.js';
import { Attempts } from './attempts.js';

export type StreamError = LastWords & { stream: 'stderr' | 'stdout' };

/** An exit or an unanswered request, with all that is known about it. */
export interface Failure {
  run: History;
  /** The error's `line` is empty where the server said nothing. */
  error: StreamError;
  installation: Installation;
  attempts: Attempts;
  settings: Setting[];
  exit?: EventOf<'exit'>;
  pending?: TrackedRequest;
  wait?: Wait;
  /** The call that failed, in a server that goes on running. */
  call?: AnsweredCall;
}

/** A reason for a failure, tested on its own. Exception kinds and known messages with its code also show it. */
export interface Cause extends Rule<Failure> {
  stage: Stage;
  explains?: Code[];

  /** Returns the observation that shows this cause as a fact. */
  shownBy?(failure: Failure): Observation | false | undefined;
  /** Whether the wording of the error suggests this cause, which counts only as a phrase. */
  suggestedBy?(failure: Failure): boolean;
  /** A condition without which neither the kind of error nor its wording counts. It does not limit `shownBy`. */
  requires?(failure: Failure): boolean;
  /** Whether the facts that show this cause leave room for another explanation. */
  isInferred?(failure: Failure): boolean;
  /** The cause in a few words, where that says more than the error does. */
  reason?(failure: Failure): string | undefined;
}

const NO_ERROR: StreamError = {
  message: '',
  line: '',
  quote: [],
  frames: [],
  span: [0, 0],
  isError: false,
  stream: 'stderr',
};

export function failureOf(
  run: History,
  error: StreamError | undefined,
  ending: Pick<Failure, 'exit' | 'pending' | 'wait' | 'call'>,
): Failure {
  const settings = run.latest('settings')?.settings ?? argumentsOf(run.start.command);
  return {
    run,
    error: error ?? NO_ERROR,
    installation: run.latest('installation') ?? {},
    attempts: new Attempts(run, error, ending.call && ((t) => isDuring(t, ending.call))),
    settings,
    ...ending,
  };
}

/** A hook and the client each round their own clock. */
function isDuring(t: number, call: AnsweredCall | undefined): boolean {
  return call !== undefined && t >= call.request.at - TOGETHER.clocks && t <= call.t + TOGETHER.clocks;
}

export function cause(rule: Omit<Cause, 'word'>): Cause {
  const meaning = /^[A-Z][a-z ]/.test(rule.meaning)
    ? rule.meaning.charAt(0).toLowerCase() + rule.meaning.slice(1)
    : rule.meaning;
  const word: Cause['word'] = (failure, { isLikely }) => {
    const words = wordFailure(failure, `${isLikely ? 'Likely cause' : 'Cause'}: ${meaning}`);
    const reason = rule.reason?.(failure);
    if (!reason) return words;
    const lead = failure.call
      ? `it opens, and ${failure.call.request.tool ?? 'a call'} fails${isLikely ? ', ' : ': '}`
      : isLikely
        ? 'it fails, '
        : '';
    const headline = lead + (isLikely ? `likely because ${reason}` : reason);
    const summary = words.summary ?? `${capitalize(words.headline ?? '')}.`;
    const message = failure.call ? `${words.message} In this call, ${reason}.` : words.message;
    return { ...words, headline, message, summary: `${isLikely ? 'Likely cause' : 'Cause'}: ${reason}. ${summary}` };
  };
  const fix: Cause['fix'] = (failure, context) =>
    knownMessageOf(rule.code, failure.error, context.command)?.remedy ?? rule.fix?.(failure, context);
  return { ...rule, word, fix };
}

export function onDisk({ run }: Failure): Observation | undefined {
  return run.latest('installation');
}

/** The error and the lines around it, except those in which the server says that it goes on. */
export function nearbyText({ error }: Failure): string {
  return error.quote.filter((line) => line.trim() === error.line || !isAside(line)).join('\n');
}

/** Whether a text has this word, and not merely a longer one that starts with it. */
export function mentions(text: string, word: string): boolean {
  return (
    word.length > 1 &&
    word !== MASKED &&
    text
      .split(word)
      .slice(1)
      .some((after) => !/^[\w-]/.test(after))
  );
}

/** `clause` follows the status in the headline, in place of "and gave no reason". */
export function wordFailure(
  { run, error, exit, pending, wait, call }: Failure,
  message: string,
  clause?: string,
): Words {
  const line = clip(error.line, 300);
  if (call) {
    const name = call.request.tool ?? call.request.method;
    const headline = `it opens, and ${name} fails${line && `: ${line}`}`;
    return { ...(line && quoted(`the reply to ${name}`, clip(error.quote.join('\n'), 700))), headline, message };
  }
  const evidence = line
    ? quoted(error.isError ? error.stream : `last on ${error.stream}`, clip(error.quote.join('\n'), 700))
    : {};
  if (!exit)
    return {
      ...evidence,
      headline: wait ? silenceHeadline(run, wait, line && `the server logged ${line}`) : line,
      message: `It kept running. ${message}`,
    };
  const isQuoted = line && (error.isError || (exit.code && !exit.signal));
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
    summary: `The server ${ending}${when}${error.isError ? quote : `${quote ? `,${quote}` : ''}.`}`,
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

import { findFatalError, readAllErrors } from '../../../runtimes/fatal-error.js';
import { isAside } from '../../../runtimes/prose.js';
import { errorAt } from '../../../runtimes/reading.js';
import type { ServerError } from '../../../runtimes/runtime.js';
import type { Failure } from '../causes/cause.js';
import { failureOf, wordFailure } from '../causes/cause.js';
import { proposeCauses, siteOfFailure } from '../causes/index.js';
import { connectionFailed, isNetworkError, NETWORK_CAUSES } from '../causes/network.js';
import type { Candidate } from '../rule.js';
import { type Rule, raise } from '../rule.js';
import { type Detector, saidSince, unanswered } from './silence.js';

// The server met an error, and stayed alive without answering.

const LINES_SEARCHED = 20;

export const errorWithoutReply: Rule<Failure> = {
  code: 'error-without-reply',
  meaning: 'The server logged an error and kept running, but sent no reply.',
  remedy: 'Fix the error quoted here, and answer a request that fails with a JSON-RPC error.',
  needsAuthor: true,
  word: (failure) =>
    wordFailure(failure, 'This error likely ended the handler or the thread that should have answered.'),
};

/** A server that retries a connection says so in every way, so each of its last lines is looked at alone. */
export const loggedError: Detector = (silence) => {
  const { run, request, until } = silence;
  const lines = saidSince(silence).flatMap(({ stream, text }) => (stream === 'stderr' ? [text] : []));
  const failureWith = (error: ServerError | undefined): Failure =>
    failureOf(run, error && { ...error, stream: 'stderr', isError: true }, { wait: { request, until } });
  const propose = (failure: Failure): Candidate[] =>
    proposeCauses(failure, { ...unanswered(silence), site: siteOfFailure(failure) });
  const thrown =
    readAllErrors(lines).at(-1) ?? (/^\w*Error\b/.test(lines.at(-1) ?? '') ? findFatalError(lines) : undefined);
  const retries = lines
    .slice(-LINES_SEARCHED)
    .flatMap((text) => (isAside(text) && !/retr/i.test(text) ? [] : [errorAt([text], 0)]));
  const complaints = [...retries, ...(thrown ? [thrown] : [])].filter(
    (error) => connectionFailed.suggestedBy?.(failureWith(error)) || isNetworkError(error),
  );
  const complaint = complaints.findLast(({ line }) => /\d:\d/.test(line.slice(20))) ?? complaints.at(-1);
  const isNetwork = ({ rule }: Candidate): boolean => NETWORK_CAUSES.some(({ code }) => code === rule.code);
  const causes = [complaint, thrown].flatMap((error, at) => (error || at === 0 ? propose(failureWith(error)) : []));
  const failure = failureWith(thrown);
  // A server that went on talking after an error has likely got over it.
  const isLastWord = thrown !== undefined && thrown.span[1] >= lines.length;
  const own =
    thrown &&
    raise(errorWithoutReply, run, failure, {
      ...unanswered(silence),
      site: siteOfFailure(failure),
      likely: true,
      ...(isLastWord ? { explains: ['no-reply'] } : { basis: 'phrase' }),
    });
  const weighed = causes
    .filter((one) => isNetwork(one) || !run.exchange.lastServerMessage)
    .map(
      (one): Candidate =>
        one.basis === 'experiment' || (isNetwork(one) && one.basis === 'fact')
          ? one
          : {
              ...one,
              likely: true,
              explains: one.basis === 'fact' && isLastWord ? one.explains : ['error-without-reply'],
              basis: thrown && !isLastWord ? 'phrase' : one.basis,
            },
    );
  return [...weighed, ...(own ? [own] : [])];
};

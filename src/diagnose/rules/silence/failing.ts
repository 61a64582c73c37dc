import type { Code } from '../../../model/codes.js';
import { showsSign } from '../../../runtimes/error-kind.js';
import { findFatalError, readAllErrors } from '../../../runtimes/fatal-error.js';
import { isAside } from '../../../runtimes/prose.js';
import { errorAt } from '../../../runtimes/reading.js';
import type { ServerError } from '../../../runtimes/runtime.js';
import type { Failure } from '../causes/cause.js';
import { failureOf, wordFailure } from '../causes/cause.js';
import { proposeCauses, siteOfFailure } from '../causes/index.js';
import { connectionFailed, NETWORK_CAUSES } from '../causes/network.js';
import type { Candidate, Details } from '../rule.js';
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

/** The causes that the server's last errors point to, and the error itself as the reason for its silence. */
export const loggedError: Detector = (silence) => {
  const { run, request, until } = silence;
  const lines = saidSince(silence).flatMap(({ stream, text }) => (stream === 'stderr' ? [text] : []));
  const failureWith = (error: ServerError | undefined): Failure =>
    failureOf(run, error && { ...error, stream: 'stderr', isError: true }, { wait: { request, until } });
  const propose = (failure: Failure): Candidate[] =>
    proposeCauses(failure, { ...unanswered(silence), site: siteOfFailure(failure) });

  const thrown =
    readAllErrors(lines).at(-1) ?? (/^\w*Error\b/.test(lines.at(-1) ?? '') ? findFatalError(lines) : undefined);
  // A server that went on talking after an error has likely got over it, so that error is only a hint.
  const isLastWord = thrown !== undefined && thrown.span[1] >= lines.length;
  const complaint = connectionComplaint(lines, thrown, failureWith);
  const causes = [...propose(failureWith(complaint)), ...(thrown ? propose(failureWith(thrown)) : [])];

  const isNetwork = ({ rule }: Candidate): boolean => NETWORK_CAUSES.some(({ code }) => code === rule.code);
  const weigh = (one: Candidate): Candidate => {
    if (isNetwork(one) && one.basis === 'fact') return one;
    const explains: Code[] | undefined = one.basis === 'fact' && isLastWord ? one.explains : ['error-without-reply'];
    return { ...(thrown && !isLastWord ? asHint(one) : one), likely: true, explains };
  };
  const weighed = causes.filter((one) => isNetwork(one) || !run.exchange.lastServerMessage).map(weigh);
  if (!thrown) return weighed;
  const failure = failureWith(thrown);
  const details: Details = {
    ...unanswered(silence),
    site: siteOfFailure(failure),
    likely: true,
    explains: isLastWord ? ['no-reply'] : [],
  };
  return [...weighed, raise(errorWithoutReply, run, failure, isLastWord ? request : thrown.line, details)];
};

/** A server that retries a connection may log that in any form, so each of its last lines is read alone. */
function connectionComplaint(
  lines: string[],
  thrown: ServerError | undefined,
  failureWith: (error: ServerError) => Failure,
): ServerError | undefined {
  const retries = lines
    .slice(-LINES_SEARCHED)
    .flatMap((text) => (isAside(text) && !/retr/i.test(text) ? [] : [errorAt([text], 0)]));
  const complaints = [...retries, ...(thrown ? [thrown] : [])].filter(
    (error) => connectionFailed.suggestedBy?.(failureWith(error)) || showsSign('connection-failed', error, []),
  );
  // The line that names the address says most. Its first 20 characters are skipped, as a time looks like a port.
  return complaints.findLast(({ line }) => /\d:\d/.test(line.slice(20))) ?? complaints.at(-1);
}

/** A candidate can be made weaker, and never firmer. */
function asHint(candidate: Candidate): Candidate {
  return { ...candidate, basis: 'phrase' };
}

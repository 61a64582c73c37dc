import { findFatalError, readAllErrors } from '../../../runtimes/fatal-error.js';
import { findCause, siteOfFailure } from '../crash/causes.js';
import { type Explained, wordFailure } from '../crash/failure.js';
import { runtimeTooOld } from '../crash/loading.js';
import { connectionFailed } from '../crash/resources.js';
import { type Rule, raise } from '../rule.js';
import { type Detector, saidSince, unanswered } from './silence.js';
import { silenceHeadline } from './waits.js';

// The server met an error, and stayed alive without answering.

export const errorWithoutReply: Rule<Explained> = {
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
  const failureOf = (error: Omit<Explained['error'], 'stream' | 'isError'>): Explained => ({
    run,
    error: { ...error, stream: 'stderr', isError: true },
    installation: run.latest('installation') ?? {},
    wait: { request, until },
  });
  const thrown =
    readAllErrors(lines).at(-1) ?? (/^\w*Error\b/.test(lines.at(-1) ?? '') ? findFatalError(lines) : undefined);
  const single = lines
    .slice(-20)
    .map((text) => failureOf({ message: text, line: text.trim(), quote: [text], frames: [], span: [0, 1] }));
  const unreachable = [...single, ...(thrown ? [failureOf(thrown)] : [])].filter((failure) =>
    connectionFailed.matches?.(failure),
  );
  const failure =
    unreachable.findLast(({ error }) => /\d:\d/.test(error.line.slice(20))) ??
    unreachable.at(-1) ??
    (thrown && failureOf(thrown));
  if (!failure) return undefined;
  const rule =
    unreachable.length > 0
      ? connectionFailed
      : ((run.exchange.lastServerMessage ? undefined : findCause(failure)) ?? errorWithoutReply);
  return raise(rule, run, failure, { ...unanswered(silence), likely: true, site: siteOfFailure(failure) });
};

/** Code that is too new for its runtime can fail inside a promise, and then says nothing. */
export const onOldRuntime: Detector = (silence) => {
  const { run, request, until } = silence;
  const installation = run.latest('installation');
  if (!installation?.tooOld || run.exchange.lastServerMessage) return undefined;
  const { runtime, has, needs } = installation.tooOld;
  const line = `${runtime} ${has} is running code that declares ${needs}`;
  const error = {
    message: line,
    line,
    quote: [line],
    frames: [],
    span: [0, 1] as [number, number],
    stream: 'stderr' as const,
    isError: true,
  };
  const words = () => ({ headline: silenceHeadline(run, silence, line), evidence: line });
  return raise(
    { ...runtimeTooOld, word: words },
    run,
    { run, error, installation, wait: { request, until } },
    { ...unanswered(silence), likely: true },
  );
};

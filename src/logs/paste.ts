import { diagnose } from '../diagnose/diagnose.js';
import { type ClientErrorFacts, matchClientError, REMOTE } from '../diagnose/rules/client-errors.js';
import type { Finding } from '../model/finding.js';
import { plainLines, readAllErrors } from '../runtimes/fatal-error.js';
import type { ServerError } from '../runtimes/runtime.js';
import { type HostAttempt, isRemote, type Note, newestAttempts } from './attempts.js';
import { doubtAbout } from './doubt.js';
import { withLead } from './leads.js';
import { readingsOf, recordReadingsOf, stderrReadingsOf } from './readings.js';
import { retell, withLastStderr } from './retell.js';
import { hasHostWords } from './server-words.js';
import type { RetoldRun } from './teller.js';

/** `isLogged` is true where a host's own lines show that a process ran. */
export type PastedCause = Finding & { headline: string; isLogged: boolean };

export type Explanation =
  | { kind: 'term'; term: string; meaning: string; fix?: string }
  | { kind: 'cause'; cause: PastedCause }
  /** `printed` is the start of a stray line, and `program` the one that did not start, where the error has them. */
  | { kind: 'client-error'; error: ClientErrorFacts; printed?: string; program?: string }
  | { kind: 'unknown' };

interface PasteAnswers {
  cause?: PastedCause;
  /** The answer of a host's log that holds no cause: nothing in it failed, or it is of a remote server. */
  settled?: Explanation;
  /** The last resort, for a host's log that shows no outcome. */
  doubt?: Explanation;
}

/** Diagnoses each reading of a paste as a run, and keeps the best answers. */
export function readPaste(text: string, error: ClientErrorFacts | undefined): PasteAnswers {
  const [whole = [], rejoined = []] = [readingsOf, recordReadingsOf].map((read) => read(text).map(newestAttempts));
  // Only a host's own lines tell an old or harmless error from the one that counts, so the reading with most decides.
  const signsIn = (attempts: HostAttempt[]): number =>
    attempts.flatMap(({ notes }) => notes).filter(({ sign }) => sign !== 'stderr').length;
  const [fullest = []] = [...whole, ...rejoined].sort((a, b) => signsIn(b) - signsIn(a));
  const answers = fullest.flatMap(explainAttempt);
  // One server's health says nothing of another's.
  const settled =
    answers.find(({ kind }) => kind === 'client-error') ??
    (fullest.some(hasFailed) ? undefined : (answers.find(isHealthy) ?? answers[0]));
  if (settled && causesIn(answers).length === 0) return { settled };
  const found = causesIn(whole.flat().flatMap(explainAttempt));
  const cut = causesIn(stderrReadingsOf(text).flatMap((one) => explainStderr(one, error)));
  const cause = likeliest([...found.filter(({ isLogged }) => isLogged), ...cut, ...found, ...causesIn(answers)]);
  const [doubt] = fullest
    .filter(({ host }) => host)
    .flatMap((attempt) => inconclusive(retell(attempt, (text) => text)));
  return { cause: cause ?? fullest.map(bareExit).find(Boolean), doubt };
}

function inconclusive(run: RetoldRun): Explanation[] {
  const doubt = run.complaint || !run.ending || run.ending === 'quit' ? doubtAbout(run) : undefined;
  return doubt ? [{ kind: 'term', term: 'inconclusive', meaning: doubt }] : [];
}

function isHealthy(found: Explanation): boolean {
  return found.kind === 'term' && found.term === 'healthy';
}

function hasFailed(attempt: HostAttempt): boolean {
  const { history, complaint } = retell(attempt, (text) => text);
  return complaint !== undefined || diagnose(history).verdict !== 'healthy';
}

/** An exit with no reason, if the log still tells more of it than the meaning of "Connection closed" would. */
function bareExit(attempt: HostAttempt): PastedCause | undefined {
  const { history } = retell(attempt, (text) => text);
  const plain = diagnose(history);
  const { headline, findings } = withLead(plain, attempt, history);
  const [cause] = findings;
  const tellsMore = headline !== plain.headline || typeof history.life.exit?.code === 'number';
  return attempt.host && cause?.code === 'unexplained-exit' && tellsMore
    ? { ...cause, headline, isLogged: true }
    : undefined;
}

function causesIn(found: Explanation[]): PastedCause[] {
  return found.flatMap((one) => (one.kind === 'cause' ? [one.cause] : []));
}

/** A reading that finds the lines of a trace again knows more than one that only saw its words. */
function likeliest(causes: PastedCause[]): PastedCause | undefined {
  const isKnown = ({ code }: PastedCause): boolean => code !== 'fatal-error';
  const isWhole = ({ evidence }: PastedCause): boolean => !/\\n(?![a-z])|\\"/.test(evidence) && evidence.length < 400;
  const clean = causes.filter(({ evidence }) => !hasHostWords(evidence));
  const best = clean.find((one) => isKnown(one) && isWhole(one)) ?? clean.find(isKnown) ?? clean[0];
  const placed = clean.find((one) => one.code === best?.code && one.location && isWhole(one));
  // A host's own words read like an error, a failed connection or a missing path, and are not the server's.
  const isServers = ({ code }: PastedCause): boolean => !/^(?:fatal-error|connection-failed|missing-path)$/.test(code);
  return (best?.location ? best : (placed ?? best)) ?? causes.find(isServers);
}

function explainStderr(
  { words, isMarked }: ReturnType<typeof stderrReadingsOf>[number],
  error: ClientErrorFacts | undefined,
): Explanation[] {
  const notes = words.split('\n').map((text): Note => ({ sign: 'stderr', at: undefined, details: { text } }));
  const attempt = { host: undefined, server: undefined, notes };
  // What a host marks as stderr is the server's, even where it reads like a client's error.
  return isMarked ? explainRun(attempt, error?.about === 'closed') : explainAttempt(attempt);
}

function explainAttempt(attempt: HostAttempt): Explanation[] {
  if (isRemote(attempt)) return [{ kind: 'client-error', error: REMOTE }];
  return explainRun(attempt.host ? attempt : withoutClientErrors(withLastStderr(attempt)), false);
}

function explainRun(attempt: HostAttempt, hasClosed: boolean): Explanation[] {
  const run = retell(attempt, (text) => text);
  const { history, hasConnected, ending, complaint } = run;
  const { verdict, headline, findings } = diagnose(history);
  const [cause] = findings;
  if (verdict === 'healthy' || !cause) {
    // A complaint is best explained by the words in it.
    if (complaint || (!hasConnected && ending !== 'quit')) return [];
    if (!hasConnected) return inconclusive(run);
    const meaning = `this log shows no fault. The server connected${ending === 'quit' ? ', and the host itself ended it later, which is normal' : ''}.`;
    return [{ kind: 'term', term: 'healthy', meaning }];
  }
  // Any text ends in some last line, so only a known kind of error, a stack trace or the host's word for an exit counts.
  const isVague =
    cause.code === 'unexplained-exit' ||
    (cause.code === 'fatal-error' && !cause.location && ending !== 'closed' && !hasClosed);
  // That headline begins with a program's name, which must keep its case.
  const title = verdict === 'spawn-failed' ? `the server could not be started: ${headline}` : headline;
  return isVague ? [] : [{ kind: 'cause', cause: { ...cause, headline: title, isLogged: attempt.host !== undefined } }];
}

/** In a text with no host's marks, a client's own error can come after the server's. */
function withoutClientErrors(attempt: HostAttempt): HostAttempt {
  const lines = plainLines(attempt.notes.map(({ details }) => details.text ?? ''));
  const errors = readAllErrors(lines);
  const isClients = ({ line, frames }: ServerError): boolean =>
    matchClientError(line) !== undefined &&
    (frames.length === 0 ||
      /mcp|modelcontextprotocol/i.test(line) ||
      frames.some(({ file }) => /packages.mcp|modelcontextprotocol/.test(file)));
  const notes = attempt.notes.filter((_, at) => {
    const error = errors.find(({ span }) => at >= span[0] && at < span[1]);
    return error ? !isClients(error) : lines[at]?.includes('{') || matchClientError(lines[at] ?? '') === undefined;
  });
  return { ...attempt, notes };
}

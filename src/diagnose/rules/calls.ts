// The server opens, and a call fails on its set-up. The causes are those of a failed start.

import type { Address } from '../../model/addresses.js';
import { parseAddress, settingsHolding } from '../../model/addresses.js';
import type { Code } from '../../model/codes.js';
import type { Attempt, EventOf, ToolOutcome } from '../../model/events.js';
import type { AnsweredCall } from '../../record/calls.js';
import type { History } from '../../record/history.js';
import { knownMessageOf } from '../../runtimes/error-kind.js';
import { plainLines } from '../../runtimes/fatal-error.js';
import { errorAt, QUOTED_LINES } from '../../runtimes/reading.js';
import { clip, localTime, plural } from '../../text/format.js';
import { isSecretUnder } from '../../text/secret-names.js';
import { failedRequests } from './causes/attempts.js';
import type { Failure, StreamError } from './causes/cause.js';
import { failureOf, mentions } from './causes/cause.js';
import { carriesKey, refusedRequests, secretsAmong } from './causes/credentials.js';
import { VALUE_NAME } from './causes/entry-values.js';
import { CAUSES, proposeCauses } from './causes/index.js';
import { addressOf, connectionFailed, failedConnections } from './causes/network.js';
import { OF_ENVIRONMENT, suspectedVariables } from './causes/variables.js';
import type { Candidate, Details, Rule, RuleGroup } from './rule.js';
import { raise } from './rule.js';
import { quoted, requestOf } from './wording.js';

const SET_UP_CAUSES: Code[] = [
  'placeholder',
  'missing-variable',
  'refused-credentials',
  'connection-failed',
  'no-network',
  'local-network',
  'service-error',
  'wrong-address',
  'inner-command-not-found',
  'apple-stub',
  'session-lost',
];
const CALLS_EXAMINED_AT_EACH_END = 10;
const FAILURES_IN_A_ROW = 3;

const stoppedWorking: Rule<AnsweredCall> = {
  code: 'calls-stopped-working',
  meaning: 'The server worked, and from some moment on every call has failed in the same way.',
  remedy:
    'Restart the server in its host. If it comes back, a token, a session or a connection of its own likely runs out.',
  word: (first, { run }) => ({
    headline: `after ${plural(run.exchange.calls.succeeded, 'call')} that worked, every call has failed alike since ${localTime(run.start.startedAt + first.t)}`,
    ...quoted('each reply', clip(first.error ?? '', 300)),
  }),
};

export const calls: RuleGroup = {
  title: 'Tool failed',
  rules: [stoppedWorking],
  detect: (run) =>
    run.start.remote ? [] : [...suspectCalls(run).flatMap((call) => causesOf(call, run)), ...failingAlike(run)],
};

/** Only each tool's last call is examined, since a later success shows that an earlier failure has passed. */
function suspectCalls(run: History): AnsweredCall[] {
  const last = new Map(run.exchange.calls.recent.map((call) => [call.request.tool ?? call.request.method, call]));
  const isFailure = ({ kind, outcome = '' }: Attempt): boolean =>
    kind === 'http' || (kind === 'connection' && !['pending', 'ok'].includes(outcome));
  const hasFailedRequests = run.all('attempt').some(isFailure);
  const suspects = [...last.values()].filter(({ error }) => error !== undefined || hasFailedRequests);
  // The hooks note only the first failures of one address, so the earliest calls have the best evidence.
  return suspects.filter((_, at) => Math.min(at, suspects.length - 1 - at) < CALLS_EXAMINED_AT_EACH_END);
}

function causesOf(call: AnsweredCall, run: History): Candidate[] {
  const { request } = call;
  const outcome = run.all('tool-outcome').findLast(({ tool }) => tool === request.tool);
  const failure = failureOf(run, call.error === undefined ? undefined : errorIn(outcome?.text ?? call.error), { call });
  // A log has no arguments, so there any call that had some may be failing on them.
  const mayBeArguments = outcome
    ? outcome.quotesArgument === true ||
      reachedForArgument(outcome, failure) ||
      (outcome.isMadeUp === true && outcome.hasArguments === true)
    : !request.isBare;
  const details: Details = {
    verdict: 'tool-failed',
    incident: call,
    request: requestOf(request),
    tool: request.tool,
    // The set-up failed before the reply came, so it goes before any fault of that reply.
    at: request.at,
    stops: true,
  };
  const candidates = proposeCauses(
    failure,
    details,
    CAUSES.filter(({ code }) => SET_UP_CAUSES.includes(code)),
  );
  if (call.error !== undefined) return candidates.filter((one) => isAboutSetUp(one, failure, mayBeArguments));
  // A server may do well without a service, such as a cache. Unless its result admits the failure, that is a warning.
  const isAdmitted = connectionFailed.suggestedBy?.(failureOf(run, errorIn(outcome?.text ?? ''), { call }));
  const weigh = (one: Candidate): Candidate =>
    isAdmitted ? one : { ...one, verdict: 'healthy', stops: false, likely: true };
  return [
    ...candidates.filter((one) => isHiddenRefusal(one, failure)),
    ...candidates.filter((one) => isHiddenOutage(one, failure)).map(weigh),
  ];
}

function reachedForArgument({ argumentHosts = [] }: ToolOutcome, { attempts }: Failure): boolean {
  const tried = [...attempts.of('connection'), ...attempts.of('http')];
  return tried.some(({ subject }) => argumentHosts.includes(parseAddress(subject).host));
}

function errorIn(text: string): StreamError {
  const lines = plainLines(text.split('\n')).filter(Boolean).slice(0, QUOTED_LINES);
  return {
    ...errorAt([lines.join(' ').replace(/\s+/g, ' ')], 0),
    message: lines.join('\n'),
    quote: lines,
    isError: true,
    stream: 'stderr',
  };
}

/** A successful result hides a refusal only if the key was refused, and no request of that call got through. */
function isHiddenRefusal({ rule }: Candidate, failure: Failure): boolean {
  const [refused] = refusedRequests(failure);
  if (!refused || rule.code !== 'refused-credentials' || !carriesKey(refused, failure)) return false;
  if (refused.outcome === '403' && !failure.call?.request.isBare) return false;
  const sinceStart = refused.t - (failure.call?.request.at ?? 0);
  return (
    (refused.sinceSuccess ?? Infinity) > sinceStart &&
    !failure.attempts.of('http').some(({ outcome }) => Number(outcome) < 400)
  );
}

/** The call could not connect to an address of the entry, made no other connection, and gave a result all the same. */
function isHiddenOutage({ rule }: Candidate, failure: Failure): boolean {
  const [failed] = failedConnections(failure);
  const hasConnected = failure.attempts.connections.some(({ outcome }) => outcome === 'ok');
  return (
    rule.code === 'connection-failed' && failed !== undefined && isInEntry(failed.address, failure) && !hasConnected
  );
}

/** A tool may be asked to fetch an address or run a program, and a failure of that is no fault of its set-up. */
function isAboutSetUp({ rule: { code }, basis }: Candidate, failure: Failure, mayBeArguments: boolean): boolean {
  const { settings, error, run, call } = failure;
  const isBare = call?.request.isBare === true;
  if (code === 'refused-credentials') {
    const [refused] = refusedRequests(failure);
    // A key that has worked may lack the right to only the item that this call names.
    if (refused?.outcome === '403' && !isBare && followsSuccess(refused)) return false;
    if (refused)
      return carriesKey(refused, failure) || isInEntry(parseAddress(refused.subject), failure) || !mayBeArguments;
    return !mayBeArguments || secretsAmong(settings).length > 0;
  }
  if (code === 'connection-failed' || code === 'no-network' || code === 'local-network') {
    const address = addressOf(failure);
    return (
      (address !== undefined &&
        isInEntry(address, failure) &&
        (basis === 'fact' || mentions(error.message, address.host))) ||
      !mayBeArguments
    );
  }
  // Any item that a call names may be missing from a service that is set up well.
  if (code === 'wrong-address') return isBare && !failedRequests(failure.attempts).some(followsSuccess);
  if (code === 'missing-variable')
    return suspectedVariables(failure).some(
      (name) => VALUE_NAME.test(name) && mentions(error.message, name) && (isBare || isKnownAsVariable(name, failure)),
    );
  if (code === 'inner-command-not-found')
    return !mayBeArguments || knownMessageOf(code, error, run.start.command)?.remedy !== undefined;
  return true;
}

/** A column or an argument may have a name in capitals too. */
function isKnownAsVariable(name: string, { attempts, error }: Failure): boolean {
  const wasLookedUp = attempts.unset.some(({ subject }) => subject === name);
  return wasLookedUp || isSecretUnder(name, 'any value') || OF_ENVIRONMENT.test(error.message);
}

function followsSuccess({ sinceSuccess = Infinity, t }: EventOf<'attempt'>): boolean {
  return sinceSuccess < t;
}

function isInEntry(address: Address, { settings }: Failure): boolean {
  return settingsHolding(address, settings).length > 0;
}

/** Two tools have to fail alike, since one alone may be refusing the same wrong arguments again and again. */
function failingAlike(run: History): Candidate[] {
  const { recent, succeeded, firstOfLastFailures: first } = run.exchange.calls;
  if (!first || succeeded === 0 || run.start.client === 'check') return [];
  const failures = recent.filter(({ t }) => t >= first.t).filter(({ error }) => error !== undefined);
  const shapeOf = ({ error = '', request }: AnsweredCall): string =>
    error.replaceAll(request.tool ?? '\0', '').replace(/\d+/g, '0');
  const isAlike = failures.every((call) => shapeOf(call) === shapeOf(first));
  const tools = new Set(failures.map(({ request }) => request.tool));
  if (failures.length < FAILURES_IN_A_ROW || !isAlike || tools.size < 2) return [];
  return [
    raise(stoppedWorking, run, first, first.request, { verdict: 'tool-failed', at: run.lastEventAt, stops: true }),
  ];
}

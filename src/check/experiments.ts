import type { Experiment } from '../model/events.js';
import { CHECK, SHUTDOWN } from '../model/timing.js';
import type { Launch } from '../platform/child.js';
import { holdsReplyTo } from '../record/breakage.js';
import { DISCOVER, INITIALIZE, MODERN_VERSION } from '../wire/methods.js';
import { Conversation, discoverParams, initializeParams } from './conversation.js';
import { Session, type SessionOptions } from './session.js';

export type StartOutcome = 'answered' | 'silent' | 'ended';
export type Outcomes = Partial<Record<Experiment, boolean>>;
/** What every further start shares with the first, our hooks included. */
export type Conditions = Pick<SessionOptions, 'signal' | 'locate'>;

const FOR_SILENCE: Experiment[] = ['no-probe', 'unbuffered', 'content-length'];
/** What is worth trying, by the code of a failed handshake. A cause that is plain needs no experiment. */
const EXPERIMENTS: Record<string, Experiment[]> = {
  'no-reply': FOR_SILENCE,
  'still-starting': FOR_SILENCE,
  'error-without-reply': FOR_SILENCE,
  'reply-not-flushed': ['unbuffered'],
  'dies-on-probe': ['no-probe'],
  'fatal-error': ['no-probe'],
  'silent-exit': ['no-probe'],
  'unexplained-exit': ['no-probe'],
};

/** Repeats the handshake with one thing changed. A change only proves something if a control without it fails after it. */
export async function runExperiments(
  code: string,
  launch: Launch,
  timeout: number,
  conditions: Conditions,
): Promise<Outcomes> {
  const experiments = EXPERIMENTS[code] ?? [];
  const limit = experiments.length > 1 ? Math.min(timeout, CHECK.longestTrial) : timeout;
  const attempt = (experiment: Experiment): Promise<StartOutcome> =>
    tryHandshake(launch, limit, conditions, experiment);
  const attempts = await Promise.all(experiments.map(attempt));
  // Copies of a server can fight over a port or a lock, and then the winner proves nothing.
  if (experiments.length > 1 && attempts.includes('ended') && !attempts.includes('answered')) return {};
  const control = attempts.includes('answered') ? { unchanged: (await attempt('unchanged')) === 'answered' } : {};
  const outcomes = Object.fromEntries(experiments.map((experiment, at) => [experiment, attempts[at] === 'answered']));
  return conditions.signal.aborted ? {} : { ...outcomes, ...control };
}

/** Starts the server, opens and leaves. No tool is ever called. */
export async function tryHandshake(
  launch: Launch,
  timeout: number,
  conditions: Conditions,
  experiment: Experiment = 'unchanged',
): Promise<StartOutcome> {
  const env = experiment === 'unbuffered' ? { ...launch.env, PYTHONUNBUFFERED: '1' } : launch.env;
  const withHeaders = experiment === 'content-length';
  const session = new Session({ ...launch, env }, { ...conditions, withHeaders });
  await session.start();
  const conversation = new Conversation(session, timeout);
  const opened = await (withHeaders || experiment === 'no-probe' ? conversation.initialize() : conversation.open());
  const { request } = conversation;
  // A server that wants headers also sends them, and its reply then counts as lost.
  const gotBrokenReply = session.history.stdout.brokenSoFar().some((broken) => holdsReplyTo(broken, request?.id));
  const attempt = opened || gotBrokenReply ? 'answered' : session.isOver ? 'ended' : 'silent';
  await session.close('eof', attempt === 'silent' ? CHECK.settle : SHUTDOWN.grace);
  return attempt;
}

/** An unanswered probe may hide a server that loses any first line, or the id 0. This opens as most clients do. */
export async function openWithoutProbe(launch: Launch, startUp: number, conditions: Conditions): Promise<Outcomes> {
  const session = new Session(launch, conditions);
  await session.start();
  const isAnswered = async (method: string, id: number, wait: number): Promise<boolean> => {
    const deadline = session.now + wait;
    const request = session.ask(method, method === DISCOVER ? discoverParams(MODERN_VERSION) : initializeParams(), id);
    return (await session.replyTo(request, () => deadline)) !== undefined;
  };
  let outcomes: Outcomes = {};
  if (await isAnswered(INITIALIZE, 0, startUp + CHECK.dump)) {
    outcomes = { 'initialize-first': true, 'later-probe': await isAnswered(DISCOVER, 1, CHECK.shortWait) };
  } else if (await isAnswered(INITIALIZE, 1, CHECK.shortestTrial)) {
    // A server that is only slow has by now answered both.
    const wasSlow = session.history.exchange.requests.client.find(0)?.answeredAt !== undefined;
    if (!wasSlow) outcomes = { 'initialize-first': false, 'id-zero': await isAnswered(INITIALIZE, 0, CHECK.dump) };
  }
  await session.close('eof', SHUTDOWN.grace);
  return conditions.signal.aborted ? {} : outcomes;
}

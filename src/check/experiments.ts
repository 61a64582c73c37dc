import type { Experiment } from '../model/events.js';
import { CHECK, SHUTDOWN } from '../model/timing.js';
import type { Launch } from '../platform/child.js';
import { holdsReplyTo } from '../record/breakage.js';
import { DISCOVER, INITIALIZE, MODERN_VERSION } from '../wire/methods.js';
import { Conversation, discoverParams, initializeParams } from './conversation.js';
import type { SessionOptions } from './session.js';
import { Session } from './session.js';

export type StartOutcome = 'answered' | 'silent' | 'ended';
export type Outcomes = Partial<Record<Experiment, boolean>>;

/** What every further start shares with the first, our hooks included. */
export interface Conditions extends Pick<SessionOptions, 'signal' | 'locate'> {
  /** How long the first start lived. A start that answers and then dies as soon has not done any better. */
  outlive?: number;
}

/** Tries one change at a time until one helps, and then a control without it. */
export async function runExperiments(
  experiments: Experiment[],
  launch: Launch,
  timeout: number,
  conditions: Conditions,
): Promise<Outcomes> {
  const outcomes: Outcomes = {};
  const answers = async (experiment: Experiment): Promise<boolean> =>
    (await tryHandshake(launch, timeout, conditions, experiment)) === 'answered';
  for (const experiment of experiments) {
    outcomes[experiment] = await answers(experiment);
    if (outcomes[experiment]) outcomes.unchanged = await answers('unchanged');
    if (outcomes[experiment] || conditions.signal.aborted) break;
  }
  return conditions.signal.aborted ? {} : outcomes;
}

/** Starts the server, opens, lists and leaves. No tool is ever called. */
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
  if (opened && conditions.outlive !== undefined) {
    await conversation.listAll();
    await session.pause(Math.max(CHECK.shortWait, 1.5 * conditions.outlive - session.now));
  }
  // A server that wants headers also sends them, and its reply then counts as lost.
  const gotBrokenReply = session.history.stdout.brokenSoFar().some((broken) => holdsReplyTo(broken, request?.id));
  const hasLasted = conditions.outlive === undefined || !session.isOver;
  const outcome = (opened || gotBrokenReply) && hasLasted ? 'answered' : session.isOver ? 'ended' : 'silent';
  await session.close('eof', outcome === 'silent' ? CHECK.settle : SHUTDOWN.grace);
  return outcome;
}

/** Given that all the items work and none do not, finds a few that are enough, by halving. */
export async function neededOf<Item>(
  items: Item[],
  works: (items: Item[]) => Promise<boolean>,
  given: Item[] = [],
): Promise<Item[]> {
  if (items.length <= 1) return items;
  const first = items.slice(0, Math.ceil(items.length / 2));
  const second = items.slice(first.length);
  if (await works([...given, ...first])) return neededOf(first, works, given);
  if (await works([...given, ...second])) return neededOf(second, works, given);
  const fromFirst = await neededOf(first, works, [...given, ...second]);
  return [...fromFirst, ...(await neededOf(second, works, [...given, ...fromFirst]))];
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

import type { Experiment } from '../model/events.js';
import { CHECK, SHUTDOWN } from '../model/timing.js';
import type { Launch } from '../platform/child.js';
import { holdsReplyTo } from '../record/breakage.js';
import { DISCOVER, INITIALIZE, MODERN_VERSION } from '../wire/methods.js';
import { discoverParams, initializeParams, McpClient } from './mcp-client.js';
import type { SessionOptions } from './session.js';
import type { Starts } from './starts.js';

export type StartOutcome = 'answered' | 'silent' | 'ended' | 'not-tried';
export type Outcomes = Partial<Record<Experiment, boolean>>;

/** What every further start shares with the first, our hooks included. */
export interface Conditions extends Pick<SessionOptions, 'signal' | 'locate'> {
  starts: Starts;
  opensWithInitialize?: boolean;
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
  const run = async (experiment: Experiment): Promise<boolean> => {
    const outcome = await tryHandshake(launch, timeout, conditions, experiment);
    if (outcome !== 'not-tried') outcomes[experiment] = outcome === 'answered';
    return outcome === 'answered';
  };
  for (const experiment of experiments) {
    if (!(await run(experiment))) continue;
    // If the budget allows no control run, the experiments that failed before this one serve as the control.
    await run('unchanged');
    break;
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
  const session = conditions.starts.further({ ...launch, env }, { ...conditions, withHeaders });
  if (!session) return 'not-tried';
  await session.start();
  const client = new McpClient(session, timeout);
  const sendsNoProbe = withHeaders || experiment === 'no-probe' || conditions.opensWithInitialize;
  const opened = await (sendsNoProbe ? client.initialize() : client.open());
  const { request } = client;
  if (opened && conditions.outlive !== undefined) {
    await client.listAll();
    await session.pause(Math.max(CHECK.shortWait, 1.5 * conditions.outlive - session.now));
  }
  // A server that wants headers also sends them, and its reply then counts as lost.
  const gotBrokenReply = session.history.stdout.brokenSoFar().some((broken) => holdsReplyTo(broken, request?.id));
  const hasLasted = conditions.outlive === undefined || !session.isOver;
  const outcome = (opened || gotBrokenReply) && hasLasted ? 'answered' : session.isOver ? 'ended' : 'silent';
  await session.close('eof', outcome === 'silent' ? CHECK.settle : SHUTDOWN.grace);
  return outcome;
}

/** Opens with `initialize`, since an unanswered probe may hide a server that loses any first line, or the id 0. */
export async function openWithoutProbe(launch: Launch, startUp: number, conditions: Conditions): Promise<Outcomes> {
  const session = conditions.starts.further(launch, conditions);
  if (!session) return {};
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

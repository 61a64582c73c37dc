import { loadCompiler } from '../conformance/json-schema.js';
import type { EventOf } from '../model/events.js';
import { CHECK, POLL, SHUTDOWN } from '../model/timing.js';
import { languageOf } from '../runtimes/index.js';
import { formatSize, KIB, plural } from '../text/format.js';
import { UsageError } from '../text/usage-error.js';
import { McpClient } from './mcp-client.js';
import type { Session } from './session.js';
import { stopWaitingOnceSettled } from './settled.js';
import { exerciseSteps, type Step, subjectOf, whyWrong } from './steps.js';
import type { CheckTarget } from './target.js';

export interface CallPlan {
  steps: Step[];
  /** Adds the steps that are safe to make up, once the server has listed. */
  exercise?: boolean;
  /** No made-up call begins after this time. */
  deadline?: number;
  /** Stdin stays open until the server is this old, in milliseconds. */
  holdUntil?: number;
}

/** Runs the server once, from its handshake to its exit. Returns the steps after the one that it failed on. */
export async function runInFull(
  session: Session,
  target: CheckTarget,
  plan: CallPlan,
  onProgress: (text: string) => void,
): Promise<Step[]> {
  const { timeout, callTimeout = timeout } = target;
  const { history } = session;
  const client = new McpClient(session, timeout);
  let left = 0;
  const progress = setInterval(() => {
    const { tool, method = 'the start' } = client.request ?? {};
    const phase = history.life.hangUp
      ? 'shutting down'
      : `waiting for ${tool ?? method}${left > 0 ? `, with ${plural(left, 'call')} to go` : ''}`;
    const lastLine = history.stderr.lines().at(-1)?.text;
    onProgress(`${phase} (${Math.floor(session.now / 1000)} s)${lastLine ? ` · ${lastLine}` : ''}`);
  }, POLL.screen);
  try {
    await session.start();
    // The schema compiler loads while the server starts, which takes longer.
    setImmediate(loadCompiler);
    const opening = new AbortController();
    const watching = stopWaitingOnceSettled(session, target.launch, opening.signal);
    const sendsNoProbe = history.start.isSecondEra || target.opensWithInitialize;
    session.hasOpened = await (sendsNoProbe ? client.initialize() : client.open());
    let stirredAt = session.now;
    opening.abort();
    await watching;
    if (session.hasOpened) noteUnreadStderr(session, target);
    let isGoing = session.hasOpened && (await client.listAll());
    const steps = isGoing ? [...plan.steps, ...(plan.exercise ? exerciseSteps(client.offers, plan.steps) : [])] : [];
    // The calls are validated before any is made, except a later call to a tool that may yet be listed.
    const isListed = (step: Step): boolean =>
      client.offers.tools?.some(({ name }) => name === subjectOf(step)) ?? false;
    for (const step of steps.filter((one, at) => at === 0 || isListed(one))) await refuseIfWrong(step, session, client);
    while (isGoing && steps[0]) {
      if (steps[0].source === 'made-up' && Date.now() > (plan.deadline ?? Infinity)) {
        session.record({ type: 'remark', remark: 'out-of-time' });
        steps.length = 0;
        break;
      }
      const step = steps.shift() as Step;
      left = steps.length;
      if (step.source === 'asked' && !isListed(step)) isGoing = await client.listAll();
      if (isGoing) await refuseIfWrong(step, session, client);
      isGoing &&= await client.take(step, callTimeout);
      stirredAt = session.now;
    }
    if (isGoing && plan.holdUntil) await session.pause(Math.max(0, plan.holdUntil - session.now));
    await (isGoing ? leave(session, client, stirredAt) : giveUp(session, client));
    return steps;
  } finally {
    clearInterval(progress);
  }
}

/** A Node host's pipe is a socket, which with its reader's own buffer holds about this much. */
const UNREAD_PIPE_BYTES = 300 * KIB;

function noteUnreadStderr(session: Session, { host, isWrapped }: CheckTarget): void {
  // A program that queues its output, as Node does, never blocks on it.
  const isQueued = languageOf(session.history.start.command)?.id === 'node';
  if (
    host?.quirks?.includes('never-reads-stderr') &&
    !isWrapped &&
    !isQueued &&
    session.stderrBytes > UNREAD_PIPE_BYTES
  )
    session.record({ type: 'remark', remark: 'stderr-blocks', detail: formatSize(session.stderrBytes) });
}

async function refuseIfWrong(step: Step, session: Session, { offers }: McpClient): Promise<void> {
  const problem = whyWrong(step, offers);
  // A list that is itself broken is the server's fault, and says nothing of the call.
  if (!problem || session.history.stdout.violations.all().some(({ fatal }) => fatal)) return;
  await session.close('eof', SHUTDOWN.grace);
  throw new UsageError(session.mask(problem));
}

/** `stirredAt` is when the opening or the last call was answered, either of which may have left work to finish. */
async function leave(session: Session, client: McpClient, stirredAt: number): Promise<void> {
  // The renderers are slow to load, and a check has nothing else to do during this wait.
  void import('../render/render.js');
  // The first start has shown what follows the opening.
  if (!session.history.start.isSecondEra) await session.pause(Math.max(0, stirredAt + CHECK.settle - session.now));
  session.hangUp('eof');
  await client.askOnTheWayOut();
  const wasSignalled = await session.close('eof', SHUTDOWN.longestGrace);
  const isSlow = session.idleBeforeExit > SHUTDOWN.grace + CHECK.settle;
  if (wasSignalled || isSlow) session.record({ type: 'remark', remark: wasSignalled ? 'ignores-eof' : 'slow-exit' });
}

async function giveUp(session: Session, { request }: McpClient): Promise<void> {
  const isUnanswered = request !== undefined && request.outcome === undefined && !session.isLost(request);
  const how: EventOf<'hang-up'>['how'] = !isUnanswered ? 'eof' : session.isStopped ? 'interrupt' : 'timeout';
  await session.close(how, SHUTDOWN.grace, isUnanswered && !session.history.latest('endpoint'));
}

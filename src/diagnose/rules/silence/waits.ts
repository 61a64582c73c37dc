import type { TrackedRequest } from '../../../model/events.js';
import { PATIENCE } from '../../../model/timing.js';
import type { History } from '../../../record/history.js';
import { formatDuration } from '../../../text/format.js';
import { CALL_TOOL, DISCOVER, isHandshake, isOpenEnded } from '../../../wire/methods.js';
import { requestName } from '../wording.js';

export interface Wait {
  request: TrackedRequest;
  until: number;
}

/** The request that the client waited too long for, if there is one. */
export function findWait(run: History, now: number): Wait | undefined {
  const timedOut = run.exchange.timedOut.findLast((request) => isOwedReply(run, request));
  if (timedOut?.timedOutAt !== undefined) return { request: timedOut, until: timedOut.timedOutAt };
  const { hangUp, exit } = run.life;
  if ((hangUp?.waitingOnClient ?? run.exchange.isWaitingOnClient()) || (exit && (!hangUp || isAbandoned(run))))
    return undefined;
  const owed = (hangUp?.open ?? run.exchange.openRequests()).filter((request) => isOwedReply(run, request));
  return owed
    .map((request) => ({ request, until: waitedUntil(run, request, now) }))
    .find((wait) => isTooLong(run, wait));
}

/** Whether silence on this request means anything. */
export function isOwedReply({ stdout, start, exchange, life }: History, request: TrackedRequest): boolean {
  const stalled = stdout.unfinished;
  const isFailure =
    request.outcome === 'lost' || (stalled?.type === 'broken' && stalled.lost.some(({ id }) => id === request.id));
  // Servers may ignore the probe, and clients then go on to initialize, some in another process.
  const isProbe =
    request.method === DISCOVER &&
    (start.client === 'proxy' || exchange.lastRequest !== request || exchange.protocol !== undefined);
  // What the check asks on its way out is only a test, and it does not wait for the reply.
  const isOwnTest =
    start.client === 'check' &&
    life.hangUp !== undefined &&
    !life.hangUp.open.includes(request) &&
    request.at >= life.hangUp.t;
  return !isFailure && !isProbe && !isOwnTest && !isOpenEnded(request.method);
}

/** The process left its pipes to a child, and that child turned out not to be the server. */
export function isAbandoned({ life, exchange }: History): boolean {
  const { handedOverAt, hangUp } = life;
  return (
    handedOverAt !== undefined && (exchange.lastServerMessage?.t ?? -1) < handedOverAt && (hangUp?.open.length ?? 0) > 0
  );
}

export function silenceHeadline(run: History, { request, until }: Wait, reason: string | undefined): string {
  // A client that began with a probe has been waiting since then.
  const probe = isHandshake(request.method) ? run.exchange.opening(DISCOVER) : undefined;
  const since = probe && (probe.answeredAt ?? Infinity) > request.at ? Math.min(probe.at, request.at) : request.at;
  const interrupted =
    run.life.hangUp?.how === 'interrupt'
      ? `, when you stopped the ${run.start.client === 'check' ? 'check' : 'recording'}`
      : '';
  const waited = until - since >= 0.5 ? ` in ${formatDuration(until - since)}` : '';
  return `no reply to ${requestName(request)}${waited}${interrupted}${reason ? `: ${reason}` : ''}`;
}

/** A client that closes stdin and then has to signal was still waiting in between. */
function waitedUntil({ life: { hangUp, firstSignal, exit } }: History, request: TrackedRequest, now: number): number {
  if (!hangUp) return now;
  const leftAtOnce = hangUp.t - request.at < PATIENCE.hangUp && hangUp.how === 'eof' && !request.outcome;
  return leftAtOnce ? (firstSignal?.t ?? (exit ? hangUp.t : now)) : hangUp.t;
}

function isTooLong({ life: { hangUp } }: History, { request, until }: Wait): boolean {
  if (hangUp?.how === 'timeout' || hangUp?.how === 'interrupt') return true;
  if (request.progressAt !== undefined) return until - request.progressAt >= PATIENCE.call;
  const whileWaiting = request.method === CALL_TOOL ? PATIENCE.call : PATIENCE.request;
  return until - request.at >= (hangUp ? PATIENCE.hangUp : whileWaiting);
}

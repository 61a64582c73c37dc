import type { History } from '../observe/history.js';
import { MAX_OPEN_REQUESTS } from '../observe/ledger.js';
import { formatDuration, plural } from '../text/format.js';
import { DISCOVER, INITIALIZE } from '../wire/methods.js';
import { CODES, type Code } from './codes.js';
import { findFatalError } from './fatal-error.js';
import { isOwedReply } from './silence.js';
import type { Finding } from './types.js';
import { requestName, requestOf } from './wording.js';

export function warning(code: Code, evidence = '', message = CODES[code].meaning): Finding {
  return { code, role: 'warning', message, evidence, fix: CODES[code].fix };
}

/** What is worth knowing about any run. */
export function generalWarnings(history: History): Finding[] {
  const warnings = [...history.remarks.values()].flatMap(({ remark, detail }) =>
    remark === 'stdout-closed' ? [] : [warning(remark, detail)],
  );
  if (history.capped)
    warnings.push(warning('not-inspected', 'The log reached its cap, and routine events after that are left out.'));
  if (history.requests.client.open.size >= MAX_OPEN_REQUESTS) {
    warnings.push(warning('not-inspected', `Only the first ${plural(MAX_OPEN_REQUESTS, 'open request')} are tracked.`));
  }
  const probe = history.handshake.get(DISCOVER);
  const ignored =
    probe &&
    probe.answeredAt === undefined &&
    probe.outcome !== 'lost' &&
    history.handshake.get(INITIALIZE)?.outcome === 'answered';
  return ignored ? [...warnings, warning('probe-ignored')] : warnings;
}

/** What is worth knowing only where no fault explains it. */
export function looseEnds(history: History, now: number): Finding[] {
  const { exit, hangUp } = history;
  const warnings: Finding[] = [];
  const waiting = history
    .openRequests()
    .find((request) => isOwedReply(history, request) && request.progressAt === undefined);
  if (waiting && !history.isWaitingOnClient()) {
    const waited = formatDuration((hangUp?.t ?? now) - waiting.at);
    const message = hangUp
      ? `The client hung up ${waited} after ${requestName(waiting)}, without its reply.`
      : `${requestName(waiting)} has had no reply for ${waited}.`;
    warnings.push({ ...warning('still-waiting', '', message), request: requestOf(waiting) });
  }
  if (exit?.code && hangUp?.how === 'eof' && !history.firstSignal) {
    const error = findFatalError(history.stderr.filter(({ t }) => t >= hangUp.t).map(({ text }) => text));
    warnings.push(warning('error-at-shutdown', error?.line ?? `status ${exit.code}`));
  }
  return warnings;
}

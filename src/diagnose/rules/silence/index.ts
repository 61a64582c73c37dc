import { idToJson } from '../../../wire/message.js';
import { detectViolation } from '../protocol.js';
import type { RuleGroup } from '../rule.js';
import { requestOf } from '../wording.js';
import {
  atPrompt,
  awaitsDebugger,
  onPort,
  servingHttp,
  slowReply,
  tooSlow,
  waitingAtPrompt,
  waitingForDebugger,
} from './busy.js';
import { errorWithoutReply, loggedError } from './failing.js';
import { detectLostProbe, OPENING_RULES, stalledByProbe } from './opening.js';
import { type Detector, hangSite, silenceOf } from './silence.js';
import { answeredByLuck, downloading, settingUp, stillStarting } from './starting.js';
import { noReply, stuck } from './stuck.js';
import {
  closedOrMisdirected,
  flushedAtExit,
  pausedStdin,
  provenTransportFault,
  sharedStdin,
  TRANSPORT_RULES,
} from './transport.js';
import { findWait } from './waits.js';

/** A reply with no id or an old id, while this request got no reply, was likely meant for this request. */
const repeatedId: Detector = ({ run, request, until }) => {
  const repeat = run.stdout.violations
    .all()
    .find(
      ({ violation, t }) =>
        (violation === 'repeated-id' || violation === 'reply-to-notification') && t >= request.at && t <= until,
    );
  if (!repeat || request.answeredAt !== undefined) return undefined;
  const problem = `${repeat.violation === 'repeated-id' ? 'it repeats an earlier id' : 'its id is null or missing'}, and the open request's is ${idToJson(request.id)}`;
  return {
    ...detectViolation(run, { ...repeat, violation: 'unknown-id', problem, request: requestOf(request), fatal: true }),
    likely: true,
    stage: 'wire',
  };
};

export const DETECTORS: Detector[] = [
  repeatedId,
  closedOrMisdirected,
  answeredByLuck,
  provenTransportFault,
  stalledByProbe,
  atPrompt,
  flushedAtExit,
  tooSlow,
  onPort,
  loggedError,
  pausedStdin,
  sharedStdin,
  settingUp,
  downloading,
  awaitsDebugger,
  stuck,
];

export const silences: RuleGroup = {
  title: 'No response',
  rules: [
    servingHttp,
    waitingAtPrompt,
    waitingForDebugger,
    errorWithoutReply,
    stillStarting,
    slowReply,
    noReply,
    ...TRANSPORT_RULES,
    ...OPENING_RULES,
  ],
  detect(run, now) {
    if (run.start.remote) return [];
    const wait = run.latest('spawn-error') ? undefined : findWait(run, now);
    const silence = wait && silenceOf(run, wait);
    const rivals = silence ? DETECTORS.flatMap((detect) => detect(silence) ?? []) : [];
    return [
      ...rivals.map((one) => ({ ...one, incident: silence, stuckAt: silence && hangSite(silence) })),
      ...detectLostProbe(run),
    ];
  },
};

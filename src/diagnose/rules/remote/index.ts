import { isHandshake } from '../../../wire/methods.js';
import type { Details, Rule, RuleGroup, Words } from '../rule.js';
import { raise } from '../rule.js';
import { unanswered } from '../silence/silence.js';
import type { Wait } from '../silence/waits.js';
import { findWait, silenceHeadline } from '../silence/waits.js';
import { requestName, requestOf } from '../wording.js';
import { CONNECTION_CAUSES, OFFLINE } from './connection.js';
import { CREDENTIAL_CAUSES } from './credentials.js';
import { GATEWAY_CAUSES } from './gateway.js';
import { OPENING_CAUSES } from './opening.js';
import type { RemoteCause, RemoteFacts } from './remote-cause.js';

/** In the order of a request's steps. A fault is that of the first step that failed. */
const CAUSES = [...CONNECTION_CAUSES, ...GATEWAY_CAUSES, ...CREDENTIAL_CAUSES, ...OPENING_CAUSES];

const noReply: Rule<Wait> = {
  code: 'no-reply',
  meaning: 'The server took the connection and the request, and its reply did not come in time.',
  remedy:
    "The address is reachable. If the server is only slow, raise the host's timeout. Otherwise look in its own log, and at any proxy that buffers event streams.",
  word: (wait, { run }) => ({ headline: silenceHeadline(run, wait, undefined) }),
};

export const remote: RuleGroup = {
  title: 'Remote server',
  rules: CAUSES.map(ruleOf),
  detect(run, now) {
    const [fault] = run.all('http-fault');
    if (!fault) {
      const wait = run.start.remote ? findWait(run, now) : undefined;
      return wait ? [raise(noReply, run, wait, wait.request, unanswered(wait))] : [];
    }
    const isBridged = fault.bridgeAt !== undefined;
    const request = isBridged ? undefined : run.exchange.lastRequest;
    const common = { incident: fault, at: fault.t, request: requestOf(request), tool: request?.tool };
    const facts = { fault, run, retrial: run.latest('retrial') ?? {} };
    return [...CAUSES, OFFLINE].flatMap((one) => {
      const role: Details = isBridged ? { explainsCause: true } : { verdict: one.verdict, stops: true };
      const evidence = one.shownBy(facts);
      return evidence ? raise(ruleOf(one), run, facts, evidence, { ...common, ...role, ...one.details }) : [];
    });
  },
};

function ruleOf({ code, meaning, remedy, fix, says }: RemoteCause): Rule<RemoteFacts> {
  const word = (facts: RemoteFacts): Words => {
    const { fault, run } = facts;
    const request = run.exchange.lastRequest;
    const when = request && !isHandshake(request.method) ? `on ${requestName(request)}, ` : '';
    return {
      headline: (fault.bridgeAt === undefined ? when : 'the address that it relays to fails: ') + says(facts),
      evidence: [fault.status && `HTTP ${fault.status}`, fault.quote].filter(Boolean).join(' '),
    };
  };
  return { code, meaning, remedy, fix, word };
}

import type { Origin } from '../../../model/events.js';
import type { History } from '../../../record/history.js';
import { DISCOVER, INITIALIZE } from '../../../wire/methods.js';
import { helped, proofOf, trialOf } from '../experiments.js';
import { fixForPrompt } from '../foreign-text.js';
import { helperSharing, isPrompt, siteOfOrigin } from '../origins.js';
import { type Candidate, type Rule, raise } from '../rule.js';
import { ONLY_PROBING_CLIENTS } from '../wording.js';
import { because, type Detector, silenceOf, silenceRule } from './silence.js';
import { findReplyOnStderr, keepChildOffStdin, replyOnStderr } from './transport.js';

// Whether the server answers depends on how the client opens.

const stallsOnProbe = silenceRule({
  code: 'stalls-on-probe',
  meaning: 'The server stops answering after server/discover, which newer clients send first.',
  remedy: 'Answer an unknown method with error -32601 and keep reading.',
  needsAuthor: true,
  word: () => ({
    reason: 'the server stalls on server/discover',
    message: 'Newer clients send that request first.',
    evidence: 'Started again without it, the server answered initialize. With it, it stalled again.',
    effectNote: ONLY_PROBING_CLIENTS,
  }),
});

const ONLY_PROBERS_CONNECT =
  'MCP error -32001: Request timed out. A client that probes first loses only its probe, and connects late.';

const firstLineLost: Rule<{ prompt?: Origin; child?: Origin }> = {
  code: 'first-request-lost',
  meaning:
    'Something takes the first line on stdin before the server reads it, and most clients send initialize only once.',
  remedy: 'Let nothing read or resume stdin before the transport does: no prompt, no child process, no early listener.',
  needsAuthor: true,
  word: ({ prompt, child }) => ({
    headline: `the first request on stdin is swallowed${prompt ? ' by a prompt' : child ? ', likely by a child process' : ''}`,
    evidence: 'Sent first, initialize got no reply. Sent again to the same process, it was answered.',
    effectNote: ONLY_PROBERS_CONNECT,
  }),
  fix: ({ prompt, child }, context) => (prompt ? fixForPrompt(context) : child && keepChildOffStdin(context)),
};

const idZeroIgnored: Rule<undefined> = {
  code: 'id-zero-ignored',
  meaning: 'The server takes the id 0 for no id. The TypeScript and Python clients start counting there.',
  remedy: 'Test whether the id is present, and not whether it is true.',
  needsAuthor: true,
  word: () => ({
    headline: 'no reply to a request with the id 0, which most clients give initialize',
    evidence: 'The same request was answered with the id 1, and never with 0.',
    effectNote: ONLY_PROBERS_CONNECT,
  }),
};

const probeIgnored: Rule<undefined> = {
  code: 'probe-ignored',
  meaning: 'The server does not answer server/discover, so newer clients wait 3 to 60 s before they try initialize.',
  remedy: 'Answer an unknown method with error -32601.',
  needsAuthor: true,
};

export const OPENING_RULES = [stallsOnProbe, firstLineLost, idZeroIgnored, probeIgnored];

export const stalledByProbe: Detector = (silence) => {
  const proof = proofOf(silence.run, 'no-probe');
  return proof && because(stallsOnProbe, silence, {}, proof, { effect: 'none' });
};

/** Explains an unanswered probe in a run that opened all the same. */
export function detectLostProbe(run: History): Candidate[] {
  const probe = run.exchange.opening(DISCOVER);
  const wasIgnored = probe && probe.answeredAt === undefined && probe.outcome !== 'lost';
  if (!wasIgnored || run.exchange.opening(INITIALIZE)?.outcome !== 'answered' || helped(run, 'later-probe')) return [];
  const fault = { verdict: 'no-response', at: probe.at, effect: 'timeout', stops: true } as const;
  const [idZero, firstLine] = [trialOf(run, 'id-zero', false), trialOf(run, 'initialize-first', false)];
  if (idZero) return [raise(idZeroIgnored, run, undefined, idZero, fault)];
  if (firstLine) {
    const prompt = run.all('origin').find(isPrompt);
    if (prompt) return [raise(firstLineLost, run, { prompt }, firstLine, { ...fault, site: siteOfOrigin(prompt) })];
    const child = helperSharing(run, 'sharesStdin');
    return [
      raise(firstLineLost, run, { child }, firstLine, { ...fault, site: { ...siteOfOrigin(child), isGuess: true } }),
    ];
  }
  const silence = silenceOf(run, { request: probe, until: run.lastEventAt });
  const reply = findReplyOnStderr(silence.said, probe.at);
  return [
    reply
      ? because(replyOnStderr, silence, { reply }, probe, { verdict: 'protocol-error', stops: false })
      : raise(probeIgnored, run, undefined, probe),
  ];
}

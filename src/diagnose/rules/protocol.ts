import { clientOf, hostWithId, labelOf } from '../../hosts/index.js';
import type { EventOf, Violation } from '../../model/events.js';
import type { Effect } from '../../model/finding.js';
import type { History } from '../../record/history.js';
import { listed } from '../../text/format.js';
import { DISCOVER, INITIALIZE, METHOD_NOT_FOUND, UNSUPPORTED_VERSION } from '../../wire/methods.js';
import { affected } from './acceptance.js';
import { adding } from './causes/missing-module.js';
import { type Candidate, type Rule, type RuleGroup, raise, utf8Fix } from './rule.js';
import { messageName, quoted, requestOf } from './wording.js';

type Seen = EventOf<'violation'>;

interface ViolationKind extends Pick<Rule<Seen>, 'meaning' | 'remedy' | 'fix'> {
  code: Violation;
  headline(message: string, problem: string): string;
  effect: Effect;
  effectNote?: string;
}

const VIOLATION_KINDS: ViolationKind[] = [
  {
    code: 'malformed-message',
    meaning: 'A message breaks the JSON-RPC envelope.',
    remedy:
      'A reply has exactly "jsonrpc":"2.0", the id, and either a "result" object or an "error" with a code and a message.',
    headline: (message, problem) => `${message} is not valid JSON-RPC: ${problem}`,
    effect: 'timeout',
  },
  {
    code: 'malformed-result',
    meaning: 'A result lacks the shape that MCP gives it.',
    remedy: 'Correct that field or schema. Leave out a field that has no value, since null is not allowed.',
    headline: (message, problem) => `${message} has the wrong shape: ${problem}`,
    // A converter for zod 3 turns a zod 4 schema into an empty one, and a server gets the newest zod.
    fix({ oddity }, context) {
      const pin =
        oddity === 'empty inputSchema' && context.language?.id === 'node' ? adding('zod@3', context) : undefined;
      return (
        pin && {
          ...pin,
          isForUser: true,
          text: `It was likely written for zod 3, and got zod 4. Pin that: ${pin.text}`,
        }
      );
    },
    effect: 'rejected',
  },
  {
    code: 'unknown-id',
    meaning: 'A reply has an id that no open request has.',
    remedy: "Copy the request's id into its reply.",
    headline: (_message, problem) => `a reply matches no request: ${problem}`,
    effect: 'timeout',
  },
  {
    code: 'changed-id',
    meaning: 'An id came back as another type, or rounded.',
    remedy: 'Return the id untouched: a string stays a string, and a number keeps every digit.',
    headline: (message, problem) => `${message} changed its id: ${problem}`,
    effect: 'none',
    effectNote:
      'TypeScript and Python clients match a number that came back as a string. Otherwise the client waits for ever.',
  },
  {
    code: 'repeated-id',
    meaning: 'A request was answered twice.',
    remedy: 'Send exactly one reply to each request.',
    headline: (message) => `${message} came twice`,
    effect: 'none',
    effectNote: 'An error about an unknown message id, on the side.',
  },
  {
    code: 'reply-to-notification',
    meaning: 'The server answered a notification.',
    remedy: 'Send nothing back for a message that has no id.',
    headline: () => 'the server answered a notification',
    effect: 'skipped-line',
    effectNote: 'A validation error on the side, in most clients.',
  },
  {
    code: 'unsupported-version',
    meaning: 'The server offers no protocol version that clients know.',
    remedy:
      "Answer with the client's protocolVersion if you support it, or else another published one, such as 2025-11-25.",
    headline: (_message, problem) => `the server offers no known protocol version: ${problem}`,
    effect: 'rejected',
    effectNote: "Server's protocol version is not supported.",
  },
  {
    code: 'request-refused',
    meaning: 'The server answered a request that every client needs with an error.',
    remedy: "Start from the server's error, quoted here.",
    headline: (message, problem) => `${message} is an error: ${problem}`,
    fix: ({ request, problem }) =>
      request?.method === INITIALIZE && (problem.startsWith(`${METHOD_NOT_FOUND} `) || problem.endsWith(INITIALIZE))
        ? 'It does not know initialize, so it likely does not speak MCP. Check that the entry starts the right program. A server of your own must implement initialize.'
        : undefined,
    effect: 'rejected',
    effectNote: "The server's own error.",
  },
  {
    code: 'endless-pages',
    meaning: 'A list never reaches its last page.',
    remedy: 'Leave nextCursor out of the last page.',
    headline: (message, problem) => `${message} never reaches a last page: ${problem}`,
    effect: 'none',
    effectNote: 'A client that follows pages never finishes.',
  },
  {
    code: 'not-utf8',
    meaning: 'A message has bytes that are not UTF-8, so the verdict is bad-framing.',
    remedy: 'Set the encoding of stdout to UTF-8.',
    headline: (message) => `${message} is not UTF-8`,
    effect: 'none',
    effectNote: 'TypeScript clients get garbled text. Python clients fail with UnicodeDecodeError.',
    fix: (_seen, context) => utf8Fix(context, 'not-utf8'),
  },
];

const RULES = VIOLATION_KINDS.map(({ headline, effectNote, ...rest }): Rule<Seen> & { effect: Effect } => ({
  ...rest,
  needsAuthor: rest.code !== 'request-refused' && rest.code !== 'not-utf8',
  word: (seen, { run }) => ({
    ...(seen.line === undefined ? { evidence: seen.evidence } : quoted(`stdout, line ${seen.line}`, seen.evidence)),
    headline:
      headline(messageName(seen.request && { kind: 'result', ...seen.request }), seen.problem) + acceptedBy(run, seen),
    effectNote:
      isTolerated(seen) && seen.request
        ? 'MCP error -32001: Request timed out. Python clients may accept it.'
        : seen.fails
          ? `${effectNote ?? (seen.request ? 'An error that the reply is not valid.' : 'The request is dropped.')} It fails in ${listed(seen.fails.map(labelOf))}.`
          : effectNote,
  }),
}));

export const protocol: RuleGroup = {
  title: 'Protocol error',
  rules: RULES,
  detect: (run) => [
    ...run.stdout.violations
      .firsts()
      .flatMap(({ item, count }) =>
        RULES.some(({ code }) => code === item.violation) ? { ...detectViolation(run, item), count } : [],
      ),
    ...refusedOpening(run),
  ],
};

export function detectViolation(run: History, seen: Seen): Candidate {
  const { violation, request, fatal, t } = seen;
  const rule = RULES.find(({ code }) => code === violation) as (typeof RULES)[number];
  const tracked = run.exchange.requests.client.find(request?.id);
  // The check sends one id as a string that no major client would, only to see what becomes of it.
  const isOwnTest = violation === 'changed-id' && run.start.client === 'check' && request?.method === 'ping';
  // With no `request`, `fails` marks a dropped request of the server's, whose answer the server awaits.
  const isAwaited = request !== undefined || seen.fails !== undefined;
  // What the run's host was seen to accept is only a warning.
  const isAccepted =
    run.start.client !== 'text' && hostWithId(clientOf(run)?.id)?.measured?.[seen.oddity ?? violation] === 'works';
  return raise(rule, run, seen, seen, {
    verdict: isOwnTest || isAccepted ? 'healthy' : violation === 'not-utf8' ? 'bad-framing' : 'protocol-error',
    request,
    tool: seen.tool ?? tracked?.tool,
    key: request?.method,
    clients: affected(seen.fails),
    at: t,
    effect:
      rule.effect === 'timeout' && !isAwaited
        ? 'skipped-line'
        : violation === 'changed-id' && fatal
          ? 'timeout'
          : rule.effect,
    stops: !isAccepted && isAwaited && (fatal || isTolerated(seen)),
  });
}

function acceptedBy(run: History, { oddity, violation }: Seen): string {
  const host = hostWithId(clientOf(run)?.id);
  return host?.measured?.[oddity ?? violation] === 'works'
    ? `, which ${host.label} accepts and other clients refuse`
    : '';
}

function isTolerated({ violation, fatal }: Seen): boolean {
  return violation === 'malformed-message' && !fatal;
}

function refusedOpening(run: History): Candidate[] {
  const { refusedOpening: refusal, protocol: version } = run.exchange;
  // A server that was slow to read a probe refuses the initialize behind it, and the client then probes again.
  const followsProbe =
    refusal?.error?.code === UNSUPPORTED_VERSION ||
    (version !== undefined && run.exchange.opening(DISCOVER) !== undefined);
  if (!refusal?.error || (followsProbe && !run.life.hangUp) || run.start.isSecondEra) return [];
  const problem = `${refusal.error.code} ${refusal.error.message}`;
  const seen = {
    violation: 'request-refused',
    problem,
    evidence: problem,
    request: requestOf(refusal),
    fatal: true,
  } as const;
  return [detectViolation(run, { type: 'violation', t: refusal.t, ...seen })];
}

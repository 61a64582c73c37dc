import { CLIENTS, capOf, clientOf } from '../../hosts/index.js';
import { TYPESCRIPT_SDK } from '../../hosts/sdks.js';
import type { EventOf } from '../../model/events.js';
import type { History } from '../../record/history.js';
import { formatCount, formatSize, listed } from '../../text/format.js';
import { MAX_LINE_BYTES } from '../../wire/limits.js';
import { isReply } from '../../wire/message.js';
import { type Candidate, type Rule, type RuleGroup, raise } from './rule.js';
import { authorOf, messageName, requestOf } from './wording.js';

interface Oversized {
  message: EventOf<'message'>;
  /** The client of this run, if it is known to hang up. */
  refuser: string | undefined;
  isAccepted: boolean;
  failing: string[];
}

const oversizedMessage: Rule<Oversized> = {
  code: 'oversized-message',
  meaning: 'A message is past the size at which some clients hang up.',
  remedy: 'Return less at once: page the result, or return a link to a resource.',
  word({ message, refuser, isAccepted, failing }) {
    const size = `${message.size >= MAX_LINE_BYTES ? 'over ' : ''}${formatSize(message.size)}`;
    const who = isAccepted ? `too large for ${listed(failing)}` : `more than ${refuser ?? 'many clients'} will read`;
    return {
      headline: `${messageName(message)} is ${size}, ${who}`,
      message: `These hang up on a message of that size: ${failing.join(', ')}.`,
      evidence: `${formatCount(message.size)} bytes on one line`,
      effectNote: 'MCP error -32000: Connection closed. The client hangs up; the server did not crash.',
    };
  },
  fix: (_facts, context) =>
    context.isAuthor
      ? undefined
      : `Ask the tool for less at once, with a limit or a filter. Ask ${authorOf(context)} to page its results.`,
};

export const sizes: RuleGroup = {
  title: 'Message too large',
  rules: [oversizedMessage],
  detect: (run) => (run.exchange.largest && !run.start.remote ? detectOversized(run, run.exchange.largest) : []),
};

export function detectOversized(run: History, message: EventOf<'message'>): Candidate[] {
  const failing = CLIENTS.filter((client) => message.size > (capOf(client, run) ?? Infinity)).map(({ label }) => label);
  const client = clientOf(run);
  const cap = capOf(client, run);
  const isAccepted = message.size <= (cap ?? capOf(TYPESCRIPT_SDK, run) ?? 0);
  if (failing.length === 0) return [];
  const facts = { message, refuser: cap === undefined ? undefined : client?.label, isAccepted, failing };
  return [
    raise(oversizedMessage, run, facts, message, {
      verdict: isAccepted ? 'healthy' : 'message-too-large',
      request: isReply(message) ? requestOf(message) : undefined,
      clients: failing.map((name) => ({ name, effect: 'fails' })),
      at: message.t,
      effect: 'closed',
      stops: !isAccepted,
    }),
  ];
}

// The address answers, but not as an MCP server.

import type { HttpFault } from '../../../model/http.js';
import { listed } from '../../../text/format.js';
import type { RemoteCause, RemoteFacts } from './remote-cause.js';
import { addressField, helpedBy, useOtherAddress, withQuote } from './remote-cause.js';

const TRANSPORT_NAMES = { http: 'Streamable HTTP', sse: 'SSE' };

/** Only a path that was tried, and that answered, is ruled out. */
function pathsTried({ retrial: { refused = [], unanswered = [] } }: RemoteFacts): string {
  if (unanswered.length > 0) return ` Try ${listed(unanswered)} first: a request there was not answered in time.`;
  return refused.length > 0 ? ` No MCP server answered at ${listed(refused)}.` : '';
}

export const OPENING_CAUSES: RemoteCause[] = [
  {
    code: 'wrong-endpoint',
    verdict: 'http-error',
    meaning: 'The server answers at another path, or over the other transport, than the entry names.',
    remedy: 'Correct "url" and "type" in the entry.',
    shownBy: (facts) => !helpedBy('scheme', facts) && helpedBy('path', facts),
    says: ({ retrial: { address, opens } }) =>
      `wrong path or transport: the server ${opens ? 'answers' : 'responds'} at ${address?.url}${opens && address?.transport ? ` over ${TRANSPORT_NAMES[address.transport]}` : ''}`,
    fix: useOtherAddress,
  },
  {
    code: 'web-page',
    verdict: 'http-error',
    meaning: 'The address is that of a web page, and not of an MCP server.',
    remedy:
      "Look in the server's documentation for its MCP address, which often ends in /mcp. A sign-in page of a proxy can stand in the way too.",
    shownBy: ({ fault }) =>
      fault.isWebPage === true && (fault.step === 'content' || (fault.step === 'status' && isNotThere(fault))) && fault,
    says: ({ fault }) =>
      `${fault.url} gives a web page${fault.status ? ` with HTTP ${fault.status}` : ''}, and not MCP`,
    fix: (facts) =>
      `Look in the server's documentation for its MCP address. A sign-in page of a proxy can stand in the way too.${pathsTried(facts)}`,
  },
  {
    code: 'reply-too-large',
    verdict: 'message-too-large',
    meaning: 'A response is past 32 MiB, at which the check stops reading.',
    remedy: 'Ask the server for less at once.',
    shownBy: ({ fault }) => fault.step === 'size' && fault,
    says: () => 'a response is over 32 MiB',
  },
  {
    code: 'bad-content',
    verdict: 'http-error',
    meaning: 'The address answers with something other than JSON-RPC, as JSON or as an event stream.',
    remedy: "Check the address and the transport against the server's documentation.",
    shownBy: ({ fault }) => fault.step === 'content' && fault,
    says: ({ fault }) => `${fault.url} answers with ${fault.quote}`,
    details: { isFallback: true },
  },
  {
    code: 'http-status',
    verdict: 'http-error',
    meaning: 'The address answers with an HTTP error.',
    remedy: "Start from the status and the quoted text. The server's or the gateway's own log says more.",
    shownBy: ({ fault }) => fault.step === 'status' && fault,
    says: ({ fault }) => withQuote(`${fault.url} answers HTTP ${fault.status}`, fault),
    fix(facts) {
      const { status = 0 } = facts.fault;
      if (status >= 500)
        return 'That is a fault of the server or of its gateway. Try again later, or send this to its owner.';
      if (status === 429) return 'Wait, and try again.';
      if (status === 413)
        return 'The request is larger than the gateway or the server takes. Send less, or have its owner raise the limit.';
      if (status === 403)
        return 'The server or its gateway does not let this client in. Ask its owner whether it needs a token, a VPN or an allowed address.';
      const hasOpened = facts.run.exchange.protocol !== undefined;
      return isNotThere(facts.fault) && !hasOpened
        ? `Correct the path in ${addressField(facts)}.${pathsTried(facts)}`
        : undefined;
    },
    details: { isFallback: true },
  },
];

function isNotThere({ status }: HttpFault): boolean {
  return status === 404 || status === 405;
}

// What stands between the client and the server, and what it does to requests, sessions and streams.

import type { Code } from '../../../model/codes.js';
import type { RemoteCause, RemoteFacts } from './remote-cause.js';
import { addressField, addressOf, withQuote } from './remote-cause.js';

const LIKE_A_SIGN_IN = /log-?[io]n|sign-?in|auth|sso|saml/i;
const REFUSALS: Code[] = ['token-refused', 'web-page', 'no-reply'];

/** Both official SDKs answer "Invalid Host" and "Invalid Origin". */
function refuses(header: string, { fault }: RemoteFacts): string | false {
  const { status = 0, quote = '' } = fault;
  return [400, 403, 421].includes(status) && quote.includes(`Invalid ${header}`) && quote;
}

export const GATEWAY_CAUSES: RemoteCause[] = [
  {
    code: 'gateway-error',
    verdict: 'http-error',
    meaning: 'A gateway answers, and the server behind it does not.',
    remedy:
      "The entry is not at fault. The server's owner has to start it, or correct the address and timeout that the gateway has for it.",
    shownBy: ({ fault }) => (fault.status === 502 || fault.status === 504) && fault,
    says: (facts) =>
      `the gateway at ${addressOf(facts)} answers HTTP ${facts.fault.status}: the server behind it ${facts.fault.status === 502 ? 'gave it no valid answer' : 'took too long'}`,
  },
  {
    code: 'host-refused',
    verdict: 'http-error',
    meaning: 'The server refuses the Host header of the request, as a guard against DNS rebinding.',
    remedy:
      "The server has to change: add that host name to its allowed hosts (allowed_hosts in the Python SDK, allowedHosts in the TypeScript one). Or have the gateway send the server's own address as the Host header.",
    shownBy: (facts) => (facts.fault.status === 421 ? facts.fault : refuses('Host', facts)),
    says: ({ fault }) => withQuote(`the server refuses the request's Host header, with HTTP ${fault.status}`, fault),
    details: { explains: REFUSALS },
  },
  {
    code: 'origin-refused',
    verdict: 'http-error',
    meaning: 'The server refuses the Origin header of the request.',
    remedy:
      "Remove the Origin header from the entry, or from the gateway that adds it. Or have the server's owner add it to the allowed origins.",
    shownBy: (facts) => refuses('Origin', facts),
    says: ({ fault }) => withQuote(`the server refuses the request's Origin header, with HTTP ${fault.status}`, fault),
    details: { explains: REFUSALS },
  },
  {
    code: 'sign-in-page',
    verdict: 'http-error',
    meaning: 'A gateway redirects the request to a sign-in page, which a host cannot fill in.',
    remedy:
      "Leave the address as it is. Ask the gateway's owner for a credential that goes into a header, or to let this path through to the server's own sign-in.",
    shownBy: ({ fault: { step, quote = '' } }) =>
      step === 'redirect' && !isEndpointLike(quote) && LIKE_A_SIGN_IN.test(quote) && quote,
    says: ({ fault }) => `it redirects to what is likely a sign-in page, ${fault.quote?.replace(/\?.*/, '')}`,
  },
  {
    code: 'redirected',
    verdict: 'http-error',
    meaning:
      'The address redirects to another origin, or in a way that drops the request. The check does not follow that.',
    remedy: 'If you trust the new address and it is the MCP server, put it in the entry.',
    shownBy: ({ fault }) => fault.step === 'redirect' && fault,
    says: ({ fault }) => `it redirects${fault.status ? ` (HTTP ${fault.status})` : ''} to ${fault.quote}`,
    fix(facts) {
      const { url, quote = '' } = facts.fault;
      if (url.startsWith('https:') && !quote.startsWith('https:'))
        return 'Do not use that address, which drops TLS. The gateway has to pass X-Forwarded-Proto on, and the server has to trust it.';
      return isEndpointLike(quote)
        ? `If you trust the new address, put it in ${addressField(facts)}.`
        : "That does not look like an MCP address, and may be a sign-in page. Ask the server's owner for the address, and for any credential that its gateway needs.";
    },
    details: { isFallback: true },
  },
  {
    code: 'session-unknown',
    verdict: 'http-error',
    meaning: 'The server opened a session, and did not know it at a later request.',
    remedy:
      'The entry is right. The server has to run as one worker or stateless, or the gateway has to keep each session on one worker and pass Mcp-Session-Id on, both ways.',
    shownBy: ({ fault }) => fault.step === 'session' && fault,
    says: ({ fault }) =>
      fault.isIntermittent
        ? `the server knows its session at some requests and not at others (HTTP ${fault.status}), as when workers take turns`
        : withQuote(`the server does not know the session that it opened (HTTP ${fault.status})`, fault),
  },
  {
    code: 'stream-held-back',
    verdict: 'no-response',
    meaning: 'The request for the SSE stream was taken, and its first event never came.',
    remedy:
      'The gateway likely has to change: turn its buffering off for this path (proxy_buffering off, in nginx), or have the server send X-Accel-Buffering: no.',
    shownBy: ({ fault }) => fault.step === 'stream' && fault,
    says: ({ retrial }) =>
      `its SSE stream brings no first event${retrial.refused?.length ? ', though other requests are answered: a proxy likely buffers it' : ''}`,
    details: { likely: true },
  },
  {
    code: 'messages-path',
    verdict: 'http-error',
    meaning: 'The SSE stream opens, and names an endpoint for messages that does not lead to the server.',
    remedy:
      'The entry is right. The server has to be told its public address and prefix (root_path or the mount path), or the gateway has to pass that endpoint on too.',
    shownBy: ({ fault }) => fault.step === 'messages' && fault,
    says: ({ fault }) =>
      `its stream names the endpoint ${fault.messagesPath} for messages, which ${fault.status ? `answers HTTP ${fault.status}` : 'is on another origin'}`,
  },
];

function isEndpointLike(url: string): boolean {
  return /\/(?:mcp|sse)\/?$/.test(URL.parse(url)?.pathname ?? '');
}

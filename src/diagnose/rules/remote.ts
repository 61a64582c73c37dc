import { hostWithId } from '../../hosts/index.js';
import { isOnThisMachine, parseAddress } from '../../model/addresses.js';
import type { EventOf, HttpFault } from '../../model/events.js';
import type { Evidence } from '../../model/evidence.js';
import { placeholderFix } from '../../model/fields.js';
import type { Verdict } from '../../model/finding.js';
import type { History } from '../../record/history.js';
import { capitalize, listed } from '../../text/format.js';
import { isHandshake } from '../../wire/methods.js';
import { placeholdersIn } from './causes/placeholder.js';
import type { Details, Rule, RuleGroup, Words } from './rule.js';
import { fixWith, raise } from './rule.js';
import { unanswered } from './silence/silence.js';
import type { Wait } from './silence/waits.js';
import { findWait, silenceHeadline } from './silence/waits.js';
import { requestName, requestOf } from './wording.js';

interface Facts {
  fault: HttpFault;
  run: History;
}

/** One way in which a request to a remote server fails. `holds` tests the facts, and `says` names the step. */
interface RemoteCause extends Pick<Rule<Facts>, 'code' | 'meaning' | 'remedy' | 'fix'> {
  verdict: Verdict;
  holds(facts: Facts): boolean;
  says(facts: Facts): string;
  details?: Details;
  /** Where more than the failed request shows it. */
  evidence?(facts: Facts): Evidence | undefined;
}

const TLS_ERROR = /CERT|TLS|SSL|SIGNATURE|ISSUER|EPROTO/;
const TRANSPORT_NAMES = { http: 'Streamable HTTP', sse: 'SSE' };

const addressOf = ({ fault }: Facts): string =>
  fault.proxy ? `the proxy ${fault.proxy}` : (URL.parse(fault.url)?.host ?? fault.url);
const isLocal = ({ fault }: Facts): boolean =>
  isOnThisMachine(parseAddress(fault.proxy ?? URL.parse(fault.url)?.host ?? ''));
const errnoIs =
  (...names: string[]) =>
  ({ fault }: Facts): boolean =>
    names.includes(fault.errno ?? '');
const withQuote = (text: string, { quote }: HttpFault): string => (quote ? `${text}: ${quote}` : text);
const isRefusal = ({ status }: HttpFault): boolean => status === 401 || status === 403;

const REMOTE_CAUSES: RemoteCause[] = [
  {
    code: 'no-such-host',
    verdict: 'unreachable',
    meaning: "The name in the server's address does not resolve.",
    remedy: 'Correct the name in "url". If it is right, connect to the network or VPN that it belongs to.',
    holds: errnoIs('ENOTFOUND'),
    says: (facts) => `the name ${addressOf(facts)} does not resolve`,
  },
  {
    code: 'connection-refused',
    verdict: 'unreachable',
    meaning: "Nothing listens at the server's address.",
    remedy: 'Correct the host and port in "url". If they are right, the service is down.',
    holds: errnoIs('ECONNREFUSED'),
    says: (facts) => `nothing listens at ${addressOf(facts)}`,
    fix: (facts) =>
      facts.fault.proxy
        ? 'Start that proxy, or correct HTTPS_PROXY, HTTP_PROXY or NO_PROXY.'
        : isLocal(facts)
          ? `Start the server that should listen at ${addressOf(facts)}: a host does not start one that has a URL. Or correct the port.`
          : undefined,
  },
  {
    code: 'tls-failed',
    verdict: 'unreachable',
    meaning: 'The TLS handshake with the server failed.',
    remedy:
      "If the certificate is your own or your company's, name its authority's file in NODE_EXTRA_CA_CERTS where the host starts. Otherwise its owner has to renew it.",
    holds: ({ fault }) => TLS_ERROR.test(fault.errno ?? ''),
    says: (facts) => `TLS with ${addressOf(facts)} failed (${facts.fault.errno})`,
    fix: ({ fault }) =>
      /WRONG_VERSION|PACKET_LENGTH|EPROTO/.test(fault.errno ?? '')
        ? 'That port does not speak TLS: try http:// in "url".'
        : undefined,
  },
  {
    code: 'no-answer',
    verdict: 'unreachable',
    meaning: "The server's address gave no HTTP response.",
    remedy: 'Check the address, and any firewall, proxy or VPN on the way to it.',
    holds: ({ fault }) => fault.step === 'connection',
    says: (facts) =>
      facts.fault.errno === 'ETIMEDOUT'
        ? `there is no answer from ${addressOf(facts)}`
        : withQuote(`the connection to ${addressOf(facts)} failed`, facts.fault),
    details: { isFallback: true },
  },
  {
    code: 'wrong-endpoint',
    verdict: 'http-error',
    meaning: 'The server answers at another path, or over the other transport, than the entry names.',
    remedy: 'Correct "url" and "type" in the entry.',
    holds: ({ run }) => run.latest('endpoint') !== undefined,
    says: ({ run }) =>
      `wrong path or transport: the server answers at ${run.latest('endpoint')?.url} over ${TRANSPORT_NAMES[run.latest('endpoint')?.transport ?? 'http']}`,
    fix({ run }) {
      const { url, path, transport } = run.latest('endpoint') as EventOf<'endpoint'>;
      const type = hostWithId(run.start.host)?.remote?.types?.[transport];
      return {
        ...fixWith(`Use the address ${url}${type ? ` with "type": "${type}"` : ''}.`, {
          kind: 'endpoint',
          path,
          transport,
        }),
        proven: true,
      };
    },
    evidence: ({ run }) => run.latest('endpoint'),
  },
  {
    code: 'web-page',
    verdict: 'http-error',
    meaning: 'The address is that of a web page, and not of an MCP server.',
    remedy:
      "Look in the server's documentation for its MCP address, which often ends in /mcp. A sign-in page of a proxy can stand in the way too.",
    holds: ({ fault }) =>
      fault.isWebPage === true && (fault.step === 'content' || fault.status === 404 || fault.status === 405),
    says: ({ fault }) =>
      `${fault.url} gives a web page${fault.status ? ` with HTTP ${fault.status}` : ''}, and not MCP`,
  },
  {
    code: 'token-refused',
    verdict: 'http-error',
    meaning: 'The server refused the token in the entry.',
    remedy: 'Put a valid token there, with the rights that the server needs.',
    holds: ({ fault }) => isRefusal(fault) && Boolean(fault.credentials?.length),
    says: ({ fault }) =>
      withQuote(`the server refused the token in ${listed(fault.credentials ?? [])}, with HTTP ${fault.status}`, fault),
    fix({ fault, run }) {
      const unset = run.all('entry-mistake').find(({ code }) => code === 'unset-variable');
      const placeholders = placeholdersIn({ settings: run.latest('settings')?.settings ?? [] });
      if (placeholders.length > 0) return placeholderFix(placeholders);
      return unset
        ? `${capitalize(unset.problem)}, so no token was sent. Set it where the host starts.`
        : `Put a valid token in ${listed(fault.credentials ?? [])}, with the rights that the server needs.`;
    },
  },
  {
    code: 'sign-in-needed',
    verdict: 'needs-sign-in',
    meaning: 'The server asks for an OAuth sign-in, which only the host can make.',
    remedy: 'Sign in to it from your host. A check cannot see past that.',
    holds: ({ run }) => run.latest('discovery')?.problems.length === 0,
    says: () => 'it asks for a sign-in, and its OAuth documents are in order',
    fix: ({ run }) =>
      run.latest('discovery')?.needsClientId
        ? 'Sign in to it from your host. Its authorization server registers no new client, so the entry needs a client id from its owner.'
        : undefined,
  },
  {
    code: 'sign-in-broken',
    verdict: 'http-error',
    meaning: 'The server wants credentials, the entry has none, and its OAuth discovery does not work.',
    remedy:
      'If it takes a token, add it under "headers", as in "Authorization": "Bearer ...". If it should offer a sign-in, send this to its owner.',
    holds: ({ run }) => Boolean(run.latest('discovery')?.problems.length),
    says: ({ run }) => `it answers HTTP 401, and no host can sign in: ${run.latest('discovery')?.problems.join('; ')}`,
  },
  {
    code: 'redirected',
    verdict: 'http-error',
    meaning:
      'The address redirects to another origin, or in a way that drops the request. The check does not follow that.',
    remedy: 'If you trust the new address and it is the MCP server, put it in "url".',
    holds: ({ fault }) => fault.step === 'redirect',
    says: ({ fault }) => `it redirects (HTTP ${fault.status}) to ${fault.quote}`,
  },
  {
    code: 'reply-too-large',
    verdict: 'message-too-large',
    meaning: 'A response is past 32 MiB, at which the check stops reading.',
    remedy: 'Ask the server for less at once.',
    holds: ({ fault }) => fault.step === 'size',
    says: () => 'a response is over 32 MiB',
  },
  {
    code: 'bad-content',
    verdict: 'http-error',
    meaning: 'The address answers with something other than JSON-RPC, as JSON or as an event stream.',
    remedy: 'Check "url" and "type" against the server\'s documentation.',
    holds: ({ fault }) => fault.step === 'content',
    says: ({ fault }) => `${fault.url} answers with ${fault.quote}`,
    details: { isFallback: true },
  },
  {
    code: 'http-status',
    verdict: 'http-error',
    meaning: 'The address answers with an HTTP error.',
    remedy:
      'Start from the status. A 404 or 405 is a wrong path or "type", a 403 a missing right, and a 5xx the server\'s own fault.',
    holds: ({ fault }) => fault.step === 'status',
    says: ({ fault }) => withQuote(`${fault.url} answers HTTP ${fault.status}`, fault),
    fix: ({ fault: { status = 0 } }) =>
      status >= 500
        ? 'That is a fault of the server or of its gateway. Try again later, or send this to its owner.'
        : status === 429
          ? 'Wait, and try again.'
          : status === 404 || status === 405
            ? 'Correct the path in "url": the usual ones did not answer either.'
            : undefined,
    details: { isFallback: true },
  },
];

/** These codes have their entries in the docs already, with the rules for a local server. */
const OFFLINE: RemoteCause = {
  code: 'no-network',
  verdict: 'unreachable',
  meaning: 'This machine, or its name service, has no connection.',
  remedy: 'Connect to the network. Behind a proxy, set HTTPS_PROXY where the host starts.',
  holds: (facts) =>
    facts.fault.step === 'connection' &&
    !isLocal(facts) &&
    (facts.run.latest('settings')?.isOffline === true || errnoIs('EAI_AGAIN', 'ENETUNREACH')(facts)),
  says: (facts) => `there is no network to reach ${addressOf(facts)}`,
  details: { explains: ['no-such-host'] },
};
const noReply: Rule<Wait> = {
  code: 'no-reply',
  meaning: 'The server took the request, and its reply did not come in time.',
  remedy:
    "If the server is only slow, raise the host's timeout. Otherwise look in its own log, and at any proxy that buffers event streams.",
  word: (wait, { run }) => ({ headline: silenceHeadline(run, wait, undefined) }),
};

function ruleOf({ code, meaning, remedy, fix, says }: RemoteCause): Rule<Facts> {
  const word = (facts: Facts): Words => {
    const { fault, run } = facts;
    const request = run.exchange.lastRequest;
    const when = request && !isHandshake(request.method) && !fault.isBehindBridge ? `on ${requestName(request)}, ` : '';
    return {
      headline: (fault.isBehindBridge ? 'the address that it relays to fails: ' : when) + says(facts),
      evidence: [fault.status && `HTTP ${fault.status}`, fault.quote].filter(Boolean).join(' '),
    };
  };
  return { code, meaning, remedy, fix, word };
}

export const remote: RuleGroup = {
  title: 'Remote server',
  rules: REMOTE_CAUSES.map(ruleOf),
  detect(run, now) {
    const [fault] = run.all('http-fault');
    const wait = run.start.remote && !fault ? findWait(run, now) : undefined;
    if (wait) return [raise(noReply, run, wait, wait.request, unanswered(wait))];
    const request = fault?.isBehindBridge ? undefined : run.exchange.lastRequest;
    const common = { incident: fault, at: fault?.t, request: requestOf(request), tool: request?.tool };
    return [...REMOTE_CAUSES, OFFLINE].flatMap((one) => {
      const role: Details = fault?.isBehindBridge ? { explainsCause: true } : { verdict: one.verdict, stops: true };
      return fault && one.holds({ fault, run })
        ? raise(ruleOf(one), run, { fault, run }, one.evidence?.({ fault, run }) ?? fault, {
            ...common,
            ...role,
            ...one.details,
          })
        : [];
    });
  },
};

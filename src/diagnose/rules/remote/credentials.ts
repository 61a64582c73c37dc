// The entry's credential, or the sign-in that stands in for one.
import { TYPESCRIPT } from '../../../conformance/objection.js';
import { hostWithId, labelOf } from '../../../hosts/index.js';
import { placeholderFix } from '../../../model/fields.js';
import type { Change } from '../../../model/finding.js';
import type { HttpFault } from '../../../model/http.js';
import { capitalize, listed } from '../../../text/format.js';
import { placeholdersIn } from '../causes/placeholder.js';
import { fixWith } from '../rule.js';
import type { RemoteCause, RemoteFacts } from './remote-cause.js';
import { addingHeader, withQuote } from './remote-cause.js';

function isRefusal({ status }: HttpFault): boolean {
  return status === 401 || status === 403;
}

/** Whether the sign-in fails in this entry's host, or in every client where the host's SDK is not known. */
function stopsSignIn({ run }: RemoteFacts): boolean {
  const { problem, refusedBy } = run.latest('discovery') ?? {};
  const sdk = hostWithId(run.start.host)?.builtOn;
  return problem !== undefined && (!refusedBy || (sdk ? [sdk] : TYPESCRIPT).every((id) => refusedBy.includes(id)));
}

function whoRefuses({ run }: RemoteFacts): string {
  const { refusedBy = [] } = run.latest('discovery') ?? {};
  return refusedBy.length > 0
    ? `Clients on ${listed(refusedBy.map(labelOf))} refuse that`
    : "The TypeScript SDKs go on, and Claude's connectors reportedly do not";
}

export const CREDENTIAL_CAUSES: RemoteCause[] = [
  {
    code: 'missing-bearer',
    verdict: 'http-error',
    meaning: 'The token is good, and the word before it in the Authorization header is missing or wrong.',
    remedy: 'Begin the Authorization header with "Bearer ", once, and keep the token.',
    shownBy: ({ run, retrial }) => retrial.bearer && run.latest('retrial'),
    says: () => 'the server takes the token only with one "Bearer " before it',
    fix({ retrial: { bearer } }) {
      const change: Change | undefined = bearer && {
        kind: 'in-field',
        field: bearer.field,
        replacements: [bearer.replacement],
      };
      return {
        ...fixWith('Begin the Authorization header with "Bearer ", once, and keep the token.', change),
        proven: true,
      };
    },
  },
  {
    code: 'basic-credentials',
    verdict: 'http-error',
    meaning: 'The server or its gateway asks for a user name and a password, and got none that it takes.',
    remedy: 'Send "Authorization: Basic ", followed by USER:PASSWORD in base64.',
    shownBy: ({ fault }) => fault.status === 401 && fault.challenge?.scheme === 'basic' && fault,
    says: ({ fault }) =>
      `it asks for Basic credentials (HTTP 401), and ${fault.credentials?.length ? `refused those in ${listed(fault.credentials)}` : 'the entry has none'}`,
    fix: (facts) =>
      `The entry has to change: give ${addingHeader(facts, 'Authorization', 'Basic ...')}, with USER:PASSWORD in base64 in place of the dots.`,
    details: { explains: ['token-refused'] },
  },
  {
    code: 'missing-scope',
    verdict: 'http-error',
    meaning: 'The token is valid, and lacks a scope that the server needs.',
    remedy: 'Get a token with that scope, and put it in the entry.',
    shownBy: ({ fault }) => isRefusal(fault) && fault.challenge?.error === 'insufficient_scope' && fault,
    says: ({ fault }) =>
      `the token lacks ${fault.challenge?.scope ? `the scope ${fault.challenge.scope}` : 'a scope'} (HTTP ${fault.status})`,
    details: { explains: ['token-refused', 'sign-in-needed', 'sign-in-broken'] },
  },
  {
    code: 'token-refused',
    verdict: 'http-error',
    meaning: 'The server refused the token in the entry.',
    remedy: 'Put a valid token there, with the rights that the server needs.',
    shownBy: ({ fault }) => isRefusal(fault) && Boolean(fault.credentials?.length) && fault,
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
    shownBy: (facts) => !stopsSignIn(facts) && facts.run.latest('discovery'),
    says(facts) {
      const { problem, needsClientId } = facts.run.latest('discovery') ?? {};
      if (needsClientId)
        return 'it asks for a sign-in, which no host can begin without a client id: it registers no new client';
      return problem
        ? `it asks for a sign-in, and ${problem}`
        : 'it asks for a sign-in, and its OAuth documents are in order';
    },
    fix(facts) {
      const { problem, needsClientId } = facts.run.latest('discovery') ?? {};
      const first = needsClientId
        ? "Get a client id from the server's owner, give it to your host for this entry, and sign in there."
        : 'Sign in to it from your host.';
      return problem
        ? `${first} ${whoRefuses(facts)}: if yours does, the server's owner has to correct it.`
        : needsClientId
          ? first
          : undefined;
    },
  },
  {
    code: 'sign-in-broken',
    verdict: 'http-error',
    meaning: 'The server wants credentials, the entry has none, and its OAuth discovery does not work in this host.',
    remedy:
      'If it takes a token, add that as an Authorization header. If it should offer a sign-in, send this to its owner.',
    shownBy: (facts) => stopsSignIn(facts) && facts.run.latest('discovery'),
    says(facts) {
      const { problem, refusedBy } = facts.run.latest('discovery') ?? {};
      return refusedBy
        ? `it asks for a sign-in, and ${problem}. ${whoRefuses(facts)}`
        : `it answers HTTP 401, and offers no working sign-in: ${problem}`;
    },
    fix: (facts) =>
      `If it takes a token, add ${addingHeader(facts, 'Authorization', 'Bearer ...')}. If it should offer a sign-in, send this to its owner.`,
  },
];

import type { Address } from '../../../model/addresses.js';
import { addressesIn, addressText, isOnThisMachine, parseAddress, settingsHolding } from '../../../model/addresses.js';
import type { Code } from '../../../model/codes.js';
import type { Attempt, EventOf, HttpFault, Setting } from '../../../model/events.js';
import { fieldName, settingLabel } from '../../../model/fields.js';
import type { Change } from '../../../model/finding.js';
import type { History } from '../../../record/history.js';
import { errnoOf } from '../../../runtimes/errno.js';
import { showsSign } from '../../../runtimes/error-kind.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { holdsKnownMessage } from '../../../runtimes/messages/index.js';
import { isAside } from '../../../runtimes/prose.js';
import type { ServerError } from '../../../runtimes/runtime.js';
import { listed } from '../../../text/format.js';
import { isSecretUnder } from '../../../text/secret-names.js';
import { MASKED } from '../../../text/secrets.js';
import { adviceFor, fixWith } from '../rule.js';
import type { Connection } from './attempts.js';
import { Attempts, failedRequests, settingsCarried } from './attempts.js';
import type { Cause, Failure } from './cause.js';
import { cause, mentions, nearbyText } from './cause.js';
import { askFor } from './entry-values.js';

// The server could not reach a service, or the service turned it away.

const ADDRESS =
  /(?:\b(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|[a-z][\w-]*(?:\.[\w-]+)+)|\[?::1\]?):\d{1,5}\b(?!:\d)|(?<=(?:ENOTFOUND|EAI_AGAIN) )[\w.-]+/;
const ABOUT_NETWORK = /connect|network|fetch|unreachable|timed? ?out|resolve|socket|getaddrinfo|\bdns\b|request/i;
const SYMPTOMS: Code[] = [
  'refused-variable',
  'refused-argument',
  'missing-variable',
  'no-reply',
  'error-without-reply',
  'still-starting',
];
const CANNOT_CONNECT =
  /\b(?:fail(?:ed|ure)|unable|could ?n[o']t|cannot|can't|error)(?: to)? (?:establish (?:a )?(?:\w+ )?)?connect(?:ion|ing)?\b(?! to (?:the )?(?:stdio|transport))|\bconnect(?:ion)?(?: attempts?| call)? (?:failed|refused|error)|server selection time|\bis (?:not |un)reachable/i;

const REFUSAL =
  /\b(?:status(?: code)?|HTTP(?: Error)?|code):? 401\b|\b401 \{|\bunauthori[sz]ed\b|\bauthentication ?(?:failed|error)|Bad credentials|\b(?:invalid|incorrect|expired)[ _](?:API[ _]key|(?:access |auth )token|credentials|password|auth\b)/i;

export const connectionFailed = cause({
  code: 'connection-failed',
  stage: 'resources',
  explains: SYMPTOMS,
  meaning: 'The server could not reach a database or service that it depends on.',
  remedy: 'Start that service, or correct its address in the entry.',
  shownBy: (failure) => failedConnections(failure).length > 0 && failure.attempts.of('connection')[0],
  suggestedBy: (failure) =>
    isMissingSocket(failure.error) ||
    (CANNOT_CONNECT.test(failure.error.message) && hasAddress(failure) && !saysItGoesOnWithout(failure)),
  // A driver in native code connects unseen, and then names its address.
  requires: ({ attempts, error }) =>
    !attempts.isWatched ||
    errnoOf(error) !== undefined ||
    attempts.connections.length > 0 ||
    ADDRESS.test(error.message) ||
    isMissingSocket(error) ||
    error.frames.some(({ file }) => /site-packages|node_modules/.test(file)),
  isInferred: ({ error }) => !ABOUT_NETWORK.test(error.message) && !errnoOf(error),
  reason(failure) {
    const [first] = failedConnections(failure);
    if (!first) return undefined;
    const at = addressText(first.address) + fieldsHolding(first.address, failure);
    if (first.outcome === 'ECONNREFUSED' || first.outcome === 'ENOENT') return `nothing listens at ${at}`;
    if (first.outcome === 'ENOTFOUND' || first.outcome === 'EAI_AGAIN')
      return `the name ${first.address.host} does not resolve${fieldsHolding(first.address, failure)}`;
    return first.outcome === 'pending' ? `there is no answer from ${at}` : `${at} cannot be reached (${first.outcome})`;
  },
  fix(failure, context) {
    const address = addressOf(failure);
    const held = address ? settingsHolding(address, failure.settings) : [];
    const correct = `correct ${held.length > 0 ? listed(held.map(settingLabel)) : 'its address'} in the entry`;
    const first = !address
      ? `Check that the service that it connects to is up, or ${correct}.`
      : isOnThisMachine(address)
        ? `Start the service at ${addressText(address)}, or ${correct}.`
        : `Check that this machine can reach ${addressText(address)}${held.length > 0 ? `, or ${correct}` : ''}. If you use a VPN, a proxy or your own certificates, their variables must be in the entry's env.`;
    return [
      first,
      failure.exit ? undefined : 'A longer timeout will not help.',
      adviceFor(context, 'connection-failed'),
    ]
      .filter(Boolean)
      .join(' ');
  },
});

const noNetwork = cause({
  code: 'no-network',
  liesWithMachine: true,
  stage: 'resources',
  explains: ['connection-failed', ...SYMPTOMS],
  meaning: 'The server needs the network, and this machine, or its name service, has no connection.',
  remedy: 'Connect to the network. Behind a proxy or a VPN, the proxy\'s variables must be under "env" in the entry.',
  shownBy: (failure) => isOffline(failure) && (connectionFailed.shownBy?.(failure) || failure.run.latest('settings')),
  suggestedBy: isOffline,
  isInferred: (failure) => connectionFailed.isInferred?.(failure) === true,
  reason(failure) {
    const address = addressOf(failure);
    return address && `there is no network to reach ${address.host}${fieldsHolding(address, failure)}`;
  },
});

export const refusedCredentials = cause({
  code: 'refused-credentials',
  stage: 'resources',
  explains: ['connection-failed', 'refused-variable'],
  meaning: "A service did not accept the server's key, token or password.",
  remedy: 'Put a valid key, token or password in the entry, and check that it is for the address that the server uses.',
  shownBy: (failure) => refusedRequests(failure)[0],
  suggestedBy: ({ error, settings, run }) =>
    speaksOfRefusal(error.message) &&
    (secretsAmong(settings).length > 0 || !run.latest('settings') || /\b401\b/.test(error.message)),
  reason: describeRefusal,
  // No service can refuse a server that asked none. A database's driver may connect from native code.
  requires: ({ attempts, error }) =>
    !attempts.isWatched ||
    attempts.connections.some(({ outcome }) => outcome === 'ok') ||
    /\bfor user\b/.test(error.message),
  fix(failure) {
    const [request] = refusedRequests(failure);
    const carried = request ? secretsAmong(settingsCarried(request, failure.settings)) : [];
    const secrets = carried.length > 0 ? carried : secretsAmong(failure.settings);
    if (secrets.length === 0) return undefined;
    const what = request?.outcome === '403' ? 'one that has the rights for this' : 'a valid value';
    const where =
      carried.length > 0 || secrets.length === 1
        ? listed(secrets.map(settingLabel))
        : secrets.map(settingLabel).join(' or ');
    return askFor(`Put ${what} in ${where}, and check that it is for the address that the server uses.`, secrets);
  },
});

/** An answer with one of these statuses from an address of the entry, and the setting that holds that address. */
function answerFromEntry(
  failure: Failure,
  isWanted: (status: number) => boolean,
): { request: EventOf<'attempt'>; held: Setting[] } | undefined {
  const answers = failedRequests(failure.attempts).map((request) => ({
    request,
    held: settingsHolding(parseAddress(request.subject), failure.settings),
  }));
  return isBug(failure.error)
    ? undefined
    : answers.find(({ request, held }) => isWanted(Number(request.outcome)) && held.length > 0);
}

/** An address that was copied from a browser has a page and a query after its origin. */
function baseOf(address: string): string | undefined {
  const url = address.includes(MASKED) ? null : URL.parse(address);
  return url && url.href !== `${url.origin}/` ? url.origin : undefined;
}

function byStatus(
  rule: Pick<Cause, 'code' | 'meaning' | 'remedy'>,
  isWanted: (status: number) => boolean,
  advise: (fields: string) => string,
): Cause {
  const answerIn = (failure: Failure): ReturnType<typeof answerFromEntry> => answerFromEntry(failure, isWanted);
  return cause({
    ...rule,
    stage: 'resources',
    shownBy: (failure) => answerIn(failure)?.request,
    isInferred: () => true,
    reason(failure) {
      const { request } = answerIn(failure) ?? {};
      return (
        request &&
        `${request.subject}${fieldsHolding(parseAddress(request.subject), failure)} answered ${request.outcome}`
      );
    },
    fix(failure) {
      const held = answerIn(failure)?.held ?? [];
      const changes = held.map(
        ({ field, value }): Change => ({
          kind: 'value',
          field,
          suggestion: rule.code === 'wrong-address' ? baseOf(value) : undefined,
        }),
      );
      return fixWith(advise(listed(held.map(settingLabel))), ...changes);
    },
  });
}

const serviceError = byStatus(
  {
    code: 'service-error',
    meaning: "A gateway answered that the server's service is down.",
    remedy: 'Start that service, or try again later.',
  },
  (status) => status >= 502 && status <= 504,
  (fields) => `Start the service behind that address, or try again later. If it has moved, correct ${fields}.`,
);

export const wrongAddress = byStatus(
  {
    code: 'wrong-address',
    meaning: 'The address in the entry answers, and does not have what the server asks it for.',
    remedy: "Give the service's base address, with no page or query.",
  },
  (status) => status === 404 || status === 405 || status === 410,
  (fields) =>
    `Correct ${fields} in the entry. The server wants the service's base address, with no page or query after it.`,
);

export const NETWORK_CAUSES = [connectionFailed, noNetwork, refusedCredentials, serviceError, wrongAddress];

/** The connections that failed and that bear on this failure, the likeliest first. Many servers also call home, and get over that. */
export function failedConnections(failure: Failure): Connection[] {
  const { connections } = failure.attempts;
  const isReached = ({ address }: Connection): boolean =>
    connections.some(
      (other) =>
        other.outcome === 'ok' &&
        other.address.port === address.port &&
        (other.address.host === address.host || isOnThisMachine(address)),
    );
  const weight = (one: Connection): number => 2 * Number(isQuoted(one, failure)) + Number(isInEntry(one, failure));
  return connections
    .filter((one) => one.outcome !== 'ok' && !isReached(one) && bearsOn(one, failure))
    .reverse()
    .sort((a, b) => weight(b) - weight(a));
}

function bearsOn(connection: Connection, failure: Failure): boolean {
  const { error, run, wait } = failure;
  const isNamed = isInEntry(connection, failure);
  if (connection.outcome === 'pending') {
    const nothingElseShows = error.line === '' || !run.latest('stacks')?.stacks.length;
    return wait !== undefined && (isNamed || nothingElseShows);
  }
  if (isBug(error)) return false;
  // A program's own words may hide any error, and a runtime's say what went wrong.
  if (error.isError)
    return isQuoted(connection, failure) || ABOUT_NETWORK.test(error.message) || (isNamed && !error.runtime);
  const wasRetried = connection.failures > 1;
  const endedOnLocalService = !wait && isOnThisMachine(connection.address);
  return isNamed || (!connection.isOurs && (wasRetried || endedOnLocalService));
}

function isInEntry({ address }: Connection, { settings }: Failure): boolean {
  return settingsHolding(address, settings).length > 0;
}

function isQuoted({ address }: Connection, failure: Failure): boolean {
  const said = nearbyText(failure);
  return mentions(said, addressText(address)) || (!isOnThisMachine(address) && mentions(said, address.host));
}

/** Words about connecting only count where there is something to connect to. */
function hasAddress({ attempts, settings, error }: Failure): boolean {
  return attempts.connections.length > 0 || addressesIn(settings).length > 0 || ADDRESS.test(error.quote.join('\n'));
}

function isOffline(failure: Failure): boolean {
  const address = addressOf(failure);
  const outcome =
    failedConnections(failure)[0]?.outcome ??
    (showsSign('connection-failed', failure.error, []) ? errnoOf(failure.error) : undefined);
  const isRemote = address ? !isOnThisMachine(address) : outcome !== 'ECONNREFUSED' && outcome !== 'ENOENT';
  const hasNoRoute = outcome === 'ENETUNREACH' || outcome === 'EAI_AGAIN';
  return outcome !== undefined && isRemote && (hasNoRoute || failure.run.latest('settings')?.isOffline === true);
}

export function speaksOfRefusal(text: string): boolean {
  return REFUSAL.test(text) || holdsKnownMessage([text], 'refused-credentials');
}

export function secretsAmong(settings: Setting[]): Setting[] {
  return settings.filter(
    ({ value, field }) => value.includes(MASKED) || isSecretUnder(fieldName(field) ?? '', 'any value'),
  );
}

/** A 403 only speaks of a key if the request carried one. */
export function refusedRequests(failure: Failure): EventOf<'attempt'>[] {
  const carriesKey = (request: Attempt): boolean => secretsAmong(settingsCarried(request, failure.settings)).length > 0;
  const requests = isBug(failure.error) && !failure.call ? [] : failedRequests(failure.attempts);
  return requests.filter((request) => request.outcome === '401' || (request.outcome === '403' && carriesKey(request)));
}

function describeRefusal(failure: Failure): string | undefined {
  const [request] = refusedRequests(failure);
  if (!request) return undefined;
  const carried = secretsAmong(settingsCarried(request, failure.settings)).map(settingLabel);
  return `${request.subject} answered ${request.outcome} to a request that carried ${listed(carried) || 'no key from the entry'}`;
}

export function addressOf(failure: Failure): Address | undefined {
  const quoted = ADDRESS.exec(failure.error.quote.join('\n'))?.[0];
  const [only, another] = addressesIn(failure.settings);
  return failedConnections(failure)[0]?.address ?? (quoted ? parseAddress(quoted) : another ? undefined : only);
}

function fieldsHolding(address: Address, { settings }: Failure): string {
  const names = settingsHolding(address, settings).map(({ field }) => fieldName(field) ?? 'an argument');
  return names.length > 0 ? ` (${names.join(', ')})` : '';
}

function saysItGoesOnWithout({ error }: Failure): boolean {
  return isAside(error.line) && !/retr(?:y|ies)/i.test(error.line);
}

/** A local service that is not running has no socket file, which nobody should create by hand. */
export function isMissingSocket(error: ServerError): boolean {
  return errnoOf(error) === 'ENOENT' && /\bconnect.{0,80}(?:\bsock|\\pipe\\)/i.test(error.message);
}

/** Whether anything in a run hints at a refused key or password. A hint is enough not to try it again. */
export function showsRefusedCredential(run: History): boolean {
  const said = [...run.stderr.lines(), ...run.stdout.strays.all(), ...run.exchange.failedCalls.all()];
  const isRefusal = ({ status, credentials = [] }: HttpFault): boolean => status === 401 && credentials.length > 0;
  return (
    run.all('http-fault').some(isRefusal) ||
    failedRequests(new Attempts(run)).some(({ outcome }) => outcome === '401') ||
    said.some(({ text }) => speaksOfRefusal(text))
  );
}

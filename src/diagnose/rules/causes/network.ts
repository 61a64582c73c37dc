import type { Address } from '../../../model/addresses.js';
import { addressesIn, addressText, isOnThisMachine, parseAddress, settingsHolding } from '../../../model/addresses.js';
import type { Code } from '../../../model/codes.js';
import type { HttpFault } from '../../../model/events.js';
import { fieldName, settingLabel } from '../../../model/fields.js';
import type { History } from '../../../record/history.js';
import { errnoOf } from '../../../runtimes/errno.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { isAside } from '../../../runtimes/prose.js';
import type { ServerError } from '../../../runtimes/runtime.js';
import { listed } from '../../../text/format.js';
import { MASKED } from '../../../text/secrets.js';
import { adviceFor } from '../rule.js';
import type { Connection } from './attempts.js';
import type { Failure } from './cause.js';
import { cause, mentions, nearbyText, says } from './cause.js';
import { askFor } from './entry-values.js';

// The server could not reach a service, or the service turned it away.

const ADDRESS =
  /(?:\b(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|[a-z][\w-]*(?:\.[\w-]+)+)|\[?::1\]?):\d{1,5}\b(?!:\d)|(?<=(?:ENOTFOUND|EAI_AGAIN) )[\w.-]+/;
const NETWORK_ERRORS = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'ETIMEDOUT', 'EHOSTUNREACH', 'ENETUNREACH'];
const ABOUT_NETWORK = /connect|network|fetch|unreachable|timed? ?out|resolve|socket|getaddrinfo|\bdns\b|request/i;
const SYMPTOMS: Code[] = [
  'refused-variable',
  'refused-argument',
  'missing-variable',
  'no-reply',
  'error-without-reply',
  'still-starting',
];
const CANNOT_CONNECT = [
  /\bconnection ?(?:refused|timed out)|name resolution|no such host|dns error|CERTIFICATE_VERIFY_FAILED/i,
  /\b(?:fail(?:ed|ure)|unable|could ?n[o']t|cannot|can't|error)(?: to)? (?:establish (?:a )?(?:\w+ )?)?connect(?:ion|ing)?\b(?! to (?:the )?(?:stdio|transport))/i,
  /\bconnect(?:ion)?(?: attempts?| call)? failed|server selection time|\bis (?:not |un)reachable/i,
];

const REFUSED_CREDENTIAL = [
  /\b(?:status(?: code)?|HTTP(?: Error)?):? 401\b|\bunauthori[sz]ed\b|\bauthentication failed|Access denied for user|Bad credentials|\bWRONGPASS\b/i,
  /\b(?:invalid|incorrect|expired) (?:API[ _]key|(?:access |auth )token|credentials|password)/i,
];

export const connectionFailed = cause({
  code: 'connection-failed',
  stage: 'resources',
  explains: SYMPTOMS,
  meaning: 'The server could not reach a database or service that it depends on.',
  remedy: 'Start that service, or correct its address in the entry.',
  shownBy: (failure) =>
    failedConnections(failure).length > 0 ||
    (failure.error.isError && (isNetworkError(failure.error) || isMissingSocket(failure.error))),
  suggestedBy: (failure) => says(...CANNOT_CONNECT)(failure) && !saysItGoesOnWithout(failure),
  // A driver in native code connects unseen, and then names its address.
  requires: ({ attempts, error }) =>
    !attempts.isWatched ||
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
  stage: 'resources',
  explains: ['connection-failed', ...SYMPTOMS],
  meaning: 'The server needs the network, and this machine, or its name service, has no connection.',
  remedy: 'Connect to the network. Behind a proxy or a VPN, the proxy\'s variables must be under "env" in the entry.',
  shownBy(failure) {
    const address = addressOf(failure);
    const outcome = failedConnections(failure)[0]?.outcome ?? errnoOf(failure.error) ?? '';
    const isOffline = failure.run.latest('settings')?.isOffline && outcome !== '';
    const isRemote = address ? !isOnThisMachine(address) : outcome !== 'ECONNREFUSED' && outcome !== 'ENOENT';
    return (
      isRemote &&
      connectionFailed.shownBy?.(failure) === true &&
      (isOffline || outcome === 'ENETUNREACH' || outcome === 'EAI_AGAIN')
    );
  },
  isInferred: (failure) => connectionFailed.isInferred?.(failure) === true,
  reason(failure) {
    const address = addressOf(failure);
    return address && `there is no network to reach ${address.host}${fieldsHolding(address, failure)}`;
  },
});

export const refusedCredentials = cause({
  code: 'refused-credentials',
  stage: 'resources',
  explains: ['connection-failed'],
  meaning: "A service did not accept the server's key, token or password.",
  remedy: 'Put a valid key, token or password in the entry, and check that it is for the address that the server uses.',
  suggestedBy: says(...REFUSED_CREDENTIAL),
  // No service can refuse a server that asked none. A database's driver may connect from native code.
  requires: ({ attempts, error }) =>
    !attempts.isWatched ||
    attempts.connections.some(({ outcome }) => outcome === 'ok') ||
    /\bfor user\b/.test(error.message),
  fix({ settings }) {
    const secrets = settings.filter(({ value }) => value.includes(MASKED));
    return secrets.length === 0
      ? undefined
      : askFor(
          `Put a valid value in ${listed(secrets.map(settingLabel))}, and check that it is for the address that the server uses.`,
          secrets,
        );
  },
});

export const NETWORK_CAUSES = [connectionFailed, noNetwork, refusedCredentials];

/** The connections that failed and that bear on this failure, the likeliest first. Many servers also call home, and get over that. */
export function failedConnections(failure: Failure): Connection[] {
  const { attempts, error, settings, run, wait } = failure;
  const said = nearbyText(failure);
  const isInEntry = ({ address }: Connection): boolean => settingsHolding(address, settings).length > 0;
  const isQuoted = ({ address }: Connection): boolean =>
    mentions(said, addressText(address)) || (!isOnThisMachine(address) && mentions(said, address.host));
  const isReached = ({ address }: Connection): boolean =>
    attempts.connections.some(
      (other) =>
        other.outcome === 'ok' &&
        other.address.port === address.port &&
        (other.address.host === address.host || isOnThisMachine(address)),
    );
  const bears = (one: Connection): boolean => {
    if (one.outcome === 'pending')
      return wait !== undefined && (isInEntry(one) || !run.latest('stacks')?.stacks.length || error.line === '');
    if (error.isError)
      return !isBug(error)
        ? isQuoted(one) || ABOUT_NETWORK.test(error.message) || (isInEntry(one) && !error.runtime)
        : /fetch failed/.test(error.message);
    return isInEntry(one) || (!one.isOurs && (one.failures > 1 || (!wait && isOnThisMachine(one.address))));
  };
  const weight = (one: Connection): number => 2 * Number(isQuoted(one)) + Number(isInEntry(one));
  return attempts.connections
    .filter((one) => one.outcome !== 'ok' && !isReached(one) && bears(one))
    .reverse()
    .sort((a, b) => weight(b) - weight(a));
}

function addressOf(failure: Failure): Address | undefined {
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

export function isNetworkError(error: ServerError): boolean {
  return NETWORK_ERRORS.includes(errnoOf(error) ?? '');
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
    said.some(({ text }) => REFUSED_CREDENTIAL.some((words) => words.test(text)))
  );
}

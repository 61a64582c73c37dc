import type { Address } from '../../../model/addresses.js';
import { addressesIn, addressText, isOnThisMachine, parseAddress, settingsHolding } from '../../../model/addresses.js';
import type { Code } from '../../../model/codes.js';
import { fieldName, settingLabel } from '../../../model/fields.js';
import { errnoOf } from '../../../runtimes/errno.js';
import { showsSign } from '../../../runtimes/error-kind.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { isAside } from '../../../runtimes/prose.js';
import type { ServerError } from '../../../runtimes/runtime.js';
import { listed } from '../../../text/format.js';
import { adviceFor } from '../rule.js';
import type { Connection } from './attempts.js';
import type { Failure } from './cause.js';
import { cause, mentions, nearbyText } from './cause.js';

// The server could not reach a service.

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
  requires: mayHaveConnected,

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

export const NETWORK_CAUSES = [connectionFailed, noNetwork];

/** The failed connections that bear on this failure, likeliest first. Many servers survive a failed telemetry call. */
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

/** A hook sees every connection except those that a library's native code makes. */
function mayHaveConnected({ attempts, error }: Failure): boolean {
  const wasSeenToConnect = attempts.connections.length > 0;
  const namesWhereItFailed = errnoOf(error) !== undefined || ADDRESS.test(error.message) || isMissingSocket(error);
  const comesFromLibrary = error.frames.some(({ file }) => /site-packages|node_modules/.test(file));
  return !attempts.isWatched || wasSeenToConnect || namesWhereItFailed || comesFromLibrary;
}

function bearsOn(connection: Connection, failure: Failure): boolean {
  const { error, run, wait } = failure;
  const isNamed = isInEntry(connection, failure);
  if (connection.outcome === 'pending') {
    const nothingElseShows = error.line === '' || !run.latest('stacks')?.stacks.length;
    return wait !== undefined && (isNamed || nothingElseShows);
  }
  if (isBug(error)) return false;
  // A program's own message may hide a failed connection, but a runtime's error says what went wrong.
  const mayBeHidden = isNamed && !error.runtime;
  if (error.isError) return isQuoted(connection, failure) || ABOUT_NETWORK.test(error.message) || mayBeHidden;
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

export function addressOf(failure: Failure): Address | undefined {
  const quoted = ADDRESS.exec(failure.error.quote.join('\n'))?.[0];
  const [only, another] = addressesIn(failure.settings);
  return failedConnections(failure)[0]?.address ?? (quoted ? parseAddress(quoted) : another ? undefined : only);
}

export function fieldsHolding(address: Address, { settings }: Failure): string {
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

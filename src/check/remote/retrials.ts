// Repeats a failed opening with one thing changed. No credential goes to another origin, or without TLS where it had that.

import { isOnThisMachine, parseAddress, withAddress } from '../../model/addresses.js';
import type { AddressChange, HttpFault, HttpTransport, Retrial } from '../../model/http.js';
import { isCertificateError, isNotTls } from '../../model/http.js';
import { CHECK, SHUTDOWN } from '../../model/timing.js';
import type { Launch, Remote } from '../../platform/child.js';
import { isPlaceholder } from '../../text/placeholders.js';
import type { Mask } from '../../text/secrets.js';
import { MASKED } from '../../text/secrets.js';
import { McpClient } from '../mcp-client.js';
import { Session } from '../session.js';

const GENERIC_PATH = /^(?:\/(?:api|v\d+|rpc|mcp\w?|mpc|see|stream|events?|docs?|index\.html))*\/?$/i;
const WRONG_PLACE_STATUSES = [400, 404, 405, 406, 410, 415];
const OTHER_FAMILY: Record<string, string> = { '127.0.0.1': '[::1]', '0.0.0.0': '[::1]', '[::1]': '127.0.0.1' };
/** Each unanswered path costs the user a wait. */
const MAX_UNANSWERED = 2;

export interface RemoteTrial {
  launch: Launch;
  remote: Remote;
  timeout: number;
  signal: AbortSignal;
  hasNoSse?: boolean;
}

interface Opening {
  opens: boolean;
  fault?: HttpFault;
}

export async function retry(fault: HttpFault, trial: RemoteTrial): Promise<Retrial> {
  if (fault.status === 401 || fault.status === 403) return tryBearer(trial);
  const moved = await tryOtherAddress(fault, trial);
  const isWrongPlace =
    fault.step === 'content' ||
    fault.step === 'stream' ||
    (fault.step === 'status' && WRONG_PLACE_STATUSES.includes(fault.status ?? 0));
  return moved ?? (isWrongPlace ? findEndpoint(trial) : {});
}

export async function tryOpening(
  { launch, timeout, signal }: RemoteTrial,
  remote: Remote,
  mask?: Mask,
): Promise<Opening & { session: Session }> {
  const session = new Session({ ...launch, command: [remote.url], remote }, { signal, mask });
  await session.start();
  const client = new McpClient(
    session,
    Math.min(timeout, remote.transport === 'sse' ? CHECK.longestTrial : CHECK.remoteTrial),
  );
  session.hasOpened = await client.open();
  const opens = session.hasOpened && (await client.listAll());
  await session.close('eof', SHUTDOWN.grace);
  return { opens, fault: session.history.latest('http-fault'), session };
}

/** Tries the other transport and the usual paths of the same origin, one at a time, until one opens. */
export async function findEndpoint(trial: RemoteTrial, isTried = true): Promise<Retrial> {
  const { remote, signal, hasNoSse } = trial;
  const { pathname } = new URL(remote.url);
  const [refused, unanswered] = [new Set<string>(), new Set<string>()];
  const seen = new Set(isTried ? [`${pathname} ${remote.transport}`] : []);
  for (const [path, transport] of usualEndpoints(pathname)) {
    const isNeedless = seen.has(`${path} ${transport}`) || (hasNoSse && transport === 'sse');
    if (isNeedless || signal.aborted || unanswered.size >= MAX_UNANSWERED) continue;
    seen.add(`${path} ${transport}`);
    const url = withAddress(remote.url, { path });
    const { opens, fault, session } = await tryOpening(trial, { ...remote, url, transport, fallsBack: false });
    // A refused credential ends the search, since each further request would be another failed sign-in.
    if (session.hasOpened || asksForBearer(fault)) return { address: { url, path, transport }, opens };
    if (fault?.status === 401) break;
    (fault && fault.step !== 'stream' && fault.errno !== 'ETIMEDOUT' ? refused : unanswered).add(path);
  }
  return { refused: [...refused].filter((path) => !unanswered.has(path)), unanswered: [...unanswered] };
}

function usualEndpoints(pathname: string): [path: string, transport: HttpTransport][] {
  const base = pathname.replace(/\/(?:(?:mcp|sse|messages?)\/?)?$/, '');
  // Any other part of the path may say which of several servers is meant.
  const bases = GENERIC_PATH.test(base) ? [base, ''] : [base];
  return [
    [pathname, 'http'],
    [pathname, 'sse'],
    ...bases.flatMap((one): [string, HttpTransport][] => [
      [`${one}/mcp`, 'http'],
      [`${one}/sse`, 'sse'],
    ]),
    [`${base}/mcp/`, 'http'],
    [base || '/', 'http'],
  ];
}

async function tryOtherAddress(fault: HttpFault, trial: RemoteTrial): Promise<Retrial | undefined> {
  const { remote } = trial;
  const change = otherAddress(fault, new URL(remote.url));
  if (!change) return undefined;
  const url = withAddress(remote.url, change);
  const isAsSafe = !change.hostname && change.scheme !== 'http';
  const changed = isAsSafe ? { ...remote, url } : { ...remote, url: url.replace(/[?#].*/, ''), headers: {} };
  const { opens, fault: next, session } = await tryOpening(trial, changed);
  // A certificate, even a bad one, shows that the port speaks TLS.
  const speaksTls = change.scheme === 'https' && (next?.status !== undefined || isCertificateError(next));
  const speaksHttp = !isAsSafe && next?.status !== undefined;
  const gotFurther = session.hasOpened || asksForBearer(next) || speaksTls || speaksHttp;
  return gotFurther ? { address: { ...change, url }, opens } : undefined;
}

function otherAddress(fault: HttpFault, { protocol, hostname, pathname, port, host }: URL): AddressChange | undefined {
  const { step, errno, status, quote = '', proxy } = fault;
  const target = step === 'redirect' ? URL.parse(quote) : null;
  if (target?.hostname === hostname) {
    const isUpgrade = protocol === 'http:' && target.protocol === 'https:' && target.port === port;
    const path = target.pathname === pathname || quote.includes(MASKED) ? undefined : target.pathname;
    return isUpgrade ? { scheme: 'https', path } : path ? { path } : undefined;
  }
  if (proxy) return undefined;
  if (errno === 'ECONNREFUSED') return OTHER_FAMILY[hostname] ? { hostname: OTHER_FAMILY[hostname] } : undefined;
  // The path may hold a key, so plain HTTP is tried only on this machine.
  if (protocol === 'https:')
    return isNotTls(fault) && isOnThisMachine(parseAddress(host)) ? { scheme: 'http' } : undefined;
  const mayBeTls = status === 400 || (step === 'connection' && errno !== 'ETIMEDOUT' && errno !== 'ENOTFOUND');
  return port && mayBeTls ? { scheme: 'https' } : undefined;
}

/** One more request, with the same token, shows whether only the word before it is wrong. */
async function tryBearer(trial: RemoteTrial): Promise<Retrial> {
  const { remote } = trial;
  const [name, value] =
    Object.entries(remote.headers).find(([header]) => header.toLowerCase() === 'authorization') ?? [];
  const replacement = bearerReplacement(value?.trim() ?? '');
  if (!name || !value || !replacement) return {};
  const headers = { ...remote.headers, [name]: value.trim().replace(...replacement) };
  const { opens, session } = await tryOpening(trial, { ...remote, headers });
  return session.hasOpened ? { bearer: { field: { name, under: 'headers' }, replacement }, opens } : {};
}

function bearerReplacement(value: string): [from: string, to: string] | undefined {
  if (value.startsWith('Bearer Bearer ')) return ['Bearer ', ''];
  if (value.startsWith('Bearer:')) return [value.startsWith('Bearer: ') ? 'Bearer: ' : 'Bearer:', 'Bearer '];
  const isBare = value !== '' && value !== 'Bearer' && !value.includes(' ') && !isPlaceholder(value, 'Authorization');
  return isBare ? ['', 'Bearer '] : undefined;
}

function asksForBearer(fault: HttpFault | undefined): boolean {
  return fault?.status === 401 && fault.challenge?.scheme === 'bearer';
}

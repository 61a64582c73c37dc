import type { Address } from '../../model/addresses.js';
import { addressText } from '../../model/addresses.js';
import type { HttpFault, Retrial } from '../../model/http.js';
import { CHECK } from '../../model/timing.js';
import type { Launch, Remote } from '../../platform/child.js';
import type { Session } from '../session.js';
import type { CheckTarget } from '../target.js';
import { bridgeIn, inArguments } from './bridge.js';
import { readDiscovery } from './discovery.js';
import { findEndpoint, retry, tryOpening } from './retrials.js';

/** Investigates a failed request: reads the discovery documents after a 401, or retries with one thing changed. */
export async function followUpRemote(
  session: Session,
  { launch, host, timeout }: CheckTarget,
  signal: AbortSignal,
): Promise<void> {
  const { remote } = launch;
  const fault = session.history.latest('http-fault');
  if (!remote || !fault || signal.aborted) return;

  if (asksForSignIn(fault) && session.refusal) {
    const found = await readDiscovery(remote, launch.env, session.refusal);
    session.record({ type: 'discovery', ...found, problem: found.problem && session.mask(found.problem) });
  } else if (!session.hasOpened) {
    const trial = { launch, remote, timeout, signal, hasNoSse: host?.remote?.hasNoSse };
    recordRetrial(session, await retry(fault, trial));
  }
}

/** A stdio server that only relays to the address in its arguments fails when that address does. */
export async function checkBridgedAddress(
  session: Session,
  { launch, timeout }: CheckTarget,
  signal: AbortSignal,
): Promise<void> {
  const bridge = bridgeIn(launch);
  if (!bridge) return;
  const trial = { launch, remote: bridge.remote, timeout, signal };
  const { fault, session: behind } = await tryOpening(trial, bridge.remote, session.mask);
  // A bridge does its own sign-in, and may use a proxy that we cannot.
  if (!fault || asksForSignIn(fault) || (fault.proxyVariable && !fault.proxy)) return;
  session.record({ type: 'http-fault', ...fault, bridgeAt: bridge.urlAt });
  if (!behind.hasOpened) recordRetrial(session, inArguments(await retry(fault, trial), bridge, launch.command));
}

/** Records the endpoint at which a local server speaks MCP on this port. Returns whether there is one. */
export async function findOwnEndpoint(
  session: Session,
  launch: Launch,
  { host, port }: Address,
  signal: AbortSignal,
): Promise<boolean> {
  const address = addressText({ host: host === '::1' ? host : '127.0.0.1', port });
  const announced = session.history.stderr
    .lines()
    .map(({ text }) => new RegExp(`:${port}(/[\\w/-]+)`).exec(text)?.[1])
    .findLast(Boolean);
  const remote: Remote = { url: `http://${address}${announced ?? '/mcp'}`, transport: 'http', headers: {} };
  const found = await findEndpoint(
    { launch: { ...launch, env: {} }, remote, timeout: CHECK.shortestTrial, signal },
    false,
  );
  const { url = '', path = '', transport = 'http' } = found.address ?? {};
  if (found.opens) session.record({ type: 'endpoint', url, path, transport });
  return found.opens === true;
}

function asksForSignIn({ status, credentials, challenge }: HttpFault): boolean {
  return status === 401 && !credentials?.length && challenge?.scheme !== 'basic';
}

function recordRetrial(session: Session, { address, refused, unanswered, ...rest }: Retrial): void {
  const { mask } = session;
  const shown = {
    address: address && { ...address, url: mask(address.url) },
    refused: refused?.map(mask),
    unanswered: unanswered?.map(mask),
  };
  session.record({ type: 'retrial', ...rest, ...shown });
}

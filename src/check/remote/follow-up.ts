import type { Address } from '../../model/addresses.js';
import { addressText, parseHeader } from '../../model/addresses.js';
import { CHECK, SHUTDOWN } from '../../model/timing.js';
import type { Launch, Remote } from '../../platform/child.js';
import { baseName } from '../../text/format.js';
import { McpClient } from '../mcp-client.js';
import { Session } from '../session.js';
import type { CheckTarget } from '../target.js';
import { findEndpoint } from './endpoints.js';

const WRONG_PLACE_STATUSES = [400, 404, 405, 406, 410, 415];
const BRIDGE = /remote|proxy|gateway|bridge/i;

/** Follows a failed request up: with the discovery documents after a 401, or with the other usual endpoints. */
export async function followUpRemote(
  session: Session,
  { launch, host }: Pick<CheckTarget, 'launch' | 'host'>,
  signal: AbortSignal,
): Promise<void> {
  const { remote } = launch;
  const fault = session.history.latest('http-fault');
  if (!remote || !fault || session.hasOpened || signal.aborted) return;
  if (fault.status === 401 && !fault.credentials?.length && session.refusal) {
    const { problems, needsClientId } = await (await import('./discovery.js')).readDiscovery(
      remote,
      launch.env,
      session.refusal,
    );
    session.record({ type: 'discovery', problems: problems.map(session.mask), needsClientId });
  } else if (fault.step === 'content' || WRONG_PLACE_STATUSES.includes(fault.status ?? 0)) {
    const found = await findEndpoint(launch, remote, signal, { hasNoSse: host?.remote?.hasNoSse });
    if (found) session.record({ type: 'endpoint', ...found, url: session.mask(found.url) });
  }
}

/** A stdio server that only relays to the address in its arguments fails when that address does. */
export async function checkBridgedAddress(
  session: Session,
  { launch, timeout }: CheckTarget,
  signal: AbortSignal,
): Promise<void> {
  const { command } = launch;
  const url = command.find((word) => /^https?:\/\//.test(word) && URL.canParse(word));
  const isBridge =
    url &&
    (/\/(?:mcp|sse)\/?$/.test(new URL(url).pathname) ||
      command.slice(0, command.indexOf(url)).some((word) => BRIDGE.test(baseName(word))));
  if (!url || !isBridge) return;
  const given = command
    .filter((_, at) => command[at - 1] === '--header')
    .map((word) => word.replace(/\$\{(\w+)\}/g, (written, name) => launch.env[name] ?? written));
  const remote: Remote = {
    url,
    transport: 'http',
    fallsBack: true,
    headers: Object.fromEntries(given.flatMap((word) => [parseHeader(word)].filter((pair) => pair !== undefined))),
  };
  const behind = new Session({ ...launch, command: [url], remote }, { signal, mask: session.mask });
  await behind.start();
  await new McpClient(behind, Math.min(timeout, CHECK.longestTrial)).open();
  await behind.close('eof', SHUTDOWN.grace);
  const fault = behind.history.latest('http-fault');
  // A bridge does its own sign-in.
  if (fault && (fault.status !== 401 || fault.credentials?.length)) session.record({ ...fault, isBehindBridge: true });
}

/** The endpoint of a local server that listens on a port, if it speaks MCP there. */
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
  const found = await findEndpoint({ ...launch, env: {} }, remote, signal, { isTried: false });
  if (found) session.record({ type: 'endpoint', ...found });
  return found !== undefined;
}

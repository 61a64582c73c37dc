import { withPath } from '../../model/addresses.js';
import type { EventOf, HttpTransport } from '../../model/events.js';
import { CHECK } from '../../model/timing.js';
import type { Launch, Remote } from '../../platform/child.js';
import { tryHandshake } from '../experiments.js';
import { Starts } from '../starts.js';

type Endpoint = Omit<EventOf<'endpoint'>, 'type' | 't'>;

const GENERIC_PATH = /^(?:\/(?:api|v\d+|rpc|mcp\w?|mpc|see|stream|events?|docs?|index\.html))*\/?$/i;
const ROOTS: [string, HttpTransport][] = [
  ['/mcp', 'http'],
  ['/sse', 'sse'],
];

/** Tries the other transport and the usual paths of the same origin, one at a time, and gives the first that opens. */
export async function findEndpoint(
  launch: Launch,
  remote: Remote,
  signal: AbortSignal,
  { isTried = true, hasNoSse = false } = {},
): Promise<Endpoint | undefined> {
  const { pathname } = new URL(remote.url);
  const base = pathname.replace(/\/(?:(?:mcp|sse|messages?)\/?)?$/, '');
  const all: [string, HttpTransport][] = [
    [pathname, 'http'],
    [pathname, 'sse'],
    [`${base}/mcp`, 'http'],
    [`${base}/sse`, 'sse'],
    // Any other part of the path may say which of several servers is meant.
    ...(GENERIC_PATH.test(base) ? ROOTS : []),
    [base || '/', 'http'],
  ];
  const starts = new Starts(all.length);
  const seen = new Set(isTried ? [`${pathname} ${remote.transport}`] : []);
  for (const [path, transport] of all) {
    if (seen.has(`${path} ${transport}`) || (hasNoSse && transport === 'sse') || signal.aborted) continue;
    seen.add(`${path} ${transport}`);
    const url = withPath(remote.url, path);
    const changed = { ...launch, command: [url], remote: { ...remote, url, transport, fallsBack: false } };
    if ((await tryHandshake(changed, CHECK.shortestTrial, { signal, starts })) === 'answered')
      return { url, path, transport };
  }
  return undefined;
}

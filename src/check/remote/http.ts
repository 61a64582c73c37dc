import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import { type EnvHttpProxyAgent, fetch as request } from 'undici';
import type { HttpFault } from '../../model/http.js';
import { CHECK } from '../../model/timing.js';
import type { Remote } from '../../platform/child.js';
import { KIB, MIB } from '../../text/format.js';
import type { Environment } from '../../text/secrets.js';
import { valueAt } from '../../wire/message.js';
import { dispatcherFor, proxyFor } from './dispatcher.js';

const MAX_REPLY_BYTES = 32 * MIB;
const MAX_REFUSAL_BYTES = 64 * KIB;
const MAX_REDIRECTS = 5;
const SENT = 'undici:client:sendHeaders';

/** A request's failure, with what a rule needs to know of it. */
export class HttpFailure extends Error {
  constructor(
    readonly fault: Omit<HttpFault, 'url'>,
    readonly response?: Response,
  ) {
    super(fault.step);
  }
}

/** Makes requests as a host does, within limits. The entry's headers go to the entry's origin, and to no other. */
export class HttpClient {
  /** Whether a request was sent to the entry's origin, which shows that a connection was made. */
  hasSent = false;
  /** The target of the last redirect that was followed. */
  redirectedTo: string | undefined;
  private readonly dispatcher: EnvHttpProxyAgent;
  private readonly stop = new AbortController();

  constructor(
    private readonly remote: Remote,
    private readonly env: Environment,
    private readonly onTooLarge: () => void = () => {},
  ) {
    this.dispatcher = dispatcherFor(remote, env);
    subscribe(SENT, this.onSent);
  }

  /** The `fetch` for the SDK's transports. It throws on an error status, so that the details reach the caller. */
  readonly fetchEntry = async (url: string | URL, init: RequestInit = {}): Promise<Response> => {
    const response = await this.send(new URL(url), init, this.remote.headers);
    if (response.ok) return response;
    const text = await startOf(response);
    const location = response.headers.get('location');
    const isWebPage = response.headers.get('content-type')?.includes('html');
    const fault: HttpFailure['fault'] =
      location && response.status < 400
        ? { step: 'redirect', quote: new URL(location, url).href }
        : { step: 'status', isWebPage, quote: text };
    throw new HttpFailure(
      { ...fault, status: response.status, challenge: challengeOf(response) },
      new Response(text || null, { status: response.status, headers: response.headers }),
    );
  };

  /** The `fetch` for discovery documents, which may be on another server and so get none of the entry's headers. */
  readonly fetchDocument = (url: string | URL, init: RequestInit = {}): Promise<Response> =>
    this.send(new URL(url), { ...init, signal: AbortSignal.timeout(CHECK.longestTrial) }, {});

  close(): void {
    unsubscribe(SENT, this.onSent);
    this.stop.abort();
    this.dispatcher.destroy().catch(() => {});
  }

  private async send(url: URL, init: RequestInit, own: Record<string, string>, redirects = 0): Promise<Response> {
    const proxy = proxyFor(url, this.env);
    if (proxy.proxyVariable && !proxy.proxy) throw new HttpFailure({ step: 'connection', ...proxy });
    const headers = new Headers(url.origin === new URL(this.remote.url).origin ? own : {});
    for (const [name, value] of new Headers(init.headers)) headers.set(name, value);
    const signal = AbortSignal.any([this.stop.signal, ...(init.signal ? [init.signal] : [])]);
    const options = {
      method: init.method,
      body: init.body as string | undefined,
      headers: [...headers],
      signal,
      redirect: 'manual' as const,
      dispatcher: this.dispatcher,
    };
    const response = await request(url, options).catch((error) => {
      throw signal.aborted ? error : new HttpFailure({ step: 'connection', ...deepest(error), ...proxy });
    });
    const next = URL.parse(response.headers.get('location') ?? '', url.href);
    const keepsMethod =
      response.status === 307 ||
      response.status === 308 ||
      (response.status > 300 && response.status < 304 && (init.method ?? 'GET') === 'GET');
    if (!keepsMethod || next?.origin !== url.origin || redirects >= MAX_REDIRECTS)
      return this.bounded(response as unknown as Response);
    await response.body?.cancel();
    this.redirectedTo = next.href;
    return this.send(next, init, own, redirects + 1);
  }

  private bounded(response: Response): Response {
    let bytes = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, controller) => {
        bytes += chunk.length;
        if (bytes <= MAX_REPLY_BYTES) return controller.enqueue(chunk);
        this.onTooLarge();
        controller.error(new HttpFailure({ step: 'size' }));
      },
    });
    return new Response(response.body?.pipeThrough(counter), {
      status: response.status,
      headers: [...response.headers],
    });
  }

  private readonly onSent = (message: unknown): void => {
    this.hasSent ||= String(valueAt(message, 'request', 'origin')) === new URL(this.remote.url).origin;
  };
}

function challengeOf(response: Response): HttpFault['challenge'] {
  const scheme = response.headers.get('www-authenticate')?.split(' ')[0]?.toLowerCase();
  const { error, scope } = extractWWWAuthenticateParams(response);
  return scheme ? { scheme, error, scope } : undefined;
}

async function startOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes >= MAX_REFUSAL_BYTES) break;
  }
  return Buffer.concat(chunks).toString('utf8', 0, MAX_REFUSAL_BYTES);
}

/** A failed fetch says only "fetch failed". Its cause, or the first of several, has the reason. */
function deepest(error: NodeJS.ErrnoException & { errors?: Error[] }): { errno?: string; quote: string } {
  const inner = error.errors?.[0] ?? error.cause;
  return inner instanceof Error
    ? deepest(inner)
    : { errno: typeof error.code === 'string' ? error.code : undefined, quote: error.message };
}

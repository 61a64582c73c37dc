import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type JSONRPCMessage,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { mirroredHeaders } from '../../conformance/mirrored-headers.js';
import { listAt } from '../../hosts/common.js';
import type { ExitStatus } from '../../model/events.js';
import type { HttpTransport } from '../../model/http.js';
import { CHECK } from '../../model/timing.js';
import type { Remote } from '../../platform/child.js';
import type { Environment } from '../../text/secrets.js';
import { messageOf } from '../../text/usage-error.js';
import { isObject, parseJson, textAt, valueAt } from '../../wire/message.js';
import {
  CALL_TOOL,
  DISCOVER,
  INITIALIZE,
  META_PREFIX,
  METHOD_NOT_FOUND,
  UNSUPPORTED_VERSION,
} from '../../wire/methods.js';
import type { Server } from '../server-process.js';
import { HttpClient, HttpFailure } from './http.js';

const PINGS = 4;
const OLD_TRANSPORT_STATUSES = [400, 404, 405];

/** Gives a remote server the streams of a local one, through the SDK's transports, so that the rest of a check is the same. */
export class RemoteServer implements Server {
  readonly pid = 0;
  readonly stdin = new PassThrough();
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly exited: Promise<ExitStatus>;
  readonly ended: Server['ended'];
  private readonly http: HttpClient;
  private transport: StreamableHTTPClientTransport | SSEClientTransport;
  /** A request must not overtake the notification before it. */
  private ready: Promise<unknown>;
  private lastFailure: HttpFailure | undefined;
  private lastType = '';
  private readonly schemas = new Map<unknown, unknown>();
  private isOpen = false;
  private messagesPath: string | undefined;

  private isClosed = false;
  private end: (status: ExitStatus) => void = () => {};

  constructor(
    private readonly remote: Remote,
    env: Environment,
    private readonly onFault: (failure: HttpFailure) => void,
  ) {
    this.http = new HttpClient(remote, env, () => this.fail(new HttpFailure({ step: 'size' })));
    this.exited = new Promise((resolve) => {
      this.end = resolve;
    });
    this.ended = this.exited.then((exit) => ({ ...exit, stdoutHeld: false, leftRunning: [] }));
    this.transport = this.open(remote.transport);
    this.ready = this.transport.start().catch((error) => this.fail(error));
    createInterface({ input: this.stdin })
      .on('line', (line) => this.take(JSON.parse(line)))
      .on('close', () => void this.leave());
  }

  kill(): void {
    this.close();
  }

  signalGroup(): void {
    this.close();
  }

  processes(): number[] {
    return [];
  }

  private open(kind: HttpTransport): StreamableHTTPClientTransport | SSEClientTransport {
    const fetch = async (url: string | URL, init?: RequestInit): Promise<Response> => {
      try {
        if (kind === 'sse' && init?.method === 'POST') this.messagesPath = new URL(url).pathname;
        const response = await this.http.fetchEntry(url, init);

        if (kind === 'sse' || init?.method === 'POST') this.lastType = response.headers.get('content-type') ?? '';
        return response;
      } catch (error) {
        // A server need not offer a GET stream, and a 405 makes the SDK go on without one.
        if (kind === 'http' && init?.method !== 'POST') return new Response(null, { status: 405 });
        this.lastFailure = error instanceof HttpFailure ? error : undefined;
        throw error;
      }
    };
    const transport = new (kind === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport)(
      new URL(this.remote.url),
      { fetch },
    );
    transport.onmessage = (message: JSONRPCMessage): void => this.deliver(message);
    transport.onerror = (error: Error): void => void (isBadMessage(error) && this.isInStream && this.fail(error));
    return transport;
  }

  /** Only a stream needs `onerror`: a bad plain reply also rejects in `send`, which can excuse the probe. */
  private get isInStream(): boolean {
    return this.lastType.includes('event-stream');
  }

  private take(message: JSONRPCMessage): void {
    const sending = this.ready.then(() => this.send(message));
    if (!('id' in message)) this.ready = sending;
  }

  private async send(message: JSONRPCMessage): Promise<void> {
    const method = textAt(message, 'method');
    const isOld = this.transport instanceof SSEClientTransport;
    try {
      if (method === DISCOVER && isOld) return this.refuseProbe(message);
      if (!this.isClosed) await (this.transport as Transport).send(message, { headers: this.headersFor(message) });
    } catch (error) {
      const failure = error instanceof HttpFailure ? error : undefined;
      const { step, status = 0, quote = '' } = failure?.fault ?? {};
      // A server of the earlier era refuses the probe in many ways, and a client then goes on to initialize.
      if (method === DISCOVER && (!failure || (step === 'status' && status !== 401 && status !== 403)))
        return this.refuseProbe(message, parseJson(quote));
      if (failure && (await this.settles(failure, message))) return;
      if (method !== INITIALIZE || isOld || !this.remote.fallsBack || !OLD_TRANSPORT_STATUSES.includes(status))
        return this.fail(error);
      this.transport = this.open('sse');
      await this.transport.start().then(
        () => this.send(message),
        () => this.fail(error),
      );
    }
  }

  private headersFor(message: JSONRPCMessage): Record<string, string> {
    const params = valueAt(message, 'params');
    const isModernCall =
      textAt(message, 'method') === CALL_TOOL && valueAt(params, '_meta', `${META_PREFIX}protocolVersion`);
    return isModernCall ? mirroredHeaders(this.schemas.get(valueAt(params, 'name')), valueAt(params, 'arguments')) : {};
  }

  /** Handles an HTTP error that holds the server's own reply or reports a lost session. Returns whether it did. */
  private async settles({ fault }: HttpFailure, message: JSONRPCMessage): Promise<boolean> {
    const { step, status, quote = '' } = fault;
    if (step !== 'status' || (status !== 400 && status !== 404)) return false;
    const [id, body] = [valueAt(message, 'id'), parseJson(quote)];
    const error = valueAt(body, 'error');
    const namesSession = /session/i.test(quote) && !fault.isWebPage;
    const isReply = this.isOpen && !namesSession && id !== undefined && valueAt(body, 'id') === id && isObject(error);
    if (isReply || valueAt(error, 'code') === UNSUPPORTED_VERSION) {
      this.deliver({ jsonrpc: '2.0', id, error });
      return true;
    }
    const hasSession =
      this.transport instanceof StreamableHTTPClientTransport && this.transport.sessionId !== undefined;
    const isLost = (this.isOpen || this.messagesPath !== undefined) && (namesSession || (hasSession && status === 404));
    if (isLost) this.fail(new HttpFailure({ ...fault, step: 'session', isIntermittent: await this.isPingTaken() }));
    return isLost;
  }

  /** Behind round-robin workers, one of the next few requests reaches the worker that has the session. */
  private async isPingTaken(): Promise<boolean> {
    this.transport.onmessage = undefined;
    for (let tries = 0; tries < PINGS; tries++) {
      const sent = this.transport.send({ jsonrpc: '2.0', id: `ping-${tries}`, method: 'ping' });
      if (
        await sent.then(
          () => true,
          () => false,
        )
      )
        return true;
    }
    return false;
  }

  private refuseProbe(probe: JSONRPCMessage, body?: unknown): void {
    const own = valueAt(body, 'error', 'code') === UNSUPPORTED_VERSION ? valueAt(body, 'error') : undefined;
    this.deliver({
      jsonrpc: '2.0',
      id: valueAt(probe, 'id'),
      error: own ?? { code: METHOD_NOT_FOUND, message: 'Not offered' },
    });
  }

  private deliver(message: unknown): void {
    const version = textAt(message, 'result', 'protocolVersion');
    if (version) this.transport.setProtocolVersion(version);
    this.isOpen ||= version !== undefined || valueAt(message, 'result', 'supportedVersions') !== undefined;
    for (const tool of listAt(message, 'result', 'tools'))
      this.schemas.set(valueAt(tool, 'name'), valueAt(tool, 'inputSchema'));
    if (!this.isClosed) this.stdout.write(`${JSON.stringify(message)}\n`);
  }

  private fail(error: unknown): void {
    if (this.isClosed || this.stdin.writableEnded) return;
    this.onFault(this.failureOf(error));

    this.close();
  }

  private failureOf(error: unknown): HttpFailure {
    const { messagesPath, lastType, http } = this;
    const known = error instanceof HttpFailure ? error : this.lastFailure;
    const isAtEndpoint = messagesPath !== undefined && [404, 405].includes(known?.fault.status ?? 0);
    if (known && isAtEndpoint && known.fault.step === 'status')
      return new HttpFailure({ ...known.fault, step: 'messages', messagesPath });
    if (known) return known;
    // The SDK refuses an endpoint on another origin, and names that only in its message.
    const [, origin] = messageOf(error).split('does not match connection origin: ');
    if (origin) return new HttpFailure({ step: 'messages', messagesPath: origin });
    const isWebPage = lastType.includes('html');
    if (isWebPage && http.redirectedTo)
      return new HttpFailure({ step: 'redirect', isWebPage, quote: http.redirectedTo });
    const quote = isBadMessage(error)
      ? 'a reply that is not a JSON-RPC message'
      : `the content type ${lastType || '(none)'}`;
    return new HttpFailure({ step: 'content', isWebPage, quote });
  }

  private async leave(): Promise<void> {
    const { transport } = this;
    const isWaiting = !this.isClosed && !this.isOpen;
    if (isWaiting && !this.http.hasSent) this.onFault(new HttpFailure({ step: 'connection', errno: 'ETIMEDOUT' }));
    else if (isWaiting && transport instanceof SSEClientTransport && this.messagesPath === undefined)
      this.onFault(new HttpFailure({ step: 'stream' }));
    if (!this.isClosed && transport instanceof StreamableHTTPClientTransport)
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(CHECK.dump, undefined, { ref: false })]);
    this.close();
  }

  private close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.transport.close().catch(() => {});
    this.http.close();
    setImmediate(() => this.end({ code: 0, signal: null }));
  }
}

function isBadMessage(error: unknown): boolean {
  return error instanceof SyntaxError || (error instanceof Error && error.name.includes('Zod'));
}

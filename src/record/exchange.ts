import type { Checkpoint, EventOf, MessageRef, Peer, RunEvent, Side, TrackedRequest } from '../model/events.js';
import { MIB } from '../text/format.js';
import { isReply } from '../wire/message.js';
import { CALL_TOOL, CANCELLED, INITIALIZE, isHandshake, PROGRESS } from '../wire/methods.js';
import { Calls, isCall } from './calls.js';
import { RequestLedger } from './ledger.js';
import { Samples } from './samples.js';

/** No client is known to hang up on a smaller message. */
const LARGE_BYTES = 8 * MIB;
const REQUESTS_KEPT = 20;

export interface FailedCall {
  t: number;
  request: TrackedRequest;
  text: string;
}

/** The messages of a run: who sent them, and which requests are still open. */
export class Exchange {
  readonly requests: Record<Side, RequestLedger> = { client: new RequestLedger(), server: new RequestLedger() };
  readonly peers: Partial<Record<Side, Peer>> = {};
  readonly failedCalls = new Samples<FailedCall>(({ request }) => request.tool ?? '');
  readonly calls = new Calls();
  /** The latest requests that the client cancelled for taking too long. */
  timedOut: TrackedRequest[] = [];
  protocol: string | undefined;
  messages = 0;
  lastRequest: TrackedRequest | undefined;
  lastServerMessage: EventOf<'message'> | undefined;
  lastReplyAt: number | undefined;
  largest: EventOf<'message'> | undefined;
  /** An error on `initialize` that no result has followed. */
  refusedOpening: EventOf<'message'> | undefined;
  private readonly openings = new Map<string, TrackedRequest>();

  constructor(private readonly isRepairing: boolean) {}

  /** The oldest of the client's requests that are still open. */
  openRequests(): TrackedRequest[] {
    return this.requests.client.oldest(REQUESTS_KEPT);
  }

  /** The latest discover probe, or the latest `initialize`. */
  opening(method: string): TrackedRequest | undefined {
    return this.openings.get(method);
  }

  /** Whether the server has asked the client something, such as to question its user. */
  isWaitingOnClient(): boolean {
    return this.requests.server.oldest(REQUESTS_KEPT).some(({ method }) => method !== 'ping');
  }

  save(): Omit<Checkpoint, 'type' | 'stderr'> {
    const { messages, timedOut, lastRequest, lastReplyAt } = this;
    return { open: this.openRequests(), messages, timedOut, lastRequest, lastReplyAt };
  }

  /** `retracted` is the broken line that a retraction is about. */
  apply(event: RunEvent, retracted: EventOf<'broken'> | undefined): void {
    const { client } = this.requests;
    if (event.type === 'message') this.onMessage(event);
    else if (event.type === 'broken') this.onBroken(event);
    else if (event.type === 'capped') this.restoreOpen([]);
    else if (event.type === 'checkpoint') this.restore(event);
    else if (event.type === 'retraction' && event.was === 'whole') {
      for (const lost of retracted?.lost.filter(isReply) ?? []) this.markAnswered(client, lost, event.t);
    } else if (event.type === 'violation' && event.fatal && event.request) {
      // The unusable reply explains the silence that follows.
      const request = client.open.get(event.request.id);
      if (request) client.settle(request, 'lost');
    }
  }

  private onMessage(event: EventOf<'message'>): void {
    const { from, id, method = '', t } = event;
    const other = from === 'client' ? 'server' : 'client';
    this.messages++;
    if (event.peer) this.peers[from] = event.peer;
    if (event.kind === 'request' && id !== undefined) {
      const request: TrackedRequest = { id, method, tool: event.tool, isBare: event.isBare, at: t };
      this.requests[from].add(request);
      if (from === 'client') this.lastRequest = request;
      if (from === 'client' && isHandshake(method)) this.openings.set(method, request);
    } else if (isReply(event)) {
      this.markAnswered(this.requests[other], event, t);
    } else if (method === CANCELLED) {
      this.onCancelled(event);
    } else if (method === PROGRESS) {
      const request = this.requests[other].find(event.about);
      if (request) request.progressAt = t;
    }
    if (from === 'server') this.onServerMessage(event);
  }

  private onServerMessage(event: EventOf<'message'>): void {
    this.lastServerMessage = event;
    if (event.protocol) this.protocol = event.protocol;
    if (event.size > Math.max(LARGE_BYTES, this.largest?.size ?? 0)) this.largest = event;
    if (event.kind === 'error' && event.method === INITIALIZE) this.refusedOpening = event;
    if (event.kind === 'result') this.refusedOpening = undefined;
    if (isReply(event)) this.lastReplyAt = event.t;
    const request = isReply(event) && isCall(event.method) ? this.requests.client.findLoosely(event.id) : undefined;
    if (request?.answeredAt === undefined) return;
    const text = event.toolError ?? event.error?.message;
    this.calls.add({ t: event.t, request, error: text });
    if (text !== undefined && event.method === CALL_TOOL) this.failedCalls.add({ t: event.t, request, text });
  }

  private markAnswered(ledger: RequestLedger, { id, kind }: MessageRef, t: number): void {
    const request = ledger.findLoosely(id);
    if (!request) return;
    // Python servers acknowledge a cancellation with an error, which is not a late answer.
    if (kind !== 'error' || request.outcome !== 'cancelled') request.answeredAt ??= t;
    ledger.settle(request, 'answered');
  }

  private onCancelled({ from, about, timedOut, t }: EventOf<'message'>): void {
    const request = about === undefined ? undefined : this.requests[from].open.get(about);
    if (!request) return;
    this.requests[from].settle(request, 'cancelled');
    if (from === 'client' && timedOut) {
      request.timedOutAt = t;
      this.timedOut = [...this.timedOut, request].slice(-REQUESTS_KEPT);
    }
  }

  private onBroken({ lost, recoverable, t }: EventOf<'broken'>): void {
    for (const { id, method = '', kind } of lost) {
      const request = isReply({ kind }) ? this.requests.client.find(id) : undefined;
      if (request && request.outcome !== 'answered') this.requests.client.settle(request, 'lost');
      const isDelivered = this.isRepairing && recoverable;
      if (kind === 'request' && id !== undefined && isDelivered) this.requests.server.add({ id, method, at: t });
    }
  }

  private restore(checkpoint: Checkpoint): void {
    this.restoreOpen(checkpoint.open);
    this.messages = checkpoint.messages;
    this.timedOut = checkpoint.timedOut ?? this.timedOut;
    this.lastRequest = checkpoint.lastRequest ?? this.lastRequest;
    this.lastReplyAt = checkpoint.lastReplyAt ?? this.lastReplyAt;
  }

  private restoreOpen(open: TrackedRequest[]): void {
    const ledger = this.requests.client;
    for (const request of [...ledger.open.values()]) ledger.settle(request, 'answered');
    this.requests.server.open.clear();
    for (const request of open) ledger.add({ ...request });
  }
}

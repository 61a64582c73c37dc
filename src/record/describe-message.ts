import type { EventOf, Peer, Side } from '../model/events.js';
import { KIB } from '../text/format.js';
import { withoutLineEnd } from '../wire/bytes.js';
import { asId, contentText, type Id, isReply, type Message, reportsFailure, textAt, valueAt } from '../wire/message.js';
import {
  CALL_TOOL,
  CANCELLED,
  DISCOVER,
  INITIALIZE,
  isHandshake,
  META_PREFIX,
  MODERN_VERSION,
  PROGRESS,
} from '../wire/methods.js';
import type { History } from './history.js';
import type { Quoter } from './quoter.js';

const NAME_CHARACTERS = 120;
const PAYLOAD_CHARACTERS = 64 * KIB;
const TOOL_ERROR_CHARACTERS = 300;
const TOKENS_KEPT = 1000;
const TIMEOUT_REASON = /time[d ]{0,2}out|deadline/i;

/** Reduces a message to the event that records it. */
export class MessageDescriber {
  private readonly requestByProgressToken = new Map<unknown, Id>();
  private readonly maskedNames = new Map<string, string>();

  constructor(
    private readonly history: History,
    private readonly quoter: Quoter,
    private readonly keepPayloads: boolean,
  ) {}

  describe(from: Side, message: Message, bytes: Buffer, t: number): EventOf<'message'> {
    const { kind, id, body } = message;
    const answered = isReply(message)
      ? this.history.exchange.requests[from === 'client' ? 'server' : 'client'].findLoosely(id)
      : undefined;
    const method = answered?.method ?? this.name(message.method);
    const event: EventOf<'message'> = { type: 'message', t, from, kind, id: shortId(id), method, size: bytes.length };
    if (kind === 'request') this.describeRequest(event, message);
    else if (kind === 'notification') this.describeNotification(event, message);
    else if (kind === 'error') {
      const text = this.quoter.text(textAt(body, 'error', 'message') ?? '', 200);
      event.error = { code: Number(valueAt(body, 'error', 'code')) || 0, message: text };
    } else if (method === CALL_TOOL && reportsFailure(message)) {
      event.toolError = this.quoter.text(contentText(message), TOOL_ERROR_CHARACTERS);
    } else if (isHandshake(method)) {
      event.peer = this.peer(
        valueAt(body, 'result', 'serverInfo') ?? valueAt(body, 'result', '_meta', `${META_PREFIX}serverInfo`),
      );
      const offered = valueAt(body, 'result', 'supportedVersions');
      const isModern = method === DISCOVER && Array.isArray(offered) && offered.includes(MODERN_VERSION);
      event.protocol = isModern ? MODERN_VERSION : this.name(textAt(body, 'result', 'protocolVersion'));
    }
    if (this.keepPayloads) event.payload = this.quoter.start(withoutLineEnd(bytes), PAYLOAD_CHARACTERS);
    return event;
  }

  /** Methods and tools repeat, and masking each anew would cost more than the rest of a message's checks. */
  name(text: string | undefined): string | undefined {
    if (text === undefined) return undefined;
    const known = this.maskedNames.get(text);
    if (known !== undefined) return known;
    const masked = this.quoter.text(text, NAME_CHARACTERS);
    if (this.maskedNames.size < TOKENS_KEPT && text.length <= NAME_CHARACTERS) this.maskedNames.set(text, masked);
    return masked;
  }

  private describeRequest(event: EventOf<'message'>, { id, method, body, shallow }: Message): void {
    const meta = valueAt(body, 'params', '_meta');
    if (method === CALL_TOOL) event.tool = this.name(textAt(body, 'params', 'name'));
    // So that each fault of a check names what was asked for. A proxy logs no such parameter.
    else if (this.history.start.client === 'check' && (method === 'prompts/get' || method === 'resources/read'))
      event.tool = this.name(textAt(body, 'params', 'name') ?? textAt(body, 'params', 'uri'));
    if (method === CALL_TOOL && !shallow && Object.keys(valueAt(body, 'params', 'arguments') ?? {}).length === 0)
      event.isBare = true;
    if (event.from === 'client' && (method === INITIALIZE || !this.history.exchange.peers.client)) {
      event.peer = this.peer(valueAt(body, 'params', 'clientInfo') ?? valueAt(meta, `${META_PREFIX}clientInfo`));
    }
    const token = shortId(asId(valueAt(meta, 'progressToken')));
    if (token === undefined || id === undefined) return;
    if (this.requestByProgressToken.size >= TOKENS_KEPT) {
      this.requestByProgressToken.delete(this.requestByProgressToken.keys().next().value);
    }
    this.requestByProgressToken.set(token, id);
  }

  private describeNotification(event: EventOf<'message'>, { method, body }: Message): void {
    if (method === PROGRESS) event.about = this.requestByProgressToken.get(valueAt(body, 'params', 'progressToken'));
    if (method !== CANCELLED) return;
    event.about = shortId(asId(valueAt(body, 'params', 'requestId')));
    if (TIMEOUT_REASON.test(textAt(body, 'params', 'reason') ?? '')) event.timedOut = true;
  }

  private peer(info: unknown): Peer | undefined {
    const name = this.name(textAt(info, 'name'));
    return name === undefined ? undefined : { name, version: this.name(textAt(info, 'version')) };
  }
}

/** No real id is this long, and a stream of such ids must not fill the memory or the log. */
export function shortId(id: Id | undefined): Id | undefined {
  return typeof id === 'string' && id.length > KIB ? id.slice(0, KIB) : id;
}

import type { Breakage, BrokenSeen, MessageRef, Side } from '../model/events.js';
import { PATIENCE } from '../model/timing.js';
import { KIB } from '../text/format.js';
import { isReply, type Message } from '../wire/message.js';
import { isClientMethod } from '../wire/methods.js';
import type { RequestLedger } from './ledger.js';

const RECENT_KEPT: Record<Side, number> = { client: 16, server: 4 };
/** Past this, the size stands in for the content, which may be nested too deeply to serialise. */
const COMPARED_BYTES = 4 * KIB;
const LABEL_CHARACTERS = 80;
const LABEL_WORD =
  /\b(?:send(?:ing)?|sent|wr[io]t(?:e|ing)|emit\w*|recv|received?|got|incoming|outgoing|out|tx|rx|req(?:uest)?|resp(?:onse)?|respond\w*|repl(?:y|ying|ied)|notif\w*|payload|example|e\.g)\b/i;

/** A logger's level or time, and a text that stops where a value would follow. */
const LOG_LEAD_IN = /(?:\b(?:trace|debug|info|log)\b|\d\d:\d\d:\d\d).{0,200}[:= ]$/i;
const COULD_BE_LOGGED = new Set<Breakage>([
  'merged-line',
  'multi-line-json',
  'invalid-json',
  'double-encoded',
  'sse-framing',
]);

/** Whether text reads like the lead-in of a log line that quotes a message, such as `sending: ` or `--> `. */
export function isLabel(before: string): boolean {
  return /(?:->|<-|<<|>>) ?$/.test(before.slice(-3)) || isWordedLabel(before);
}

/** An arrow may as well be a prompt, so only words are enough to withhold a message. */
export function isWordedLabel(before: string): boolean {
  return /[:=\] ]$/.test(before.slice(-1)) && LABEL_WORD.test(before.slice(-LABEL_CHARACTERS));
}

export function readsLikeQuote({ breakage, excerpt, foreign }: BrokenSeen): boolean {
  return (
    breakage === 'merged-line' && foreign === 'before' && (isLabel(excerpt.marked) || LOG_LEAD_IN.test(excerpt.marked))
  );
}

/** How long to wait for the real message before believing that this broken line was it. */
export function quoteGraceMs(seen: BrokenSeen): number {
  if (readsLikeQuote(seen)) return PATIENCE.labelledQuote;
  return COULD_BE_LOGGED.has(seen.breakage) ? PATIENCE.quote : 0;
}

/** Two messages with the same identity are one message and its quote. */
export function identity(message: MessageRef & Partial<Pick<Message, 'body'>>, size: number): string {
  if (isReply(message)) return `reply ${typeof message.id} ${message.id}`;
  return `${message.method} ${message.id} ${size > COMPARED_BYTES ? 'large' : JSON.stringify(message.body?.params)}`;
}

/** Tells a message that shares a line with other text from a log line that only quotes one. */
export class EchoJudge {
  private readonly recent: Record<Side, Message[]> = { client: [], server: [] };

  private hasEchoed = false;

  constructor(private readonly clientRequests: RequestLedger) {}

  remember(from: Side, message: Message, size: number): void {
    if (size > COMPARED_BYTES || (from === 'server' ? isReply(message) : isClientMethod(message.method))) return;
    const recent = this.recent[from];
    if (recent.push(message) > RECENT_KEPT[from]) recent.shift();
  }

  /**
   * Whether a line that holds only this message repeats the client's.
   * Either side may ping, so a ping needs an earlier echo.
   */
  isEcho(message: Message, size: number): boolean {
    if (!isClientMethod(message.method)) return this.hasEchoed && this.wasSent('client', message, size);
    this.hasEchoed = true;
    return true;
  }

  isQuote(message: Message, size: number, lead: Buffer): boolean {
    if (isClientMethod(message.method)) return true;
    const before = lead.subarray(-LABEL_CHARACTERS).toString();
    // Other protocols use JSON-RPC too, and a server may log their messages.
    if (message.flaw?.tolerated === false && /[:=] ?$/.test(before)) return true;
    if (isReply(message)) return !this.isAwaited(message) || (isLabel(before) && this.wasSent('client', message, size));
    return isWordedLabel(before) || this.wasSent('client', message, size) || this.wasSent('server', message, size);
  }

  private isAwaited({ id }: Message): boolean {
    const request = this.clientRequests.findLoosely(id);
    return request
      ? request.outcome === undefined || request.outcome === 'cancelled' || request.sharesId === true
      : this.clientRequests.incomplete;
  }

  private wasSent(from: Side, message: Message, size: number): boolean {
    if (size > COMPARED_BYTES) return false;
    const text = JSON.stringify(message.body);
    return this.recent[from].some((sent) => JSON.stringify(sent.body) === text);
  }
}

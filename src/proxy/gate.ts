import { brokenFault } from '../diagnose/broken.js';
import { clientFacts } from '../diagnose/clients.js';
import { oversizedFault, violationFault } from '../diagnose/protocol.js';
import type { Fault } from '../diagnose/types.js';
import { quoteGraceMs } from '../observe/echoes.js';
import type { TrackedRequest } from '../observe/events.js';
import type { History } from '../observe/history.js';
import type { Reading } from '../observe/stdout-reader.js';
import { MIB } from '../text/format.js';
import { LINE_FEED, NEWLINE } from '../wire/bytes.js';
import { type Id, isReply, type Message } from '../wire/message.js';
import { DISCOVER } from '../wire/methods.js';
import { asOneLine, gapsAround } from '../wire/recover.js';

type Broken = Reading & { kind: 'broken' };

export interface GateOutput {
  toClient(bytes: Buffer): void;
  toStderr(bytes: Buffer): void;
  /** The error reply that explains this fault. The server's own reply is given where it could be read. */
  explain(request: TrackedRequest, fault: Fault, lostReply: Message | undefined): Buffer;
}

const MAX_HELD_LINES = 100;
const MAX_HELD_BYTES = 16 * MIB;

/** With --repair or --tell-client, decides what of the server's stdout reaches the client. It keeps no clock. */
export class Gate {
  /** Broken lines that wait in case they only quote a message that is about to come. */
  private held: { reading: Broken; until: number }[] = [];
  private heldBytes = 0;
  /** Requests that have had their one response from us. */
  private readonly answered = new WeakSet<TrackedRequest>();
  /** Answers wait here while a line too long to hold is passing. */
  private postponed: Buffer[] = [];
  private midLine = false;
  private unendedText: Buffer | undefined;

  constructor(
    private readonly history: History,
    private readonly output: GateOutput,
  ) {}

  get nextDeadline(): number | undefined {
    return this.held[0]?.until;
  }

  take(reading: Reading): void {
    switch (reading.kind) {
      case 'message':
        this.takeMessage(reading);
        break;
      case 'broken':
        this.takeBroken(reading);
        break;
      case 'stray':
        this.passForeign(reading.bytes);
        break;
      case 'overflow':
        this.release(Infinity);
        if (!this.refuseOversized(Infinity)) this.send(reading.bytes);
        break;
      case 'batch':
        this.send(reading.bytes);
        break;
    }
  }

  /** Acts on the held lines whose wait is over. */
  release(now: number): void {
    while (this.held[0] && this.held[0].until <= now) this.releaseFirst();
  }

  /** Answers a request in the server's place, unless it has had a response. */
  answer(request: TrackedRequest | undefined, fault: Fault, lostReply?: Message): void {
    if (!request || this.answered.has(request) || !this.history.start.tellClient) return;
    this.answered.add(request);
    const reply = this.output.explain(request, fault, lostReply);
    if (this.midLine) this.postponed.push(reply);
    else this.output.toClient(reply);
  }

  /** Call when the server can write no more, and before any answer that explains why. */
  endLine(): void {
    if (this.midLine) this.send(NEWLINE);
  }

  /** Text with no newline goes out last, so that no answer lands on its line. */
  close(): void {
    if (this.unendedText) this.output.toClient(this.unendedText);
    this.unendedText = undefined;
  }

  private takeMessage({ bytes, message, violation, quotedOnLine }: Reading & { kind: 'message' }): void {
    const { repair } = this.history.start;
    const quoteWasHeld = quotedOnLine !== undefined && this.dropQuote(quotedOnLine);
    if (repair && !quoteWasHeld) this.release(Infinity);
    const request = isReply(message) ? this.request(message.id) : undefined;
    const isDuplicate = request ? this.answered.has(request) : repair && quotedOnLine !== undefined && !quoteWasHeld;
    if (isDuplicate || (bytes.length > MIB && this.refuseOversized(bytes.length))) return;
    const isUnreadable = message.flaw?.tolerated === false;
    if (isUnreadable && request && violation?.violation === 'malformed-message' && this.history.start.tellClient) {
      this.answer(request, violationFault(violation), message);
    } else if (!repair || !(isUnreadable || violation?.violation === 'repeated-id')) {
      this.send(bytes);
    }
  }

  private takeBroken(reading: Broken): void {
    const { seen, bytes } = reading;
    const { repair } = this.history.start;
    const isReadable =
      !(repair && seen.recoverable) && clientFacts(this.history.peers.client)?.reads.includes(seen.breakage);
    if (isReadable) this.send(bytes);
    else if (seen.lost.length === 0 || (!repair && !seen.lost.some(isReply))) this.passForeign(bytes);
    else this.hold(reading);
  }

  private hold(reading: Broken): void {
    this.held.push({ reading, until: reading.seen.t + quoteGraceMs(reading.seen) });
    this.heldBytes += reading.bytes.length;
    while (this.held.length > MAX_HELD_LINES || (this.held.length > 1 && this.heldBytes > MAX_HELD_BYTES))
      this.releaseFirst();
    this.release(reading.seen.t);
  }

  private dropQuote(line: number): boolean {
    const at = this.held.findIndex(({ reading }) => reading.seen.line === line);
    if (at === -1) return false;
    for (const { reading } of this.held.splice(at, 1)) {
      this.heldBytes -= reading.bytes.length;
      this.passForeign(reading.bytes);
    }
    // What was written before the quote keeps its place before the message.
    if (this.history.start.repair) for (let earlier = at; earlier > 0; earlier--) this.releaseFirst();
    return true;
  }

  private releaseFirst(): void {
    const reading = this.held.shift()?.reading;
    if (!reading) return;
    const { bytes, pieces, seen } = reading;
    this.heldBytes -= bytes.length;
    // Clients survive a lost probe, but take an error on it to mean an older server, which a modern one then refuses.
    const isModernProbe = seen.lost.some(({ kind, method }) => kind === 'result' && method === DISCOVER);
    const isRepaired = (this.history.start.repair || isModernProbe) && seen.recoverable;
    // A damaged message is a message body, which has no place in a host's log.
    if (pieces.length > 0) this.output.toStderr(Buffer.concat(gapsAround(bytes, pieces)));
    if (isRepaired) {
      for (const { start, end, message } of pieces) this.deliver(bytes.subarray(start, end), message, seen);
      return;
    }
    // The lost messages are listed in the order of the pieces.
    for (const [at, lost] of seen.lost.entries())
      if (isReply(lost)) this.answerLost(lost.id, seen, pieces[at]?.message);
  }

  private deliver(bytes: Buffer, message: Message, seen: Broken['seen']): void {
    const request = isReply(message) ? this.request(message.id) : undefined;
    if (request && (this.answered.has(request) || request.outcome === 'answered')) return;
    if (message.flaw?.tolerated === false) {
      this.answerLost(request?.id, seen, message);
      return;
    }
    if (request) this.answered.add(request);
    this.send(asOneLine(bytes));
  }

  private answerLost(id: Id | undefined, seen: Broken['seen'], reply: Message | undefined): void {
    const request = this.request(id);
    if (request?.outcome === 'lost') this.answer(request, brokenFault(this.history, seen), reply);
  }

  /** A client with a known cap would hang up on this line, so its request gets the reason instead. */
  private refuseOversized(size: number): boolean {
    const { start, peers, lastServerMessage: message } = this.history;
    const cap = clientFacts(peers.client)?.cap ?? Infinity;
    if (!start.tellClient || size <= cap || !message || !isReply(message)) return false;
    this.answer(this.request(message.id), oversizedFault(this.history, message));
    return true;
  }

  private passForeign(bytes: Buffer): void {
    if (this.history.start.repair) this.output.toStderr(bytes);
    else if (bytes.at(-1) === LINE_FEED) this.send(bytes);
    else this.unendedText = bytes;
  }

  private send(bytes: Buffer): void {
    this.output.toClient(bytes);
    this.midLine = bytes[bytes.length - 1] !== LINE_FEED;
    if (!this.midLine && this.postponed.length > 0) this.output.toClient(Buffer.concat(this.postponed.splice(0)));
  }

  private request(id: Id | undefined): TrackedRequest | undefined {
    return this.history.requests.client.findLoosely(id);
  }
}

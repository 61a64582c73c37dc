import { rank } from '../diagnose/rank.js';
import { exits } from '../diagnose/rules/exit.js';
import { detectFraming } from '../diagnose/rules/framing.js';
import { detectMerge, isMerge } from '../diagnose/rules/merge.js';
import { detectViolation } from '../diagnose/rules/protocol.js';
import type { Candidate } from '../diagnose/rules/rule.js';
import { detectOversized } from '../diagnose/rules/size.js';
import { spawns } from '../diagnose/rules/spawn.js';
import { capOf, clientOf } from '../hosts/index.js';
import type { BrokenSeen, TrackedRequest } from '../model/events.js';
import { PATIENCE, PROXY } from '../model/timing.js';
import { readsLikeQuote } from '../record/echoes.js';
import type { History } from '../record/history.js';
import type { Reading } from '../record/stdout-reader.js';
import { type Id, isReply, type Message } from '../wire/message.js';
import { DISCOVER } from '../wire/methods.js';
import { gapsAround } from '../wire/recover.js';
import { clientReads } from './client-abilities.js';
import type { ClientFeed } from './client-feed.js';
import { deliverPieces } from './repairing.js';
import type { BrokenReading, Policy } from './stdout-filter.js';

/** The error reply that explains a fault. The server's own reply is given where it could be read. */
export type Explain = (request: TrackedRequest, fault: Candidate, lostReply: Message | undefined) => Buffer;

/** --tell-client: a request gets the diagnosis if its reply is unreadable, or can no longer come. */
export class Telling implements Policy {
  private death: Candidate | undefined;

  constructor(
    private readonly history: History,
    private readonly feed: ClientFeed,
    private readonly explain: Explain,
  ) {}

  /** The real reply may follow a log line that quotes it at any distance, and an answer cannot be taken back. */
  wants(seen: BrokenSeen): boolean {
    return seen.lost.some(isReply) && !clientReads(this.history, seen) && !readsLikeQuote(seen);
  }

  patienceFor(seen: BrokenSeen): number | undefined {
    if (!this.wants(seen)) return undefined;
    return seen.recoverable && this.history.stdout.sendsHeaders() ? 0 : PATIENCE.newlineBeforeTelling;
  }

  handle(reading: Reading): boolean {
    if (reading.kind === 'overflow') return this.refuseOversized(Infinity);
    if (reading.kind === 'broken') return this.wants(reading.seen) && this.answerLost(reading);
    if (reading.kind !== 'message') return false;
    const { message, violation, bytes } = reading;
    const isUnreadable = isReply(message) && message.flaw?.tolerated === false;
    if (!isUnreadable || violation?.violation !== 'malformed-message') return this.refuseOversized(bytes.length);
    return this.answer(message.id, detectViolation(this.history, violation), message);
  }

  /** Call once the server has gone. Gives how long to stay for a request that can carry the reason. */
  serverEnded(): number {
    const { history } = this;
    [this.death] = rank(
      [spawns, exits].flatMap((group) => group.detect(history, history.lastEventAt, true)),
      [history],
    );
    const isOpening = history.exchange.lastRequest === undefined || history.exchange.lastRequest.method === DISCOVER;
    const isIdleExit = !isOpening && history.life.exit?.code === 0 && history.exchange.openRequests().length === 0;
    // Some clients restart a server that dies on the probe. If it dies again, that next run explains why.
    const willRestart = history.exchange.lastRequest && isOpening && clientOf(history)?.restartsAfterProbe;
    const isUnreadClient = !history.exchange.lastRequest && history.exchange.requests.client.incomplete;
    if (isIdleExit || willRestart || isUnreadClient) this.death = undefined;
    if (!this.death) return 0;
    this.feed.endLine();
    return isOpening ? Infinity : PROXY.lingerForRequest;
  }

  /** Answers for the dead server. Returns whether the user will see that: clients hide an error on their probe. */
  answerOpenRequests(): boolean {
    const { death } = this;
    if (!death) return false;
    const open = [...this.history.exchange.requests.client.open.values()];
    for (const { id } of open) this.answer(id, death);
    return open.some(({ method }) => method !== DISCOVER);
  }

  private answerLost(reading: BrokenReading): boolean {
    const { bytes, pieces, seen } = reading;
    const { history, feed } = this;
    // Clients survive a lost probe, but take an error on it to mean an older server, which a modern one then refuses.
    const isModernProbe = seen.lost.some(({ kind, method }) => kind === 'result' && method === DISCOVER);
    if (seen.recoverable && (history.start.repair || isModernProbe)) deliverPieces(reading, history, feed);
    else if (pieces.length > 0) feed.moveToStderr(Buffer.concat(gapsAround(bytes, pieces)));
    // The lost messages are listed in the order of the pieces.
    for (const [at, lost] of seen.lost.entries()) {
      const request = isReply(lost) ? history.exchange.requests.client.findLoosely(lost.id) : undefined;
      const wasDelivered = history.start.repair && seen.recoverable && request?.sharesId;
      if (request?.outcome === 'lost' && !wasDelivered)
        this.answer(lost.id, (isMerge(seen) ? detectMerge : detectFraming)(history, seen), pieces[at]?.message);
    }
    return true;
  }

  /** A client with a known cap would hang up on this line, so its request gets the reason instead. */
  private refuseOversized(size: number): boolean {
    const { history } = this;
    const message = history.exchange.lastServerMessage;
    if (size <= (capOf(clientOf(history), history) ?? Infinity) || !message || !isReply(message)) return false;
    for (const fault of detectOversized(history, message)) this.answer(message.id, fault);
    return true;
  }

  /** Returns whether there is such a request. */
  private answer(id: Id | undefined, fault: Candidate, lostReply?: Message): boolean {
    const request = this.history.exchange.requests.client.findLoosely(id);
    if (request && !this.feed.hasRespondedTo(request))
      this.feed.respond(request, this.explain(request, fault, lostReply));
    return request !== undefined;
  }
}

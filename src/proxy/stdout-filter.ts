import type { BrokenSeen } from '../model/events.js';
import { quoteGraceMs } from '../record/echoes.js';
import type { History } from '../record/history.js';
import type { Reading } from '../record/stdout-reader.js';
import { MIB } from '../text/format.js';
import { isReply } from '../wire/message.js';
import type { ClientFeed } from './client-feed.js';

export type BrokenReading = Reading & { kind: 'broken' };

/** A reason to give the client something other than what the server wrote. */
export interface Policy {
  /** Whether the policy would act on this broken line, which is then held in case it only quotes a message. */
  wants(seen: BrokenSeen): boolean;
  /** How long a message that has no newline yet may wait for one. `undefined` means for ever. */
  patienceFor(seen: BrokenSeen): number | undefined;
  /** Returns whether the policy has dealt with this output. */
  handle(reading: Reading): boolean;
}

const MAX_HELD_LINES = 100;
const MAX_HELD_BYTES = 16 * MIB;

/** Puts the server's stdout to each policy in turn, and passes on what none deals with. It keeps no clock. */
export class StdoutFilter {
  private held: { reading: BrokenReading; until: number }[] = [];
  private heldBytes = 0;

  constructor(
    private readonly history: History,
    private readonly policies: Policy[],
    private readonly feed: ClientFeed,
  ) {}

  get nextDeadline(): number | undefined {
    return this.held[0]?.until;
  }

  patienceFor(seen: BrokenSeen): number | undefined {
    return this.policies.flatMap((policy) => policy.patienceFor(seen) ?? [])[0];
  }

  take(reading: Reading): void {
    if (reading.kind === 'broken' && this.policies.some((policy) => policy.wants(reading.seen))) this.hold(reading);
    else if (reading.kind === 'message') this.takeMessage(reading);
    else if (reading.kind !== 'late-newline') {
      if (reading.kind === 'overflow') this.release(Infinity);
      this.dispatch(reading);
    }
  }

  /** Acts on the held lines whose wait is over. */
  release(now: number): void {
    while (this.held[0] && this.held[0].until <= now) this.releaseFirst();
  }

  private takeMessage(reading: Reading & { kind: 'message' }): void {
    const { message, quotedOnLine } = reading;
    const { repair } = this.history.start;
    const quoteWasHeld = quotedOnLine !== undefined && this.dropQuote(quotedOnLine);
    // A repaired message keeps its place before this one.
    if (repair && !quoteWasHeld) this.release(Infinity);
    const request = isReply(message) ? this.history.exchange.requests.client.findLoosely(message.id) : undefined;
    const wasDelivered = repair && quotedOnLine !== undefined && !quoteWasHeld;
    if (!(request ? this.feed.hasRespondedTo(request) : wasDelivered)) this.dispatch(reading);
  }

  private dispatch(reading: Reading): void {
    if (this.policies.some((policy) => policy.handle(reading))) return;
    if (reading.kind === 'stray' || reading.kind === 'broken') this.feed.passText(reading.bytes);
    else this.feed.pass(reading.bytes);
  }

  private hold(reading: BrokenReading): void {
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
      this.dispatch({ kind: 'stray', bytes: reading.bytes });
    }
    // What was written before the quote keeps its place before the message.
    if (this.history.start.repair) for (let earlier = at; earlier > 0; earlier--) this.releaseFirst();
    return true;
  }

  private releaseFirst(): void {
    const reading = this.held.shift()?.reading;
    if (!reading) return;
    this.heldBytes -= reading.bytes.length;
    this.dispatch(reading);
  }
}

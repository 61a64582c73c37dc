import type { BrokenSeen } from '../model/events.js';
import type { History } from '../record/history.js';
import type { Reading } from '../record/stdout-reader.js';
import { isReply } from '../wire/message.js';
import { asOneLine, gapsAround } from '../wire/recover.js';
import { clientReads } from './client-abilities.js';
import type { ClientFeed } from './client-feed.js';
import type { BrokenReading, Policy } from './stdout-filter.js';

/** --repair: the client gets only valid messages, one to a line. */
export class Repairing implements Policy {
  constructor(
    private readonly history: History,
    private readonly feed: ClientFeed,
  ) {}

  wants(seen: BrokenSeen): boolean {
    return seen.lost.length > 0 && (seen.recoverable || !clientReads(this.history, seen));
  }

  patienceFor({ recoverable }: BrokenSeen): number | undefined {
    return recoverable ? 0 : undefined;
  }

  handle(reading: Reading): boolean {
    if (reading.kind === 'message')
      return reading.message.flaw?.tolerated === false || reading.violation?.violation === 'repeated-id';
    if (reading.kind === 'stray' || (reading.kind === 'broken' && reading.seen.lost.length === 0)) {
      this.feed.moveToStderr(reading.bytes);
      return true;
    }
    if (reading.kind !== 'broken' || !this.wants(reading.seen)) return false;
    deliverPieces(reading, this.history, this.feed);
    return true;
  }
}

/** Passes on each valid message of a broken line, and moves the text around them to stderr. */
export function deliverPieces({ bytes, pieces }: BrokenReading, history: History, feed: ClientFeed): void {
  // A damaged message has no pieces. It is a message body, which has no place in a host's log.
  if (pieces.length > 0) feed.moveToStderr(Buffer.concat(gapsAround(bytes, pieces)));
  for (const { start, end, message } of pieces) {
    const request = isReply(message) ? history.exchange.requests.client.findLoosely(message.id) : undefined;
    const line = asOneLine(bytes.subarray(start, end));
    if (message.flaw?.tolerated === false) continue;
    if (!request || request.sharesId) feed.pass(line);
    else if (request.outcome !== 'answered' && !feed.hasRespondedTo(request)) feed.respond(request, line);
  }
}

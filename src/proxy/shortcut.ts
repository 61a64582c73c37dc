import { KIB, MIB } from '../text/format.js';
import { CLOSE_BRACE, LINE_FEED, OPEN_BRACE, skipSpace } from '../wire/bytes.js';
import { isPlainResult, readMessage } from '../wire/message.js';
import { isUnfinishedObject } from '../wire/recover.js';

/** A longer line is judged by its two ends here, since parsing it would double its round trip. */
const PARSED_BYTES = 64 * KIB;
/** Well under the size at which any client hangs up. */
const HELD_BYTES = 8 * MIB;
const ENVELOPE = /^\{\s?"(?:jsonrpc|result|id)":/;

export interface Routed {
  chunks: Buffer[];
  /** The chunks may go straight to the client. Otherwise the filter decides. */
  isClear: boolean;
}

/** Spares --tell-client the wait for the analysis, for output that it would pass on anyway. */
export class Shortcut {
  /** A client that sends headers, indented JSON or no `jsonrpc` reads such output too, and may read other forms. */
  hasOwnFraming = false;
  private held: Buffer[] = [];
  private heldBytes = 0;
  private clientOpening: Buffer | undefined = Buffer.alloc(0);

  noteClient(chunk: Buffer): void {
    if (!this.clientOpening) return;
    const opening = Buffer.concat([this.clientOpening, chunk.subarray(0, PARSED_BYTES)]);
    const end = opening.indexOf(LINE_FEED, skipSpace(opening));
    const line = opening.subarray(0, end + 1);
    this.hasOwnFraming =
      end === -1 ? readMessage(opening) !== undefined : !line.includes('"jsonrpc"') || isUnfinishedObject(line);
    this.clientOpening = end === -1 && opening.length < PARSED_BYTES ? opening : undefined;
  }

  /** Whether a chunk is just one short result, as nearly all are. `route` would clear it too, but more slowly. */
  isPlain(chunk: Buffer): boolean {
    if (this.heldBytes > 0 || chunk[0] !== OPEN_BRACE || chunk[chunk.length - 1] !== LINE_FEED) return false;
    const text = chunk.toString();
    return text.indexOf('\n') === text.length - 1 && isPlainResult(text);
  }

  /** Gives nothing while it holds the start of a long line. */
  route(chunk: Buffer, isFilterIdle: boolean): Routed | undefined {
    const isFirst = this.held.push(chunk) === 1;
    this.heldBytes += chunk.length;
    if (this.hasOwnFraming && isFilterIdle) return this.release(true);
    if (!isFilterIdle || (isFirst && chunk[0] !== OPEN_BRACE) || this.heldBytes > HELD_BYTES)
      return this.release(false);
    const newline = chunk.indexOf(LINE_FEED);
    if (newline === -1) return undefined;
    return this.release(newline === chunk.length - 1 && this.holdsMessage(chunk));
  }

  get isHolding(): boolean {
    return this.held.length > 0;
  }

  release(isClear: boolean): Routed {
    const chunks = this.held;
    this.held = [];
    this.heldBytes = 0;
    return { chunks, isClear };
  }

  private holdsMessage(last: Buffer): boolean {
    const [first = last] = this.held;
    if (this.heldBytes > PARSED_BYTES)
      return ENVELOPE.test(first.toString('latin1', 0, 16)) && last[last.length - 2] === CLOSE_BRACE;
    const message = readMessage(first === last ? last : Buffer.concat(this.held));
    return message !== undefined && message.flaw === undefined;
  }
}

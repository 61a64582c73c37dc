import { MIB } from '../text/format.js';
import { isBlank, LINE_FEED, OPEN_BRACE } from './bytes.js';
import { assessDamage, type Damage } from './damage.js';
import { JsonScanner } from './json-scanner.js';
import { MAX_JSON_LINES, MAX_LINE_BYTES } from './limits.js';
import { LineSplitter } from './lines.js';
import { type Message, readMessage } from './message.js';
import { isUnfinishedObject, nextBrace, type Piece, recoverMessages } from './recover.js';

/** One line of a server's stdout, or the lines of one JSON value. Together the frames hold every byte, in order. */
export type WireFrame = { line: number; bytes: Buffer } & (
  | { kind: 'message'; message: Message }
  | { kind: 'stray' }
  /** Whole lines of plain text, taken together because there are too many to look at one by one. */
  | { kind: 'flood'; count: number }
  /** Whole messages that a client cannot read as they stand. */
  | { kind: 'tangled'; pieces: Piece[] }
  | { kind: 'damaged'; damage: Damage }
  | { kind: 'overflow'; isFirst: boolean }
  /** The newline of a line that was taken before it ended. */
  | { kind: 'late-newline' }
);

/** JSON that has gone on past the end of its first line. */
interface OpenValue {
  line: number;
  lines: Buffer[];
  size: number;
  scanner: JsonScanner;
}

/** Turns a server's stdout into frames. They do not depend on how the bytes were chunked. */
export class Framer {
  private readonly splitter = new LineSplitter({
    line: (bytes) => this.onLine(bytes),
    overflow: (bytes, isFirst) => this.onOverflow(bytes, isFirst),
  });
  private linesSeen = 0;
  private openValue: OpenValue | undefined;
  private lineWasTaken = false;
  private peekedBytes = 0;

  constructor(private readonly emit: (frame: WireFrame) => void) {}

  get isWaiting(): boolean {
    return this.splitter.heldBytes > 0 || this.openValue !== undefined;
  }

  push(chunk: Buffer, isFlooded = false): void {
    if (isFlooded && !chunk.includes(OPEN_BRACE)) this.pushFlood(chunk);
    else this.splitter.push(chunk);
  }

  /** Takes back the bytes of a frame that nobody will read again. */
  recycle(bytes: Buffer): void {
    this.splitter.recycle(bytes);
  }

  private pushFlood(chunk: Buffer): void {
    const start = chunk.indexOf(LINE_FEED) + 1;
    const lines = chunk.subarray(start, chunk.lastIndexOf(LINE_FEED) + 1);
    this.splitter.push(chunk.subarray(0, start));
    if (this.openValue || lines.length === 0) this.splitter.push(lines);
    else this.onFlood(lines);
    this.splitter.push(chunk.subarray(start + lines.length));
  }

  /**
   * What the bytes that wait for a newline would be if none came.
   * Gives nothing once repeated looks at one growing line have cost several times its size.
   */
  peek(): WireFrame | undefined {
    const size = this.splitter.heldBytes + (this.openValue?.size ?? 0);
    if (size === 0 || size > MAX_LINE_BYTES || this.peekedBytes > 2 * size + MIB) return undefined;
    this.peekedBytes += size;
    const tail = this.splitter.peek();
    const bytes = this.openValue ? Buffer.concat([...this.openValue.lines, tail]) : tail;
    const line = this.openValue?.line ?? this.linesSeen + 1;
    // What looks like a message inside an unfinished object is that object's content.
    return isUnfinishedObject(bytes) ? classifyDamage(bytes, line) : classify(bytes, line);
  }

  /** Emits the waiting bytes as if their line had ended. */
  flush(): void {
    if (this.splitter.heldBytes > 0) {
      this.onLine(this.splitter.take());
      this.linesSeen--;
      this.lineWasTaken = true;
    }
    this.closeValue();
  }

  private onFlood(bytes: Buffer): void {
    let count = 0;
    for (let at = 0; at < bytes.length; at++) if (bytes[at] === LINE_FEED) count++;
    this.emit({ kind: 'flood', line: this.linesSeen + 1, bytes, count });
    this.linesSeen += count;
  }

  private onLine(bytes: Buffer): void {
    const line = ++this.linesSeen;
    const endsTakenLine = this.lineWasTaken && isBlank(bytes);
    this.lineWasTaken = false;
    this.peekedBytes = 0;
    if (endsTakenLine) {
      this.emit({ kind: 'late-newline', line, bytes });
      return;
    }
    if (this.openValue && this.continueValue(this.openValue, bytes)) return;
    const frame = classify(bytes, line);
    const scanner = frame.kind === 'message' ? undefined : scanOpenValue(bytes, frame);
    if (scanner) this.openValue = { line, lines: [bytes], size: bytes.length, scanner };
    else this.emit(frame);
  }

  /** Adds a line to the open value, or closes the value and returns false if the line is not part of it. */
  private continueValue(value: OpenValue, bytes: Buffer): boolean {
    const fits = value.size + bytes.length <= MAX_LINE_BYTES && value.lines.length < MAX_JSON_LINES;
    // Clients read a message that starts its own line, whatever came before it.
    const isOwnMessage = bytes[0] === OPEN_BRACE && readMessage(bytes) !== undefined;
    const result = fits && !isOwnMessage ? value.scanner.scan(bytes) : 'invalid';
    if (result !== 'invalid') {
      value.lines.push(bytes);
      value.size += bytes.length;
    }
    if (result !== 'unfinished') this.closeValue();
    return result !== 'invalid';
  }

  private closeValue(): void {
    const value = this.openValue;
    this.openValue = undefined;
    if (value) this.emit(classify(Buffer.concat(value.lines), value.line));
  }

  private onOverflow(bytes: Buffer, isFirst: boolean): void {
    this.closeValue();
    if (isFirst) this.linesSeen++;
    this.lineWasTaken = false;
    this.emit({ kind: 'overflow', line: this.linesSeen, bytes, isFirst });
  }
}

function classify(bytes: Buffer, line: number): WireFrame {
  if (nextBrace(bytes, 0) === -1) return { kind: 'stray', line, bytes };
  const message = bytes.indexOf(LINE_FEED) === bytes.length - 1 ? readMessage(bytes) : undefined;
  if (message) return { kind: 'message', line, bytes, message };
  const { pieces, brokenAt } = recoverMessages(bytes);
  if (pieces.length > 0) return { kind: 'tangled', line, bytes, pieces };
  return classifyDamage(bytes, line, brokenAt);
}

function classifyDamage(bytes: Buffer, line: number, brokenAt?: number): WireFrame {
  const damage = assessDamage(bytes, brokenAt);
  return damage ? { kind: 'damaged', line, bytes, damage } : { kind: 'stray', line, bytes };
}

/** A scanner in the middle of the object that this line leaves open, if it does. */
function scanOpenValue(bytes: Buffer, frame: WireFrame): JsonScanner | undefined {
  let start = nextBrace(bytes, frame.kind === 'tangled' ? (frame.pieces.at(-1)?.end ?? 0) : 0);
  // Text such as `[{0}] config: {` has braces before the one that opens the value.
  for (let tries = 4; start !== -1 && tries > 0; tries--) {
    const scanner = new JsonScanner();
    const result = scanner.scan(bytes, start);
    if (result === 'unfinished') return scanner.inString ? undefined : scanner;
    start = nextBrace(bytes, scanner.position);
  }
  return undefined;
}

import { CARRIAGE_RETURN, LINE_FEED, NEWLINE, OPEN_BRACE, QUOTE, skipSpace } from './bytes.js';
import { JsonScanner } from './json-scanner.js';
import { MAX_MESSAGES_PER_LINE } from './limits.js';
import { type Message, readMessage } from './message.js';

/** A whole message within other bytes. */
export interface Piece {
  start: number;
  end: number;
  message: Message;
}

export interface Recovery {
  pieces: Piece[];
  /** Where the first object begins that has a `jsonrpc` member but is not valid JSON. */
  brokenAt: number | undefined;
}

/** Finds the whole messages in a run of bytes. One that is nested in other valid JSON belongs to that JSON. */
export function recoverMessages(bytes: Buffer): Recovery {
  const recovery: Recovery = { pieces: [], brokenAt: undefined };
  // An object that was open when a scan failed would fail at the same byte. Skipping those keeps time linear.
  let doomed: Uint8Array | undefined;
  let start = bytes.indexOf(OPEN_BRACE);
  while (start !== -1 && recovery.pieces.length < MAX_MESSAGES_PER_LINE) {
    let next = start + 1;
    if (!doomed?.[start] && bytes[skipSpace(bytes, next)] === QUOTE) {
      const scanner = new JsonScanner();
      const complete = scanner.scan(bytes, start) === 'complete';
      const isEnvelope = scanner.members.some(({ key }) => key === 'jsonrpc');
      if (complete) {
        next = scanner.position;
        const standsAlone = isEnvelope && !isMemberValue(bytes, start, next);
        const message = standsAlone ? readMessage(bytes.subarray(start, next)) : undefined;
        if (message) recovery.pieces.push({ start, end: next, message });
      } else {
        if (isEnvelope) recovery.brokenAt ??= start;
        if (scanner.open.length > 1) doomed ??= new Uint8Array(bytes.length);
        if (doomed) for (const offset of scanner.open) if (offset >= 0) doomed[offset] = 1;
      }
    }
    start = nextBrace(bytes, next);
  }
  return recovery;
}

/** Nesting shows even where the outer object is not valid JSON, as in `{level: 30, sent: {…}}`. */
function isMemberValue(bytes: Buffer, start: number, end: number): boolean {
  const before = bytes.toString('latin1', Math.max(0, start - 64), start);
  return (
    /[{,]\s*["']?[\w.-]+["']?\s?:\s*(?:\[\s*)?$/.test(before) &&
    /^\s*[,}\]]/.test(bytes.toString('latin1', end, end + 16))
  );
}

/** Whether these bytes could be the first part of one JSON object, whatever they contain. */
export function isUnfinishedObject(bytes: Buffer): boolean {
  return bytes[skipSpace(bytes)] === OPEN_BRACE && new JsonScanner().scan(bytes) === 'unfinished';
}

/** A message's own bytes on one line. Raw line breaks in valid JSON are only ever white space. */
export function asOneLine(message: Buffer): Buffer {
  if (!message.includes(LINE_FEED) && !message.includes(CARRIAGE_RETURN)) return Buffer.concat([message, NEWLINE]);
  const line = Buffer.allocUnsafe(message.length + 1);
  let length = 0;
  for (const byte of message) if (byte !== LINE_FEED && byte !== CARRIAGE_RETURN) line[length++] = byte;
  line[length++] = LINE_FEED;
  return line.subarray(0, length);
}

/** The bytes before, between and after the pieces. */
export function gapsAround(bytes: Buffer, pieces: Piece[]): Buffer[] {
  const gaps = pieces.map((piece, at) => bytes.subarray(pieces[at - 1]?.end ?? 0, piece.start));
  return [...gaps, bytes.subarray(pieces.at(-1)?.end ?? 0)];
}

/** `indexOf` costs more than this loop where braces are dense. */
export function nextBrace(bytes: Buffer, from: number): number {
  const near = Math.min(bytes.length, from + 64);
  for (let at = from; at < near; at++) if (bytes[at] === OPEN_BRACE) return at;
  return near === bytes.length ? -1 : bytes.indexOf(OPEN_BRACE, near);
}

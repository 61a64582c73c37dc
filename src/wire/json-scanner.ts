import { CLOSE_BRACE, isSpace, OPEN_BRACE, QUOTE, skipSpace } from './bytes.js';
import { MAX_DEPTH } from './limits.js';

export type ScanResult = 'complete' | 'unfinished' | 'invalid';

/** A member of the outermost object. The offsets of its value hold only within a single `scan`. */
export interface JsonMember {
  key: string;
  start: number;
  end: number;
}

type Expectation = 'value' | 'value-or-close' | 'key' | 'key-or-close' | 'colon' | 'comma-or-close';

const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const BACKSLASH = 0x5c;
const COLON = 0x3a;
const COMMA = 0x2c;
const LETTER_U = 0x75;
/** Stands in `open` for an array, whose offset nobody needs. */
const ARRAY = -1;
const MAX_MEMBERS = 32;
const MAX_KEY_BYTES = 64;
const IS_SHORT_ESCAPE = byteTable('"\\/bfnrt');
const IS_HEX = byteTable('0123456789abcdefABCDEF');
const SCALAR = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)/;
const IS_IN_SCALAR = byteTable('0123456789+-.Eetrufalsn');

/**
 * Validates one JSON value without building it, and says where it ends or goes wrong, which JSON.parse cannot.
 * A scan that ends `unfinished` between tokens can go on with the next line.
 */
export class JsonScanner {
  /** Just past a complete value, or at the byte that made it invalid. */
  position = 0;
  /** Whether the scan stopped inside a string. */
  inString = false;
  /** The offsets of the objects that are still open. */
  readonly open: number[] = [];
  readonly members: JsonMember[] = [];
  private expected: Expectation = 'value';
  private member: JsonMember | undefined;
  private words: DataView | undefined;

  scan(bytes: Buffer, from = 0): ScanResult {
    this.position = from;
    this.words = undefined;
    for (;;) {
      if (isSpace(bytes[this.position])) this.position = skipSpace(bytes, this.position);
      if (this.position >= bytes.length) return 'unfinished';
      if (!this.readToken(bytes)) return this.position >= bytes.length ? 'unfinished' : 'invalid';
      if (this.open.length === 0) return 'complete';
    }
  }

  private readToken(bytes: Buffer): boolean {
    const byte = bytes[this.position];
    switch (this.expected) {
      case 'value':
        return this.readValue(bytes);
      case 'value-or-close':
        return byte === CLOSE_BRACKET ? this.close() : this.readValue(bytes);
      case 'key':
        return this.readKey(bytes);
      case 'key-or-close':
        return byte === CLOSE_BRACE ? this.close() : this.readKey(bytes);
      case 'colon':
        return byte === COLON && this.advance('value');
      case 'comma-or-close': {
        const inArray = this.open[this.open.length - 1] === ARRAY;
        if (byte === COMMA) return this.advance(inArray ? 'value' : 'key');
        return byte === (inArray ? CLOSE_BRACKET : CLOSE_BRACE) && this.close();
      }
    }
  }

  private readValue(bytes: Buffer): boolean {
    const byte = bytes[this.position];
    if (this.open.length === 1 && this.member) this.member.start = this.position;
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (this.open.length >= MAX_DEPTH) return false;
      this.open.push(byte === OPEN_BRACE ? this.position : ARRAY);
      return this.advance(byte === OPEN_BRACE ? 'key-or-close' : 'value-or-close');
    }
    return (byte === QUOTE ? this.readString(bytes) : this.readScalar(bytes)) && this.endValue();
  }

  private readKey(bytes: Buffer): boolean {
    const start = this.position;
    if (bytes[start] !== QUOTE || !this.readString(bytes)) return false;
    if (this.open.length === 1 && this.members.length < MAX_MEMBERS) {
      const key = bytes.toString('utf8', start + 1, Math.min(this.position - 1, start + MAX_KEY_BYTES));
      this.member = { key, start: 0, end: 0 };
    }
    this.expected = 'colon';
    return true;
  }

  private readString(bytes: Buffer): boolean {
    this.words ??= new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let at = skipText(bytes, this.words, this.position + 1);
    while (bytes[at] === BACKSLASH && isUnicodeEscape(bytes, at)) at = skipText(bytes, this.words, at + 6);
    this.inString = bytes[at] !== QUOTE;
    this.position = this.inString ? at : at + 1;
    return !this.inString;
  }

  private readScalar(bytes: Buffer): boolean {
    let end = this.position;
    while (IS_IN_SCALAR[bytes[end] ?? 0]) end++;
    // At the end of the bytes, `tru` or `1.` is only unfinished.
    if (end === bytes.length) this.position = end;
    const scalar = SCALAR.exec(bytes.toString('latin1', this.position, end));
    if (scalar) this.position += scalar[0].length;
    return scalar !== null;
  }

  private advance(expected: Expectation): true {
    this.position++;
    this.expected = expected;
    return true;
  }

  private close(): true {
    this.open.pop();
    this.position++;
    return this.endValue();
  }

  private endValue(): true {
    if (this.open.length === 1 && this.member) {
      this.member.end = this.position;
      this.members.push(this.member);
      this.member = undefined;
    }
    this.expected = 'comma-or-close';
    return true;
  }
}

/** Passes over a string's plain text and short escapes. */
function skipText(bytes: Buffer, words: DataView, from: number): number {
  let at = skipWords(bytes, words, from);
  for (; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte === BACKSLASH && IS_SHORT_ESCAPE[bytes[at + 1] ?? 0]) at++;
    else if (byte === BACKSLASH || byte === QUOTE || byte < 0x20) break;
  }
  return at;
}

/**
 * Does what `skipText` does, four bytes at a time, up to the last few. Large messages are mostly long strings, so this
 * loop decides how fast they are checked. It is twice as fast with literals and `| 0` as with the bundle's variables.
 */
function skipWords(bytes: Buffer, words: DataView, from: number): number {
  const isShortEscape = IS_SHORT_ESCAPE;
  const last = (bytes.length - 5) | 0;
  let at = from | 0;
  while (at <= last) {
    const word = words.getInt32(at, true);
    // A control, a quote or a backslash borrows in one of the subtractions, which sets its high bit.
    const marks = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
    if (marks === 0) {
      at = (at + 4) | 0;
      continue;
    }
    at = (at + ((31 - Math.clz32(marks & -marks)) >> 3)) | 0;
    if (bytes[at] !== 0x5c || !isShortEscape[bytes[at + 1] as number]) break;
    at = (at + 2) | 0;
  }
  return at;
}

/** Whole, or cut short by the end of the bytes. */
function isUnicodeEscape(bytes: Buffer, at: number): boolean {
  for (let digit = at + 2; digit < Math.min(at + 6, bytes.length); digit++)
    if (!IS_HEX[bytes[digit] ?? 0]) return false;
  return (bytes[at + 1] ?? LETTER_U) === LETTER_U;
}

function byteTable(characters: string): Uint8Array {
  const table = new Uint8Array(256);
  for (const byte of Buffer.from(characters)) table[byte] = 1;
  return table;
}

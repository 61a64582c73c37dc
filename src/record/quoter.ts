import { isUtf8 } from 'node:buffer';
import { clip, clipStart } from '../text/format.js';
import type { Mask } from '../text/secrets.js';
import { withoutLineEnd } from '../wire/bytes.js';

const QUOTE_CHARACTERS = 400;
/** Masking looks this far past a cut, so that a cut never leaves half of a secret. */
const MARGIN_BYTES = 600;
const BODY_START = /["'](?:result|params|error)["']\s*:/;
/** UTF-16 text may follow a byte order mark, or the second byte of the newline before it. */
const UTF16_START = /^(\xff\xfe|\0)?(?:[^\0]\0){4}/;

/** Turns a server's bytes into short text without secrets. Every quote in an event comes from here. */
export class Quoter {
  constructor(private readonly mask: Mask) {}

  text(text: string, length = QUOTE_CHARACTERS): string {
    return clip(this.mask(text.slice(0, length + MARGIN_BYTES)), length);
  }

  start(bytes: Buffer, length = QUOTE_CHARACTERS): string {
    return this.text(decode(bytes, 0, 3 * length + MARGIN_BYTES), length);
  }

  /** A line of words, which wsl.exe and PowerShell write in UTF-16. */
  line(bytes: Buffer, length = QUOTE_CHARACTERS): string {
    const words = withoutLineEnd(bytes);
    const wide = UTF16_START.exec(words.toString('latin1', 0, 12));
    if (!wide) return this.start(words, length);
    const from = wide[1]?.length ?? 0;
    return this.text(words.toString('utf16le', from, from + 2 * (length + MARGIN_BYTES)).trimEnd(), length);
  }

  end(bytes: Buffer, length = QUOTE_CHARACTERS): string {
    return clipStart(this.mask(decode(bytes, bytes.length - 3 * length - MARGIN_BYTES, bytes.length)), length);
  }

  /** The opening of a message, without its body. */
  envelope(bytes: Buffer): string {
    const head = this.start(bytes, 80);
    const body = BODY_START.exec(head);
    return body ? `${head.slice(0, body.index + body[0].length)}…` : head;
  }
}

/** Bytes that are not UTF-8 are evidence, so they are spelled out instead of being replaced. */
function decode(bytes: Buffer, from: number, to: number): string {
  const part = bytes.subarray(characterStart(bytes, Math.max(0, from)), characterStart(bytes, to));
  if (isUtf8(part)) return part.toString();
  return part.toString('latin1').replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

function characterStart(bytes: Buffer, offset: number): number {
  let at = offset;
  while (at > 0 && offset - at < 3 && ((bytes[at] ?? 0) & 0xc0) === 0x80) at--;
  return at;
}

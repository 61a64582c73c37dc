import { contentEnd, isBlank, OPEN_BRACE, QUOTE, skipSpace } from './bytes.js';
import { JsonScanner } from './json-scanner.js';
import { type Id, idFromJson } from './message.js';

export type DamageKind =
  'utf16-output' | 'non-finite-number' | 'split-message' | 'truncated-message' | 'invalid-json' | 'double-encoded';

/** What can be told about a message that is not valid JSON. Nothing here is certain enough to deliver. */
export interface Damage {
  kind: DamageKind;
  /** Where the message begins. */
  start: number;
  /** The bytes at fault. */
  from: number;
  to: number;
  id: Id | undefined;
  /** Not known where no member shows the kind. */
  isReply: boolean | undefined;
}

/** The id and the kind of a message stand near one of its ends. */
const EDGE_BYTES = 256;
const ID = `["']id["']\\s{0,8}:\\s{0,8}(-?(?:0|[1-9]\\d{0,30})|["'][\\w:./ -]{0,80}["'])`;
const VERSION = `["']jsonrpc["']\\s{0,8}:\\s{0,8}["']2\\.0["']`;
const LEADING_ID = new RegExp(`^\\{\\s{0,8}(?:${VERSION},\\s{0,8})?${ID}`);
const TRAILING_ID = new RegExp(`${ID}(?:,\\s{0,8}${VERSION})?\\s{0,8}\\}$`);
const ENVELOPE_START = new RegExp(`^\\{\\s{0,8}(?:${VERSION}|${ID},\\s{0,8}(?:${VERSION}|"result")|"result":\\s?\\{)`);
const ENVELOPE_END = new RegExp(`${VERSION}(?:,\\s{0,8}${ID})?\\s{0,8}\\}$`);
const NON_FINITE = /^(?:NaN|-?Infinity)/;
const MAX_FOREIGN_BYTES = 200;
const MAX_SPLICED_BYTES = 16 * 1024;

/** Examines bytes that hold no whole message. `brokenAt` is where one is known to begin, if anywhere. */
export function assessDamage(bytes: Buffer, brokenAt: number | undefined): Damage | undefined {
  if (looksLikeUtf16(bytes)) return assessUtf16(bytes);
  const start = brokenAt ?? skipSpace(bytes);
  if (bytes[start] === QUOTE) return assessString(bytes, start);
  if (bytes[start] !== OPEN_BRACE) return undefined;
  const end = contentEnd(bytes);
  const head = bytes.toString('latin1', start, Math.min(end, start + EDGE_BYTES));
  const tail = bytes.toString('latin1', Math.max(start, end - EDGE_BYTES), end);
  if (!ENVELOPE_START.test(head) && !ENVELOPE_END.test(tail)) return undefined;
  const fault = locateFault(bytes.subarray(0, end), start);
  return fault && { ...fault, start, ...identify(head, tail) };
}

function locateFault(bytes: Buffer, start: number): Pick<Damage, 'kind' | 'from' | 'to'> | undefined {
  const scanner = new JsonScanner();
  const result = scanner.scan(bytes, start);
  const from = scanner.position;
  if (result === 'complete') return undefined;
  if (result === 'unfinished')
    return { kind: scanner.inString ? 'split-message' : 'truncated-message', from, to: from };
  const constant = scanner.inString ? null : NON_FINITE.exec(bytes.toString('latin1', from, from + 9));
  if (constant) return { kind: 'non-finite-number', from, to: from + constant[0].length };
  const to = foreignTextEnd(bytes, start, from);
  return to === undefined ? { kind: 'invalid-json', from, to: from + 1 } : { kind: 'split-message', from, to };
}

/** Text is foreign if it runs to the end of the line, or if the message is valid without it. */
function foreignTextEnd(bytes: Buffer, start: number, from: number): number | undefined {
  const quote = bytes.indexOf(QUOTE, from);
  if (quote === -1 && !/[}\],]$/.test(bytes.toString('latin1', bytes.length - 1))) return bytes.length;
  if (bytes.length > MAX_SPLICED_BYTES) return undefined;
  const last = Math.min(quote === -1 ? bytes.length : quote, from + MAX_FOREIGN_BYTES);
  // The message most likely resumes at punctuation, and a few tries keep a flood of such lines cheap.
  for (let to = from + 2, tries = 8; to <= last && tries > 0; to++) {
    if (!'"{}[]:,'.includes(String.fromCharCode(bytes[to] ?? 0)) && !isBlank(bytes.subarray(to - 1, to))) continue;
    if (bytes[to - 1] !== 0x20) tries--;
    const spliced = Buffer.concat([bytes.subarray(start, from), bytes.subarray(to)]);
    if (new JsonScanner().scan(spliced) === 'complete') return to;
  }
  return undefined;
}

function identify(head: string, tail: string): Pick<Damage, 'id' | 'isReply'> {
  const id = (LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail))?.[1];
  const member = /["'](result|error|method)["']\s{0,8}:/.exec(head)?.[1];
  return {
    id: id === undefined ? undefined : idFromJson(id.replace(/^.(.*)["']$/, '"$1"')),
    isReply: member === undefined ? undefined : member !== 'method',
  };
}

function assessString(bytes: Buffer, start: number): Damage | undefined {
  const end = contentEnd(bytes) - 1;
  const inner = (from: number, to: number): string => bytes.toString('latin1', from, to).replaceAll('\\"', '"');
  const head = inner(start + 1, Math.min(end, start + EDGE_BYTES));
  if (!ENVELOPE_START.test(head)) return undefined;
  return {
    kind: 'double-encoded',
    start,
    from: start,
    to: start + 4,
    ...identify(head, inner(Math.max(start, end - EDGE_BYTES), end)),
  };
}

function looksLikeUtf16(bytes: Buffer): boolean {
  const brace = bytes.subarray(0, 4).indexOf(OPEN_BRACE);
  return brace !== -1 && bytes[brace + 1] === 0 && bytes[brace + 2] === QUOTE && bytes[brace + 3] === 0;
}

function assessUtf16(bytes: Buffer): Damage {
  const narrow = (from: number, to: number): string => bytes.toString('latin1', from, to).replaceAll('\0', '').trim();
  const head = narrow(bytes.indexOf(OPEN_BRACE), 2 * EDGE_BYTES);
  const tail = narrow(Math.max(0, bytes.length - 2 * EDGE_BYTES), bytes.length);
  return { kind: 'utf16-output', start: 0, from: 0, to: Math.min(bytes.length, 16), ...identify(head, tail) };
}

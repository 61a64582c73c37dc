// Mends a JSON text by edits that keep all else in it. jsonrepair was no use here: it drops comments and single
// backslashes, and closes a brace at the end of the file, which puts one server inside another.

import { createScanner, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { parseJsonTree } from '../parse-json.js';
import type { Splice } from '../splices.js';
import { applySplices } from '../splices.js';
import { memberOf, membersOf } from '../tree.js';
import { addingMembers, sliceOfMembers } from './members.js';

/** A text that parses, with the mistakes that were mended. */
export interface Reading {
  text: string;
  mended: string[];
}

interface Token {
  start: number;
  end: number;
  text: string;
}

const BACKSLASHES = 'single backslashes';
const MAX_MISTAKES = 200;
/** Every place is tried for a brace, which takes time by the square of the size. */
const MAX_TOKENS_SEARCHED = 1500;
const FENCE = /^[ \t]*```\w*[ \t]*(?:\r?\n|$)/gm;
const ODD_SPACE = /^[\u00a0\u2000-\u200d\u202f\u2060\u3000]+/;
const CURLY_QUOTE = /(?<=(?:^|[{[,:])\s*)[“”„]|[“”„](?=\s*(?:[:,}\]]|$))/g;

/**
 * The different ways in which a text can be read once it is mended.
 * `isSound` says whether a value has a config's shape.
 */
export function readingsOf(original: string, isSound: (value: unknown) => boolean): Reading[] {
  let reading: Reading = { text: original.replace(FENCE, ''), mended: [] };
  if (reading.text !== original) reading.mended.push('a Markdown fence');
  for (let count = 0; count < MAX_MISTAKES; count++) {
    const error = firstError(reading.text);
    if (!error) return [withAllPathsDoubled(reading)];
    const [text, what] = mendAt(reading.text, error) ?? [];
    if (!text || !what) return byOneBrace(reading, isSound);
    reading = { text, mended: [...new Set([...reading.mended, what])] };
  }
  return [];
}

/** The two backslashes that begin a network path are both meant. */
function doubling(path: string): string {
  return path
    .replace(/\\{1,2}/g, '\\\\')
    .replace(/^"\\\\(?!\\)/, (start) => (path.startsWith(start) ? `${start}\\\\` : start));
}

/** Where one path had single backslashes, so has `D:\temp\notes`, though that happens to parse. */
function withAllPathsDoubled({ text, mended }: Reading): Reading {
  const tokens = mended.includes(BACKSLASHES) ? tokensOf(text) : [];
  const paths = tokens.filter((token) => /^"(?:[^"\\]*=)?[A-Z]:\\/i.test(token.text) && !token.text.includes('\\"'));
  return {
    text: applySplices(
      text,
      paths.map((path) => ({ ...path, text: doubling(path.text) })),
    ),
    mended,
  };
}

function jsonValue(text: string): unknown {
  return parse(text.replace(/^\ufeff/, ' '), [], { allowTrailingComma: true });
}

function firstError(text: string): ParseError | undefined {
  const errors: ParseError[] = [];
  parse(text.replace(/^\ufeff/, ' '), errors, { allowTrailingComma: true });
  return errors[0];
}

/** Mends a mistake that has only one reading. */
function mendAt(text: string, { error, offset, length }: ParseError): [text: string, what: string] | undefined {
  const code = printParseErrorCode(error);
  const splice = (start: number, end: number, insert: string): string =>
    applySplices(text, [{ start, end, text: insert }]);
  const lineStart = text.lastIndexOf('\n', offset) + 1;
  const line = text.slice(lineStart).split(/\r?\n/, 1)[0] ?? '';
  const token = text.slice(offset, offset + length);

  const space = ODD_SPACE.exec(text.slice(offset, offset + 200))?.[0];
  if (space)
    return [
      splice(offset, offset + space.length, space.replace(/[\u200b-\u200d\u2060]/g, '').replace(/./g, ' ')),
      'a non-breaking space',
    ];
  const straight = line.replace(CURLY_QUOTE, '"');
  if (straight !== line && code !== 'CommaExpected')
    return [splice(lineStart, lineStart + line.length, straight), 'curly quotes'];
  const path = /^"[^"]*\\[^"]*"/.exec(token)?.[0];
  const doubled = path && doubling(path);
  if (
    path &&
    doubled &&
    doubled !== path &&
    /^(?:InvalidEscapeCharacter|InvalidUnicode|UnexpectedEndOfString)$/.test(code)
  )
    return [splice(offset, offset + path.length, doubled), BACKSLASHES];

  const before = tokensOf(text.slice(0, offset)).at(-1);
  if (token === ',' && /^[,{[]$/.test(before?.text ?? '')) return [splice(offset, offset + 1, ''), 'an extra comma'];
  const startsValue = /^["{[]/.test(token);
  if (code === 'CommaExpected' && before && startsValue)
    return [splice(before.end, before.end, ','), 'a missing comma'];
  const merged = code === 'EndOfFileExpected' ? withSecondBlock(text, offset) : undefined;
  if (merged) return [merged, 'a second block after the first'];
  return code === 'EndOfFileExpected' && text.slice(offset).trim() === ','
    ? [splice(offset, offset + 1, ''), 'an extra comma']
    : undefined;
}

/** Moves the servers of a block that was pasted after the first one into that one. */
function withSecondBlock(text: string, offset: number): string | undefined {
  const [head, tail] = [text.slice(0, offset), text.slice(offset).replace(/^,/, '')];
  const [first, second] = [head, tail].map((part) =>
    firstError(part) ? undefined : parseJsonTree(part.replace(/^\ufeff/, ' '), []),
  );
  const [only, another] = membersOf(second);
  const into = only && memberOf(first, only.key)?.value;
  const added = membersOf(only?.value);
  if (!into || another || added.length === 0 || added.some(({ key }) => memberOf(into, key))) return undefined;
  const lineEnd = head.slice(head.trimEnd().length).match(/\r?\n/)?.[0] ?? '';
  return applySplices(head.trimEnd(), [addingMembers(head, into, sliceOfMembers(tail, added))]) + lineEnd;
}

/** Tries one brace or bracket more or less at every place. Readings that give the same value are one. */
function byOneBrace({ text, mended }: Reading, isSound: (value: unknown) => boolean): Reading[] {
  const tokens = tokensOf(text);
  if (tokens.length > MAX_TOKENS_SEARCHED) return [];
  const byValue = new Map<string, Reading>();
  for (const [splice, what] of tokens.flatMap((token, at) => editsAt(text, token, tokens[at + 1]))) {
    const edited = applySplices(text, [splice]);
    const value = firstError(edited) ? undefined : jsonValue(edited);
    if (value !== undefined && isSound(value))
      byValue.set(JSON.stringify(value), { text: edited, mended: [...mended, what] });
  }
  const readings = [...byValue.values()];
  const indented = text.includes('\n') ? readings.filter((one) => followsIndentation(one.text)) : [];
  return indented.length === 1 ? indented : readings;
}

/** Whether all lines of one depth begin in one column, which shows how their writer meant them to nest. */
function followsIndentation(text: string): boolean {
  const columns = new Map<number, number>();
  let depth = 0;
  return tokensOf(text).every(({ start, text: token }) => {
    if (token === '}' || token === ']') depth--;
    const lead = text.slice(text.lastIndexOf('\n', start) + 1, start);
    if (lead.trim() === '' && !columns.has(depth)) columns.set(depth, lead.length);
    const fits = lead.trim() !== '' || columns.get(depth) === lead.length;
    if (token === '{' || token === '[') depth++;
    return fits;
  });
}

function editsAt(text: string, { start, end, text: token }: Token, next: Token | undefined): [Splice, string][] {
  const inserting = (mark: string, what: string): [Splice, string] => [{ start: end, end, text: mark }, what];
  if (token === ':') return [inserting(' {', 'a missing brace'), inserting(' [', 'a missing bracket')];
  const blankLine = /\r?\n[ \t]*$/.exec(text.slice(Math.max(0, start - 100), start))?.[0] ?? '';
  const removing: [Splice, string][] = /^[{}[\]]$/.test(token)
    ? [
        [
          { start: start - (/^[}\]]/.test(token) ? blankLine.length : 0), end, text: '' },
          `an extra ${'{}'.includes(token) ? 'brace' : 'bracket'}`,
        ],
      ]
    : [];
  const endsValue = !/^[,{[]$/.test(token) && next?.text !== ':';
  return [...removing, ...(endsValue ? [inserting('}', 'a missing brace'), inserting(']', 'a missing bracket')] : [])];
}

function tokensOf(text: string): Token[] {
  const scanner = createScanner(text.replace(/^\ufeff/, ' '), true);
  const tokens: Token[] = [];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const [start, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    tokens.push({ start, end, text: text.slice(start, end) });
  }
  return tokens;
}

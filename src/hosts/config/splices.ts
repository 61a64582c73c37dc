import type { ConfigDocument } from './document.js';
import type { Entry } from './entries.js';
import { type Member, memberOf, membersOf, type Node, plainValue } from './tree.js';

// Edits are made to the text, never by writing values out again, so all else survives.
// What `wrapping` inserts, `unwrapping` removes byte for byte.

export interface Splice {
  start: number;
  end: number;
  text: string;
}

type ArrayNode = Node & { kind: 'array' };

const UP_TO_COMMA = /^(?:\s|(?:\/\/|#)[^\r\n]*[\r\n]|\/\*(?:(?!\*\/)[\s\S])*\*\/)*,/;
/** Marks an `args` that wrapping added, which unwrapping takes out again. An `args: []` that was there stays. */
const ADDED_ARGS_OPENING = '[ ';

export function applySplices(text: string, splices: Splice[]): string {
  const sorted = splices.toSorted((a, b) => a.start - b.start);
  const parts = sorted.map((splice, at) => text.slice(sorted[at - 1]?.end ?? 0, splice.start) + splice.text);
  return parts.join('') + text.slice(sorted.at(-1)?.end ?? 0);
}

/** Puts words before an entry's command. */
export function wrapping({ file: { document }, program, args }: Entry, words: string[]): Splice[] {
  const literals = words.map((word) => JSON.stringify(word));
  if (!program) return [];
  if (program.value.kind === 'array') return [prepend(document, program.value, literals)];
  const written = document.slice(program.value);
  // Text over several lines only keeps its meaning where it stands.
  const [first = '', ...rest] = [
    ...literals,
    written.includes('\n') ? JSON.stringify(plainValue(program.value)) : written,
  ];
  const command = { start: program.value.start, end: program.value.end, text: first };
  return [
    command,
    args?.value.kind === 'array' ? prepend(document, args.value, rest) : addArgs(document, program, rest),
  ];
}

/** Takes this many words off the start of an entry's command. */
export function unwrapping({ file: { document }, program, args }: Entry, count: number): Splice[] {
  if (program?.value.kind === 'array') return dropItems(document, program.value, count);
  const inner = args?.value.kind === 'array' ? args.value.items[count - 1] : undefined;
  if (!program || !inner || args?.value.kind !== 'array') return [];
  const command = { start: program.value.start, end: program.value.end, text: document.slice(inner) };
  const added = args.value.items.length === count ? addedArgs(document, program, args) : undefined;
  return [command, ...(added ? [added] : dropItems(document, args.value, count))];
}

/** Renames a variable that an entry sets, unless the new name is taken. */
export function renamingVariable({ file: { document }, launchNode }: Entry, from: string, to: string): Splice[] {
  return ['env', 'environment'].flatMap((key) => {
    const variables = memberOf(launchNode, key)?.value;
    const member = memberOf(variables, to) ? undefined : memberOf(variables, from);
    if (typeof plainValue(member?.value) !== 'string' || !member) return [];
    const at = document.text.slice(member.keyStart, member.value.start).indexOf(from);
    return at === -1 ? [] : [{ start: member.keyStart + at, end: member.keyStart + at + from.length, text: to }];
  });
}

export function replacingWord(entry: Entry, at: number, word: string): Splice[] {
  const node = wordNodes(entry)[at];
  return node ? [{ start: node.start, end: node.end, text: JSON.stringify(word) }] : [];
}

/** Puts words at this index of the command, which is not 0. */
export function insertingWords(entry: Entry, at: number, words: string[]): Splice[] {
  const {
    file: { document },
    program,
    args,
  } = entry;
  const literals = words.map((word) => JSON.stringify(word));
  const before = wordNodes(entry)[at - 1];
  if (!program || !before) return [];
  if (before === program.value)
    return [
      args?.value.kind === 'array'
        ? prepend(document, args.value, literals)
        : addArgs(document, program, literals, ['[', ']']),
    ];
  if (args?.value.kind === 'array' && isBlock(document, args.value))
    return [
      insert(
        lineEnd(document.text, before.end),
        literals.map((literal) => nextItem(document, args.value) + literal).join(''),
      ),
    ];
  const separator = `,${lineBreakBefore(document.text, before.start) ?? ' '}`;
  return [insert(before.end, separator + literals.join(', '))];
}

export function removingWord(entry: Entry, at: number): Splice[] {
  const {
    file: { document },
    program,
    args,
  } = entry;
  const [before, node] = wordNodes(entry).slice(at - 1);
  if (!before || !node) return [];
  if (before === program?.value && args?.value.kind === 'array') return dropItems(document, args.value, 1);
  if (args && isBlock(document, args.value))
    return [remove(lineEnd(document.text, before.end), lineEnd(document.text, node.end))];
  const gap = document.text.slice(before.end, node.start);
  const comma = before.end + (UP_TO_COMMA.exec(gap)?.[0].length ?? 0);
  // A comment between the two stays.
  return gap.trim() === ',' ? [remove(before.end, node.end)] : [remove(comma - 1, comma), remove(node.start, node.end)];
}

export function settingVariable(
  { file: { document }, launchNode, program, args }: Entry,
  key: string,
  name: string,
  value: string,
): Splice[] {
  const variables = memberOf(launchNode, key)?.value;
  const [existing, last] = [memberOf(variables, name), membersOf(variables).at(-1)];
  const literal = JSON.stringify(value);
  const pair = keyText(document, name) + literal;
  if (existing) return [{ start: existing.value.start, end: existing.value.end, text: literal }];
  if (last) return [addMember(document, last, name, literal)];
  // An empty TOML table is only its heading.
  if (variables)
    return [
      document.text[variables.start] === '{'
        ? insert(variables.start + 1, ` ${pair} `)
        : insert(lineEnd(document.text, variables.start), lineEndOf(document) + pair),
    ];
  const after = args ?? program ?? membersOf(launchNode).findLast((member) => member.value.kind === 'scalar');
  return after ? [addMember(document, after, key, `{ ${pair} }`)] : [];
}

/** Gives a field of an entry this value, whether or not the entry has that field. */
export function settingField(document: ConfigDocument, entry: Node, key: string, value: unknown): Splice[] {
  const [existing, text] = [memberOf(entry, key)?.value, JSON.stringify(value)];
  const last = membersOf(entry).findLast((member) => member.value.kind === 'scalar');
  return existing
    ? [{ start: existing.start, end: existing.end, text }]
    : last
      ? [addMember(document, last, key, text)]
      : [];
}

export function wordNodes({ program, args }: Entry): Node[] {
  return [program, args].flatMap((member) =>
    member?.value.kind === 'array' ? member.value.items : (member?.value ?? []),
  );
}

function prepend(document: ConfigDocument, array: ArrayNode, literals: string[]): Splice {
  const { text } = document;
  const [first] = array.items;
  if (first && isBlock(document, array))
    return insert(first.start, literals.map((literal) => literal + nextItem(document, array)).join(''));
  const space = first ? (/^\s*/.exec(text.slice(array.start + 1, first.start))?.[0] ?? '') : '';
  const separator = !first ? '' : `,${/[\r\n]/.test(space) ? space : ' '}`;
  return insert(array.start + 1 + space.length, literals.join(', ') + separator);
}

function dropItems(document: ConfigDocument, array: ArrayNode, count: number): Splice[] {
  const { text } = document;
  const [first, next] = [array.items[0], array.items[count]];
  if (first && isBlock(document, array))
    return [
      next
        ? remove(first.start, next.start)
        : { start: array.start, end: array.items.at(-1)?.end ?? array.end, text: '  []' },
    ];
  const splices = array.items.slice(0, count).flatMap(({ start, end }, at): Splice[] => {
    const gap = text.slice(end, array.items[at + 1]?.start ?? array.end - 1);
    const upToComma = UP_TO_COMMA.exec(gap)?.[0].length;
    if (upToComma === undefined) return [remove(start, end)];
    const space = gap.length - upToComma - gap.slice(upToComma).trimStart().length;
    return [remove(start, end), remove(end + upToComma - 1, end + upToComma + space)];
  });
  // An editor may have put each word on a line of its own, and those lines go with them.
  const shifted = splices.map(({ start, end }) => remove(start - array.start, end - array.start));
  const isEmptied =
    array.items[0]?.start !== array.start + 1 && /^\[\s*\]$/.test(applySplices(document.slice(array), shifted));
  return isEmptied ? [remove(array.start + 1, array.end - 1)] : splices;
}

function addArgs(
  document: ConfigDocument,
  program: Member,
  literals: string[],
  [opening, closing] = [ADDED_ARGS_OPENING, ' ]'],
): Splice {
  return addMember(document, program, 'args', opening + literals.join(', ') + closing);
}

function addMember(document: ConfigDocument, after: Member, key: string, value: string): Splice {
  const { text } = document;
  const member = text.slice(after.start, after.keyStart) + keyText(document, key) + value;
  const newLine = lineBreakBefore(text, after.start);
  if (!after.endsWithLine) return insert(after.value.end, `,${newLine ?? ' '}${member}`);
  // In YAML the first member of a list's item shares its line with the dash.
  const indent = document.format === 'yaml' ? ' '.repeat(after.start - text.lastIndexOf('\n', after.start) - 1) : '';
  return insert(lineEnd(text, after.value.end - 1), (newLine ?? lineEndOf(document) + indent) + member);
}

/** A YAML list with a dash before each item. */
function isBlock({ text }: ConfigDocument, list: Node): boolean {
  return text[list.start] === '-';
}

function nextItem(document: ConfigDocument, list: Node): string {
  return `${lineBreakBefore(document.text, list.start)}- `;
}

function keyText({ format }: ConfigDocument, key: string): string {
  return { toml: `${key} = `, yaml: `${key}: `, json: `${JSON.stringify(key)}: ` }[format];
}

function lineEndOf({ text }: ConfigDocument): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

function addedArgs({ text }: ConfigDocument, program: Member, args: Member): Splice | undefined {
  const start = program.endsWithLine ? lineEnd(text, program.value.end) : program.value.end;
  const isNext = start <= args.start && /^,?\s*$/.test(text.slice(start, args.start));
  const isMarked = text.startsWith(`${ADDED_ARGS_OPENING}"`, args.value.start);
  return isNext && isMarked ? remove(start, args.value.end) : undefined;
}

/** The line end and the indentation before an offset, if it starts its line. */
export function lineBreakBefore(text: string, offset: number): string | undefined {
  return /(?:\r\n?|\n)[ \t]*$/.exec(text.slice(Math.max(0, offset - 200), offset))?.[0];
}

function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end === -1 ? text.length : text[end - 1] === '\r' ? end - 1 : end;
}

function insert(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

function remove(start: number, end: number): Splice {
  return { start, end, text: '' };
}

import { type JSONPath, printParseErrorCode, visit } from 'jsonc-parser';
import { MIB } from '../../text/format.js';
import { type LooseSyntax, type Member, type Node, SyntaxProblem } from './tree.js';

const HINTS: Record<string, string> = {
  InvalidEscapeCharacter: 'a backslash must be doubled, as in "C:\\\\Tools"',
  InvalidUnicode: 'a backslash must be doubled, as in "C:\\\\users"',
  InvalidSymbol: 'unexpected text, such as a missing or curly quote',
};
const MAX_DEPTH = 500;
/**
 * A host may keep all its state in the file that has its servers.
 * In a file this large, only the parts about servers are built.
 */
const LARGE = MIB;
const ABOUT_SERVERS = /mcp|server|trust/i;

/** Takes comments and trailing commas, and notes them. A file with no value in it is an empty object. */
export function parseJsonTree(text: string, oddities: LooseSyntax[]): Node {
  const top: Node = { kind: 'array', items: [], start: 0, end: 0 };
  const open: Node[] = [top];
  let key: Omit<Member, 'value'> | undefined;
  let comma: number | undefined;
  const add = (value: Node): void => {
    const parent = open.at(-1);
    if (parent?.kind === 'array') parent.items.push(value);
    else if (parent?.kind === 'object' && key) parent.members.push({ ...key, value });
    comma = undefined;
  };
  const begin = (node: Node, path: () => JSONPath): boolean => {
    if (open.length > MAX_DEPTH) throw new RangeError();
    add(node);
    open.push(node);
    return text.length < LARGE || open.length > 5 || isWanted(path());
  };
  const end = (offset: number): void => {
    (open.pop() as Node).end = offset + 1;
    if (comma !== undefined) oddities.push({ kind: 'trailing comma', start: comma, end: comma + 1 });
    comma = undefined;
  };
  visit(
    text,
    {
      onObjectBegin: (start, _length, _line, _column, path) =>
        begin({ kind: 'object', members: [], start, end: start }, path),
      onArrayBegin: (start, _length, _line, _column, path) =>
        begin({ kind: 'array', items: [], start, end: start }, path),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(name, start) {
        key = { key: name, start, keyStart: start, endsWithLine: false };
      },
      onLiteralValue: (value, start, length) => add({ kind: 'scalar', value, start, end: start + length }),
      onSeparator(character, offset) {
        comma = character === ',' ? offset : undefined;
      },
      onComment: (start, length) => oddities.push({ kind: 'comment', start, end: start + length }),
      onError(error, offset) {
        const code = printParseErrorCode(error);
        throw new SyntaxProblem(HINTS[code] ?? code.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase(), offset);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return top.items[0] ?? { kind: 'object', members: [], start: 0, end: 0 };
}

function isWanted([first, _project, field]: JSONPath): boolean {
  const name = first === 'projects' ? field : first;
  return name === undefined || ABOUT_SERVERS.test(String(name));
}

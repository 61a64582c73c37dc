import type { Node } from '@vscode/tree-sitter-wasm';
import type { TextEdit } from '../model/finding.js';
import type { StdoutUse } from './runtime.js';

// What the languages share in reading and editing a syntax tree.

const LITERAL_TYPES = [
  'string_content',
  'string_fragment',
  'interpreted_string_literal_content',
  'raw_string_literal_content',
  'string_literal_content',
  'raw_string',
  'word',
];
const PLACEHOLDER = /%[-+# 0-9.]*[a-zA-Z]|\{[^{}]*\}|\\\w/;
const FUNCTION = /^(?:arrow_)?(?:function|method)(?:_(?:definition|declaration|expression|item))?$/;
const SENDER =
  /^_?(?:send|write|reply|respond|emit|answer|output|transmit)(?:_?(?:message|msg|response|reply|json|line|rpc|result|error))?$/i;
const MESSAGE =
  /\b(?:reply|resp(?:onse)?|answer|jsonrpc|payload)\b|json[._]?(?:dumps?|stringify|generate|encode|marshal)|to_?json|serde_json/i;

export function nodesOf(root: Node, ...types: string[]): Node[] {
  return root.descendantsOfType(types).filter((node) => node !== null);
}

/** The children that are neither punctuation nor comments. */
export function partsOf(node: Node | null | undefined): Node[] {
  return (node?.namedChildren ?? []).filter(
    (child): child is Node => child !== null && !child.type.includes('comment'),
  );
}

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

/** A dotted name without the white space that a chain over several lines has. */
export function nameOf(node: Node | null | undefined): string {
  return node && node.endIndex - node.startIndex < 500 ? node.text.replace(/\s+/g, '') : '';
}

export function enclosing(node: Node, type: RegExp): Node | undefined {
  let parent = node.parent;
  while (parent && !type.test(parent.type)) parent = parent.parent;
  return parent ?? undefined;
}

export function replace(node: Node, text: string): TextEdit {
  return { start: node.startIndex, end: node.endIndex, text };
}

export function insert(at: number, text: string): TextEdit {
  return { start: at, end: at, text };
}

export function listOf(edit: TextEdit | undefined): TextEdit[] | undefined {
  return edit && [edit];
}

/** Adds a last item to a bracketed list. A trailing comma or comment stays where it is. */
export function append(list: Node, text: string): TextEdit {
  const last = partsOf(list).at(-1);
  return last ? insert(last.endIndex, `, ${text}`) : insert(list.startIndex + 1, text);
}

export function prepend(list: Node, text: string): TextEdit {
  const [first] = partsOf(list);
  return first ? insert(first.startIndex, `${text}, `) : insert(list.startIndex + 1, text);
}

/** Takes the items from `item` to `upTo` off a list, with one comma. */
export function dropItem(list: Node, item: Node, upTo: Node = item): TextEdit {
  const before = partsOf(list).findLast((part) => part.endIndex <= item.startIndex);
  if (before) return { start: before.endIndex, end: upTo.endIndex, text: '' };
  const comma = upTo.nextSibling?.type === ',' ? upTo.nextSibling : undefined;
  return { start: item.startIndex, end: comma?.nextSibling?.startIndex ?? upTo.endIndex, text: '' };
}

/** Adds a literal to a text. A conditional or logical expression binds more loosely than `+`, so it needs brackets. */
export function concatenate(text: Node, literal: string): TextEdit[] {
  const isChoice =
    /^(?:conditional|ternary)_expression$/.test(text.type) ||
    /^(?:\|\||&&|\?\?|or|and)$/.test(nameOf(field(text, 'operator')));
  return isChoice
    ? [insert(text.startIndex, '('), insert(text.endIndex, `) + ${literal}`)]
    : [insert(text.endIndex, ` + ${literal}`)];
}

/** A new line with the indentation of this statement. The file's own line end is put in later. */
export function lineLike(statement: Node): string {
  const root = statement.tree.rootNode;
  const offset = statement.startIndex - root.startIndex;
  const lead = root.text.slice(Math.max(0, offset - statement.startPosition.column), offset);
  return /^[ \t]*$/.test(lead) ? `\n${lead}` : '; ';
}

/**
 * Adds a statement after this write, and after any that follow it on the same stream: the newline may go separately.
 */
export function afterWrites(write: Node, stream: string, text: string): TextEdit[] | undefined {
  if (write.parent?.type !== 'expression_statement') return undefined;
  const isWrite = (node: Node): boolean => node.type === 'expression_statement' && node.text.includes(stream);
  const siblings = partsOf(write.parent.parent).filter(({ startIndex }) => startIndex > write.startIndex);
  const end = siblings.findIndex((node) => !isWrite(node));
  const last = (end === -1 ? siblings : siblings.slice(0, end)).at(-1) ?? write.parent;
  const [gap, next] = [lineLike(last), last.nextSibling];
  const hasComment = gap !== '; ' && next?.type.includes('comment') && next.startPosition.row === last.endPosition.row;
  const tail = hasComment && next ? next : last;
  return [insert(tail.startIndex + tail.text.trimEnd().length, gap + text)];
}

/**
 * Where a write's message may be serialised, likeliest first: in it, where its names are defined, or in its function.
 */
export function feeding(write: Node): Node[] {
  const { rootNode } = write.tree;
  const names = new Set(nodesOf(write, 'identifier').map(({ text }) => text));
  const scopeOf = (node: Node): Node => enclosing(node, FUNCTION) ?? rootNode;
  const scope = scopeOf(write);
  const isNamed = (node: Node): boolean => names.has(nameOf(field(node, 'left') ?? field(node, 'name')));
  const earlier = nodesOf(scope, 'assignment', 'variable_declarator').filter(
    (node) => node.endIndex <= write.startIndex && scopeOf(node).id === scope.id && isNamed(node),
  );
  const helpers = nodesOf(rootNode, 'function_definition', 'function_declaration', 'method').filter(isNamed);
  return [write, ...earlier.reverse(), ...helpers, ...(scope.id === rootNode.id ? [] : [scope])];
}

export function nearby(write: Node, type: string, name: RegExp): Node | undefined {
  const scopes = enclosing(write, FUNCTION) ? feeding(write) : [...feeding(write), write.tree.rootNode];
  return scopes.flatMap((scope) => nodesOf(scope, type)).find(({ text }) => name.test(text));
}

export function useAt(node: Node, kind: StdoutUse['kind'], advice: string, edits: StdoutUse['edits'] = {}): StdoutUse {
  const texts = nodesOf(node, ...LITERAL_TYPES).map(({ text }) => text);
  const literals = texts.flatMap((text) => text.split(PLACEHOLDER)).filter((text) => /\p{L}{2}/u.test(text));
  const owner = nameOf(field(enclosing(node, /function|method/), 'name'));
  const hasProse = literals.some((text) => /\p{L}{2}[ :]|[ ]\p{L}{2}/u.test(text) && !/^[^a-z]*jsonrpc/.test(text));
  const looksLikeTransport = kind === 'write' && !hasProse && (SENDER.test(owner) || MESSAGE.test(node.text));
  const [line, endLine] = [node.startPosition.row + 1, node.endPosition.row + 1];
  return {
    kind,
    line,
    endLine,
    advice,
    literals,
    looksLikeTransport,
    isForScript: isUnderMainGuard(node),
    offset: node.startIndex,
    edits,
  };
}

function isUnderMainGuard(node: Node): boolean {
  const guard = enclosing(node, /^if_statement$/);
  return (
    guard !== undefined &&
    (/__main__|require\.main|import\.meta\.main/.test(nameOf(field(guard, 'condition'))) || isUnderMainGuard(guard))
  );
}

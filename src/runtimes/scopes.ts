import type { Node } from '@vscode/tree-sitter-wasm';
import { enclosing, field, nameOf, nodesOf, partsOf } from './syntax.js';

// Under what conditions a piece of code runs, as far as the syntax of any language shows.

/** What a stretch of code does: the names that it uses, and whether it starts to serve by itself. */
export interface Body {
  names: string[];
  serves: boolean;
}

/** A branch of the program's start. It is another command's or mode's, unless its body turns out to serve. */
export interface Branch {
  body: Body;
  /**
   * The program ends with this branch. Otherwise the branch is only another command's if one of its `rivals` serves.
   */
  isFinal: boolean;
  rivals?: Body;
  isByCommandLine: boolean;
  isForHttp?: boolean;
}

export interface CodeScope {
  line: number;
  /** The name by which the function around it is called. Top-level code has none. */
  owner?: string;
  /** Where that function starts in its file. */
  ownerAt?: number;
  /** A decorator hands that function to a framework. */
  isRegistered?: boolean;
  /** The program reads what is written here, as under `redirect_stdout`. */
  isCaptured?: boolean;
  /** The code from here to an exit that follows in the same function. */
  untilExit?: Body;
  /** What the function around it does, if that is a `main`. */
  main?: Body;
  branches: Branch[];
}

const FUNCTION_TYPES = [
  'function_definition',
  'function_declaration',
  'function_expression',
  'function_item',
  'arrow_function',
  'func_literal',
  'lambda',
  'method',
  'singleton_method',
  'method_definition',
  'method_declaration',
  'constructor_declaration',
];
const FUNCTION = new RegExp(`^(?:${FUNCTION_TYPES.join('|')})$`);
const CHOICE = /^(?:if|elif|elsif)(?:_statement|_expression|_clause|_modifier)?$/;
const BLOCK = /^(?:block|statement_(?:block|list))$/;
const CASE =
  /^(?:switch_(?:case|default|block_statement_group|rule)|case_clause|(?:expression|default)_case|match_arm|when)$/;
const NAME_TYPES = [
  'identifier',
  'property_identifier',
  'field_identifier',
  'shorthand_property_identifier',
  'name',
  'constant',
];
const COMMAND_LINE = /argv|os\.Args|env::args|flag\.|\b(?:sub_?)?(?:command|cmd)\b|help\b|version\b/i;
const OPTIONS = /\b(?:args?|opts|options|flags|values|cli|matches)\b/;
const PARSES_OPTIONS =
  /parse_?args|parse_known_args|argv|ARGV|\.opts\(\)|flag\.Parse|::parse\(\)|env::args|String\[\] args/i;
const SERVES = /stdio|stdin|System\.in\b|\.serve(?:_forever)?\(|\b(?:mcp|server|app)\w*\.(?:run|start|connect)\w*\(/i;
const SERVES_HTTP =
  /["'](?:sse|(?:streamable.?)?http)["']|uvicorn|[lL]isten(?:AndServe)?\(|(?:run|start|serve)_?(?:Http|HTTP|http|Sse|SSE|sse)|SSEServer|StreamableHTTP/;
const STARTS_UP = /^_?(?:(?:async_?)?main|cli|(?:run|start|serve)(?:_?(?:server|mcp|cli))?)$/i;
const GIVES_UP = /^return(?: (?:-?\d+|None|false))?;?$/;
const ENDS = /\b(?:exit|Exit|SystemExit|return|abort)\b/;
const EXITS = /^(?:(?:(?:sys|os|process|System|std::process)(?:\.|::))?_?[eE]xit\(|raise SystemExit)/;
/** A host gives its servers no terminal. */
const AT_A_TERMINAL = /^\(?[\w.]*(?:isatty\(\w*\)|isTTY|is_?[iI]nteractive)\)?$/;
const CAPTURES =
  /\bredirect_stdout\((?!sys\.(?:__)?std)|(?:sys\.stdout|\$stdout) ?= ?(?!\S*std(?:err|out))\S|(?:console\.log|stdout\.write) ?= ?(?!.{0,80}(?:error|stderr))\S|\bob_start\(/;

export function scopeAt(node: Node): CodeScope {
  const scope: CodeScope = { line: node.startPosition.row + 1, branches: [] };
  if (isCobraRun(node)) scope.branches.push(command([node]));
  let runsOnce = true;
  for (let inner = node, outer = node.parent; outer; inner = outer, outer = outer.parent) {
    if (runsOnce) scope.untilExit ??= untilExit(inner, outer);
    runsOnce &&= !FUNCTION.test(outer.type) && !isServingLoop(outer);
    scope.branches.push(...branchAround(inner, outer), ...branchBefore(inner, outer));
    scope.isCaptured ||= outer.type === 'with_statement' && CAPTURES.test(partsOf(outer)[0]?.text ?? '');
    if (!FUNCTION.test(outer.type)) continue;
    const decorators = outer.parent?.type === 'decorated_definition' ? partsOf(outer.parent).slice(0, -1) : [];
    if (isSubcommand(outer, decorators)) scope.branches.push(command([outer]));
    const owner = functionName(outer);
    scope.isCaptured ||= !outer.text.includes('redirect_stdout') && CAPTURES.test(outer.text);
    if (owner === 'main') scope.main = bodyOf([field(outer, 'body') ?? outer]);
    if (owner)
      return {
        ...scope,
        owner,
        ownerAt: outer.startIndex,
        isRegistered: decorators.some(({ text }) => !/method$|cache/.test(text)),
      };
  }
  return scope;
}

/** The places that use a name, other than to define, import or export it. */
export function mentionsOf(root: Node, name: string): CodeScope[] {
  const isUse = (node: Node): boolean => {
    const isDefined =
      field(node.parent, 'name')?.id === node.id &&
      /function|definition|declarat|^method$/.test(node.parent?.type ?? '');
    const statement = enclosing(node, /statement|declaration/);
    const isImport =
      /^(?:import|use_)/.test(statement?.type ?? '') ||
      /^(?:export_specifier|object_pattern)$/.test(node.parent?.type ?? '');
    return !isDefined && !isImport && !/^(?:module\.)?exports\b/.test(statement?.text.slice(0, 20) ?? '');
  };
  const aliases = nodesOf(root, 'aliased_import', 'import_specifier').filter(
    (one) => field(one, 'name')?.text === name,
  );
  const names = [name, ...aliases.map((one) => field(one, 'alias')?.text)];
  return nodesOf(root, ...NAME_TYPES).flatMap((node) =>
    names.includes(node.text) && isUse(node) ? [scopeAt(node)] : [],
  );
}

/** The named functions of a file. */
export function definitionsIn(root: Node): [name: string, body: Body][] {
  return nodesOf(root, ...FUNCTION_TYPES).flatMap((node): [string, Body][] => {
    const name = functionName(node);
    return name ? [[name, bodyOf([node])]] : [];
  });
}

function functionName(node: Node): string | undefined {
  const name =
    nameOf(field(node, 'name')) ||
    (node.parent?.type === 'variable_declarator' ? nameOf(field(node.parent, 'name')) : '');
  const isConstructor = /^(?:__init__|constructor|initialize|__construct)$/.test(name);
  return (
    (isConstructor ? nameOf(field(enclosing(node, /^class(?:_definition|_declaration)?$/), 'name')) : name) || undefined
  );
}

/** A function that a command-line library runs for one subcommand, as those of Click, Commander and Cobra are. */
function isSubcommand(node: Node, decorators: Node[]): boolean {
  const callee = node.parent?.type === 'arguments' ? field(node.parent.parent, 'function') : undefined;
  const isAction = /^(?:action|command)$/.test(nameOf(field(callee, 'property')));
  return isAction || isCobraRun(node) || decorators.some(({ text }) => /\.command\b/.test(text));
}

function isCobraRun({ parent }: Node): boolean {
  return /^(?:RunE?|Action):/.test(parent?.parent?.text.slice(0, 7) ?? '');
}

function branchAround(inner: Node, outer: Node): Branch[] {
  const isCase = CASE.test(outer.type);
  const whole = isCase
    ? enclosing(outer, /(?:switch|match)_(?:statement|expression)$|^case$/)
    : CHOICE.test(outer.type)
      ? outer
      : undefined;
  const condition = field(whole, 'condition') ?? field(whole, 'value') ?? field(whole, 'subject');
  const isFurtherChoice =
    !isCase &&
    (CHOICE.test(inner.type) || (inner.type === 'else_clause' && CHOICE.test(partsOf(inner)[0]?.type ?? '')));
  if (inner.id === field(whole, 'consequence')?.id && AT_A_TERMINAL.test(condition?.text ?? '')) return [command([])];
  if (!whole || !condition || condition.id === inner.id || isFurtherChoice) return [];
  const isByCommandLine = isCommandLine(condition);
  if (!isByCommandLine && !isInStartUp(whole)) return [];
  const body = isCase ? outer : inner;
  const chain = whole.type === 'elif_clause' ? (whole.parent ?? whole) : whole;
  const rivals = partsOf(isCase ? outer.parent : chain).filter(({ id }) => id !== body.id && id !== condition.id);
  const ends = ENDS.test(body.text);
  const following = ends ? partsOf(chain.parent).filter(({ startIndex }) => startIndex >= chain.endIndex) : [];
  const isForHttp = SERVES_HTTP.test(body.text) && !/stdio/i.test(body.text);
  return [
    {
      body: bodyOf([body]),
      isFinal: ends && isByCommandLine && !isForHttp,
      rivals: bodyOf([...rivals, ...following]),
      isByCommandLine,
      isForHttp,
    },
  ];
}

/** Code after `if command == "serve": ... return` is for the other commands. */
function branchBefore(inner: Node, outer: Node): Branch[] {
  if (!BLOCK.test(outer.type)) return [];
  const choices = partsOf(outer).filter(({ type, endIndex }) => CHOICE.test(type) && endIndex <= inner.startIndex);
  const leaving = choices.filter(
    (choice) => isCommandLine(field(choice, 'condition')) && ENDS.test(field(choice, 'consequence')?.text ?? ''),
  );
  const rest = (): Node[] => partsOf(outer).filter(({ startIndex }) => startIndex >= (leaving.at(-1)?.endIndex ?? 0));
  return leaving.length > 0
    ? [{ body: bodyOf(rest()), isFinal: false, rivals: bodyOf(leaving), isByCommandLine: true }]
    : [];
}

function untilExit(inner: Node, outer: Node): Body | undefined {
  if (!BLOCK.test(outer.type)) return undefined;
  const rest = partsOf(outer).filter(({ startIndex }) => startIndex >= inner.startIndex);
  const exit = rest.findIndex((one) => EXITS.test(one.text) || (GIVES_UP.test(one.text) && isInMain(one)));
  return exit > 0 ? bodyOf(rest.slice(0, exit + 1)) : undefined;
}

/** The whole of one subcommand. */
function command(nodes: Node[]): Branch {
  return { body: bodyOf(nodes), isFinal: true, isByCommandLine: true };
}

function isInMain(node: Node): boolean {
  const around = enclosing(node, FUNCTION);
  return around !== undefined && functionName(around) === 'main' && !isInLoop(node);
}

/** A choice in a handler is made anew for each request, so it says nothing of whether the program serves. */
function isInStartUp(choice: Node): boolean {
  const around = enclosing(choice, FUNCTION);
  return !isInLoop(choice) && (!around || STARTS_UP.test(functionName(around) ?? ''));
}

function isInLoop(node: Node): boolean {
  return node.parent !== null && (isServingLoop(node.parent) || isInLoop(node.parent));
}

function isServingLoop(node: Node): boolean {
  return /^(?:while|loop|do)/.test(node.type) || (node.type.startsWith('for') && SERVES.test(node.text));
}

/** A tool's own `args` or `command` is no command line, so the code around the condition has to read one. */
function isCommandLine(condition: Node | undefined): boolean {
  if (!condition || !(COMMAND_LINE.test(condition.text) || OPTIONS.test(condition.text))) return false;
  const around = enclosing(condition, FUNCTION);
  const takesIt = partsOf(field(around, 'parameters')).length > 0;
  return (
    /os\.Args|flag\./.test(condition.text) ||
    PARSES_OPTIONS.test(around && takesIt ? around.text : condition.tree.rootNode.text)
  );
}

function bodyOf(nodes: Node[]): Body {
  const calls = nodes.flatMap((node) =>
    nodesOf(node, 'call', 'call_expression', 'new_expression', 'method_invocation'),
  );
  const code = calls.map((call) => `${nameOf(partsOf(call)[0])}(`);
  const names = nodes.flatMap((node) => nodesOf(node, ...NAME_TYPES)).map(({ text }) => text);
  return { names: [...new Set(names)], serves: [...code, ...names].some((text) => SERVES.test(text)) };
}

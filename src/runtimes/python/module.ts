import { dirname, join } from 'node:path';
import type { Node } from '@vscode/tree-sitter-wasm';
import type { TextEdit } from '../../model/finding.js';
import { append, enclosing, field, insert, lineLike, nameOf, nodesOf, partsOf } from '../syntax.js';

/** What a file's names stand for. */
export class Module {
  readonly imported = new Set<string>();
  private readonly aliases = new Map<string, string>();

  constructor(private readonly root: Node) {
    for (const statement of nodesOf(root, 'import_statement', 'import_from_statement')) {
      const from = nameOf(field(statement, 'module_name'));
      for (const item of statement.childrenForFieldName('name')) {
        const name = nameOf(field(item, 'name') ?? item);
        const full = from ? `${from}${from.endsWith('.') ? '' : '.'}${name}` : name;
        this.imported.add(full);
        this.aliases.set(nameOf(field(item, 'alias')) || name, full);
      }
      if (from) this.imported.add(from);
    }
    for (const assignment of nodesOf(root, 'assignment')) {
      const [left, meaning] = [field(assignment, 'left'), this.meaningOf(field(assignment, 'right'))];
      if (left?.type === 'identifier' && /^(?:(?:own\.)?print|pprint\.\w+|sys\.stdout[\w.]*)$/.test(meaning))
        this.aliases.set(left.text, meaning);
    }
    const isOwnPrint = partsOf(root).some(
      (node) => node.type === 'function_definition' && field(node, 'name')?.text === 'print',
    );
    if (isOwnPrint) this.aliases.set('print', 'own.print');
  }

  resolve(node: Node | undefined): string {
    const [head = '', ...rest] = nameOf(node).split('.');
    return [this.aliases.get(head) ?? head, ...rest].join('.');
  }

  isStdout(node: Node): boolean {
    return /^sys\.(?:stdout|__stdout__)$/.test(this.resolve(node));
  }

  /** A `functools.partial` of print is still a print, unless it has been given another file. */
  private meaningOf(value: Node | undefined): string {
    const call = value?.type === 'call' ? new Call(value, this) : undefined;
    if (call?.name !== 'functools.partial' || this.resolve(call.positional[0]) !== 'print') return this.resolve(value);
    const file = call.keyword('file');
    return file && !this.isStdout(file) ? 'own.print' : 'print';
  }

  /** The import that a module still needs before this node, which goes after the docstring and any `__future__`. */
  importing(name: string, user: Node): TextEdit[] {
    // An import anywhere in a function makes the name local to all of it, and unbound until that line.
    const importer = functionsAround(user).find((one) => bindingsIn(one, name).length > 0);
    const statements = partsOf(importer ? field(importer, 'body') : this.root);
    const isThere = (statement: Node): boolean =>
      statement.type === 'import_statement' &&
      statement.endIndex < user.startIndex &&
      partsOf(statement).some(({ text }) => text === name);
    const first = statements.find(
      (statement, at) =>
        statement.type !== 'future_import_statement' && !(at === 0 && partsOf(statement)[0]?.type === 'string'),
    );
    return statements.some(isThere) || !first ? [] : [insert(first.startIndex, `import ${name}${lineLike(first)}`)];
  }

  /** Whether this module's name stands for something else at this node, so that no edit there may use it. */
  isRebound(name: string, user: Node): boolean {
    const bindings = [...functionsAround(user), this.root]
      .map((scope) => bindingsIn(scope, name))
      .find(({ length }) => length > 0);
    return (
      bindings?.some(({ parent }) => parent?.parent?.type !== 'import_statement' || parent.type === 'aliased_import') ??
      false
    );
  }
}

function functionsAround(node: Node): Node[] {
  const scope = enclosing(node, /^(?:function_definition|lambda)$/);
  return scope ? [scope, ...functionsAround(scope)] : [];
}

/** The places where a function or a module gives this name a meaning of its own. */
function bindingsIn(scope: Node, name: string): Node[] {
  if (!scope.text.includes(name)) return [];
  return nodesOf(scope, 'identifier').filter((node) => {
    const { parent } = node;
    if (node.text !== name || !parent || (functionsAround(node)[0] ?? node.tree.rootNode).id !== scope.id) return false;
    const statement = parent.type === 'dotted_name' && parent.firstChild?.id === node.id ? parent.parent : undefined;
    if (statement)
      return /^import_(?:from_)?statement$/.test(statement.type) && field(statement, 'module_name')?.id !== parent.id;
    const isTarget =
      ['left', 'alias'].some((part) => field(parent, part)?.id === node.id) && !parent.type.endsWith('operator');
    return (
      isTarget ||
      /parameters$|^typed_parameter$|pattern/.test(parent.type) ||
      (parent.type.endsWith('default_parameter') && field(parent, 'name')?.id === node.id)
    );
  });
}

/** A call, by the name that it has where it was defined. */
export class Call {
  readonly name: string;
  readonly list: Node;
  readonly positional: Node[];
  readonly values: Node[];

  constructor(
    readonly node: Node,
    readonly module: Module,
  ) {
    this.name = module.resolve(field(node, 'function'));
    this.list = field(node, 'arguments') ?? node;
    this.positional = partsOf(this.list).filter(({ type }) => type !== 'keyword_argument');
    this.values = partsOf(this.list).map((part) => (part.type === 'keyword_argument' && field(part, 'value')) || part);
  }

  /** The argument that is stdout. */
  get stream(): Node | undefined {
    return this.values.find((value) => this.module.isStdout(value));
  }

  /** This edit, with the import that `sys.stderr` needs. */
  withSys(edit: TextEdit | undefined): TextEdit[] | undefined {
    return edit && [edit, ...this.module.importing('sys', this.node)];
  }

  keyword(name: string): Node | undefined {
    const named = partsOf(this.list).find(
      (part) => part.type === 'keyword_argument' && field(part, 'name')?.text === name,
    );
    return field(named, 'value');
  }

  /** `**options` may hold the same keyword, and a generator without its own brackets must be the only argument. */
  adding(argument: string): TextEdit | undefined {
    const isOpen =
      this.list.type === 'argument_list' && !this.positional.some(({ type }) => type === 'dictionary_splat');
    return isOpen ? append(this.list, argument) : undefined;
  }
}

export function findImports(root: Node, file: string, entry: string): string[] {
  return [...new Module(root).imported].flatMap((name) => {
    const dots = /^\.*/.exec(name)?.[0].length ?? 0;
    const parts = name.slice(dots).split('.');
    const bases = dots > 0 ? [join(dirname(file), '../'.repeat(dots - 1))] : [dirname(entry), dirname(dirname(entry))];
    const paths = bases.flatMap((base) => parts.map((_, at) => join(base, ...parts.slice(0, at + 1))));
    return paths.flatMap((path) => [`${path}.py`, join(path, '__init__.py')]);
  });
}

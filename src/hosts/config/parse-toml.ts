import { type AST, ParseError, parseTOML } from 'toml-eslint-parser';
import { type Member, type Node, SyntaxProblem } from './tree.js';

type ObjectNode = Node & { kind: 'object' };

/** Tables, dotted keys and inline tables all become nested objects. */
export function parseToml(text: string): Node {
  try {
    return new TreeBuilder().build(parseTOML(text, { tomlVersion: '1.1' }));
  } catch (error) {
    throw error instanceof ParseError ? new SyntaxProblem(error.message, error.index) : error;
  }
}

class TreeBuilder {
  private readonly children = new Map<ObjectNode, Map<string, ObjectNode>>();

  build({ body: [top], range }: AST.TOMLProgram): Node {
    const root = emptyObject(range);
    for (const item of top.body) {
      if (item.type === 'TOMLKeyValue') {
        this.add(root, item, true);
        continue;
      }
      const table = this.descend(root, item.resolvedKey.map(String), item.range);
      for (const pair of item.body) this.add(table, pair, true);
    }
    return root;
  }

  private add(table: ObjectNode, { key, value, range }: AST.TOMLKeyValue, endsWithLine: boolean): void {
    const names = key.keys.map((part) => (part.type === 'TOMLBare' ? part.name : part.value));
    const member: Member = {
      key: names.pop() ?? '',
      value: this.convert(value),
      start: range[0],
      keyStart: key.keys.at(-1)?.range[0] ?? range[0],
      endsWithLine,
    };
    this.descend(table, names, range).members.push(member);
  }

  private descend(table: ObjectNode, [key, ...rest]: string[], range: AST.Range): ObjectNode {
    if (key === undefined) return table;
    const known = this.children.get(table) ?? new Map<string, ObjectNode>();
    const child = known.get(key) ?? emptyObject(range);
    if (!known.has(key))
      table.members.push({ key, value: child, start: range[0], keyStart: range[0], endsWithLine: true });
    this.children.set(table, known.set(key, child));
    return this.descend(child, rest, range);
  }

  private convert(node: AST.TOMLContentNode): Node {
    const [start, end] = node.range;
    if (node.type === 'TOMLValue') return { kind: 'scalar', value: node.value, start, end };
    if (node.type === 'TOMLArray')
      return { kind: 'array', items: node.elements.map((item) => this.convert(item)), start, end };
    const table = emptyObject(node.range);
    for (const pair of node.body) this.add(table, pair, false);
    return table;
  }
}

function emptyObject([start, end]: AST.Range): ObjectNode {
  return { kind: 'object', members: [], start, end };
}

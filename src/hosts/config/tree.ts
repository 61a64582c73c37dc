/** A config file's values with their places in its text, whether it is JSON, TOML or YAML. */
export type Node = { start: number; end: number } & (
  | { kind: 'object'; members: Member[] }
  | { kind: 'array'; items: Node[] }
  | { kind: 'scalar'; value: unknown }
);

export interface Member {
  key: string;
  value: Node;
  /** Where the key is written. A dotted TOML key has a prefix from `start` to `keyStart`. */
  start: number;
  keyStart: number;
  /** A newline ends the member, not a comma. */
  endsWithLine: boolean;
}

export class SyntaxProblem extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

export function membersOf(node: Node | undefined): Member[] {
  return node?.kind === 'object' ? node.members : [];
}

/** Of a repeated key, hosts read the last. */
export function memberOf(node: Node | undefined, key: string): Member | undefined {
  return membersOf(node).findLast((member) => member.key === key);
}

export function nodeAt(node: Node | undefined, path: string[]): Node | undefined {
  return path.reduce((parent, key) => memberOf(parent, key)?.value, node);
}

export function plainValue(node: Node | undefined): unknown {
  if (node?.kind === 'array') return node.items.map(plainValue);
  if (node?.kind === 'object')
    return Object.fromEntries(node.members.map(({ key, value }) => [key, plainValue(value)]));
  return node?.value;
}

/** Something that we can read, and some hosts cannot. */
export interface LooseSyntax {
  kind: 'comment' | 'trailing comma' | 'byte order mark';
  start: number;
  end: number;
}

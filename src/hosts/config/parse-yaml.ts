import type { Document, ParsedNode } from 'yaml';
import { loadDependency } from '../../text/dependency.js';
import { type Member, type Node, SyntaxProblem } from './tree.js';

/** Few users have a YAML config, so the parser loads on first use. */
export function parseYaml(text: string): Node {
  const yaml: typeof import('yaml') = loadDependency('yaml');
  // YAML takes a lone CR for a line end, and the library does not.
  const document: Document.Parsed = yaml.parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    prettyErrors: false,
    merge: true,
  });
  const [error] = document.errors;
  if (error) throw new SyntaxProblem(error.message.replace(/[:,].*/s, '').toLowerCase(), error.pos[0]);
  const convert = (node: ParsedNode | null): Node => {
    const [start = 0, end = 0] = node?.range ?? [];
    // What has an anchor is shared, so it is read whole and never edited in part.
    if (yaml.isSeq(node) && !node.anchor)
      return { kind: 'array', items: node.items.map((item) => convert(item as ParsedNode)), start, end };
    // The range of a block of text takes in its last line break.
    if (!yaml.isMap(node))
      return {
        kind: 'scalar',
        value: node?.toJS(document) ?? null,
        start,
        end: start + text.slice(start, end).trimEnd().length,
      };
    const members = node.items.map(({ key, value }): Member => {
      const [at] = key.range;
      return { key: String(key), value: convert(value), start: at, keyStart: at, endsWithLine: !node.flow };
    });
    return { kind: 'object', members, start, end };
  };
  return document.contents ? convert(document.contents) : { kind: 'object', members: [], start: 0, end: 0 };
}

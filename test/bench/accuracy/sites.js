import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { sourceFiles } from './copy.js';

const require = createRequire(import.meta.url);
const { Language, Parser } = require('@vscode/tree-sitter-wasm');
await Parser.init();

/** Past these limits a file is a bundle, which nobody edits by hand. */
const LARGEST_FILE = 300_000;
const LONGEST_LINE = 5_000;
const FUNCTION = /^(function_|generator_function|arrow_function|method_definition)/;
const STATEMENTS = ['expression_statement', 'lexical_declaration', 'if_statement', 'try_statement', 'return_statement'];
const BLOCKS = new Set(['program', 'statement_block', 'module', 'block']);

async function parserFor(language) {
  const parser = new Parser();
  parser.setLanguage(
    await Language.load(require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${language}.wasm`)),
  );
  return parser;
}
const PARSERS = { npm: await parserFor('javascript'), pypi: await parserFor('python') };

/** Lists the lines of a copied server before which a statement can go. */
export function findSites(server, project) {
  const isModulePackage =
    server.registry === 'npm' && JSON.parse(readFileSync(join(project, 'package.json'), 'utf8')).type === 'module';
  return sourceFiles(project).flatMap((file) => {
    const text = readFileSync(join(project, file), 'utf8');
    const lines = text.split('\n');
    if (file === 'start.py' || text.length > LARGEST_FILE || lines.some((line) => line.length > LONGEST_LINE))
      return [];
    const isModule = file.endsWith('.mjs') || (isModulePackage && file.endsWith('.js'));
    const tree = PARSERS[server.registry].parse(text);
    const sites = tree.rootNode
      .descendantsOfType(STATEMENTS)
      .filter((node) => BLOCKS.has(node.parent.type) && startsLine(node, lines) && !isDocstring(node))
      .map((node) => ({ file, line: node.startPosition.row + 1, isModule, ...scopeOf(node) }));
    tree.delete();
    return sites;
  });
}

const startsLine = ({ startPosition: { row, column } }, lines) => lines[row].slice(0, column).trim() === '';

/** A docstring or "use strict" loses its meaning once a statement stands before it. */
const isDocstring = (node) => node.type === 'expression_statement' && node.firstChild.type === 'string';

function scopeOf(node) {
  let owner = node.parent;
  while (owner && !FUNCTION.test(owner.type)) owner = owner.parent;
  const isAsync = owner?.children.some((child) => child.type === 'async') ?? false;
  return { isTopLevel: !node.parent.parent, isInFunction: Boolean(owner), isAsync };
}

/** Gives insertions that make each site say on stderr that it ran. */
export function markers(server, sites) {
  const marker = (index) =>
    server.registry === 'npm'
      ? `;globalThis.process.stderr.write('<site ${index}>');`
      : `__import__("os").write(2, b"<site ${index}>")`;
  return sites.map(({ file, line }, index) => ({ file, line, text: [marker(index)] }));
}

/** Keeps the sites that ran exactly once, so that a fault there has one effect. */
export function reachedOnce(sites, stderr) {
  const counts = new Map();
  for (const [, index] of stderr.matchAll(/<site (\d+)>/g)) counts.set(+index, (counts.get(+index) ?? 0) + 1);
  return sites.filter((_, index) => counts.get(index) === 1);
}

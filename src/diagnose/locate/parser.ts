import type { Language, Node } from '@vscode/tree-sitter-wasm';
import { languageOfFile, runtimesOf } from '../../runtimes/index.js';
import type { Runtime, StdoutUse } from '../../runtimes/runtime.js';
import { dependencyFile, loadDependency } from '../../text/dependency.js';
import type { SourceFile } from './project.js';

type TreeSitter = typeof import('@vscode/tree-sitter-wasm');

const grammars = new Map<string, Promise<Language>>();
let loading: Promise<TreeSitter> | undefined;

/** A script with no extension names its language in its first line. */
export function languageOfSource({ path, text }: SourceFile): Runtime | undefined {
  return (
    languageOfFile(path) ??
    (text.startsWith('#!') ? runtimesOf((text.split('\n', 1)[0] ?? '').slice(2).trim().split(/\s+/))[0] : undefined)
  );
}

/** Gives nothing for a language with no grammar. A tree lives outside the heap, so it cannot outlast `use`. */
export async function withTree<Result>(file: SourceFile, use: (root: Node) => Result): Promise<Result | undefined> {
  const name = languageOfSource(file)?.language?.syntax?.grammarOf(file.path);
  if (!name) return undefined;
  loading ??= load();
  const { Language, Parser } = await awake(loading);
  const grammar =
    grammars.get(name) ?? Language.load(dependencyFile(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`));
  grammars.set(name, grammar);
  const parser = new Parser().setLanguage(await awake(grammar));
  const tree = parser.parse(file.text);
  try {
    return tree ? use(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
    parser.delete();
  }
}

export async function usesIn(file: SourceFile): Promise<StdoutUse[]> {
  const { syntax, settings } = languageOfSource(file)?.language ?? {};
  if (settings?.files.test(file.path)) return settings.findUses(file.text);
  return (await withTree(file, (root) => syntax?.findUses(root))) ?? [];
}

/**
 * With nothing else to wait for, Node would go on from here outside its event loop, and then block for seconds while V8
 * optimises the grammar. A server that was started meanwhile would seem slow.
 */
async function awake<Result>(compiling: Promise<Result>): Promise<Result> {
  const timer = setInterval(() => {}, 1000);
  try {
    return await compiling;
  } finally {
    clearInterval(timer);
  }
}

async function load(): Promise<TreeSitter> {
  const treeSitter: TreeSitter = loadDependency('@vscode/tree-sitter-wasm');
  await treeSitter.Parser.init();
  return treeSitter;
}

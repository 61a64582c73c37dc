import type { Node } from '@vscode/tree-sitter-wasm';
import type { TextEdit } from '../../model/finding.js';
import type { StdoutUse } from '../runtime.js';
import { nodesOf } from '../syntax.js';
import { childUse } from './children.js';
import { findConfiguredLoggers, loggerUse } from './loggers.js';
import { Call, Module } from './module.js';
import { writeUse } from './writes.js';

export function findUses(root: Node): StdoutUse[] {
  const module = new Module(root);
  const calls = nodesOf(root, 'call').map((node) => new Call(node, module));
  return [
    ...findConfiguredLoggers(root, module),
    ...calls.flatMap((call) => {
      const use = writeUse(call) ?? childUse(call) ?? loggerUse(call);
      return use ? withSoundEdits(use, call) : [];
    }),
  ];
}

function withSoundEdits(use: StdoutUse, { module, node }: Call): StdoutUse {
  const isSound = ({ text }: TextEdit): boolean =>
    !['sys', 'subprocess'].some((name) => text.includes(`${name}.`) && module.isRebound(name, node));
  return { ...use, edits: Object.fromEntries(Object.entries(use.edits).filter(([, edits]) => edits?.every(isSound))) };
}

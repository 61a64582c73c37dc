import type { Node } from '@vscode/tree-sitter-wasm';
import type { StdoutUse } from '../runtime.js';
import { field, replace, useAt } from '../syntax.js';
import type { Call } from './module.js';

const CHILD = /^(?:subprocess\.(?:run|call|check_call|check_output|Popen)|asyncio\.create_subprocess_(?:exec|shell))$/;

export function childUse(call: Call): StdoutUse | undefined {
  const { node, name, module } = call;
  if (!CHILD.test(name) && name !== 'os.system') return undefined;
  const [sys, subprocess] = [module.importing('sys', node), module.importing('subprocess', node)];
  if (name === 'os.system') {
    // os.system returns a wait status and subprocess does not, so only a call whose result is unused is rewritten.
    const rewritten =
      node.parent?.type === 'expression_statement' &&
      call.adding('shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr');
    const edits = rewritten
      ? [replace(field(node, 'function') as Node, 'subprocess.call'), rewritten, ...sys, ...subprocess]
      : undefined;
    const advice =
      'Use subprocess.run(..., shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr) for this child process.';
    return useAt(node, 'child', advice, { 'to-stderr': edits, 'own-stdin': edits });
  }
  // None is the default, which shares the server's stdout.
  const given = call.keyword('stdout');
  const stream = given?.type === 'none' ? given : call.stream;
  const hasOutput = !stream && (given || call.keyword('capture_output') || name.endsWith('check_output'));
  const output = hasOutput ? undefined : stream ? replace(stream, 'sys.stderr') : call.adding('stdout=sys.stderr');
  const input = call.keyword('stdin') || call.keyword('input') ? undefined : call.adding('stdin=subprocess.DEVNULL');
  return useAt(node, 'child', 'Start this child process with stdout=sys.stderr.', {
    'to-stderr': output && [output, ...sys],
    'own-stdin': input && [input, ...subprocess],
  });
}

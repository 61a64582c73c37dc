import type { Node } from '@vscode/tree-sitter-wasm';
import type { StdoutUse } from '../runtime.js';
import { append, field, insert, nameOf, nearby, nodesOf, partsOf, replace, useAt } from '../syntax.js';

const STDOUT = /^(?:\$stdout|STDOUT)$/;
const WRITER = /^(?:puts|print|printf|putc|write)$/;

export function findUses(root: Node): StdoutUse[] {
  return nodesOf(root, 'call', 'binary').flatMap(
    (node) => (node.type === 'call' ? useOf(node) : appendUse(node)) ?? [],
  );
}

function appendUse(node: Node): StdoutUse | undefined {
  const stream = field(node, 'left');
  return stream && STDOUT.test(nameOf(stream)) && nameOf(field(node, 'operator')) === '<<'
    ? useAt(node, 'write', 'Use $stderr << instead.', { 'to-stderr': [replace(stream, '$stderr')] })
    : undefined;
}

function useOf(call: Node): StdoutUse | undefined {
  const [receiver, method] = [field(call, 'receiver'), field(call, 'method')];
  const list = field(call, 'arguments');
  const [first, second] = partsOf(list);
  const name = nameOf(method);
  if (!method) return undefined;
  if (/Logger$/.test(nameOf(receiver)) && first && STDOUT.test(first.text))
    return useAt(call, 'logger', 'Give this logger $stderr.', { 'to-stderr': [replace(first, '$stderr')] });
  const isStatement = /statement|^(?:program|then|else|do|block_body)$/.test(call.parent?.type ?? '');
  if (!receiver && /^pp?$/.test(name)) {
    // `p` and `pp` return their argument, which `warn` does not. A block's last statement is its value.
    const isUnused = isStatement && partsOf(call.parent).at(-1)?.id !== call.id;
    const value = second || !first || /pair|splat|block_arg/.test(first.type) ? undefined : first;
    const subject = value?.type === 'identifier' ? value.text : `(${value?.text})`;
    const edits = value && [
      replace(call, isUnused ? `warn(${subject}.inspect)` : `${subject}.tap { |shown| warn(shown.inspect) }`),
    ];
    return useAt(call, 'write', 'Use warn(value.inspect) instead.', { 'to-stderr': edits });
  }
  if (!receiver && list && /^(?:system|spawn)$/.test(name) && !/\bout\b/.test(list.text))
    return useAt(call, 'child', 'Start this child process with out: :err.', {
      'to-stderr': [append(list, 'out: :err')],
    });
  if (!WRITER.test(name) || (receiver ? !STDOUT.test(receiver.text) : name === 'write')) return undefined;
  const pretty = nearby(call, 'identifier', /^pretty_generate$/);
  return useAt(call, 'write', `Use $stderr.${name} instead.`, {
    'to-stderr': [receiver ? replace(receiver, '$stderr') : insert(method.startIndex, '$stderr.')],
    flush: isStatement ? [insert(call.startIndex, '$stdout.sync = true; ')] : undefined,
    compact: pretty && [replace(pretty, 'generate')],
    newline: name === 'print' || name === 'write' ? [replace(method, 'puts')] : undefined,
  });
}

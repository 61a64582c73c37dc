import type { Node } from '@vscode/tree-sitter-wasm';
import type { TextEdit } from '../../model/finding.js';
import type { StdoutUse } from '../runtime.js';
import {
  afterWrites,
  concatenate,
  dropItem,
  enclosing,
  feeding,
  field,
  insert,
  lineLike,
  listOf,
  nodesOf,
  partsOf,
  replace,
  useAt,
} from '../syntax.js';
import { Call } from './module.js';

const WRITE = /^sys\.(?:stdout|__stdout__)((?:\.buffer)?)\.(write|writelines)$/;

export function writeUse(call: Call): StdoutUse | undefined {
  const { node, name, stream } = call;
  if (/^(?:builtins\.|rich\.)?print$/.test(name)) return printUse(call);
  if (/^pprint\.pp(?:rint)?$/.test(name) && (stream || (!call.keyword('stream') && call.positional.length < 2))) {
    const edit = stream ? replace(stream, 'sys.stderr') : call.adding('stream=sys.stderr');
    return useAt(node, 'write', 'Add stream=sys.stderr to this pprint.', { 'to-stderr': call.withSys(edit) });
  }
  if (WRITE.test(name)) return streamWriteUse(call);
  if (name === 'os.write' && call.positional[0]?.text === '1')
    return useAt(node, 'write', 'Write to descriptor 2 instead.', { 'to-stderr': [replace(call.positional[0], '2')] });
  if (/^(?:click|typer)\.s?echo$/.test(name) && !call.keyword('err') && !call.keyword('file'))
    return useAt(node, 'write', 'Add err=True to this call.', { 'to-stderr': listOf(call.adding('err=True')) });
  if (stream && /dump$|print_\w+$/.test(name))
    return useAt(node, 'write', 'Give it sys.stderr instead.', {
      'to-stderr': call.withSys(replace(stream, 'sys.stderr')),
      flush: afterWrites(node, 'stdout', `${stream.text}.flush()`),
      newline:
        node.parent?.type === 'expression_statement'
          ? [insert(node.endIndex, `${lineLike(node)}${stream.text}.write("\\n")`)]
          : undefined,
      compact: compacting(call),
    });
  return undefined;
}

function printUse(call: Call): StdoutUse | undefined {
  const { stream } = call;
  const file = call.keyword('file');
  if ((file && !stream) || isRedirected(call.node)) return undefined;
  // The edit to `print(**options)` only sets a default, so a `file` in the options still wins.
  const options = call.positional.find(({ type }) => type === 'dictionary_splat');
  if (options?.text.includes('sys.stderr')) return undefined;
  const added = options
    ? replace(options, `**dict({'file': sys.stderr}, ${options.text})`)
    : call.adding('file=sys.stderr');
  const edit = file && stream ? replace(stream, 'sys.stderr') : added;
  const [end, flush] = [call.keyword('end'), call.keyword('flush')];
  return useAt(call.node, 'write', file ? 'Give this print file=sys.stderr.' : 'Add file=sys.stderr to this print.', {
    'to-stderr': call.withSys(edit),
    flush: flush?.type === 'false' ? [replace(flush, 'True')] : flush ? undefined : listOf(call.adding('flush=True')),
    newline: end?.parent ? [dropItem(call.list, end.parent)] : undefined,
    compact: compacting(call),
  });
}

function isRedirected(node: Node): boolean {
  const scope = enclosing(node, /^(?:with_statement|function_definition|lambda)$/);
  if (scope?.type !== 'with_statement') return false;
  const clause = partsOf(scope).find(({ type }) => type === 'with_clause');
  return /\bredirect_stdout\((?!sys\.(?:__)?stdout)/.test(clause?.text ?? '') || isRedirected(scope);
}

function streamWriteUse(call: Call): StdoutUse {
  const { node, name, module, positional } = call;
  const [, buffer = '', method] = WRITE.exec(name) ?? [];
  const callee = field(node, 'function') as Node;
  const [text] = positional;
  const imports = module.importing('sys', node);
  return useAt(node, 'write', `Use sys.stderr${buffer}.${method} instead.`, {
    'to-stderr': [replace(callee, `sys.stderr${buffer}.${method}`), ...imports],
    flush: afterWrites(node, 'stdout', `sys.stdout${buffer}.flush()`)?.concat(imports),
    newline: text && concatenate(text, `${buffer ? 'b' : ''}"\\n"`),
    compact: compacting(call),
  });
}

function compacting({ node, module }: Call): TextEdit[] | undefined {
  const calls = feeding(node)
    .flatMap((part) => nodesOf(part, 'call'))
    .map((one) => new Call(one, module));
  const indented = calls.find((one) => /json\.dumps?$|dump_json$/.test(one.name) && one.keyword('indent'));
  const indent = indented?.keyword('indent')?.parent;
  return indented && indent ? [dropItem(indented.list, indent)] : undefined;
}

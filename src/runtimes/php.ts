import type { Node } from '@vscode/tree-sitter-wasm';
import type { TextEdit } from '../model/finding.js';
import { endOfRun, errorsMatching, framesIn, insertAfter } from './reading.js';
import type { Runtime, StdoutUse } from './runtime.js';
import { field, insert, nameOf, nearby, nodesOf, partsOf, prepend, replace, useAt } from './syntax.js';

const FATAL =
  /^(?:PHP )?(Fatal|Parse) error: +(?:Uncaught ([\w\\]+): )?(.*) in (?<file>\S+\.ph(?:p|ar)\S*?)(?::| on line )(?<line>\d+)$/;
const FRAME = /^#\d+ (?<file>\S+)\((?<line>\d+)\): /;

const DUMPS = new Map([
  ['print_r', /^(?:Array|[\w\\]+ Object)$/],
  ['var_dump', /^(?:array|object|string|int|float|bool)\(|^NULL$/],
  ['var_export', /^array \($/],
]);

export const php: Runtime = {
  id: 'php',
  programs: /^php[\d.]*$/,
  readErrors: (lines) =>
    errorsMatching(lines, FATAL, ([line = '', kind, type = kind, message], at) => {
      const end = endOfRun(lines, at + 1, /^Stack trace:|^#\d|^\s+thrown in/);
      const frames = [...framesIn([line], FATAL), ...framesIn(lines.slice(at, end), FRAME)];
      return { type, message, frames, span: [at, end], fate: 'fatal' };
    }),
  kinds: { 'syntax-error': ['Parse'] },
  advice: { 'missing-module': "Run `composer install` in the server's folder." },
  // With no php.ini, PHP writes its own warnings to stdout.
  launcher: {
    banner: {
      pattern: /^(?:PHP )?(?:Warning|Notice|Deprecated): .* in (?<file>.{1,500}) on line (?<line>\d+)/,
      silencer: '-d display_errors=stderr',
    },
    mendOptions: (command, code) =>
      code === 'launcher-output' ? insertAfter(command, /^php[\d.]*$/, '-d', 'display_errors=stderr') : undefined,
  },
  language: {
    sources: /\.ph(?:p|ar)$/,
    manifests: ['composer.json'],
    interpreter: 'php',
    printToStderr: 'fwrite(STDERR, ...)',
    flush: 'fflush(STDOUT)',
    ownerOf: ({ file }) => {
      const name = /[/\\]vendor[/\\]([^/\\]+[/\\][^/\\]+)[/\\]/.exec(file)?.[1];
      return name ? { package: name } : undefined;
    },
    syntax: { grammarOf: (file) => (file.endsWith('.php') ? 'php' : ''), findUses },
  },
};

function findUses(root: Node): StdoutUse[] {
  const echoes = nodesOf(root, 'echo_statement', 'print_intrinsic').map((node) =>
    useAt(node, 'write', 'Use fwrite(STDERR, ...) instead.', {
      'to-stderr': echoEdits(node),
      ...framing(node, partsOf(node)[0]),
    }),
  );
  const outputs = nodesOf(root, 'string_content').filter(({ text }) => text === 'php://stdout');
  const handlers = outputs.filter((node) => /Handler\(/.test(node.parent?.parent?.parent?.parent?.text ?? ''));
  return [
    ...echoes,
    ...blankHead(root),
    ...blankTail(root),
    ...nodesOf(root, 'function_call_expression').flatMap((call) => callUse(call) ?? []),
    ...handlers.map((node) =>
      useAt(node, 'logger', 'Give this handler php://stderr.', { 'to-stderr': [replace(node, 'php://stderr')] }),
    ),
  ];
}

/** PHP prints what comes before its opening tag. The tree starts after any white space. */
function blankHead(root: Node): StdoutUse[] {
  const [tag] = partsOf(root);
  if (tag?.type !== 'php_tag' || tag.startPosition.row === 0) return [];
  const edit = { start: 0, end: tag.startIndex, text: '' };
  const use = useAt(tag, 'write', 'Remove the white space before <?php: PHP prints it.', { 'to-stderr': [edit] });
  return [{ ...use, line: 1, shape: /^\s*$/ }];
}

/** PHP prints what follows a closing tag, less one line end. */
function blankTail(root: Node): StdoutUse[] {
  const tag = nodesOf(root, '?>', 'php_end_tag').at(-1);
  const tail = tag ? root.text.slice(tag.endIndex - root.startIndex) : '';
  if (!tag || !/^\s+$/.test(tail.replace(/^\r?\n/, ''))) return [];
  const edit = { start: tag.startIndex, end: tag.endIndex + tail.length, text: '' };
  return [
    useAt(tag, 'write', 'Remove this closing tag: PHP prints the white space after it.', { 'to-stderr': [edit] }),
  ];
}

/** `echo` takes a list and `fwrite` does not, so several parts are joined. */
function echoEdits(node: Node): TextEdit[] | undefined {
  const [value] = partsOf(node);
  if (!value) return undefined;
  const [opening, closing] =
    value.type === 'sequence_expression' ? ["fwrite(STDERR, implode('', [", ']))'] : ['fwrite(STDERR, ', ')'];
  return [{ start: node.startIndex, end: value.startIndex, text: opening }, insert(value.endIndex, closing)];
}

function framing(write: Node, text: Node | undefined): StdoutUse['edits'] {
  const flag = nearby(write, 'name', /^JSON_PRETTY_PRINT$/);
  const other =
    flag?.parent?.type === 'binary_expression' ? partsOf(flag.parent).find(({ id }) => id !== flag.id) : undefined;
  return {
    newline: text && [insert(text.endIndex, ' . "\\n"')],
    compact: flag && [other && flag.parent ? replace(flag.parent, other.text) : replace(flag, '0')],
  };
}

function callUse(call: Node): StdoutUse | undefined {
  const [callee, list] = [field(call, 'function'), field(call, 'arguments')];
  const [first, second] = partsOf(list);
  const name = nameOf(callee);
  if (!callee || !list || !first) return undefined;
  const use = (edits: TextEdit[] | undefined): StdoutUse =>
    useAt(call, 'write', 'Write it with fwrite(STDERR, ...) instead.', {
      'to-stderr': edits,
      ...framing(call, name === 'printf' ? first : second),
    });
  if (name === 'system' || name === 'passthru') {
    const isUnused = call.parent?.type === 'expression_statement' && !second;
    const edits = [replace(callee, 'fwrite(STDERR, (string) shell_exec'), insert(call.endIndex, ')')];
    return useAt(call, 'child', 'Run this command with shell_exec, and write its output to STDERR.', {
      'to-stderr': isUnused ? edits : undefined,
    });
  }
  if (name === 'printf') return use([replace(callee, 'fprintf'), prepend(list, 'STDERR')]);
  if (/^(?:fwrite|fputs|fprintf)$/.test(name) && first.text === 'STDOUT') return use([replace(first, 'STDERR')]);
  if (!DUMPS.has(name) || (second && name !== 'var_dump')) return undefined;
  const captured = `fwrite(STDERR, ${name === 'print_r' ? name : 'var_export'}`;
  const edits = [replace(callee, captured), insert(first.endIndex, ', true'), insert(call.endIndex, ')')];
  return { ...use(second ? undefined : edits), shape: DUMPS.get(name) };
}

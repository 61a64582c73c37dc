import type { Node } from '@vscode/tree-sitter-wasm';
import { errorsMatching } from './reading.js';
import type { Runtime, StdoutUse } from './runtime.js';
import { enclosing, field, insert, nameOf, nodesOf, partsOf, useAt } from './syntax.js';

const COMPLAINT = /^(?<file>[^\s:][^:]{0,500}): (?:line )?(?<line>\d+): (.*)/;
const SILENT =
  /^(?:exec|cd|set|export|unset|test|\[|:|true|false|exit|return|shift|trap|read|wait|sleep|mkdir|rm|cp|mv|touch|chmod|ln|umask|ulimit|local|eval)$/;

const UNSET = /: (?:unbound variable|parameter (?:null or )?not set)/;
const POSITIONAL = /(?:^|: )\$?\d+: (?:unbound variable|parameter (?:null or )?not set)/;

/** What people take for programs, though only a shell has them. */
export const SHELL_WORDS = new Map([
  [
    'source',
    'source is a word of bash, and no program. Use it in a script that bash runs, or write a dot in its place.',
  ],
  [
    'cd',
    'cd is a word of the shell, and no program. Give the server by its full path, or put the whole line after sh -c.',
  ],
  ['export', 'export is a word of the shell, and no program. Put the variable under "env" in the entry.'],
  [
    'nvm',
    "nvm is a function of your own shell, which a host does not load. Give that version's node by its full path.",
  ],
]);

export const shell: Runtime = {
  id: 'shell',
  programs: /^(?:ba|z|da)?sh$/,
  isShell: true,
  readErrors: (lines) => [
    ...errorsMatching(lines, COMPLAINT, ([, file = '', line, message = '']) =>
      /^\d|\s\d/.test(file) ? undefined : { message, type: typeOf(message), frames: [{ file, line: Number(line) }] },
    ),
    ...errorsMatching(lines, /^(?:\S*\/)?env: (.*)/, ([, message]) => ({ type: 'env', message })),
  ],
  chatter: /^(?:Aborted|Killed|Segmentation fault)/,
  kinds: { 'missing-variable': ['unset variable'], 'missing-argument': ['unset argument'] },
  advice: {
    'missing-argument': 'The script reads an argument that it was not given. Add it under "args" in the entry.',
  },
  language: {
    sources: /\.(?:ba|z)?sh$/,
    manifests: [],
    interpreter: 'sh',
    printToStderr: 'add >&2 to the command',
    ownerOf: ({ file }) => (/^(?:\S*\/)?(?:ba|z|da)?sh$|[/\\]bin[/\\]activate\b/.test(file) ? 'runtime' : undefined),
    syntax: { grammarOf: () => 'bash', findUses },
  },
};

function typeOf(message: string): string | undefined {
  return POSITIONAL.test(message) ? 'unset argument' : UNSET.test(message) ? 'unset variable' : undefined;
}

function isTidyingUp(statement: Node): boolean {
  const name = statement.type === 'command' ? nameOf(field(statement, 'name')) : '';
  return (
    statement.type === 'variable_assignment' || name === 'echo' || (SILENT.test(name) && !/^(?:exec|eval)$/.test(name))
  );
}

/** Whether nothing of note runs after this, in its own branch or function. */
function isLast(node: Node): boolean {
  const { parent } = node;
  if (!parent || node.type === 'function_definition') return true;
  const later = partsOf(parent).filter(({ startIndex }) => startIndex >= node.endIndex);
  const isOtherBranch = ({ type }: Node): boolean => /^(?:el(?:se|if)_clause|case_item)$|_redirect$/.test(type);
  return (
    (parent.type === 'pipeline' || later.every((next) => isOtherBranch(next) || isTidyingUp(next))) && isLast(parent)
  );
}

/** A launcher's last real command is the server. Any other that is not known to be silent can write to its stdout. */
function findUses(root: Node): StdoutUse[] {
  // A function that is called in `$(...)` prints its result, which never reaches the client.
  const captured = new Set<string | undefined>(
    nodesOf(root, 'command_substitution').flatMap((part) => nodesOf(part, 'command_name').map(nameOf)),
  );
  return nodesOf(root, 'command').flatMap((command) => {
    const name = nameOf(field(command, 'name'));
    const isEcho = name === 'echo' || name === 'printf';
    const isPiped = command.parent?.type === 'pipeline' && command.nextSibling !== null;
    const redirects = enclosing(command, /^redirected_statement$/)?.childrenForFieldName('redirect') ?? [];
    const isRedirected = redirects.some((redirect) => /^(?:1?>|&>)/.test(redirect?.text ?? ''));
    if (
      SILENT.test(name) ||
      (!isEcho && isLast(command)) ||
      isPiped ||
      isRedirected ||
      enclosing(command, /substitution$/) ||
      captured.has(field(enclosing(command, /^function_definition$/), 'name')?.text)
    )
      return [];
    const use = useAt(command, 'write', 'Add >&2 to this command.', {
      'to-stderr': [insert(command.endIndex, ' >&2')],
    });
    return {
      ...use,
      literals: isEcho ? use.literals.slice(1) : [],
      looksLikeTransport: command.text.includes('"jsonrpc'),
    };
  });
}

import type { Node } from '@vscode/tree-sitter-wasm';
import type { Frame } from '../model/events.js';
import type { TextEdit } from '../model/finding.js';
import { endOfRun, errorsMatching, framesIn, QUOTED_LINES, sections } from './reading.js';
import type { Runtime, ServerError, StdoutUse } from './runtime.js';
import {
  afterWrites,
  append,
  concatenate,
  dropItem,
  field,
  insert,
  nameOf,
  nearby,
  nodesOf,
  partsOf,
  prepend,
  replace,
  useAt,
} from './syntax.js';

const FRAME = /^\t(?<file>.{1,500}\.(?:go|s)):(?<line>\d+)/;
const COMPILE_ERROR = /^(?<file>\S{1,500}\.go):(?<line>\d+):\d+: (.*)/;
const PRINT = /^Print(f|ln)?$/;

export const go: Runtime = {
  id: 'go',
  programs: /^go$/,
  readErrors,
  chatter: /^exit status \d|^go: (?:downloading|finding|found) /,
  kinds: { 'compile-error': ['compile'] },
  advice: {
    'missing-module': "Run `go mod tidy` in the server's folder.",
    'compile-error':
      'Correct that line. If another file defines what it lacks, give go run the folder, and not one file.',
    'launcher-failed':
      "Go looks for go.mod from the folder that it starts in. Give it the module's folder, as in `go -C FOLDER run .`",
  },
  language: {
    sources: /\.go$/,
    manifests: ['go.mod'],
    isCompiled: true,
    projectCommands: (folder, disk) => (disk.list(folder).includes('main.go') ? { build: ['go', 'build'] } : {}),
    printToStderr: 'fmt.Fprintln(os.Stderr, ...)',
    flush: 'w.Flush()',
    ownerOf,
    // With -trimpath a file is given under its module's name.
    pathSuffixOf: ({ file }) => (/^[/.]|^[A-Z]:/.test(file) ? undefined : file),
    syntax: { grammarOf: () => 'go', findUses },
    dump: { isOwnProcess: (_executable, holds) => holds('Go buildinf:'), endsProcess: true, read: readStacks },
  },
};

function readErrors(lines: string[]): ServerError[] {
  const panics = errorsMatching(lines, /^(?:panic|fatal error): (.*)/, ([line = '', first], at) => {
    const [trace = []] = sections(lines.slice(at), /^goroutine \d/);
    const detail = lines.slice(at + 1, endOfRun(lines, at + 1, /^(?!goroutine \d)./));
    const quote = [line, ...detail].slice(0, QUOTED_LINES);
    const parts = { message: [first, ...detail].join('\n'), quote, frames: readFrames(trace) };
    return trace.length > 0 ? { ...parts, span: [at, lines.length], fate: 'fatal' } : undefined;
  });
  // The first compile error is the one to mend.
  const [compile] = errorsMatching(lines, COMPILE_ERROR, ([line = '', , , message], at) => ({
    type: 'compile',
    message,
    frames: framesIn([line], COMPILE_ERROR),
    span: [at, lines.length],
    fate: 'fatal',
  }));
  return compile ? [compile] : panics;
}

/** Each frame is two lines: the function, then its file. */
function readFrames(trace: string[]): Frame[] {
  const end = trace.findIndex((line) => line.startsWith('created by '));
  return trace
    .slice(0, end === -1 ? undefined : end)
    .flatMap((line, at) =>
      framesIn([line], FRAME).map((frame) => ({ ...frame, name: trace[at - 1]?.replace(/\([^()]*\)$/, '') })),
    );
}

/** A goroutine that reads stdin is in a system call, and the main one is often only waiting for the others. */
function readStacks(lines: string[]): Frame[][] {
  const stuck = sections(lines, /^goroutine \d/).filter(
    (part) => !part.some((line) => /^os\.\(\*File\)\.Read/.test(line)),
  );
  return stuck.reverse().map(readFrames);
}

function ownerOf({ file, name }: Frame): { package: string } | 'runtime' | undefined {
  const module = /(?:pkg\/mod\/|^)([^@]+)@v\d/.exec(file.replace(/^.*(?=pkg\/mod\/)/, ''))?.[1];
  if (module) return { package: module };
  // The standard library's files lie under their import path, whose first part has no dot.
  const path = name === 'panic' ? 'runtime' : name?.replace(/\.[^/]*$/, '');
  const isInLibrary =
    path !== undefined &&
    path !== 'main' &&
    !/^[^/]*\./.test(path) &&
    (file.includes(`/src/${path}/`) || STANDARD.test(path));
  return isInLibrary || /\/src\/runtime\/\w+\.(?:go|s)$/.test(file) ? 'runtime' : undefined;
}

const STANDARD =
  /^(?:runtime|internal|sync|syscall|os|io|bufio|bytes|strings|strconv|fmt|log|time|reflect|context|net|encoding|regexp|sort|slices|maps|math|text|crypto|database|path)(?:\/|$)/;

function findUses(root: Node): StdoutUse[] {
  const fmt = nameOf(field(fmtImport(root), 'name')) || 'fmt';
  const prints = nodesOf(root, 'call_expression').flatMap((call) => {
    const [callee, list] = [field(call, 'function'), field(call, 'arguments')];
    const match = nameOf(field(callee, 'operand')) === fmt && PRINT.exec(nameOf(field(callee, 'field')));
    if (!match || !callee || !list) return [];
    const name = `${fmt}.Fprint${match[1] ?? ''}`;
    const isBare = match[1] === undefined && partsOf(list).length === 1;
    return useAt(call, 'write', `Use ${name}(os.Stderr, ...) instead.`, {
      'to-stderr': [replace(callee, name), prepend(list, 'os.Stderr'), ...importingOs(root)],
      newline: isBare ? [append(list, '"\\n"')] : undefined,
      compact: compacting(call),
    });
  });
  const streams = nodesOf(root, 'selector_expression').filter((node) => node.text === 'os.Stdout');
  const paths = nodesOf(root, 'interpreted_string_literal').filter(({ text }) => text === '"stdout"');
  const outputs = paths.filter((node) =>
    /OutputPaths/.test(node.parent?.parent?.parent?.parent?.parent?.text.slice(0, 60) ?? ''),
  );
  return [
    ...prints,
    ...transportUses(root),
    ...streams.flatMap((stream) => streamUse(stream) ?? []),
    ...outputs.map((node) =>
      useAt(node, 'logger', 'Give zap the output path "stderr".', { 'to-stderr': [replace(node, '"stderr"')] }),
    ),
  ];
}

/** Messages that go through a buffer or an encoder around os.Stdout. */
function transportUses(root: Node): StdoutUse[] {
  const wrappers = nodesOf(root, 'var_spec', 'short_var_declaration', 'assignment_statement').flatMap(
    ({ text }) => /^(\w+)[^=]{0,40}= *(?:bufio\.NewWriter|json\.NewEncoder)\w*\(os\.Stdout\b/.exec(text)?.[1] ?? [],
  );
  return nodesOf(root, 'call_expression').flatMap((call) => {
    const [callee, parts] = [field(call, 'function'), partsOf(field(call, 'arguments'))];
    const name = nameOf(callee);
    const stream = name.startsWith('fmt.Fprint') ? nameOf(parts[0]) : nameOf(field(callee, 'operand'));
    if (!wrappers.includes(stream) || !/\.(?:Fprint|Write(?:String)?$|Encode$)/.test(name)) return [];
    const indent = nodesOf(root, 'expression_statement').find(({ text }) => text.startsWith(`${stream}.SetIndent(`));
    const use = useAt(call, 'write', 'Write to os.Stderr instead.', {
      flush: name.endsWith('.Encode') ? undefined : afterWrites(call, stream, `${stream}.Flush()`),
      newline: endingLine(call),
      compact: indent ? [replace(indent, '')] : compacting(call),
    });
    const isNeverFlushed = use.edits.flush && !root.text.includes('.Flush(');
    return use.looksLikeTransport ? { ...use, isNeverFlushed } : [];
  });
}

function endingLine(call: Node): TextEdit[] | undefined {
  const [name, parts] = [nameOf(field(call, 'function')), partsOf(field(call, 'arguments'))];
  const text = name === 'fmt.Fprintf' ? parts[1] : parts.at(-1);
  if (!text) return undefined;
  if (name.endsWith('.Write')) return [insert(text.startIndex, 'append('), insert(text.endIndex, ", '\\n')")];
  return name === 'fmt.Fprint' ? [insert(text.endIndex, ', "\\n"')] : concatenate(text, '"\\n"');
}

function compacting(write: Node): TextEdit[] | undefined {
  const callee = nearby(write, 'selector_expression', /^json\.MarshalIndent$/);
  const list = field(callee?.parent, 'arguments');
  const [, prefix, indent] = partsOf(list);
  return callee && list && prefix && [replace(callee, 'json.Marshal'), dropItem(list, prefix, indent)];
}

function streamUse(stream: Node): StdoutUse | undefined {
  const user = stream.parent?.type === 'selector_expression' ? stream.parent.parent : stream.parent?.parent;
  // A copy to a file is how loggers are set up, and never the transport.
  if (nameOf(field(user, 'function')) === 'io.MultiWriter')
    return user
      ? useAt(user, 'logger', 'Give this writer os.Stderr, in place of os.Stdout.', {
          'to-stderr': [replace(stream, 'os.Stderr')],
        })
      : undefined;
  const edits = { 'to-stderr': [replace(stream, 'os.Stderr')] };
  if (!user) return undefined;
  if (user.type === 'assignment_statement' && /\.Std(?:out|err)$/.test(nameOf(field(user, 'left'))))
    return useAt(user, 'child', 'Give this child process os.Stderr for its output.', edits);
  const name = user.type === 'call_expression' ? nameOf(field(user, 'function')) : '';
  if (/^(?:fmt\.Fprint|os\.Stdout\.Write|io\.WriteString)/.test(name))
    return useAt(user, 'write', 'Write to os.Stderr instead.', {
      ...edits,
      newline: endingLine(user),
      compact: compacting(user),
    });
  // What takes both streams is the transport, whatever its name.
  if (partsOf(stream.parent).some(({ text }) => text === 'os.Stdin')) return undefined;
  const isLogger =
    /log|zap|SetOutput/i.test(name) || /^Out:/.test(user.text) || /\.Out$/.test(nameOf(field(user, 'left')));
  return isLogger ? useAt(user, 'logger', 'Give this logger os.Stderr, in place of os.Stdout.', edits) : undefined;
}

function fmtImport(root: Node): Node | undefined {
  return nodesOf(root, 'import_spec').find((spec) => nameOf(field(spec, 'path')) === '"fmt"');
}

/** An import that is missing is a compile error, and so is one too many. */
function importingOs(root: Node): TextEdit[] {
  const specs = nodesOf(root, 'import_spec');
  const fmt = fmtImport(root);
  if (!fmt || specs.some(({ text }) => text === '"os"')) return [];
  if (fmt.parent?.type !== 'import_spec_list') return [insert(fmt.endIndex, '\nimport "os"')];
  const before = partsOf(fmt.parent).findLast(({ text }) => /^"[a-z/]+"$/.test(text) && text < '"os"') ?? fmt;
  return [insert(before.endIndex, '\n\t"os"')];
}

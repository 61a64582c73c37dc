import type { Node } from '@vscode/tree-sitter-wasm';
import type { TextEdit } from '../model/finding.js';
import { endOfRun, errorsMatching, framesIn, QUOTED_LINES } from './reading.js';
import type { Runtime, ServerError, StdoutUse } from './runtime.js';
import { afterWrites, enclosing, field, insert, nameOf, nearby, nodesOf, partsOf, replace, useAt } from './syntax.js';

const PANIC = /^thread '(.{0,200})'(?: \(\d+\))? panicked at (?:'(.*)', )?(?<file>\S{1,500}\.rs):(?<line>\d+)/;
const FRAME = /^\s+(?:at|-->) (?<file>\S{1,500}\.rs):(?<line>\d+)/;
const WRITER = '.with_writer(std::io::stderr)';

export const rust: Runtime = {
  id: 'rust',
  programs: /^cargo$/,
  readErrors,
  chatter:
    /^note: (?:run with|Some details)|^\s+(?:Compiling|Finished|Running|Downloaded|Downloading|Updating|Locking) /,
  kinds: { 'compile-error': ['compile'] },
  language: {
    sources: /\.rs$/,
    manifests: ['Cargo.toml'],
    isCompiled: true,
    projectCommands: (folder, disk) => ({
      build: ['cargo', 'build', ...(disk.realPath(`${folder}/target/release`) ? ['--release'] : [])],
    }),
    printToStderr: 'eprintln!(...)',
    flush: 'stdout.flush()',
    ownerOf: ({ file }) => {
      const crate = /\.cargo[/\\]registry[/\\]src[/\\][^/\\]+[/\\]([^/\\]+?)(?:-\d[^/\\]*)?[/\\]/.exec(file)?.[1];
      return crate ? { package: crate } : /^\/rustc\/|^library\/|rustlib[/\\]src/.test(file) ? 'runtime' : undefined;
    },
    pathSuffixOf: ({ file }) => (/^\/|^[A-Z]:/.test(file) ? undefined : file.replace(/^\.\//, '')),
    syntax: { grammarOf: () => 'rust', findUses },
    // A panic inside the standard library names the user's line only in its backtrace. Errors keep their usual text.
    instrument: (env) => (env.RUST_BACKTRACE ? {} : { RUST_BACKTRACE: '1', RUST_LIB_BACKTRACE: '0' }),
  },
};

function readErrors(lines: string[]): ServerError[] {
  const panics = errorsMatching(lines, PANIC, ([line = '', thread, inline], at) => {
    const detail = inline ? [inline] : lines.slice(at + 1, endOfRun(lines, at + 1, /^(?!note: |stack backtrace)./));
    const end = endOfRun(lines, at + 1 + (inline ? 0 : detail.length), /^\s|^note: |^stack backtrace/);
    return {
      message: detail.join('\n'),
      line: inline ? line : `${line}: ${detail[0] ?? ''}`,
      quote: [line, ...detail].slice(0, QUOTED_LINES),
      frames: [...framesIn([line], PANIC), ...framesIn(lines.slice(at, end), FRAME)],
      span: [at, end],
      fate: thread === 'main' ? 'fatal' : undefined,
    };
  });
  // The first error with a source line is the one to show. Warnings have lines too, and the last error is only a count.
  const [compile] = errorsMatching(lines, /^error(?:\[(E\d+)\])?: (.*)/, ([, code, message], at) => {
    const frames = framesIn(lines.slice(at + 1, at + 2), FRAME);
    return frames.length > 0
      ? { type: 'compile', code, message, frames, span: [at, lines.length], fate: 'fatal' }
      : undefined;
  });
  return compile ? [compile] : panics;
}

function findUses(root: Node): StdoutUse[] {
  const prints = nodesOf(root, 'macro_invocation').flatMap((call) => {
    const macro = field(call, 'macro');
    const name = /^(?:std::)?(print(?:ln)?)$/.exec(nameOf(macro))?.[1];
    if (!macro || !name) return [];
    const newline = name === 'print' ? [replace(macro, 'println')] : undefined;
    return useAt(call, 'write', `Use e${name}! instead.`, {
      'to-stderr': [replace(macro, `e${name}`)],
      newline,
      compact: compacting(call),
    });
  });
  return [
    ...prints,
    ...writeUses(root),
    ...nodesOf(root, 'call_expression', 'scoped_identifier').flatMap((node) => loggerUse(node) ?? []),
  ];
}

/** `write!` and `writeln!`, to stdout itself or to a variable that holds it. */
function writeUses(root: Node): StdoutUse[] {
  const handles = nodesOf(root, 'let_declaration')
    .filter((node) => /\bstdout(?:\(\)|\.lock\(\))/.test(nameOf(field(node, 'value'))))
    .map((node) => nameOf(field(node, 'pattern')));
  const isBuffered = /BufWriter::new\([\w:]*stdout/.test(root.text) && !root.text.includes('.flush(');
  return nodesOf(root, 'macro_invocation').flatMap((call) => {
    const macro = field(call, 'macro');
    const [, lead = '', stream = ''] = /^(write(?:ln)?!\(\s*)([^,]{1,80}),/.exec(call.text) ?? [];
    if (!macro || !(handles.includes(stream) || /^(?:\w+::)*stdout\(\)/.test(stream))) return [];
    const start = call.startIndex + lead.length;
    const [whole] = partsOf(enclosing(call, /^expression_statement$|^block$/));
    const use = useAt(call, 'write', 'Write to std::io::stderr() instead.', {
      'to-stderr': [{ start, end: start + stream.length, text: 'std::io::stderr()' }],
      newline: macro.text === 'write' ? [replace(macro, 'writeln')] : undefined,
      flush: whole && afterWrites(whole, stream, `${stream}.flush().ok();`),
      compact: compacting(call),
    });
    return { ...use, isNeverFlushed: use.looksLikeTransport && isBuffered };
  });
}

function compacting(write: Node): TextEdit[] | undefined {
  const name = nearby(write, 'identifier', /^to_(?:string|vec|writer)_pretty$/);
  return name && [replace(name, name.text.replace('_pretty', ''))];
}

function loggerUse(node: Node): StdoutUse | undefined {
  const statement = enclosing(node, /statement$|^let_declaration$|^block$/)?.text ?? '';
  const tracing = (edit: TextEdit): StdoutUse =>
    useAt(node, 'logger', `Add ${WRITER} to this tracing subscriber.`, { 'to-stderr': [edit] });
  if (node.type === 'scoped_identifier') {
    const isTarget =
      /Target::Stdout$/.test(node.text) || (/io::stdout$/.test(node.text) && /with_writer|\.chain\(/.test(statement));
    const edit = replace(node, node.text.replace(/out$/, 'err'));
    return isTarget ? useAt(node, 'logger', `Give this logger ${edit.text}.`, { 'to-stderr': [edit] }) : undefined;
  }
  const name = nameOf(field(node, 'function'));
  if (statement.includes('with_writer')) return undefined;
  if (/^(?:tracing_subscriber::)?fmt::init$/.test(name))
    return tracing(replace(node, `tracing_subscriber::fmt()${WRITER}.init()`));
  const isBuilder = /^(?:tracing_subscriber::)?(?:fmt|fmt::layer|fmt::fmt|FmtSubscriber::builder)$/.test(name);
  return isBuilder ? tracing(insert(node.endIndex, WRITER)) : undefined;
}

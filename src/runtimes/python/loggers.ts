import type { Node } from '@vscode/tree-sitter-wasm';
import type { TextEdit } from '../../model/finding.js';
import type { StdoutUse } from '../runtime.js';
import { field, insert, listOf, nameOf, nodesOf, partsOf, replace, useAt } from '../syntax.js';
import type { Call, Module } from './module.js';

const TAKES_STREAM = /Handler$|\.setStream$|basicConfig$|Logger(?:Factory)?$|logger\.add$|Console$|tqdm$/;

export function loggerUse(call: Call): StdoutUse | undefined {
  const use = call.stream && TAKES_STREAM.test(call.name) ? givenStdout(call, call.stream) : defaultLoggerUse(call);
  const variable = call.name.endsWith('Console') ? field(call.node.parent, 'left')?.text.split('.').at(-1) : undefined;
  return use && { ...use, variable };
}

function givenStdout(call: Call, stream: Node): StdoutUse {
  const { node, name } = call;
  const keyword = /(?:Handler|basicConfig)$/.test(name) ? 'stream=' : '';
  return useAt(node, 'logger', `Give ${name.split('.').at(-1)} ${keyword}sys.stderr, in place of stdout.`, {
    'to-stderr': call.withSys(replace(stream, 'sys.stderr')),
  });
}

/** Handlers in a dictionary, as for `dictConfig`. */
export function findConfiguredLoggers(root: Node, module: Module): StdoutUse[] {
  const configured = nodesOf(root, 'string_content').filter(({ text }) => text === 'ext://sys.stdout');
  const streams = nodesOf(root, 'pair')
    .filter((pair) => /^.(?:stream|sink).$/.test(nameOf(field(pair, 'key'))))
    .flatMap((pair) => field(pair, 'value') ?? [])
    .filter((value) => module.isStdout(value));
  return [
    ...streams.map((node) =>
      useAt(node, 'logger', 'Give this handler sys.stderr.', {
        'to-stderr': [replace(node, 'sys.stderr'), ...module.importing('sys', node)],
      }),
    ),
    ...configured.map((node) =>
      useAt(node, 'logger', 'Give this handler ext://sys.stderr.', {
        'to-stderr': [replace(node, 'ext://sys.stderr')],
      }),
    ),
  ];
}

/** A file for `logging.config` names the stream in the same way, whatever its format. */
export function findLogSettings(text: string): StdoutUse[] {
  return [...text.matchAll(/(?<=^[^#;\n]{0,200})\bsys\.stdout\b/gm)].map(({ 0: stream, index }) => {
    const line = text.slice(0, index).split('\n').length;
    const edits = { 'to-stderr': [{ start: index, end: index + stream.length, text: 'sys.stderr' }] };
    const advice = 'Give this handler sys.stderr.';
    return { kind: 'logger', line, endLine: line, advice, literals: [], looksLikeTransport: false, edits };
  });
}

/** Loggers that write to stdout unless they are told otherwise. */
function defaultLoggerUse(call: Call): StdoutUse | undefined {
  const { node, name, values } = call;
  const logger = (advice: string, edits: TextEdit[] | undefined): StdoutUse =>
    useAt(node, 'logger', advice, { 'to-stderr': edits });
  if (/^structlog\.(?:Print|Write)Logger(?:Factory)?$/.test(name) && values.length === 0)
    return logger('Give this structlog factory file=sys.stderr.', call.withSys(call.adding('file=sys.stderr')));
  const factory = 'logger_factory=structlog.PrintLoggerFactory(sys.stderr)';
  if (/^structlog\.get_?[lL]ogger$/.test(name) && !node.tree.rootNode.text.includes(factory)) {
    const top = partsOf(node.tree.rootNode).findLast(({ startIndex }) => startIndex <= node.startIndex) ?? node;
    const imports = ['sys', 'structlog'].flatMap((module) => call.module.importing(module, node));
    const setUp = `structlog.configure(${factory})`;
    // The set-up is for the whole process, so it must not replace one that another module or mode has made.
    const edits = [...imports, insert(top.startIndex, `if not structlog.is_configured():\n    ${setUp}\n`)];
    return { ...logger(`Call ${setUp} before this: structlog writes to stdout by default.`, edits), isDefault: true };
  }
  if (name === 'structlog.configure' && !call.keyword('logger_factory')) {
    return logger(
      `Add ${factory} to this call.`,
      call.withSys(call.adding(factory))?.concat(call.module.importing('structlog', node)),
    );
  }
  if (name === 'rich.console.Console' && !call.keyword('stderr') && !call.keyword('file'))
    return logger('Make this Console with stderr=True.', listOf(call.adding('stderr=True')));
  if (name !== 'rich.logging.RichHandler' || call.keyword('console')) return undefined;
  const edit = call.adding('console=rich.console.Console(stderr=True)');
  return logger(
    'Give this RichHandler console=Console(stderr=True).',
    edit && [edit, ...call.module.importing('rich.console', node)],
  );
}

import { delimiter } from 'node:path';
import type { Runtime } from '../runtime.js';
import { readErrors, readStacks } from './errors.js';
import { findLogSettings } from './loggers.js';
import { findImports } from './module.js';
import { documentsOf, ownerOf, projectCommands, survey } from './packages.js';
import { findUses } from './syntax.js';

const NEWER_SYNTAX = /^(?:type \w+(?:\[.*\])? = |match .+:$|except\*|(?:async )?(?:def|class) \w+\[)/;

export const python: Runtime = {
  id: 'python',
  programs: /^(?:python[\d.]*|py|poetry|fastmcp)$/,
  readErrors,
  bugs: /^(?:Name|UnboundLocal|Type|Attribute|Index|Key|Lookup|Assertion|ZeroDivision|Recursion|NotImplemented|Overflow|Syntax|Import|ModuleNotFound)Error$|Warning$|^StopIteration$/,
  install: {
    darwin: 'brew install python',
    win32: 'winget install Python.Python.3.13',
    other: 'sudo apt install python3',
  },
  chatter: /^\S{1,500}\.py:\d+: \w{1,40}Warning: |^During handling of the above|^The above exception was/,
  kinds: {
    'never-awaited': ['RuntimeWarning'],
    'missing-module': ['ModuleNotFoundError', 'ImportError', 'PackageNotFoundError'],
    'encoding-error': ['UnicodeEncodeError', 'UnicodeDecodeError'],
    'out-of-memory': ['MemoryError'],
    'syntax-error': ['SyntaxError', 'IndentationError', 'TabError'],
    'connection-failed': ['ConnectionRefusedError', 'gaierror'],
  },
  signs: {
    'runtime-too-old': ({ type, source = '' }) => type === 'SyntaxError' && NEWER_SYNTAX.test(source),
    'lock-held': ({ type, source = '' }) => type === 'BlockingIOError' && /lock/i.test(source),
    'missing-variable': ({ type, frames, source = '' }) =>
      type === 'KeyError' &&
      (source.includes('environ') || frames.some(({ file }) => /(?:^<frozen os>|[/\\]os\.py)$/.test(file))),
    'inner-command-not-found': ({ type, frames }) =>
      type === 'FileNotFoundError' && /subprocess\.py$/.test(frames[0]?.file ?? ''),
  },
  advice: {
    'encoding-error': 'Set PYTHONUTF8=1 and PYTHONIOENCODING=utf-8 under "env" in the entry.',
    'not-utf8': 'Set PYTHONUTF8=1 and PYTHONIOENCODING=utf-8 under "env" in the entry.',
    'byte-order-mark': 'Write with the encoding utf-8, not utf-8-sig.',
    'non-finite-number': 'Send null or a string instead. json.dumps(..., allow_nan=False) shows where it comes from.',
    'child-took-stdin': 'Start the child with stdin=subprocess.DEVNULL.',
    'child-output': 'Start it with stdout=sys.stderr.',
    'log-line': 'Give the logging handler sys.stderr, as in logging.basicConfig(stream=sys.stderr).',
  },
  language: {
    sources: /\.pyw?$/,
    manifests: ['pyproject.toml', 'setup.py', 'requirements.txt'],
    interpreter: 'python3',
    projectCommands,
    documentsOf,
    utf8Variables: { PYTHONUTF8: '1', PYTHONIOENCODING: 'utf-8' },
    printToStderr: 'print(..., file=sys.stderr)',
    silenceCall: 'wrap the call in contextlib.redirect_stdout(sys.stderr)',
    flush: 'print(..., flush=True) or sys.stdout.flush()',
    ownerOf,
    syntax: { grammarOf: () => 'python', findUses, findImports },
    settings: { files: /\blog(?:ging|_?conf(?:ig)?)\w*\.(?:ini|conf|cfg|ya?ml|json|toml)$/, findUses: findLogSettings },
    instrument: (env, packageFile) => ({
      PYTHONPATH: [packageFile('src/runtimes/python/hook'), env.PYTHONPATH].filter(Boolean).join(delimiter),
    }),
    dump: { read: readStacks },
    survey,
  },
};

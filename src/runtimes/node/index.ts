import type { Runtime, ServerError } from '../runtime.js';
import { readErrors, readStacks } from './errors.js';
import { documentsOf, ownerOf, projectCommands, survey } from './packages.js';
import { findImports, findUses } from './syntax.js';

export const node: Runtime = {
  id: 'node',
  programs: /^(?:node|nodejs|bun|tsx|ts-node)$/,
  readErrors,
  bugs: /^(?:Type|Reference|Range|Syntax|Assertion)Error$/,
  chatter: /^Node\.js v\d|^\(node:\d+\)|^\(Use `node/,
  kinds: {
    'native-addon': ['ERR_DLOPEN_FAILED'],
    'uncompiled-typescript': [
      'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX',
      'ERR_INVALID_TYPESCRIPT_SYNTAX',
      'ERR_NO_TYPESCRIPT',
      'ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING',
    ],
    'esm-commonjs': ['ERR_REQUIRE_ESM', 'ERR_REQUIRE_ASYNC_MODULE', 'ERR_UNSUPPORTED_DIR_IMPORT'],
    'runtime-too-old': ['ERR_UNKNOWN_BUILTIN_MODULE'],
    'missing-module': ['ERR_PACKAGE_PATH_NOT_EXPORTED'],
    'syntax-error': ['ERR_UNKNOWN_FILE_EXTENSION'],
    'lock-held': ['ELOCKED', 'SQLITE_BUSY'],
    'connection-failed': ['UND_ERR_CONNECT_TIMEOUT'],
  },
  signs: {
    'uncompiled-typescript': (error) => isParseError(error) && /\.[cm]?tsx?$/.test(error.frames[0]?.file ?? ''),
    'syntax-error': isParseError,
  },
  advice: {
    'native-addon': 'Run `npm rebuild` on this machine, with the same Node that the client starts.',
    'out-of-memory': 'Load less at once, or raise the limit with node --max-old-space-size=4096.',
    'missing-module': "Run `npm install` in the server's folder, and check that its package.json lists that package.",
    'child-took-stdin': "Start the child with stdio: ['ignore', 2, 2].",
    'child-output': "Start it with stdio: ['ignore', 2, 2].",
    'stdin-paused':
      'Call process.stdin.resume() once the transport is connected, and do not close a readline interface on stdin.',
  },
  language: {
    sources: /\.[cm]?[jt]sx?$/,
    manifests: ['package.json'],
    interpreter: 'node',
    projectCommands,
    documentsOf,
    printToStderr: 'console.error(...)',
    silenceCall: 'set console.log = console.error before it loads',
    ownerOf,
    syntax: {
      grammarOf: (file) => (file.endsWith('.tsx') ? 'tsx' : file.endsWith('ts') ? 'typescript' : 'javascript'),
      findUses,
      findImports,
    },
    instrument: (env, packageFile) => {
      const hook = JSON.stringify(packageFile('dist/hook.cjs').replaceAll('\\', '/'));
      return { NODE_OPTIONS: [`--require ${hook}`, env.NODE_OPTIONS].filter(Boolean).join(' ') };
    },
    dump: { read: readStacks },
    survey,
  },
};

/** Node shows a line that it cannot parse with no column. JSON.parse throws the same type, from a frame of the code. */
function isParseError({ type, frames: [first] }: Pick<ServerError, 'type' | 'frames'>): boolean {
  return type === 'SyntaxError' && !first?.column;
}

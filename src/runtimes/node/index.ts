import type { Runtime } from '../runtime.js';
import { readErrors, readStacks } from './errors.js';
import { documentsOf, ownerOf, projectCommands, survey } from './packages.js';
import { findImports, findUses } from './syntax.js';

const NEWER_GLOBAL =
  /^(?:fetch|structuredClone|TransformStream|ReadableStream|AbortController|File|crypto) is not defined/;
const NEWER_METHOD = /\.(?:toSorted|findLast|replaceAll|withResolvers|groupBy|fromAsync) is not a function/;
const NEWER_BUILT_IN =
  /^(?:No such built-in module|Cannot find module 'node:|The requested module 'node:|bad option: --)/;
const MODULE_MIX_UP =
  /is not defined in ES module scope|^Cannot use .{1,30} outside a module|^Unexpected token 'export'|is a CommonJS module|^await is only valid/;

export const node: Runtime = {
  id: 'node',
  programs: /^(?:node|nodejs|bun|tsx|ts-node)$/,
  readErrors,
  bugs: /^(?:Type|Reference|Range|Syntax|Assertion)Error$/,
  chatter: /^Node\.js v\d|^\(node:\d+\)|^\(Use `node/,
  signs: {
    'native-addon': ({ code, message }) =>
      code === 'ERR_DLOPEN_FAILED' || /NODE_MODULE_VERSION|\.node['":]|Could not locate the bindings/.test(message),
    'uncompiled-typescript': ({ type, code = '', message, frames }) =>
      /TYPESCRIPT|NODE_MODULES_TYPE_STRIPPING/.test(code) ||
      (code === 'ERR_UNKNOWN_FILE_EXTENSION' && /"\.[cm]?tsx?"/.test(message)) ||
      (type === 'SyntaxError' &&
        /\.[cm]?tsx?$/.test(frames[0]?.file ?? '') &&
        !message.includes('JSON') &&
        !frames[0]?.column),
    'esm-commonjs': ({ code = '', message }) =>
      /^ERR_(?:REQUIRE_(?:ASYNC_MODULE|ESM)|UNSUPPORTED_DIR_IMPORT)$/.test(code) || MODULE_MIX_UP.test(message),
    'runtime-too-old': ({ message }) =>
      [NEWER_GLOBAL, NEWER_METHOD, NEWER_BUILT_IN, /^Unexpected token '(?:\?|\?\?=|\.|with)'/].some((sign) =>
        sign.test(message),
      ),
    'missing-file': ({ message }) => /^Cannot find module '(?:[./]|[A-Z]:\\)/.test(message),
    'missing-module': ({ code, message }) =>
      code === 'ERR_PACKAGE_PATH_NOT_EXPORTED' ||
      /^Cannot find (?:module|package)|does not provide an export named/.test(message),
    'inner-command-not-found': ({ message }) => /^spawn(?:Sync)? \S+ ENOENT/.test(message),
    'syntax-error': ({ type, code, message }) =>
      (type === 'SyntaxError' && !message.includes('JSON')) ||
      code === 'ERR_UNKNOWN_FILE_EXTENSION' ||
      message.startsWith('Transform failed'),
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

// The fixed texts of Node and its package managers.
import type { Writer } from './known-message.js';

export const NODE_MESSAGES: Writer[] = [
  {
    by: 'Node',
    runtime: 'node',
    messages: [
      {
        code: 'runtime-too-old',
        text: '^fetch is not defined',
        of: 'ReferenceError',
        sample: 'ReferenceError: fetch is not defined',
      },
      {
        code: 'runtime-too-old',
        text: '^structuredClone is not defined',
        of: 'ReferenceError',
        sample: 'ReferenceError: structuredClone is not defined',
      },
      {
        code: 'runtime-too-old',
        text: '^ReadableStream is not defined',
        of: 'ReferenceError',
        sample: 'ReferenceError: ReadableStream is not defined',
      },
      {
        code: 'runtime-too-old',
        text: '^TransformStream is not defined',
        of: 'ReferenceError',
        sample: 'ReferenceError: TransformStream is not defined',
      },
      {
        code: 'runtime-too-old',
        text: '^AbortController is not defined',
        of: 'ReferenceError',
        sample: 'ReferenceError: AbortController is not defined',
      },
      {
        code: 'runtime-too-old',
        text: '^File is not defined',
        of: 'ReferenceError',
        sample: 'ReferenceError: File is not defined',
      },
      {
        code: 'runtime-too-old',
        text: '^crypto is not defined',
        of: 'ReferenceError',
        sample: 'ReferenceError: crypto is not defined',
      },
      {
        code: 'runtime-too-old',
        text: '.toSorted is not a function',
        of: 'TypeError',
        sample: 'TypeError: [].toSorted is not a function',
      },
      {
        code: 'runtime-too-old',
        text: '.findLast is not a function',
        of: 'TypeError',
        sample: 'TypeError: [].findLast is not a function',
      },
      {
        code: 'runtime-too-old',
        text: '.replaceAll is not a function',
        of: 'TypeError',
        sample: 'TypeError: "".replaceAll is not a function',
      },
      {
        code: 'runtime-too-old',
        text: '.withResolvers is not a function',
        of: 'TypeError',
        sample: 'TypeError: Promise.withResolvers is not a function',
      },
      {
        code: 'runtime-too-old',
        text: '.groupBy is not a function',
        of: 'TypeError',
        sample: 'TypeError: Object.groupBy is not a function',
      },
      {
        code: 'runtime-too-old',
        text: "^Unexpected token '.'",
        of: 'SyntaxError',
        sample: "SyntaxError: Unexpected token '.'",
      },
      {
        code: 'runtime-too-old',
        text: "^Unexpected token '?",
        of: 'SyntaxError',
        sample: "SyntaxError: Unexpected token '?'",
      },
      { code: 'runtime-too-old', text: '^Unexpected token ?', of: 'SyntaxError', sample: 'Unexpected token ?' },
      {
        code: 'runtime-too-old',
        text: "^Unexpected token 'with'",
        of: 'SyntaxError',
        sample: "SyntaxError: Unexpected token 'with'",
      },
      {
        code: 'runtime-too-old',
        text: "^Cannot find module 'node:",
        of: 'MODULE_NOT_FOUND',
        sample: "Error: Cannot find module 'node:fs'",
      },
      {
        code: 'runtime-too-old',
        text: "^The requested module 'node:",
        of: 'SyntaxError',
        sample: "SyntaxError: The requested module 'node:fs' does not provide an export named 'glob'",
      },
      { code: 'runtime-too-old', text: '^bad option: --', sample: 'node: bad option: --env-file=x' },
      {
        code: 'esm-commonjs',
        text: 'is not defined in ES module scope',
        of: 'ReferenceError',
        sample: 'ReferenceError: require is not defined in ES module scope, you can use import instead',
      },
      {
        code: 'esm-commonjs',
        text: '^Cannot use * outside a module',
        of: 'SyntaxError',
        sample: 'SyntaxError: Cannot use import statement outside a module',
      },
      {
        code: 'esm-commonjs',
        text: "^Unexpected token 'export'",
        of: 'SyntaxError',
        sample: "SyntaxError: Unexpected token 'export'",
      },
      {
        code: 'esm-commonjs',
        text: '^await is only valid',
        of: 'SyntaxError',
        sample: 'SyntaxError: await is only valid in async functions and the top level bodies of modules',
      },
      {
        code: 'esm-commonjs',
        text: 'is a CommonJS module',
        of: 'SyntaxError',
        sample: "SyntaxError: Named export 'x' not found. The requested module './b.cjs' is a CommonJS module",
      },
      {
        code: 'uncompiled-typescript',
        text: 'Unknown file extension ".*ts"',
        of: 'ERR_UNKNOWN_FILE_EXTENSION',
        sample: 'TypeError [ERR_UNKNOWN_FILE_EXTENSION]: Unknown file extension ".ts" for /srv/a.ts',
      },
      {
        code: 'uncompiled-typescript',
        text: 'Unknown file extension ".tsx"',
        of: 'ERR_UNKNOWN_FILE_EXTENSION',
        sample: 'TypeError [ERR_UNKNOWN_FILE_EXTENSION]: Unknown file extension ".tsx" for /srv/a.tsx',
      },
      {
        code: 'missing-file',
        text: "^Cannot find module '/",
        of: 'MODULE_NOT_FOUND',
        sample: "Error: Cannot find module '/srv/a.js'",
      },
      {
        code: 'missing-file',
        text: "^Cannot find module '.",
        of: 'MODULE_NOT_FOUND',
        sample: "Error: Cannot find module './a.js'",
      },
      {
        code: 'missing-file',
        text: "^Cannot find module '*:\\",
        of: 'MODULE_NOT_FOUND',
        sample: "Error: Cannot find module 'C:\\srv\\a.js'",
      },
      {
        code: 'missing-module',
        text: "^Cannot find module '",
        of: 'MODULE_NOT_FOUND',
        sample: "Error: Cannot find module 'zod'",
      },
      {
        code: 'missing-module',
        text: "^Cannot find package '",
        of: 'MODULE_NOT_FOUND',
        sample: "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from /srv/a.mjs",
      },
      {
        code: 'missing-module',
        text: 'does not provide an export named',
        of: 'SyntaxError',
        sample: "SyntaxError: The requested module 'zod' does not provide an export named 'y'",
      },
      {
        code: 'native-addon',
        text: 'NODE_MODULE_VERSION',
        sample:
          "Error: The module '/srv/a.node' was compiled against a different Node.js version using NODE_MODULE_VERSION 115.",
      },
      {
        code: 'native-addon',
        text: "^Cannot find module '*.node'",
        of: 'MODULE_NOT_FOUND',
        sample: "Error: Cannot find module '../build/Release/a.node'",
      },
      {
        code: 'native-addon',
        text: 'Could not locate the bindings file',
        sample: 'Error: Could not locate the bindings file. Tried:',
      },
      { code: 'inner-command-not-found', text: '^spawn* ENOENT', of: 'ENOENT', sample: 'Error: spawnSync git ENOENT' },
      {
        code: 'needs-terminal',
        text: '.setRawMode is not a function',
        of: 'TypeError',
        sample: 'TypeError: process.stdin.setRawMode is not a function',
      },
      {
        code: 'out-of-memory',
        text: 'JavaScript heap out of memory',
        sample: 'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory',
      },
      { code: 'syntax-error', text: '^Transform failed with', sample: 'Error: Transform failed with 1 error:' },
    ],
  },
  {
    by: 'npm',
    runtime: 'npm',
    messages: [
      {
        code: 'package-not-found',
        text: 'could not determine executable to run',
        sample: 'npm error could not determine executable to run',
      },
      { code: 'package-not-found', text: 'Missing script: "', sample: 'npm error Missing script: "start"' },
      {
        code: 'missing-file',
        text: 'Could not read package.json',
        sample:
          "npm error enoent Could not read package.json: Error: ENOENT: no such file or directory, open '/package.json'",
      },
      {
        code: 'missing-appdata',
        text: '\\${APPDATA}',
        sample: "npm error enoent ENOENT: no such file or directory, lstat 'C:\\Apps\\${APPDATA}'",
      },
    ],
  },
  {
    by: 'pnpm',
    runtime: 'pnpm',
    messages: [
      {
        code: 'package-not-found',
        text: 'ERR_PNPM_FETCH_404',
        sample: ' ERR_PNPM_FETCH_404  GET https://registry.invalid/shop: Not Found - 404',
      },
      {
        code: 'package-not-found',
        text: 'ERR_PNPM_NO_MATCHING_VERSION',
        sample: ' ERR_PNPM_NO_MATCHING_VERSION  No matching version found for shop@9',
      },
      {
        code: 'package-not-found',
        text: 'Command "*" not found',
        sample: ' ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "start" not found',
      },
    ],
  },
  {
    by: 'Yarn',
    runtime: 'yarn',
    messages: [
      { code: 'package-not-found', text: 'Command "*" not found', sample: 'error Command "start" not found.' },
    ],
  },
];

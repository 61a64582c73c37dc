import { endOfRun, errorsMatching, framesIn } from './reading.js';
import type { Runtime } from './runtime.js';
import { field, insert, nameOf, nodesOf, useAt } from './syntax.js';

const FRAME = /^\s+at (?<name>\S+).{0,500} in (?<file>.+):line (?<line>\d+)$/;

export const dotnet: Runtime = {
  id: 'dotnet',
  programs: /^(?:dotnet|dnx)$/,
  readErrors: (lines) => [
    ...errorsMatching(lines, /^Unhandled exception\. (?:[\w.]+\.)?(\w+): (.*)/, ([, type, message], at) => {
      const end = endOfRun(lines, at + 1, /^\s/);
      return { type, message, frames: framesIn(lines.slice(at, end), FRAME), span: [at, end], fate: 'fatal' };
    }),
    ...errorsMatching(lines, /^You must install or update \.NET/, (_match, at) => ({
      type: 'framework',
      quote: lines.slice(at, at + 6).filter(Boolean),
      fate: 'fatal',
    })),
  ],
  kinds: {
    'runtime-too-old': ['framework'],
    'native-addon': ['DllNotFoundException'],
    'permission-denied': ['UnauthorizedAccessException'],
    'missing-path': ['FileNotFoundException', 'DirectoryNotFoundException'],
    'out-of-memory': ['OutOfMemoryException'],
  },
  advice: {
    'byte-order-mark': 'Write with new UTF8Encoding(false).',
    'log-line': 'Set LogToStandardErrorThreshold = LogLevel.Trace in AddConsole.',
  },
  launcher: { banner: { pattern: /^Using launch settings|^Building\.\.\./, silencer: '' } },
  language: {
    sources: /\.(?:cs|fs|dll)$/,
    manifests: ['global.json'],
    isCompiled: true,
    printToStderr: 'Console.Error.WriteLine(...)',
    flush: 'Flush()',
    ownerOf: ({ name = '' }) => (/^(?:System|Microsoft)\./.test(name) ? 'runtime' : undefined),
    syntax: {
      grammarOf: (file) => (file.endsWith('.cs') ? 'c-sharp' : ''),
      findUses: (root) =>
        nodesOf(root, 'invocation_expression').flatMap((call) => {
          const callee = field(call, 'function');
          const method = /^(?:System\.)?Console\.Write(?:Line)?$/.test(nameOf(callee))
            ? field(callee, 'name')
            : undefined;
          if (!method) return [];
          return useAt(call, 'write', `Use Console.Error.${method.text} instead.`, {
            'to-stderr': [insert(method.startIndex, 'Error.')],
          });
        }),
    },
  },
};

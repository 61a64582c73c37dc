import { endOfRun, errorsMatching, framesIn, sections } from '../reading.js';
import type { Runtime } from '../runtime.js';
import { findUses } from './syntax.js';

const FRAME = /^(?:\tfrom )?(?<file>[^\s:][^:]{0,500}):(?<line>\d+):in [`'](?:[^']{0,200}[ #.])?(?<name>[^']{0,200})/;
const RAISED =
  /^[^\s:][^:]{0,500}:\d+:in [`'][^']*': (.*) \(([\w:]+)\)$|^<internal:.*?:in [`'][^']*': (.*) \(([\w:]+)\)$/;

export const ruby: Runtime = {
  id: 'ruby',
  programs: /^(?:ruby|bundle)$/,
  readErrors: (lines) =>
    errorsMatching(lines, RAISED, ([, own, ownType, inner, innerType], at) => {
      const end = endOfRun(lines, at + 1, /^\s|^$|^Did you mean/);
      const [message, type] = [own ?? inner, ownType ?? innerType];
      const line = `${message} (${type})`;
      return { type, message, line, quote: [line], frames: framesIn(lines.slice(at, end), FRAME), span: [at, end] };
    }),
  kinds: { 'missing-module': ['LoadError', 'Bundler::GemNotFound', 'Gem::MissingSpecError'] },
  bugs: /^(?:NoMethod|Name|Type|ZeroDivision)Error$/,
  advice: { 'missing-module': "Run `bundle install` in the server's folder, and start it with `bundle exec`." },
  language: {
    sources: /\.rb$/,
    manifests: ['Gemfile'],
    interpreter: 'ruby',
    printToStderr: '$stderr.puts(...)',
    flush: '$stdout.sync = true',
    ownerOf({ file }) {
      const name = /[/\\]gems[/\\]([\w-]+?)-\d[^/\\]*[/\\]/.exec(file)?.[1];
      return name
        ? { package: name }
        : /^<internal|[/\\]lib[/\\]ruby[/\\]|[/\\]ruby[/\\]hook\.rb$/.test(file)
          ? 'runtime'
          : undefined;
    },
    syntax: { grammarOf: () => 'ruby', findUses },
    instrument(env, packageFile) {
      const hook = packageFile('src/runtimes/ruby/hook.rb');
      // RUBYOPT has no quoting.
      return /\s/.test(hook) ? {} : { RUBYOPT: [env.RUBYOPT, `-r${hook}`].filter(Boolean).join(' ') };
    },
    dump: { read: (lines) => sections(lines, /^Ruby thread$/).map((thread) => framesIn(thread, FRAME)) },
  },
};

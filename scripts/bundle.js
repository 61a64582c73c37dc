// Resolving many small modules is most of a proxy's start-up, so ours are bundled. Dependencies stay as they are.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

const common = { bundle: true, packages: 'external', platform: 'node', outdir: 'dist' };
/** What the relay loads only once its server runs, by the name that each has in dist. */
const LATER = {
  main: 'src/cli/main.ts',
  'live-analysis': 'src/proxy/live-analysis.ts',
  trace: 'src/check/facts/trace.ts',
};

/**
 * An import of a built-in loads all that it exports, and one of CommonJS starts a parser. A require does neither.
 * On Node 26, all of node:util would also open stderr, which makes the host's pipe non-blocking for its other servers.
 */
const byRequire = {
  name: 'by-require',
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:node:.*|pino|which)$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'required' } : { path, external: true },
    );
    bundler.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      // esbuild looks at each own member of a module, so a built-in's are put on the prototype.
      contents: `module.exports = ${path.startsWith('node:') ? `Object.create(require('${path}'))` : `require('${path}')`};`,
    }));
  },
};
const leftForLater = {
  name: 'left-for-later',
  setup(bundler) {
    bundler.onResolve({ filter: /\.js$/ }, ({ path, kind }) =>
      kind === 'dynamic-import' && basename(path, '.js') in LATER
        ? { path: `./${basename(path, '.js')}.mjs`, external: true }
        : undefined,
    );
  },
};
const modules = {
  ...common,
  target: 'node20',
  format: 'esm',
  outExtension: { '.js': '.mjs' },
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
};

rmSync('dist', { recursive: true, force: true });
await build({ ...modules, entryPoints: { ...LATER, api: 'src/api.ts' }, splitting: true, plugins: [byRequire] });
// A client is waiting, so all that the relay needs is one file, of CommonJS, which Node starts 5 ms sooner.
await build({
  ...common,
  entryPoints: ['src/cli.ts'],
  target: 'node20',
  format: 'cjs',
  banner: { js: "'use strict'; const ownUrl = require('node:url').pathToFileURL(__filename).href;" },
  define: { 'import.meta.url': 'ownUrl' },
  plugins: [leftForLater],
});
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
// The hook loads into whichever Node runs the server.
await build({
  ...common,
  entryPoints: ['src/runtimes/node/hook.cts'],
  target: 'node12',
  outExtension: { '.js': '.cjs' },
});
// The API's types stand alone, so two files of declarations are enough.
const types = mkdtempSync(join(tmpdir(), 'mcp-doctor-types-'));
const tsc = join(createRequire(import.meta.url).resolve('typescript/package.json'), '../bin/tsc');
execFileSync(process.execPath, [tsc, '--declaration', '--emitDeclarationOnly', '--noCheck', '--outDir', types], {
  stdio: 'inherit',
});
copyFileSync(join(types, 'api.d.ts'), 'dist/api.d.mts');
copyFileSync(join(types, 'report-types.d.ts'), 'dist/report-types.d.ts');
rmSync(types, { recursive: true });
chmodSync('dist/cli.js', 0o755);

// Bundles our code with the parts of the libraries that it uses. That keeps the install small, and a proxy's start quick.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

import { buildVendor, fromVendor, writeLicences } from './vendor.js';

const external = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies);
const options = { bundle: true, external, platform: 'node', target: 'node20', metafile: true, logLevel: 'error' };
// The main file of jsonc-parser hides its requires from a bundler.
const common = { ...options, outdir: 'dist', alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } };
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
    bundler.onResolve({ filter: /^(?:node:.*|pino)$/ }, ({ path, kind }) =>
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
  format: 'esm',
  outExtension: { '.js': '.mjs' },
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
};

rmSync('dist', { recursive: true, force: true });
const vendor = await buildVendor(options);
const main = await build({
  ...modules,
  entryPoints: { ...LATER, api: 'src/api.ts' },
  splitting: true,
  plugins: [byRequire, fromVendor],
});
// A client is waiting, so all that the relay needs is one file, of CommonJS, which Node starts 5 ms sooner.
const relay = await build({
  ...common,
  entryPoints: ['src/cli.ts'],
  format: 'cjs',
  banner: { js: "'use strict'; const ownUrl = require('node:url').pathToFileURL(__filename).href;" },
  define: { 'import.meta.url': 'ownUrl' },
  plugins: [leftForLater],
});
writeLicences([...vendor, main, relay]);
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
mkdirSync('dist/model');
copyFileSync(join(types, 'model/report-types.d.ts'), 'dist/model/report-types.d.ts');
rmSync(types, { recursive: true });
chmodSync('dist/cli.js', 0o755);

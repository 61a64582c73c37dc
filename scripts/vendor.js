// The libraries that load at their first use, the data files of libraries, and the licences of all that is bundled.
import { copyFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Each becomes one file in dist/vendor. The names in a group share their code. */
const GROUPS = {
  ajv: ['ajv', 'ajv/dist/2019', 'ajv/dist/2020', 'ajv-formats'],
  yaml: ['yaml'],
  sampler: ['openapi-sampler'],
  tabtab: ['@pnpm/tabtab'],
  'tree-sitter': ['@vscode/tree-sitter-wasm'],
};
const GRAMMARS = ['bash', 'c-sharp', 'go', 'java', 'javascript', 'php', 'python', 'ruby', 'rust', 'tsx', 'typescript'];
const TREE_SITTER = 'node_modules/@vscode/tree-sitter-wasm';

/** Puts the bundled copies in place of src/text/dependency.ts. */
export const fromVendor = {
  name: 'from-vendor',
  setup(bundler) {
    const files = Object.entries(GROUPS).flatMap(([group, names]) =>
      names.map((name) => [name, `./vendor/${group}.cjs`]),
    );
    bundler.onLoad({ filter: /[/\\]text[/\\]dependency\.ts$/ }, () => ({
      contents: `const FILES = ${JSON.stringify(Object.fromEntries(files))};
        export const loadDependency = (name) => require(FILES[name])[name]();
        export const dependencyFile = (name) => require.resolve('./vendor/' + name.split('/').at(-1));`,
    }));
  },
};

export async function buildVendor(options) {
  const results = await Promise.all(
    Object.entries(GROUPS).map(([group, names]) => {
      const contents = names.map((name) => `exports['${name}'] = () => require('${name}');`).join('\n');
      const output = { outfile: `dist/vendor/${group}.cjs`, format: 'cjs', minifyWhitespace: true };
      return build({ ...options, ...output, stdin: { contents, resolveDir: '.' } });
    }),
  );
  for (const name of ['tree-sitter', ...GRAMMARS.map((grammar) => `tree-sitter-${grammar}`)])
    copyFileSync(`${TREE_SITTER}/wasm/${name}.wasm`, `dist/vendor/${name}.wasm`);
  copyFileSync(`${TREE_SITTER}/cgmanifest.json`, 'dist/vendor/grammar-sources.json');
  cpSync('node_modules/@pnpm/tabtab/lib/templates', 'dist/vendor/templates', { recursive: true });
  return results;
}

export function writeLicences(results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice)/i.test(file));
    return [
      `## ${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(join(folder, file), 'utf8').trim()),
    ].join('\n\n');
  });
  writeFileSync(
    'dist/THIRD-PARTY-LICENSES.md',
    `# The libraries that are bundled in this folder\n\n${notices.join('\n\n')}\n`,
  );
}

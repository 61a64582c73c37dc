// Puts a seeded sample of small mistakes into diagnose, fix and hosts, one at a time, and counts those that a test catches.
// Stryker would first instrument every mutant, and cannot follow one into the built program that most tests start.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { shuffled } from './accuracy/random.js';

const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, count: { type: 'string', default: '40' } },
});
/** The tests of each folder that are likeliest to catch a mistake run first. */
const FOLDERS = {
  diagnose: ['test/diagnose', 'test/runtimes', 'test/logs'],
  fix: ['test/fix'],
  hosts: ['test/hosts', 'test/logs', 'test/cli/status'],
};
const SWAPS = { '&&': '||', '||': '&&', '===': '!==', '!==': '===', '<': '>=', '>': '<=', '<=': '>', '>=': '<' };
const GOAL = 0.85;

const require = createRequire(import.meta.url);
const { Language, Parser } = require('@vscode/tree-sitter-wasm');
await Parser.init();
const parser = new Parser().setLanguage(
  await Language.load(require.resolve('@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm')),
);

function mutantsOf(file) {
  const { rootNode } = parser.parse(readFileSync(file, 'utf8'));
  const at = (node, text) => ({
    file,
    line: node.startPosition.row + 1,
    start: node.startIndex,
    end: node.endIndex,
    was: node.text,
    text,
  });
  const operators = rootNode.descendantsOfType('binary_expression').map((node) => node.childForFieldName('operator'));
  const negations = rootNode.descendantsOfType('unary_expression').filter(({ text }) => text.startsWith('!'));
  return [
    ...operators.flatMap((node) => (SWAPS[node.text] ? [at(node, SWAPS[node.text])] : [])),
    ...negations.map((node) => at(node.firstChild, '')),
    ...rootNode.descendantsOfType('if_statement').map((node) => at(node.childForFieldName('condition'), '(false)')),
  ];
}

const files = Object.keys(FOLDERS).flatMap((folder) =>
  readdirSync(join('src', folder), { recursive: true }).flatMap((name) =>
    name.endsWith('.ts') ? [join('src', folder, name)] : [],
  ),
);
const sample = shuffled(files.sort().flatMap(mutantsOf), values.seed).slice(0, Number(values.count));

// The mistakes go into a copy, so that an interrupted run leaves none behind.
const copy = mkdtempSync(join(tmpdir(), 'mcp-doctor-mutants-'));
for (const name of readdirSync('.').filter((one) => !one.startsWith('.') && one !== 'node_modules'))
  cpSync(name, join(copy, name), { recursive: true });
for (const name of ['node_modules', '.venv']) symlinkSync(resolve(name), join(copy, name));
const passes = (...command) =>
  spawnSync(command[0], command.slice(1), { cwd: copy, stdio: 'ignore', env: { ...process.env, CI: '1' } }).status ===
  0;
const vitest = (...args) => passes('npx', 'vitest', 'run', '--bail=1', ...args);
if (!passes('npm', 'run', 'build') || !vitest('--project=main'))
  throw new Error('The tests fail with no mistake put in.');

let killed = 0;
for (const { file, line, start, end, was, text } of sample) {
  const source = readFileSync(join(copy, file), 'utf8');
  writeFileSync(join(copy, file), source.slice(0, start) + text + source.slice(end));
  const near = FOLDERS[file.split('/')[1]];
  const survives = passes('npm', 'run', 'build') && vitest('--project=main', ...near) && vitest('--project=main');
  writeFileSync(join(copy, file), source);
  if (!survives) killed++;
  console.log(
    `${survives ? 'SURVIVED' : 'killed  '} ${file}:${line}  ${was.replace(/\s+/g, ' ').slice(0, 60)} -> ${text}`,
  );
}
rmSync(copy, { recursive: true });
console.log(`${killed} of ${sample.length} killed, with seed ${values.seed}.`);
process.exitCode = killed >= GOAL * sample.length ? 0 : 1;

import { readdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { read } from './support/run.js';

const PURE = ['text', 'wire', 'model', 'conformance', 'record', 'runtimes', 'hosts', 'diagnose', 'logs', 'render'];
/** A subfolder that touches the disk has a layer of its own. */
const LAYERS = [
  ...PURE,
  'platform',
  'record/files',
  'check/facts',
  'proxy',
  'check',
  'hosts/config',
  'logs/files',
  'fix',
  'demo',
  'cli',
];

function layerOf(path) {
  const [folder, inner] = relative('src', path).split(sep);
  return LAYERS.includes(`${folder}/${inner}`) ? `${folder}/${inner}` : folder;
}

/** The hooks are .cts and .py files, and run inside the server. */
const FILES = readdirSync('src', { recursive: true }).flatMap((name) =>
  name.endsWith('.ts') ? [join('src', name)] : [],
);

function filesOf(layer) {
  return FILES.filter((file) => layerOf(file) === layer);
}

function importsOf(layer) {
  return filesOf(layer).flatMap((file) =>
    Array.from(read(file).matchAll(/(?:from |import\()'([^']+)'/g), ([, name]) =>
      name.startsWith('.') ? layerOf(join(dirname(file), name)) : name,
    ),
  );
}

test('every folder has a layer', () => {
  expect(readdirSync('src').filter((name) => !LAYERS.includes(name))).toEqual(['api.ts', 'cli.ts']);
});

test.for(LAYERS)('%s imports only from the layers before it', (folder) => {
  expect(importsOf(folder).filter((name) => LAYERS.indexOf(name) > LAYERS.indexOf(folder))).toEqual([]);
});

test.for(PURE)('%s touches no process or file', (folder) => {
  const harmless = /^node:(?:buffer|path|url|querystring|module|vm)$/;
  expect(importsOf(folder).filter((name) => name.startsWith('node:') && !harmless.test(name))).toEqual([]);
  const code = filesOf(folder).map((file) => read(file).replace(/(['`/]).*\1|\/\/.*/g, ''));
  expect(code.join('\n').match(/\bprocess\.(?:env|std|cwd|exit)\w*/g)).toBeNull();
});

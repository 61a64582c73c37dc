import { dirname, join } from 'node:path';
import type { Frame, Installation, ProjectCommands } from '../../model/events.js';
import { textAt, valueAt } from '../../wire/message.js';
import type { Disk, ServerError, SurveyInput } from '../runtime.js';
import { isOlder, lowestOf } from '../versions.js';

const IN_PACKAGE = /^(.*node_modules[/\\]((?:@[^/\\]+[/\\])?[^/\\]+))/;

const MAX_DEPENDENCIES = 1000;

export function ownerOf({ file }: Frame): { package: string } | 'runtime' | undefined {
  const name = IN_PACKAGE.exec(file)?.[2];
  if (/^(?:node:|internal\/|<|\[|ext:)|[/\\]dist[/\\]hook\.cjs$/.test(file) || name === '.bin') return 'runtime';
  return name ? { package: name } : undefined;
}

export function projectCommands(folder: string, disk: Disk): ProjectCommands {
  const manifest = readJson(join(folder, 'package.json'), disk);
  const has = (file: string): boolean => disk.realPath(join(folder, file)) !== undefined;
  const manager = has('pnpm-lock.yaml')
    ? 'pnpm'
    : has('yarn.lock')
      ? 'yarn'
      : has('bun.lock') || has('bun.lockb')
        ? 'bun'
        : 'npm';
  const names = ['dependencies', 'devDependencies'].flatMap((key) => Object.keys(valueAt(manifest, key) ?? {}));
  const isInstalled = (name: string): boolean =>
    installedManifest(name, join(folder, 'package.json'), disk) !== undefined;
  return {
    build: textAt(manifest, 'scripts', 'build') ? [manager, 'run', 'build'] : undefined,
    install: names.every(isInstalled) ? undefined : [manager, 'install'],
    removes: names.every(isInstalled) ? undefined : undeclaredIn(folder, disk),
  };
}

/** The packages at the top of node_modules to which no declared dependency leads. An install prunes those. */
function undeclaredIn(folder: string, disk: Disk): string[] {
  const modules = join(folder, 'node_modules');
  const namesIn = (place: string): string[] =>
    disk
      .list(place)
      .flatMap((name) =>
        name.startsWith('@')
          ? disk.list(join(place, name)).map((inner) => `${name}/${inner}`)
          : name.startsWith('.')
            ? []
            : name,
      );
  const declaredBy = (root: string, keys: string[]): string[] => {
    const manifest = readJson(join(root, 'package.json'), disk);
    return keys.flatMap((key) => Object.keys(valueAt(manifest, key) ?? {}));
  };
  const usual = ['dependencies', 'optionalDependencies', 'peerDependencies'];
  const needed = new Set(declaredBy(folder, [...usual, 'devDependencies']));
  for (const name of needed) {
    const nested = join(modules, name, 'node_modules');
    const roots = [join(modules, name), ...namesIn(nested).map((inner) => join(nested, inner))];
    for (const next of roots.flatMap((root) => declaredBy(root, usual))) needed.add(next);
  }
  return namesIn(modules).filter((name) => !needed.has(name));
}

export function documentsOf({ script = '', disk }: SurveyInput): string[] {
  const folder = ancestors(script).find((one) => textAt(readJson(join(one, 'package.json'), disk), 'name'));
  return folder ? ['server.json', 'manifest.json', 'README.md', 'readme.md'].map((name) => join(folder, name)) : [];
}

export function survey(input: SurveyInput): Installation {
  const { script, error, disk } = input;
  const named = [...(error?.message.matchAll(/(?:imported from |')((?:\/|[A-Z]:\\)[^'\n]+)/g) ?? [])].map(
    ([, path = '']) => path,
  );
  const files = [
    ...(script ? [script] : []),
    ...(error?.frames ?? []).map(({ file }) => file).reverse(),
    ...named.reverse(),
  ];
  const manifests = files.flatMap((file) => manifestAbove(file, disk) ?? []);
  // Many packages declare no version themselves, and their dependencies do.
  const declaring = [...manifests, ...(script ? dependenciesOf(script, disk) : [])].filter((manifest) =>
    textAt(manifest, 'engines', 'node'),
  );
  const needs = declaring.map((manifest) => textAt(manifest, 'engines', 'node') ?? '');
  const has =
    needs.length > 0
      ? input.versionOf(
          /(?:^|[/\\])node(?:\.exe)?$/.test(input.command[0] ?? '') ? (input.command[0] as string) : 'node',
        )
      : undefined;
  const unmet = has ? needs.find((range) => isOlder(has, range)) : undefined;
  const isScriptOurs = script !== undefined && !IN_PACKAGE.test(script) && /\.[cm]?[jt]s$/.test(script);
  return {
    package: isScriptOurs ? undefined : files.map((file) => IN_PACKAGE.exec(file)?.[2]).find(Boolean),
    tooOld:
      unmet && has
        ? { runtime: 'Node', needs: unmet, has, by: textAt(declaring[needs.indexOf(unmet)], 'name') }
        : undefined,
    moved: error && findMoved(error, files, disk),
  };
}

/** The manifests of all that a script's package depends on, the nearest first. */
function dependenciesOf(script: string, disk: Disk): unknown[] {
  const found = new Map([[script, manifestAbove(script, disk)]]);
  for (const [file, manifest] of found)
    for (const name of Object.keys(valueAt(manifest, 'dependencies') ?? {})) {
      const path = ancestors(file)
        .map((folder) => join(folder, 'node_modules', name, 'package.json'))
        .find((one) => disk.realPath(one));
      const real = path && disk.realPath(path);
      if (real && !found.has(real) && found.size < MAX_DEPENDENCIES) found.set(real, readJson(real, disk));
    }
  return [...found.values()];
}

/** A dependency whose range has no upper bound, and whose newer major version lacks a name. */
function findMoved(error: ServerError, files: string[], disk: Disk): Installation['moved'] {
  const specifier =
    /requested module '([^']+)'|Package subpath .* in (\S+)|Cannot find module '([^']+)'/
      .exec(error.message)
      ?.slice(1)
      .find(Boolean) ?? moduleCalledIn(error, disk);
  const name = specifier && (IN_PACKAGE.exec(specifier)?.[2] ?? /^(?:@[^/]+\/)?[^/]+/.exec(specifier)?.[0]);
  for (const file of name ? files : []) {
    const manifest = manifestAbove(file, disk);
    const range = textAt(manifest, 'dependencies', name as string);
    const installed = range && textAt(installedManifest(name as string, file, disk), 'version');
    const major = Number.parseInt(installed || '0', 10);
    const floor = Number.parseInt(lowestOf(range ?? '') ?? '0', 10);
    if (installed && major > Math.max(floor, 1 - Math.sign(floor)))
      return { name: name as string, installed, pin: `${name}@${major - 1}`, neededBy: textAt(manifest, 'name') };
  }
  return undefined;
}

/** The module that `z` came from, for `z.string(...).ip is not a function`. */
function moduleCalledIn({ message, frames }: ServerError, disk: Disk): string | undefined {
  const name = /^(?:\(0 ?, )?(\w+)\S{0,200} is not a (?:function|constructor)/.exec(message)?.[1];
  const imported = new RegExp(
    `\\b(?:import|const|var|let)\\b[^;'"=]{0,500}?\\b${name}\\b[^;'"]{0,500}?(?:from ?|require\\()['"]([^'"]+)`,
  );
  return name && imported.exec(disk.read(frames[0]?.file ?? '') ?? '')?.[1];
}

function installedManifest(name: string, from: string, disk: Disk): unknown {
  return ancestors(from)
    .map((folder) => readJson(join(folder, 'node_modules', name, 'package.json'), disk))
    .find(Boolean);
}

function manifestAbove(file: string, disk: Disk): unknown {
  return ancestors(file)
    .map((folder) => readJson(join(folder, 'package.json'), disk))
    .find((manifest) => textAt(manifest, 'name') ?? textAt(manifest, 'engines', 'node'));
}

function ancestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path || parent === '.' ? [] : [parent, ...ancestors(parent)];
}

function readJson(path: string, disk: Disk): unknown {
  try {
    return JSON.parse(disk.read(path) ?? '');
  } catch {
    return undefined;
  }
}

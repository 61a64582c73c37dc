import { basename, join } from 'node:path';
import { isWithin } from '../../hosts/common.js';
import { languageOf } from '../../runtimes/index.js';
import { languageOfSource, withTree } from './parser.js';
import type { SourceFile } from './project.js';
import { isBuilt, type Project } from './project.js';

const MAX_FILES = 500;
const TEST_FILE = /[/\\](?:examples?|bench\w*)[/\\]|[._-](?:test|spec)s?\.|[/\\]test_|Tests?\.\w+$|[/\\]build\.rs$/;

export function isTestFile(path: string, { cwd }: Project): boolean {
  return TEST_FILE.test(isWithin(path, cwd) ? path.slice(cwd.length) : `/${basename(path)}`);
}

/** The entry point and what it imports. Where imports cannot be followed, all files of the server's language. */
export async function serverFiles(project: Project, started: string[]): Promise<SourceFile[]> {
  const entry = [...moduleFiles(project), project.script, ...started]
    .flatMap((path) => [sourceOfBuilt(path, project), path])
    .flatMap((path) => fileAt(path, project))
    .find((file) => languageOfSource(file)?.language?.syntax?.findImports);
  if (!entry) {
    const language = languageOf(project.command);
    const isServer = (file: SourceFile): boolean =>
      !isTestFile(file.path, project) &&
      !/[/\\]scripts?[/\\]/.test(file.path.slice(project.cwd.length)) &&
      // A script in Python or Node beside a binary is a program of its own, such as its launcher.
      (language ? languageOfSource(file) === language : !languageOfSource(file)?.language?.syntax?.findImports);
    return project.files().filter(isServer);
  }
  // A console script lies in its environment, so its imports are looked for in the project around that.
  const isConsoleScript = project.disk.realPath(join(entry.path, '../../pyvenv.cfg')) !== undefined;
  const anchor = isConsoleScript ? join(entry.path, '../../../src/__main__.py') : entry.path;
  const files = new Map([[entry.path, entry]]);
  for (const file of files.values())
    for (const next of await importedBy(file, anchor, project))
      if (files.size < MAX_FILES && !files.has(next.path)) files.set(next.path, next);
  return [...files.values()];
}

export async function importedBy(file: SourceFile, entry: string, project: Project): Promise<SourceFile[]> {
  const findImports = languageOfSource(file)?.language?.syntax?.findImports;
  const paths = (await withTree(file, (root) => findImports?.(root, file.path, entry))) ?? [];
  return paths.flatMap((path) => fileAt(path, project));
}

function fileAt(path: string | undefined, project: Project): SourceFile[] {
  const text = path && !project.packageOf(path) ? project.read(path) : undefined;
  return path && text !== undefined ? [{ path, text }] : [];
}

/** The TypeScript file that a built one mirrors, as src/index.ts for dist/index.js. */
function sourceOfBuilt(path: string | undefined, project: Project): string | undefined {
  const inner = path && isBuilt(path) ? /.*[/\\](?:dist|build|out)([/\\].*)js$/.exec(path)?.[1] : undefined;
  const sources = inner ? project.files().filter((file) => file.path.endsWith(`${inner}ts`)) : [];
  return sources[0]?.path;
}

/** Where the module of `python -m` may be. The hooks learn of no file for it. */
function moduleFiles({ command, cwd }: Project): string[] {
  const at = command.findIndex((word, before) => /python[\d.]*(?:\.exe)?$/.test(word) && command[before + 1] === '-m');
  const parts = at === -1 ? undefined : command[at + 2]?.split('.');
  const paths = parts ? [join(cwd, ...parts), join(cwd, 'src', ...parts)] : [];
  return paths.flatMap((path) => [`${path}.py`, join(path, '__main__.py')]);
}

import { basename, dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { languageOfFile, launcherOf, RUNTIMES, runtimesOf } from '../../runtimes/index.js';
import type { Disk } from '../../runtimes/runtime.js';
import { MIB } from '../../text/format.js';

export interface SourceFile {
  path: string;
  text: string;
}

/** Languages that we can only search for text. */
const OTHER_SOURCE = /\.(?:fs|rb|swift|c|cc|cpp|h|hpp|ps1|cmd|bat|lua|pl|ex|dart|zig)$/;
const SKIPPED_FOLDER = /^(?:\.|(?:node_modules|site-packages|venv|__pycache__|target|vendor|obj|tests?|__tests__)$)/;
const BUILD_FOLDER = /^(?:dist|build|out|bin|classes)$/;
/** These folders hold many programs, and so are no one's project. */
const SHARED_FOLDER =
  /^(?:[A-Z]:)?[/\\]?$|^\/(?:usr|s?bin|nix|snap)(?:\/|$)|^(?:\/opt|\/tmp|\/root|(?:[A-Z]:)?[/\\](?:home|Users)(?:[/\\][^/\\]+)?)$/;
/** npm makes each file in .bin a link into its package. pnpm, and npm on Windows, write a script instead. */
const SHIM = /[/\\]node_modules[/\\]\.bin[/\\]/;
const MANIFESTS = RUNTIMES.flatMap(({ language }) => language?.manifests ?? []);
const FOLDERS_UP = 4;
const MAX_TOTAL_BYTES = 16 * MIB;
const MAX_ENTRIES = 5000;

/** The source that belongs to the user, as far as a server's command leads to it. */
export class Project {
  /** The source file that the command runs, with links followed. */
  readonly script: string | undefined;
  /** The words of the command that are paths. */
  private readonly named: string[];
  private readonly texts = new Map<string, string | undefined>();
  private found: SourceFile[] | undefined;

  /** `program` is the full path of the command's first word, if that is known. */
  constructor(
    readonly command: string[],
    readonly cwd: string,
    readonly disk: Disk,
    program?: string,
  ) {
    // What follows the name of a package to fetch is that server's own input.
    const words = this.isFetched ? [] : [program ?? command[0] ?? '', ...command.slice(1)];
    const isRuntime = (word: string): boolean =>
      runtimesOf([word]).some(({ programs }) => programs.test(basename(word)));
    const paths = words.map((word, at) =>
      at === 0 && isRuntime(word) ? undefined : disk.realPath(resolve(cwd, word)),
    );
    this.script = paths.find((path) => path !== undefined && this.read(path) !== undefined);
    // A folder that follows `python -m MODULE` is that module's input, and holds none of its source.
    this.named = (words.includes('-m') ? paths.slice(0, words.indexOf('-m')) : paths).filter(
      (path) => path !== undefined,
    );
  }

  /** Whether the server's code is in a package, a launcher's cache, a bundle, or a binary with no source beside it. */
  get isForeign(): boolean {
    if (this.isFetched || (this.script && this.isInstalled(this.script))) return true;
    if (this.script) return this.files().every(({ text }) => isMinified(text));
    return this.disk.realPath(this.cwd) !== undefined && this.files().length === 0;
  }

  /** A server's output names the files that we show, so only source code is ever read. */
  read(path: string): string | undefined {
    if (!this.texts.has(path)) {
      const text = isSource(path) || extname(path) === '' ? this.disk.read(path) : undefined;
      this.texts.set(path, text && text.length <= MIB && (isSource(path) || text.startsWith('#!')) ? text : undefined);
    }
    return this.texts.get(path);
  }

  packageOf(file: string): string | undefined {
    const owners = RUNTIMES.map(({ language }) => language?.ownerOf?.({ file, line: 1 }, this.disk));
    return owners.find((owner) => typeof owner === 'object')?.package;
  }

  /** The source files, likeliest first: the script, then the folders around it, and build output last. */
  files(): SourceFile[] {
    if (this.found) return this.found;
    const paths = this.walk(this.roots()).sort((a, b) => Number(isBuilt(a)) - Number(isBuilt(b)));
    const first = this.script && !isBuilt(this.script) ? [this.script] : [];
    let bytes = 0;
    this.found = [...new Set([...first, ...paths, ...(this.script ? [this.script] : [])])].flatMap((path) => {
      const text = bytes > MAX_TOTAL_BYTES || this.isInstalled(path) ? undefined : this.read(path);
      bytes += text?.length ?? 0;
      return text === undefined ? [] : [{ path, text }];
    });
    this.found = this.found.filter((file, _at, all) => !languageOfFile(file.path)?.isShell || this.mayRun(file, all));
    return this.found;
  }

  /** The file whose path ends as this one does, for a frame that was compiled elsewhere or gives less than a path. */
  endingLike(path: string, leastParts: number): string | undefined {
    const parts = path.split(/[/\\]/);
    const files = this.files().map((file) => file.path);
    const endings = parts
      .slice(0, Math.max(1, parts.length - leastParts + 1))
      .map((_, at) => `/${parts.slice(at).join('/')}`);
    return endings.map((ending) => files.find((file) => file.replaceAll('\\', '/').endsWith(ending))).find(Boolean);
  }

  /** A shell script that nothing names, such as a manual test, never ran. */
  private mayRun({ path }: SourceFile, all: SourceFile[]): boolean {
    const callers = ['package.json', 'Makefile'].map((name) => this.disk.read(join(this.cwd, name)) ?? '');
    const texts = [...this.command, ...callers, ...all.flatMap((other) => (other.path === path ? [] : [other.text]))];
    return path === this.script || texts.some((text) => text.includes(basename(path)));
  }

  private get isFetched(): boolean {
    return launcherOf(this.command)?.launcher?.fetches?.(this.command) ?? false;
  }

  private isInstalled(path: string): boolean {
    return SHIM.test(path) || this.packageOf(path) !== undefined;
  }

  /** The folders that hold the source. */
  roots(): string[] {
    const { script, command, cwd, named } = this;
    if (this.isFetched || (script && this.isInstalled(script))) return [];
    const isBinary = !script && runtimesOf(command.slice(0, 1)).length === 0;
    // The other words of a binary's command are its input.
    const starts = script
      ? [script]
      : isBinary
        ? named.slice(0, Number(/[/\\]/.test(command[0] ?? '') || isAbsolute(named[0] ?? '')))
        : named;
    const roots = starts.map((path) => this.rootOf(this.disk.list(path).length > 0 ? path : dirname(path)));
    const usesCwd = starts.length === 0 ? !isBinary : starts.some((path) => path.startsWith(cwd));
    return [...roots, ...(usesCwd ? [cwd] : [])].filter((folder) => !SHARED_FOLDER.test(folder));
  }

  private rootOf(folder: string): string {
    const above = Array.from({ length: FOLDERS_UP }, (_, up) => resolve(folder, '../'.repeat(up)));
    const hasManifest = (place: string): boolean => MANIFESTS.some((name) => this.disk.realPath(join(place, name)));
    const isOwnBuild =
      BUILD_FOLDER.test(basename(folder)) && folder !== this.cwd && !/^\.|^go$/.test(basename(dirname(folder)));
    return (
      above.find((place) => !SHARED_FOLDER.test(place) && hasManifest(place)) ?? (isOwnBuild ? dirname(folder) : folder)
    );
  }

  private walk(roots: string[]): string[] {
    const folders = new Set(roots);
    const files: string[] = [];
    let entriesSeen = 0;
    for (const folder of folders) {
      const names = this.disk.list(folder);
      for (const name of names.includes('pyvenv.cfg') ? [] : names) {
        if (++entriesSeen > MAX_ENTRIES) return files;
        if (isSource(name)) files.push(join(folder, name));
        else if (!SKIPPED_FOLDER.test(name)) folders.add(join(folder, name));
      }
    }
    return files;
  }
}

/** A long line with few statements is only data, such as an embedded image. */
export function isMinified(text: string, line = 1): boolean {
  return text
    .split('\n', line + 5)
    .slice(line - 1)
    .some((one) => one.length > 2000 && one.split(/[;{(]|=>/, 50).length === 50);
}

export function isBuilt(path: string): boolean {
  return /[/\\](?:dist|build|out)[/\\](?:[^/\\]+[/\\]){0,3}[^/\\]+\.[cm]?js$/.test(path);
}

export function isSkippedFolder(name: string): boolean {
  return SKIPPED_FOLDER.test(name);
}

export function isSource(path: string): boolean {
  return (languageOfFile(path) !== undefined && !/\.(?:jar|dll|d\.ts)$/.test(path)) || OTHER_SOURCE.test(path);
}

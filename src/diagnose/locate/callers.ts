import { basename } from 'node:path';
import type { Node } from '@vscode/tree-sitter-wasm';
import type { Frame } from '../../model/events.js';
import { languageOfFile } from '../../runtimes/index.js';
import type { Body, CodeScope } from '../../runtimes/scopes.js';
import { definitionsIn, mentionsOf, scopeAt } from '../../runtimes/scopes.js';
import { withTree } from './parser.js';
import type { SourceFile } from './project.js';
import { isBuilt, isMinified, type Project } from './project.js';
import { importedBy, isTestFile, serverFiles } from './server-files.js';
import type { FileUse } from './uses.js';

type Mention = CodeScope & { file: string };

/** `unknown` is a function that nothing is seen to call. */
export type Reach = 'serving' | 'elsewhere' | 'unknown';

const LOGS = /^_?(?:log|write|emit|print|output)|[a-z]Log|_log/;
const CALLS_FOLLOWED = 6;
const MAX_FILES_SEARCHED = 40;

/** Follows calls by name through a project, to tell the server's code from that of its other commands. */
export class Callers {
  private readonly mentions = new Map<string, Promise<Mention[]>>();
  private bodies: Promise<Map<string, Body[]>> | undefined;
  private files: Promise<SourceFile[]> | undefined;

  /** `started` are the files that the hooks saw being run. */
  constructor(
    private readonly project: Project,
    private readonly started: string[] = [],
  ) {}

  serverFiles(): Promise<SourceFile[]> {
    this.files ??= serverFiles(this.project, this.started);
    return this.files;
  }

  /** Whether a use in one of the server's files can run while it serves. */
  async reachOf(use: FileUse): Promise<Reach> {
    const scope = await this.scopeOf(use);
    // A write just before an exit is a command's result, or a server's last words.
    if (scope?.untilExit) return 'elsewhere';
    return scope ? this.reach(scope, new Set()) : 'serving';
  }

  /** How many places call the function that has this use. */
  async usersOf(use: FileUse): Promise<number> {
    const owner = (await this.scopeOf(use))?.owner;
    return owner ? (await this.mentionsOf(owner)).length : 0;
  }

  /** Whether two writes are branches of one logging function. */
  async areTwins(one: FileUse, other: FileUse): Promise<boolean> {
    const [mine, theirs] = await Promise.all([one, other].map((use) => this.scopeOf(use)));
    return mine?.ownerAt !== undefined && mine.ownerAt === theirs?.ownerAt && LOGS.test(mine.owner ?? '');
  }

  /** The place where this write is someone's output: another program, another command, or code that captures it. */
  async otherUseOf(use: FileUse): Promise<Frame | undefined> {
    const scope = use.kind === 'write' || use.kind === 'child' ? await this.scopeOf(use) : undefined;
    const first = use.variable ?? scope?.owner;
    const names = new Set(first ? [first] : []);
    for (const name of names) {
      if (name === 'main' || (await this.serves({ names: [name], serves: false }))) continue;
      for (const mention of await this.mentionsOf(name)) {
        // A function of the same name in another language is another function.
        if (languageOfFile(mention.file) !== languageOfFile(use.file)) continue;
        if (
          mention.isCaptured ||
          (await this.isOtherCommand(mention)) ||
          (await this.isOtherProgram(mention, use.file))
        )
          return mention;
        // A write with no string literal prints whatever its callers pass, so those callers are followed too.
        if (mention.owner && use.literals.length === 0 && names.size < MAX_FILES_SEARCHED) names.add(mention.owner);
      }
    }
    return undefined;
  }

  private async reach(scope: Mention, seen: Set<string>): Promise<Reach> {
    const { owner } = scope;
    if (scope.isCaptured || !(await this.isServerFile(scope.file)) || (await this.isOtherMode(scope)))
      return 'elsewhere';
    if ((scope.untilExit && !(await this.serves(scope.untilExit))) || (await this.isOtherMain(scope)))
      return 'elsewhere';
    if (!owner || scope.isRegistered || (await this.serves({ names: [owner], serves: false }))) return 'serving';
    if (seen.has(owner)) return 'elsewhere';
    seen.add(owner);
    const reaches = new Set<Reach>();
    for (const mention of await this.mentionsOf(owner)) {
      reaches.add(await this.reach(mention, seen));
      if (reaches.has('serving')) return 'serving';
    }
    if (reaches.size === 0) return owner === 'main' || owner === 'init' ? 'serving' : 'unknown';
    return reaches.has('unknown') ? 'unknown' : 'elsewhere';
  }

  private isOtherCommand(scope: Mention): Promise<boolean> {
    return this.isOtherMode({ ...scope, branches: scope.branches.filter(({ isByCommandLine }) => isByCommandLine) });
  }

  /** Whether the mention is in a branch that never runs together with serving on stdio. */
  private async isOtherMode({ branches }: Mention): Promise<boolean> {
    for (const { body, isFinal, isForHttp, rivals } of branches) {
      const servesStdio = !isForHttp && (await this.serves(body));
      if (!servesStdio && (isFinal || (rivals && (await this.serves(rivals))))) return true;
    }
    return false;
  }

  /** A module of the server may be a program of its own too. */
  private async isOtherMain({ main, file }: Mention): Promise<boolean> {
    const [entry] = await this.serverFiles();
    return main !== undefined && file !== entry?.path && !(await this.serves(main));
  }

  /** A file that the server never loads, and that imports the one with the write. */
  private async isOtherProgram({ file, owner, isRegistered }: Mention, writer: string): Promise<boolean> {
    if ((await this.isServerFile(file)) || !(await this.isServerFile(writer))) return false;
    // A function that nothing calls is no program.
    if (owner && owner !== 'main' && !isRegistered && (await this.mentionsOf(owner)).length === 0) return false;
    const imported = await importedBy({ path: file, text: this.project.read(file) ?? '' }, file, this.project);
    return imported.some(
      ({ path }) => path === writer || basename(path).startsWith('index.') || basename(path) === '__init__.py',
    );
  }

  private async isServerFile(file: string): Promise<boolean> {
    return (await this.serverFiles()).some(({ path }) => path === file);
  }

  private async serves(body: Body): Promise<boolean> {
    this.bodies ??= this.readBodies();
    const defined = await this.bodies;
    let bodies = [body];
    const seen = new Set<string>();
    for (let depth = 0; depth < CALLS_FOLLOWED && bodies.length > 0; depth++) {
      if (bodies.some(({ serves }) => serves)) return true;
      const names = bodies.flatMap(({ names: all }) => all).filter((name) => !seen.has(name) && seen.add(name));
      bodies = names.flatMap((name) => defined.get(name) ?? []);
    }
    return false;
  }

  private scopeOf({ file, offset }: FileUse): Promise<Mention | undefined> {
    return withTree({ path: file, text: this.project.read(file) ?? '' }, (root) => {
      const node = offset === undefined ? undefined : root.descendantForIndex(offset);
      return node ? { ...scopeAt(node), file } : undefined;
    });
  }

  private mentionsOf(name: string): Promise<Mention[]> {
    const found =
      this.mentions.get(name) ??
      this.search(name, (root, file) => mentionsOf(root, name).map((scope) => ({ ...scope, file })));
    this.mentions.set(name, found);
    return found;
  }

  private async readBodies(): Promise<Map<string, Body[]>> {
    const bodies = new Map<string, Body[]>();
    for (const file of (await this.serverFiles()).filter(({ text }) => !isMinified(text)))
      for (const [name, body] of (await withTree(file, definitionsIn)) ?? [])
        bodies.set(name, [...(bodies.get(name) ?? []), body]);
    return bodies;
  }

  private async search<Item>(name: string, find: (root: Node, file: string) => Item[]): Promise<Item[]> {
    const all = new Map([...(await this.serverFiles()), ...this.project.files()].map((file) => [file.path, file]));
    const files = [...all.values()].filter(
      ({ path, text }) => text.includes(name) && !isTestFile(path, this.project) && !isMinified(text),
    );
    const sources = files.filter(({ path }) => !isBuilt(path));
    const chosen = (sources.length > 0 ? sources : files).slice(0, MAX_FILES_SEARCHED);
    return (await Promise.all(chosen.map((file) => withTree(file, (root) => find(root, file.path))))).flatMap(
      (items) => items ?? [],
    );
  }
}

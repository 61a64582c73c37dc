import { sep } from 'node:path';
import type { Site } from '../../model/finding.js';
import { languageOfFile } from '../../runtimes/index.js';
import type { StdoutUse } from '../../runtimes/runtime.js';
import type { Callers } from './callers.js';
import type { SourcePlace } from './frames.js';
import { usesIn } from './parser.js';
import { isMinified, type Project, type SourceFile } from './project.js';
import { findLiteral } from './search.js';
import { importedBy } from './server-files.js';

export type FileUse = StdoutUse & { file: string };

const MAX_FILES_PARSED = 300;
const MAY_USE_STDOUT =
  /print|puts|echo|stdout|console|write|log|\.out\b|pino|tracing|dotenv|var_(?:dump|export)|\bpp?[ (]|system|passthru|spawn|inheritIO|\?>|\s<\?php|^#!/i;
const LOG_CALL = /(?:\.|\b)(?:info|debug|warn|warning|error|trace|fatal|msg|log|print)\w*!?\s*\(/i;
const LOG_LINE = /\b(?:TRACE|DEBUG|INFO|WARN|ERROR)|^\{.*"(?:level|msg|time)"|\d\d:\d\d:\d\d/i;

/** Where a project's source uses stdout, by its syntax trees. */
export class Uses {
  private readonly byFile = new Map<string, Promise<FileUse[]>>();

  private firstDefaultLogger: Promise<FileUse | undefined> | undefined;

  constructor(
    private readonly project: Project,
    private readonly callers: Callers,
  ) {}

  /** The use that a site is about. For a logger that is its set-up, and not the call that logged. */
  async behind(site: Site, place: SourcePlace | undefined): Promise<FileUse | undefined> {
    // A server that is stuck nowhere may have answered into a buffer.
    if (site.isHang) return place ? undefined : (await this.all()).find(({ isNeverFlushed }) => isNeverFlushed);
    const here = place?.isOwn ? await this.at(place) : undefined;
    // A write that the runtime made for a pipe has no line of its own.
    const isSeen = site.writer?.file !== undefined || place?.certainty === 'exact';
    if (site.seeks === 'transport')
      return here ?? (await this.all()).find(({ looksLikeTransport }) => looksLikeTransport);
    if ((here && !here.isDefault) || site.seeks !== 'stray') return here;
    const source = place?.isOwn ? (this.project.read(place.file)?.split('\n')[place.line - 1] ?? '') : '';
    const others = (await this.all()).filter(({ looksLikeTransport }) => !looksLikeTransport);

    const isLogged =
      site.writer?.via === 'logging' ||
      here !== undefined ||
      LOG_CALL.test(source) ||
      (!place?.isOwn && LOG_LINE.test(site.clue ?? ''));
    const logger = isLogged
      ? await this.loggerNear(place?.isOwn ? place.file : (this.project.script ?? ''), others)
      : undefined;
    if (isSeen) return logger;
    // A variable is printed in the language that holds its text.
    const kin = others.filter(({ file }) => !place?.isOwn || languageOfFile(file) === languageOfFile(place.file));
    return this.withText(site.clue ?? '', others) ?? logger ?? this.withVariable(source, kin);
  }

  /** The child processes, and the writes whose string literals, if any, all occur in this text. */
  async couldWrite(text: string): Promise<FileUse[]> {
    return (await this.all()).filter(
      ({ kind, looksLikeTransport, literals, edits }) =>
        !looksLikeTransport &&
        edits['to-stderr'] &&
        (kind === 'child' || (kind === 'write' && literals.every((words) => text.includes(words.trim())))),
    );
  }

  in(file: SourceFile): Promise<FileUse[]> {
    const uses =
      this.byFile.get(file.path) ?? usesIn(file).then((found) => found.map((use) => ({ ...use, file: file.path })));
    this.byFile.set(file.path, uses);
    return uses;
  }

  /** A repository may hold several loggers. The likeliest is in the same file, then in one that it imports, then close by. */
  private async nearest(loggers: FileUse[], path: string): Promise<FileUse | undefined> {
    const text = loggers.length > 1 ? this.project.read(path) : undefined;
    const imported = text === undefined ? [] : await importedBy({ path, text }, path, this.project);
    const isKnown = ({ file }: FileUse): boolean => file === path || imported.some((one) => one.path === file);
    return (loggers.some(isKnown) ? loggers.filter(isKnown) : loggers).toSorted(
      (a, b) => sharedSteps(b.file, path) - sharedSteps(a.file, path),
    )[0];
  }

  private async loggerNear(path: string, uses: FileUse[]): Promise<FileUse | undefined> {
    const all = uses.filter(({ kind }) => kind === 'logger');
    const loaded = all.length > 1 ? (await this.callers.serverFiles()).map((file) => file.path) : [];
    const isLoaded = ({ file }: FileUse): boolean => file === path || loaded.includes(file);
    const loggers = all.some(isLoaded) ? all.filter(isLoaded) : all;
    const setUps = loggers.filter(({ isDefault }) => !isDefault);
    if (setUps.length > 0) return this.nearest(setUps, path);
    // A logger with no set-up needs only one, before the first line that it wrote.
    this.firstDefaultLogger ??= this.nearest(loggers, path);
    return this.firstDefaultLogger;
  }

  private async at({ file, line }: SourcePlace): Promise<FileUse | undefined> {
    const text = this.project.read(file);
    const uses = text === undefined ? [] : await this.in({ path: file, text });
    const around = uses.filter((use) => use.line <= line && line <= use.endLine);
    const size = (use: FileUse): number => use.endLine - use.line + Number(use.looksLikeTransport) / 2;
    return around.sort((a, b) => size(a) - size(b))[0];
  }

  private async all(): Promise<FileUse[]> {
    const files = this.project
      .files()
      .filter(({ path, text }) => (languageOfFile(path)?.isShell || MAY_USE_STDOUT.test(text)) && !isMinified(text));
    return (await Promise.all(files.slice(0, MAX_FILES_PARSED).map((file) => this.in(file)))).flat();
  }

  /** The same words may also stand in a line that writes to stderr. */
  private withText(clue: string, uses: FileUse[]): FileUse | undefined {
    const match = findLiteral(
      clue,
      uses.map((use, at) => ({ path: String(at), text: this.sourceOf(use) })),
    );
    // The words of a format such as "%d of %d" are each too short to search for.
    const fits = uses.filter(
      ({ literals }) => literals.length > 0 && literals.every((text) => clue.includes(text.trim())),
    );
    const size = ({ literals }: FileUse): number => literals.join('').length;
    const [shaped, another] = uses.filter(({ shape }) => shape?.test(clue));
    if (match) return uses[Number(match.file)];
    return fits.sort((a, b) => size(b) - size(a))[0] ?? (another ? undefined : shaped);
  }

  /** A write of a variable shares no text with its output, but the line with the text may name the variable. */
  private withVariable(source: string, uses: FileUse[]): FileUse | undefined {
    const name = /(\w+)\s*(?::[^=]{0,40})?=/.exec(source)?.[1];
    const writes = uses.filter(({ kind }) => kind !== 'logger');
    const naming = writes.filter((use) => name && this.sourceOf(use).split(/\W+/).includes(name));
    const wordless = writes.filter(({ literals }) => literals.join('').length < 6);
    // A child's output is not in the source either. A child that shares stdin too may be the server itself.
    const children = writes.filter(({ kind, edits }) => kind === 'child' && !edits['own-stdin']);
    const [only, another] = [naming, wordless, children].find(({ length }) => length > 0) ?? [];
    return another ? undefined : only;
  }

  private sourceOf({ file, line, endLine }: FileUse): string {
    return (
      this.project
        .read(file)
        ?.split('\n')
        .slice(line - 1, endLine)
        .join('\n') ?? ''
    );
  }
}

/** How many leading parts two paths have in common. */
function sharedSteps(one: string, other: string): number {
  const [ones = [], others = []] = [one, other].map((path) => path.split(sep));
  const parting = ones.findIndex((part, at) => part !== others[at]);
  return parting === -1 ? ones.length : parting;
}

import { basename, isAbsolute, parse, relative } from 'node:path';
import type { Frame, Installation } from '../../model/events.js';
import type { Location, Site } from '../../model/finding.js';
import type { History } from '../../record/history.js';
import { languageOf, languageOfFile, RUNTIMES } from '../../runtimes/index.js';
import type { Disk } from '../../runtimes/runtime.js';
import { clip } from '../../text/format.js';
import type { Mask } from '../../text/secrets.js';
import type { Candidate, FindingContext } from '../rules/rule.js';
import { Callers } from './callers.js';
import { placeOfStacks, type SourcePlace } from './frames.js';
import { Project } from './project.js';
import { findDefinition, findLiteral } from './search.js';
import { originalOf } from './source-map.js';
import { type FileUse, Uses } from './uses.js';

export type Located = Pick<FindingContext, 'location' | 'use' | 'language' | 'installation' | 'isAuthor'> & {
  candidate: Candidate;
  /** The line that the server was stuck on, if that differs from the location. */
  stuckAt?: Location;
};

/** Two writes of one logger are fewer than this many lines apart. */
const TWIN_LINES = 40;

/** Turns the site of a candidate into a line, and says whose code that is. */
export class Locator {
  readonly project: Project;
  readonly uses: Uses;
  readonly callers: Callers;
  private readonly surveyed: Installation | undefined;

  constructor(
    run: History,
    disk: Disk,
    private readonly mask: Mask,
  ) {
    this.surveyed = run.latest('installation');
    const { command, cwd } = run.start;
    // Behind our own proxy, the server is what follows the dashes.
    const dashes = command.indexOf('--');
    this.project =
      dashes > 0 && command.slice(0, dashes).includes('proxy')
        ? new Project(command.slice(dashes + 1), cwd, disk)
        : new Project(command, cwd, disk, this.surveyed?.script);

    const started = run.all('origin').flatMap(({ via, file }) => (via === 'start' && file) || []);
    this.callers = new Callers(this.project, started);
    this.uses = new Uses(this.project, this.callers);
  }

  /** Finds the line from the stacks and, if `search` is on, by searching the source text. */
  locate(candidate: Candidate, search: boolean): Located {
    return this.describe(candidate, this.placeOf(candidate.site ?? {}, search), undefined);
  }

  /** Finds the line with syntax trees too. This is asynchronous because the grammars have to be loaded. */
  async locateInSyntax(candidate: Candidate): Promise<Located> {
    const { site = {} } = candidate;
    const place = this.placeOf(site, true);
    const isAboutUse = site.seeks || site.writer || site.isGuess || site.isHang;
    const found = isAboutUse ? await this.uses.behind(site, place) : undefined;
    const use = found && site.seeks === 'stray' ? await this.sparingOthers(found, site) : found;
    const isThere = !use || (use.file === place?.file && use.line <= place.line && place.line <= use.endLine);
    return this.describe(
      candidate,
      isThere ? place : { file: use.file, line: use.line, certainty: 'likely', isOwn: true },
      use,
    );
  }

  /** Moving a write that is also another command's output would empty that output. */
  private async sparingOthers(use: FileUse, { writer }: Site): Promise<FileUse> {
    const other = await this.callers.otherUseOf(use);
    if (!other) return this.withTwins(use);
    const at = ({ file, line }: Frame): string => `${basename(file)}:${line}`;
    const obstacle = `The write at ${at(use)} is also the output of ${at(other)}, so it must stay on stdout.`;
    const advice = `${obstacle} Make the server's own call${writer?.caller ? `, at ${at(writer.caller)},` : ''} write to stderr instead.`;
    return { ...use, advice, obstacle, edits: {} };
  }

  /** A logger that writes in several branches is mended in all, though the run reached only one. */
  private async withTwins(use: FileUse): Promise<FileUse> {
    const edits = [...(use.edits['to-stderr'] ?? [])];
    const uses =
      use.kind === 'write' && edits.length > 0
        ? await this.uses.in({ path: use.file, text: this.project.read(use.file) ?? '' })
        : [];
    const otherWrites = uses.filter(
      (one) => one.offset !== use.offset && one.kind === 'write' && !one.looksLikeTransport,
    );
    for (const other of otherWrites)
      if (Math.abs(other.line - use.line) < TWIN_LINES && (await this.callers.areTwins(use, other)))
        edits.push(...(other.edits['to-stderr'] ?? []));
    return uses.length > 0 ? { ...use, edits: { ...use.edits, 'to-stderr': edits } } : use;
  }

  private placeOf(site: Site, search: boolean): SourcePlace | undefined {
    if (site.line) return { ...site.line, certainty: 'exact', isOwn: true };
    const { project } = this;
    const place = placeOfStacks(site, project, this.surveyed?.package);
    const isSettled =
      place?.certainty === 'exact' || (place && !site.isGuess && (place.isOwn || site.writer || site.isThrown));
    const byClue = search && !isSettled && site.clue?.trim() ? findLiteral(site.clue, project.files()) : undefined;
    const match = search && site.definesTool ? findDefinition(site.definesTool, project.files()) : byClue;
    const line = match && (originalOf(match, project) ?? match);
    return line ? { file: line.file, line: line.line, certainty: 'likely', isOwn: true } : place;
  }

  private describe(candidate: Candidate, found: SourcePlace | undefined, use: FileUse | undefined): Located {
    const stuck = candidate.stuckAt && this.placeOf(candidate.stuckAt, false);
    const place = found ?? stuck;
    const isStuckElsewhere = stuck && (stuck.file !== place?.file || stuck.line !== place.line);
    const stuckAt = isStuckElsewhere ? this.locationOf(stuck) : undefined;
    const { script, command } = this.project;
    const named = RUNTIMES.find(({ id, language }) => id === candidate.site?.runtime && language);
    const language = (place && languageOfFile(place.file)) ?? named ?? languageOf(command);
    const installation = {
      ...this.surveyed,
      package: this.surveyed?.package ?? (script && this.project.packageOf(script)),
    };
    const isForeign = (): boolean =>
      candidate.run.start.remote !== undefined || (this.surveyed?.isForeign ?? this.project.isForeign);
    // A launcher of the user's own does not make the server theirs.
    const isAuthor = place ? place.isOwn || (!isForeign() && languageOfFile(script ?? '') === language) : !isForeign();
    return { candidate, location: place && this.locationOf(place), stuckAt, use, language, installation, isAuthor };
  }

  private locationOf({ isOwn: _isOwn, ...place }: SourcePlace): Location {
    const { cwd } = this.project;
    const text = this.project.read(place.file)?.split('\n')[place.line - 1]?.trim();
    // Seen from the root, where Claude Desktop starts its servers, a path would only lose its first slash.
    const inside = isAbsolute(place.file) && cwd !== parse(cwd).root ? relative(cwd, place.file) : place.file;
    const file = inside.startsWith('..') || isAbsolute(inside) ? place.file : inside;
    return { ...place, file, source: text ? clip(this.mask(text.slice(0, 1000)), 200) : undefined };
  }
}

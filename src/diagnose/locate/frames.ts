import { isAbsolute, resolve, win32 } from 'node:path';
import type { Frame } from '../../model/events.js';
import type { Location, Site } from '../../model/finding.js';
import { languageOfFile, RUNTIMES } from '../../runtimes/index.js';
import { NO_DISK } from '../../runtimes/runtime.js';
import { isMinified, type Project } from './project.js';
import { originalOf } from './source-map.js';

/** A location with its full path, and whether the user can edit it. */
export interface SourcePlace extends Location {
  isOwn: boolean;
}

/** A thread on a line that matches is waiting for requests, as it should. */
const SERVES =
  /stdin(?!=)|readline|\.Scan\(\)|(?<!subprocess|cmd)\.(?:run|Run|serve|Serve|join)\w*\(|^\s*(?:await )?main\(\)|\binput\(\)/;
/** A background job is normally found on a line that matches, so such a line is less likely to be the hang. */
const RESTS = /sleep ?\(|\btick/i;

/** The user's own innermost line, or failing that a package's. `server` is the package that is the server. */
export function placeOfStacks(site: Site, project: Project, server: string | undefined): SourcePlace | undefined {
  const placesOf = (stacks: Frame[][]): SourcePlace[] =>
    stacks.flatMap((stack) => placeOfStack(stack, site, project, server) ?? []);
  const { tool } = site;
  const stacks = site.isHang ? withoutCallers(site.stacks ?? []) : (site.stacks ?? []);
  const places = placesOf(stacks);
  if (!site.isHang) return places.find(({ isOwn }) => isOwn) ?? places[0];
  const inTool = placesOf(stacks.filter((stack) => stack.some(({ name }) => isNamed(name, tool))));
  const sourceOf = ({ file, line }: SourcePlace): string => project.read(file)?.split('\n')[line - 1] ?? '';
  const rests = (place: SourcePlace): number => Number(RESTS.test(sourceOf(place)));
  const stuck = inTool.length > 0 ? inTool : places.filter((place) => !SERVES.test(sourceOf(place)));
  const own = stuck.filter(({ isOwn }) => isOwn).sort((a, b) => rests(a) - rests(b));
  const [first] = own;
  if (!first) return stuck.find((place) => isSame(place.package, server));
  const hasRival = own.some(({ file, line }) => file !== first.file || line !== first.line);
  return hasRival ? { ...first, certainty: 'likely' } : first;
}

/** A task that is blocked in a plain call shows only that call, and its thread's stack goes on from there. */
function withoutCallers(stacks: Frame[][]): Frame[][] {
  const isCaller = ([top]: Frame[]): boolean =>
    stacks.some((other) => other.findIndex(({ file, line }) => file === top?.file && line === top.line) > 0);
  const deepest = stacks.filter((stack) => !isCaller(stack));
  return deepest.length > 0 ? deepest : stacks;
}

/** Whether this is the tool's function, as `main.addNote` is for add_note. */
function isNamed(name: string | undefined, tool: string | undefined): boolean {
  const bare = (text: string): string => text.replace(/^.*\.|[-_]/g, '').toLowerCase();
  return name !== undefined && tool !== undefined && bare(name) === bare(tool);
}

function placeOfStack(
  stack: Frame[],
  site: Site,
  project: Project,
  server: string | undefined,
): SourcePlace | undefined {
  const places = stack.flatMap((frame) => placeOfFrame(withAccents(frame, project), site.runtime, project) ?? []);
  const own = places.find(({ isOwn }) => isOwn);
  if (!own) return places.find((place) => isSame(place.package, server)) ?? places[0];
  const certainty = site.isGuess ? 'likely' : own.certainty;
  return { ...own, certainty, package: site.isHang ? undefined : (places[0]?.package ?? site.writer?.package) };
}

/** A trace in a Windows code page reaches us with its accented letters spelt as bytes. The disk shows whether that is so. */
function withAccents(frame: Frame, { disk, cwd }: Project): Frame {
  const file = frame.file.replace(/\\x([89a-f][\da-f])/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return file !== frame.file && disk.realPath(resolve(cwd, file)) ? { ...frame, file } : frame;
}

function placeOfFrame(frame: Frame, runtime: string | undefined, project: Project): SourcePlace | undefined {
  const { disk, cwd } = project;
  const { language } =
    RUNTIMES.find(({ id, language }) => id === runtime && language) ?? languageOfFile(frame.file) ?? {};
  const owner = language?.ownerOf?.(frame, disk);
  const suffix = language?.pathSuffixOf?.(frame);
  // A paste may come from Windows.
  const file = win32.isAbsolute(frame.file) && !isAbsolute(frame.file) ? frame.file : resolve(cwd, frame.file);
  const { line } = frame;
  if (owner === 'runtime') return undefined;
  if (disk === NO_DISK)
    return { file, line, certainty: owner ? 'likely' : 'exact', package: owner?.package, isOwn: !owner };
  const original = owner ? undefined : originalOf({ ...frame, file }, project);
  // A bundle holds its dependencies too.
  const name = owner?.package ?? (original && project.packageOf(original.file));
  if (original && !name)
    return { file: original.file, line: original.line, certainty: original.isGuess ? 'likely' : 'exact', isOwn: true };
  if (isMinified(disk.read(file) ?? '', line)) return undefined;
  if (name) return { file, line, certainty: 'likely', package: name, isOwn: false };
  if (!suffix && project.read(file) !== undefined) return { file, line, certainty: 'exact', isOwn: true };
  const found = project.endingLike(suffix ?? frame.file, suffix && frame.file === suffix ? 1 : suffix ? Infinity : 2);
  if (found) return { file: found, line, certainty: isAbsolute(frame.file) ? 'likely' : 'exact', isOwn: true };
  return suffix || !language ? undefined : { file: frame.file, line, certainty: 'likely', isOwn: false };
}

function isSame(one: string | undefined, other: string | undefined): boolean {
  return one !== undefined && one.replaceAll('_', '-') === other?.replaceAll('_', '-');
}

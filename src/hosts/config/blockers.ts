import type { EntryMistake } from '../../model/events.js';
import type { Place } from '../client.js';
import type { ConfigMistake } from './config-mistake.js';
import type { InvalidSyntax } from './document.js';
import { type ConfigFile, type Entry, entriesOf, whyNotLocal } from './entries.js';
import { syntaxMistakes } from './file-mistakes.js';
import { firstRefusedEntry } from './mistakes.js';
import type { PossibleFile } from './search.js';
import { settingsIn } from './settings.js';

/** A mistake for which a host does not run at all, and so starts none of its servers. */
export interface Blocker {
  file: ConfigFile;
  /** Absent for a mistake in the file's syntax. */
  entry?: Entry;
  /** The other entries in the same file already report this mistake. */
  isToldInFile: boolean;
  mistake: EntryMistake;
}

export function blockersIn(files: ConfigFile[]): Blocker[] {
  const critical = files.filter(canStopHost);
  return critical.flatMap((file) => {
    const syntax = syntaxMistakes(file).find((found) => found.fatal);
    if (syntax) return blocker(file, syntax, undefined, true);
    const refused = firstRefusedEntry(file);
    if (refused) return blocker(file, refused.found, refused.entry, true);
    const empty = file.host.refuses?.includes('file with a bad entry')
      ? entryWithoutCommand(file, critical)
      : undefined;
    return empty ? blocker(file, { problem: 'it has no "command"' }, empty, false) : [];
  });
}

/** The mistake to report for a host's other servers, if this unparsable file keeps the host from running. */
export function stopperOf(
  file: PossibleFile,
  { line, problem }: InvalidSyntax,
  place: Place,
): EntryMistake | undefined {
  const { host, path, isUserWide } = file;
  if (!host || !canStopHost(file)) return undefined;
  const question = { ...settingsIn(place.cwd, place), name: '', scope: 'project' as const, fields: {} };
  // A host does not read the file of a project that it does not trust.
  if (!isUserWide && host.gate?.(question).waitsFor) return undefined;
  return {
    code: 'refused-syntax',
    fatal: true,
    problem: `${host.label} does not run at all, because of ${path}: ${problem}`,
    fix: `Correct line ${line} of ${path}.`,
    file: path,
    line,
  };
}

function canStopHost({ host, isUserWide, belongsIn, plugin }: Omit<PossibleFile, 'path'>): boolean {
  return Boolean(!belongsIn && !plugin && host?.stopsFor?.includes(isUserWide ? 'user' : 'project'));
}

/** An entry needs no command of its own if one of the same name, in another of the host's files, defines the server. */
function entryWithoutCommand(file: ConfigFile, files: ConfigFile[]): Entry | undefined {
  const layers = files.filter(({ host }) => host === file.host).flatMap(entriesOf);
  const isDefined = (name: string): boolean =>
    layers.some((one) => one.name === name && (one.program || whyNotLocal(one) === 'remote'));
  return layers.find((one) => one.file === file && !whyNotLocal(one) && !isDefined(one.name));
}

function blocker(
  file: ConfigFile,
  { problem, fix, at }: Pick<ConfigMistake, 'problem' | 'fix' | 'at'>,
  entry: Entry | undefined,
  isToldInFile: boolean,
): Blocker {
  const { host, document } = file;
  const mistake: EntryMistake = {
    code: entry ? 'invalid-entry' : 'refused-syntax',
    fatal: true,
    problem: `${host.label} does not run at all, because of ${entry ? `the entry "${entry.name}"` : document.path}: ${problem}`,
    fix,
    file: document.path,
    line: at === undefined ? (entry?.line ?? 1) : document.lineOf(at),
  };
  return { file, entry, isToldInFile, mistake };
}

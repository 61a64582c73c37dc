import type { EntryMistake } from '../../model/events.js';
import type { Slip } from './config-mistake.js';
import { type ConfigFile, type Entry, entriesOf, whyNotLocal } from './entries.js';
import { syntaxMistakes } from './file-mistakes.js';
import { spoilerIn } from './mistakes.js';

/** A mistake for which a host does not run at all, and so starts none of its servers. */
export interface Stopper {
  file: ConfigFile;
  /** Absent for a mistake in the file's syntax. */
  entry?: Entry;
  /** The other entries of its own file already report it. */
  isToldInFile: boolean;
  mistake: EntryMistake;
}

export function stoppersIn(files: ConfigFile[]): Stopper[] {
  const fatal = files.filter(
    ({ host, isUserWide, belongsIn }) => !belongsIn && host.stopsFor?.includes(isUserWide ? 'user' : 'project'),
  );
  return fatal.flatMap((file) => {
    const syntax = syntaxMistakes(file).find((slip) => slip.fatal);
    if (syntax) return stopper(file, syntax, undefined, true);
    const spoiler = spoilerIn(file);
    if (spoiler) return stopper(file, spoiler.slip, spoiler.entry, true);
    const empty = file.host.refuses?.includes('file with a bad entry') ? commandless(file, fatal) : undefined;
    return empty ? stopper(file, { problem: 'it has no "command"' }, empty, false) : [];
  });
}

function commandless(file: ConfigFile, files: ConfigFile[]): Entry | undefined {
  const layers = files.filter(({ host }) => host === file.host).flatMap(entriesOf);
  const isDefined = (name: string): boolean =>
    layers.some((one) => one.name === name && (one.program || whyNotLocal(one) === 'remote'));
  return layers.find((one) => one.file === file && !whyNotLocal(one) && !isDefined(one.name));
}

function stopper(
  file: ConfigFile,
  { problem, fix, at }: Pick<Slip, 'problem' | 'fix' | 'at'>,
  entry: Entry | undefined,
  isToldInFile: boolean,
): Stopper {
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

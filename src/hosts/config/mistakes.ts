import type { EntryMistake } from '../../model/events.js';
import type { ConfigMistake } from './config-mistake.js';
import { type ConfigFile, type Entry, entriesOf, isLayer, isRemoteEntry, whyNotLocal } from './entries.js';
import { placeMistakes, repeats, syntaxMistakes } from './file-mistakes.js';
import { objected, refusals } from './refusals.js';
import { foreignRemoteFields, ignoredParts, misspellings } from './unread-fields.js';

// What is wrong with an entry as it is written, before anything is expanded or started.

const firstRefusals = new WeakMap<ConfigFile, { entry: Entry; found: ConfigMistake } | undefined>();

export function mistakesOf(entry: Entry): ConfigMistake[] {
  const own = [...misspellings(entry), ...refusals(entry)];
  const byOther = own.some(({ fatal }) => fatal) ? [] : refusedWithOther(entry);
  return [
    ...placeMistakes(entry),
    ...syntaxMistakes(entry.file),
    ...own,
    ...byOther,
    ...ignoredParts(entry),
    ...repeats(entry),
  ];
}

/** What keeps a host from loading an entry with a URL. */
export function mistakesOfRemote(entry: Entry): ConfigMistake[] {
  const own = objected(entry, entry.file.host.objectsToRemote?.(entry.fields));
  return [
    ...placeMistakes(entry),
    ...syntaxMistakes(entry.file),
    ...foreignRemoteFields(entry),
    ...(own ? [own] : refusedWithOther(entry)),
  ];
}

export function placed(
  { file: { document }, line }: Entry,
  { at = -1, sparesOthers: _, ...found }: ConfigMistake,
): EntryMistake {
  return { ...found, file: document.path, line: at === -1 ? line : document.lineOf(at) };
}

/** The entry for which its host refuses this whole file. */
export function firstRefusedEntry(file: ConfigFile): { entry: Entry; found: ConfigMistake } | undefined {
  if (!file.host.refuses?.includes('file with a bad entry')) return undefined;
  if (!firstRefusals.has(file)) {
    const local = entriesOf(file).filter((entry) => (isLayer(entry) || !whyNotLocal(entry)) && !entry.wrongKey);
    // An entry with no command may have one in another file, unless it is misspelt here.
    const ofLocal = local.flatMap((entry) =>
      (entry.program || isLayer(entry) ? refusals : misspellings)(entry).map((found) => ({ entry, found })),
    );
    const ofRemote = entriesOf(file)
      .filter(isRemoteEntry)
      .flatMap((entry) => {
        const found = objected(entry, file.host.objectsToRemote?.(entry.fields));
        return found ? [{ entry, found }] : [];
      });
    const allFound = [...ofLocal, ...ofRemote];
    firstRefusals.set(
      file,
      allFound.find(({ found }) => found.fatal && !found.sparesOthers),
    );
  }
  return firstRefusals.get(file);
}

function refusedWithOther({ file }: Entry): ConfigMistake[] {
  const { entry, found } = firstRefusedEntry(file) ?? {};
  return entry && found
    ? [
        {
          ...found,
          at: found.at ?? entry.launchNode.start,
          problem: `${file.host.label} loads no server from this file because of the entry "${entry.name}": ${found.problem}`,
        },
      ]
    : [];
}

import { isDeepStrictEqual } from 'node:util';
import { PARKED_NODE_OPTIONS, type ProxyOptions, writeProxyFlags } from '../../proxy/options.js';
import { UsageError } from '../../text/usage-error.js';
import { isWholeCommandLine } from '../common.js';
import { ConfigDocument } from './document.js';
import { type ConfigFile, type Entry, entriesOf, isReadOnly, whyNotLocal, wordsOf } from './entries.js';
import { applySplices, renamingVariable, type Splice, unwrapping, wrapping } from './splices.js';
import { membersOf } from './tree.js';
import { findWrapper, stalePathOf, type Wrapper } from './wrapper.js';

/** The words that should stand before a server's own command, given the wrapper that is there now. */
export type PrefixChooser = (entry: Entry, wrapper: Wrapper | undefined, words: string[]) => string[];

export interface FileEdit {
  text: string;
  changed: { before: Entry; after: Entry }[];
  /** Entries that need no change, and those that cannot be changed safely. */
  left: { entry: Entry; reason: string; isRefusal: boolean }[];
}

interface Plan {
  entry: Entry;
  dropped: number;
  added: string[];
  inner: string[];
}

export const UNWRAP: PrefixChooser = (_entry, wrapper) => wrapper?.settings ?? [];

/** An entry that is wrapped already keeps its options and, while that still exists, its path to mcp-doctor. */
export function wrapWith(launcher: string[], options: ProxyOptions, replacesLauncher: boolean): PrefixChooser {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return ({ name }, wrapper, words) => {
    const hasVersionedNode = wrapper?.launcher[0] === process.execPath && launcher[0] !== process.execPath;
    const kept =
      wrapper && !replacesLauncher && !hasVersionedNode && !stalePathOf(wrapper) ? wrapper.launcher : undefined;
    if (kept && given.length === 0) return words.slice(0, wrapper?.length);
    const merged = {
      tellClient: true,
      ...wrapper?.options,
      name: wrapper?.options.name ?? name,
      ...Object.fromEntries(given),
    };
    return [...(kept ?? [...(wrapper?.settings ?? []), ...launcher]), 'proxy', ...writeProxyFlags(merged), '--'];
  };
}

/** Works out the new text of one file, and verifies the edit by parsing the result. */
export function editFile(file: ConfigFile, entries: Entry[], choosePrefix: PrefixChooser): FileEdit {
  const left: FileEdit['left'] = [];
  // The first release wrapped a manifest as an ordinary file, so a manifest is unwrapped as an ordinary file too.
  const editable = choosePrefix === UNWRAP && entries[0]?.isManifest ? entriesOf(file) : entries;
  const plans = editable.flatMap((entry) => {
    const plan = planFor(entry, choosePrefix);
    if ('reason' in plan) left.push({ entry, ...plan });
    return 'reason' in plan ? [] : [plan];
  });
  if (plans.length === 0) return { text: file.document.text, changed: [], left };
  const bare = reread(
    file,
    plans.flatMap(({ entry, dropped }) => (dropped > 0 ? [...unwrapping(entry, dropped), ...unparking(entry)] : [])),
  );
  const result = reread(
    bare.file,
    plans.flatMap(({ entry, added }) =>
      added.length > 0
        ? [...wrapping(bare.find(entry), added), ...(choosePrefix === UNWRAP ? [] : parking(bare.find(entry)))]
        : [],
    ),
  );
  const changed = plans.map(({ entry: before, added, inner }) => {
    const after = result.find(before);
    if (!isDeepStrictEqual(wordsOf(after), [...added, ...inner])) throw unsafe(before);
    return { before, after };
  });
  return { text: result.file.document.text, changed, left };
}

function planFor(entry: Entry, choosePrefix: PrefixChooser): Plan | { reason: string; isRefusal: boolean } {
  const notLocal =
    whyNotLocal(entry) ??
    (isReadOnly(entry)
      ? `${entry.isManifest ? 'a manifest' : entry.file.plugin ? "a plugin's file" : 'a managed file'} is never edited`
      : entry.file.belongsIn && choosePrefix !== UNWRAP
        ? 'its host does not read this file'
        : undefined);
  if (notLocal) return { reason: notLocal, isRefusal: false };
  const words = wordsOf(entry);
  if (!Array.isArray(words)) return { reason: words.problem, isRefusal: choosePrefix !== UNWRAP };
  const wrapper = findWrapper(words);
  const added = choosePrefix(entry, wrapper, words);
  const dropped = wrapper?.length ?? 0;
  const needsParking = choosePrefix !== UNWRAP && parking(entry).length > 0;
  if (isDeepStrictEqual(added, words.slice(0, dropped)) && !needsParking) {
    return { reason: wrapper ? 'already wrapped' : 'not wrapped', isRefusal: false };
  }
  const keys = membersOf(entry.launchNode).flatMap(({ key }) => (key === 'command' || key === 'args' ? [key] : []));
  if (new Set(keys).size < keys.length) return { reason: 'it has "command" or "args" twice', isRefusal: true };
  if (!wrapper && isWholeCommandLine(words[0] ?? '')) {
    return { reason: '"command" holds a whole command line. Move its arguments into "args" first', isRefusal: true };
  }
  return { entry, dropped, added, inner: words.slice(dropped) };
}

/** Gemini CLI keeps an entry's NODE_OPTIONS from the server, and renaming the variable must not get round that. */
function parking(entry: Entry): Splice[] {
  return entry.file.host.drops?.test('NODE_OPTIONS')
    ? []
    : renamingVariable(entry, 'NODE_OPTIONS', PARKED_NODE_OPTIONS);
}

function unparking(entry: Entry): Splice[] {
  return renamingVariable(entry, PARKED_NODE_OPTIONS, 'NODE_OPTIONS');
}

export function reread(old: ConfigFile, splices: Splice[]): { file: ConfigFile; find(entry: Entry): Entry } {
  const { path, text } = old.document;
  const file = splices.length === 0 ? old : { ...old, document: new ConfigDocument(path, applySplices(text, splices)) };
  const byPath = new Map(entriesOf(file).map((entry) => [JSON.stringify(entry.path), entry]));
  const find = (entry: Entry): Entry => {
    const found = byPath.get(JSON.stringify(entry.path));
    if (!found) throw unsafe(entry);
    return found;
  };
  return { file, find };
}

export function unsafe({ file, line, name }: Entry): UsageError {
  return new UsageError(`${file.document.path}:${line}: the edit of "${name}" did not read back as intended`);
}

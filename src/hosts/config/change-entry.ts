import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../../wire/message.js';
import { reread, unsafe } from './edit.js';
import { type Entry, entriesOf, wordsOf } from './entries.js';
import { insertingWords, removingWord, replacingWord, type Splice, settingVariable } from './splices.js';

/** The entry with these words as its command. Unchanged words keep their spelling. */
export function withWords(entry: Entry, wanted: string[]): Entry {
  const words = wordsOf(entry);
  if (!Array.isArray(words) || wanted.length === 0) throw unsafe(entry);
  const shortest = Math.min(words.length, wanted.length);
  let start = 0;
  while (start < shortest && words[start] === wanted[start]) start++;
  let kept = 0;
  // The program has a field of its own, so it can be replaced but not moved.
  while (kept < shortest - Math.max(start, 1) && words.at(-1 - kept) === wanted.at(-1 - kept)) kept++;
  let result = entry;
  const end = shortest - kept;
  for (let at = start; at < end; at++) result = edited(result, replacingWord(result, at, wanted[at] as string));
  for (let extra = words.length - wanted.length; extra > 0; extra--) result = edited(result, removingWord(result, end));
  if (wanted.length > words.length)
    result = edited(result, insertingWords(result, end, wanted.slice(end, wanted.length - kept)));
  if (!isDeepStrictEqual(wordsOf(result), wanted)) throw unsafe(entry);
  return result;
}

/** The entry with one more variable or header, or with a new value in one. */
export function withMember(entry: Entry, key: string, name: string, value: string): Entry {
  const result = edited(entry, settingVariable(entry, key, name, value));
  if (valueAt(result.fields, key, name) !== value) throw unsafe(entry);
  return result;
}

/** The edits may rename the key above the entry, so the entry is found again by name. */
export function withEdits(entry: Entry, edits: Splice[]): Entry | undefined {
  return entriesOf(reread(entry.file, edits).file).find(
    ({ name, project }) => name === entry.name && project === entry.project,
  );
}

function edited(entry: Entry, splices: Splice[]): Entry {
  return reread(entry.file, splices).find(entry);
}

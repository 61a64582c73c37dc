// Reads and writes one field of an entry as it is written, with its references.

import type { Field } from '../../model/events.js';
import { valueOfWord, wordWith } from '../../model/fields.js';
import { textAt } from '../../wire/message.js';
import { splitAsHost } from '../common.js';
import { withEdits, withMember, withWords } from './change-entry.js';
import type { Entry } from './entries.js';
import { envKeyOf, URL_FIELDS, wordsOf } from './entries.js';
import { memberOf } from './tree.js';
import { wrapperOf } from './wrapper.js';

export function writtenIn(entry: Entry, field: Field): string {
  if ('at' in field) {
    const words = launchWordsOf(entry);
    return valueOfWord((Array.isArray(words) && words[wordIndex(entry, field.at)]) || '', field);
  }
  return (
    (field.under === 'url'
      ? textAt(entry.fields, urlKeyOf(entry))
      : textAt(entry.fields, keyOf(entry, field), field.name)) ?? ''
  );
}

/** Gives nothing where the host would not honour that field. */
export function withField(entry: Entry, field: Field, text: string): Entry | undefined {
  if ('at' in field) {
    const [words, at] = [launchWordsOf(entry), wordIndex(entry, field.at)];
    return Array.isArray(words) ? withWords(entry, words.with(at, wordWith(words[at] ?? '', field, text))) : undefined;
  }
  if (field.under === 'url') {
    const url = memberOf(entry.launchNode, urlKeyOf(entry))?.value;
    return url && withEdits(entry, [{ start: url.start, end: url.end, text: JSON.stringify(text) }]);
  }
  const isDropped = !field.under && entry.file.host.drops?.test(field.name);
  return isDropped ? undefined : withMember(entry, keyOf(entry, field), field.name, text);
}

/** The words as a check counts them. */
export function launchWordsOf(entry: Entry): ReturnType<typeof wordsOf> {
  const words = wordsOf(entry);
  return Array.isArray(words) ? splitAsHost(entry.file.host, words) : words;
}

/** A check starts the server without the proxy, so a check's indexes do not count the proxy's words. */
export function wordIndex(entry: Entry, at: number): number {
  const wrapper = wrapperOf(entry);
  return at + (wrapper ? wrapper.length - wrapper.settings.length : 0);
}

function urlKeyOf({ fields }: Entry): string {
  return URL_FIELDS.find((key) => key in fields) ?? 'url';
}

function keyOf(entry: Entry, { under }: { under?: string }): string {
  return under ? (entry.file.host.remote?.headersField ?? 'headers') : envKeyOf(entry);
}

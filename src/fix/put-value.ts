// The one way in which a value that the user gave gets into an entry or a command.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { scopeOf } from '../hosts/config/entries.js';
import { isTrackedByGit } from '../hosts/config/repository.js';
import { expandTilde, referenceTo } from '../hosts/config/variables.js';
import type { Field } from '../model/events.js';
import { fieldName } from '../model/fields.js';
import { languageOfFile } from '../runtimes/index.js';
import { isPlaceholder, placeholderSpan } from '../text/placeholders.js';
import { isSecretUnder } from '../text/secret-names.js';
import type { Environment } from '../text/secrets.js';
import { createMask } from '../text/secrets.js';
import type { FixSubject } from './subject.js';

/** The place of one value: all of a field, or a placeholder with the text around it. */
export interface Slot {
  field: Field;
  before: string;
  placeholder: string;
  after: string;
}

export interface PutValue {
  /** Absent where the value cannot be put there. */
  subject?: FixSubject;
  /** Why the value was not put there, or what the user should know. */
  note?: string;
}

const NAMES_A_PLACE = /(?:path|dir(?:ectory)?|folder|file|root|repo(?:sitory)?|host(?:name)?|domain|config)\W*$/i;
const PATH = /^(?:~|\.{0,2}|[A-Z]:)[/\\]/i;
const PLAIN_ADDRESS = /^https?:\/\/[\w.-]+(?::\d+)?(?:\/[a-z.-]{0,20}\d?)*$/;

export function slotOf(subject: FixSubject, field: Field): Slot {
  const written = subject.textOf(field);
  const [start, end] = placeholderSpan(written);
  return { field, before: written.slice(0, start), placeholder: written.slice(start, end), after: written.slice(end) };
}

/** Whatever is typed is hidden, unless its place plainly takes a path or a host's name. */
export function isHidden({ field, before, placeholder, after }: Slot): boolean {
  const isProgram = 'at' in field && field.at === 0;
  const isHost = /(?::\/\/|@)$/.test(before) && !after.includes('@');
  const isWhole = before + after === '';
  const takesPlace = NAMES_A_PLACE.test(placeholder) || (isWhole && NAMES_A_PLACE.test(fieldName(field) ?? ''));
  const isPath = PATH.test(before + placeholder) || languageOfFile(placeholder + after) !== undefined;
  const isAboutSecret = isSecretUnder(placeholder.replace(/\W/g, '_'), 'any value') && !isPath;
  return isAboutSecret || !(isProgram || isHost || takesPlace || isPath);
}

/** Replaces the placeholder, and keeps the text around it. A secret never gets into a file that Git tracks. */
export function putValue(subject: FixSubject, given: Slot, answer: string): PutValue {
  const around = given.before + given.after;
  const isRetyped = answer.length > around.length && answer.startsWith(given.before) && answer.endsWith(given.after);
  const typed = isRetyped ? answer.slice(given.before.length, answer.length - given.after.length) : answer;
  const slot = isRetyped ? given : aroundTyped(given, typed);
  const value = needsEscaping(slot, typed) ? encodeURIComponent(typed) : typed;
  const withValue = (text: string, supplied?: Environment): FixSubject | undefined =>
    subject.withText(slot.field, slot.before + text + slot.after, {
      supplied,
      secrets: isSecret ? [typed, value] : [],
    });
  const isSecret = holdsSecret(given, typed);
  const { entry } = subject;
  if (!entry || !isSecret) return { subject: withValue(value) };

  const { host, document, dialect } = entry.file;
  if (!isTrackedByGit(document.path)) {
    const caution = `${document.path} holds a secret in plain text, so keep it out of version control.`;
    return { subject: withValue(value), note: scopeOf(entry) === 'project' ? caution : undefined };
  }
  const name = variableFor(slot, entry.name);
  const reference = referenceTo(name, dialect);
  const encoding = `${name} stands inside an address, so give it that value URL-encoded, with %40 for @ and %23 for #.`;
  if (reference)
    return { subject: withValue(reference, { [name]: value }), note: value === typed ? undefined : encoding };
  return {
    note: `Git tracks ${document.path}, and ${host.label} has no way to refer to a variable there. Move the entry to your user-wide file, and run fix again.`,
  };
}

function holdsSecret(slot: Slot, typed: string): boolean {
  const isPlain = PLAIN_ADDRESS.test(typed) || (PATH.test(typed) && existsSync(expandTilde(typed, homedir())));
  return createMask({})(typed) !== typed || (isHidden(slot) && !isPlain);
}

/** People type the whole address or header as often as the missing part, and the text around it must not come twice. */
function aroundTyped(slot: Slot, typed: string): Slot {
  const { before, placeholder, after } = slot;
  const isAddress = (text: string): boolean => text.includes('://');
  const isWhole = [isAddress, (text: string): boolean => PATH.test(text)].some((is) => is(before) && is(typed));
  if (isWhole) return { ...slot, before: '', after: '' };

  const wordStarts = [0, ...Array.from(before.matchAll(/\s+/g), ({ index, 0: gap }) => index + gap.length)];
  const repeatedFrom = wordStarts.find((at) => typed.startsWith(before.slice(at)));
  // Of `your-company.example.net`, the user may give the first label alone.
  const domain =
    before.endsWith('://') && !typed.includes('.') && !placeholder.startsWith('<')
      ? /\..*/.exec(placeholder)?.[0]
      : undefined;
  return {
    ...slot,
    before: before.slice(0, repeatedFrom),
    after: (domain ?? '') + (typed.endsWith(after) ? '' : after),
  };
}

/** An `@` in a password, or an `&` in a key, would end that part of an address. */
function needsEscaping({ before, after }: Slot, typed: string): boolean {
  const isInUserOrQuery = before.includes('://') && (/^[^/]*@/.test(after) || before.includes('?'));
  return isInUserOrQuery && !/%[\da-f]{2}/i.test(typed);
}

function variableFor({ field, before, placeholder, after }: Slot, server: string): string {
  const isVariable = 'name' in field && !field.under && before + after === '';
  const part = placeholder.replace(/your|here/gi, '');
  const name = isVariable
    ? field.name
    : `${server}_${isPlaceholder(placeholder, 'part') ? part : (fieldName(field) ?? 'secret')}`;
  return isVariable
    ? name
    : name
        .replace(/[\W_]+/g, '_')
        .replace(/^[_\d]+|_$/g, '')
        .toUpperCase();
}

// What a repair must neither show nor move to where others can read it.

import { createMask, secretsIn, secretsUnderKeys } from '../../../text/secrets.js';
import { entriesIn } from '../../../wire/message.js';

const GIVEN_UNDER = ['env', 'environment', 'headers', 'http_headers'];

export function secretsOfConfig(config: unknown): string[] {
  return [...secretsUnderKeys(config), ...secretsInArguments(config)];
}

export function holdsSecret(config: unknown): boolean {
  const text = JSON.stringify(config);
  return secretsOfConfig(config).length > 0 || createMask({})(text) !== text;
}

/** The values of every entry's variables and headers. */
export function givenValues(value: unknown, isGiven = false): string[] {
  if (typeof value === 'string') return isGiven && value !== '' && !value.includes('\n') ? [value] : [];
  const members = Array.isArray(value) ? [...value.entries()] : entriesIn(value);
  return members.flatMap(([key, inner]) => givenValues(inner, isGiven || GIVEN_UNDER.includes(String(key))));
}

/** A comment may hold a whole entry, so any quoted text in one that is not a key may be a secret. */
export function valuesInComment(comment: string): string[] {
  return Array.from(comment.matchAll(/"((?:[^"\\\n]|\\.)*)"(\s*:)?/g)).flatMap(([, text, colon]) =>
    text && !colon ? [text] : [],
  );
}

function secretsInArguments(value: unknown): string[] {
  if (Array.isArray(value) && value.every((word) => typeof word === 'string')) return secretsIn({}, value);
  return (Array.isArray(value) ? value : entriesIn(value).map(([, inner]) => inner)).flatMap(secretsInArguments);
}

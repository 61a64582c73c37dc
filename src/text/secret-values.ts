import { isPlaceholder } from './placeholders.js';

// What a value's own looks say about whether it is a secret.

export const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;

const HAS_UUID = new RegExp(UUID, 'i');
const PATH_START = /^(?:~|\.{0,2}|[A-Z]:)[/\\]/;
const FILE_NAME = /^[\w./\\-]+\.(?:json|pem|key|crt|p12|txt|env|ya?ml|toml|db)$/;
const PLACEHOLDER = /^(?:\$?\{[\w:.-]+\}|\$[A-Z_]+|<[a-z _-]+>|(?:your|YOUR)[-_ ][A-Za-z_ -]+|undefined|\*+)$/;
const CHOICE = /^(?:oauth2?[a-z_-]*|bearer|basic|enabled|disabled|default|optional)$/i;
const STATE = /^(?:required|missing|expired|revoked|(?:invalid|not)[a-z_ -]*|[A-Z]\w*(?:Error|Exception)):?$/;
const CODE = /^\$|^(?:os|process|env|self|this|args|config|settings)\./;
const VERSION_OR_DATE = /^[v^~=]?\d{1,4}(?:\.\d{1,6}){1,3}\b|^\d{4}-\d\d-\d\d(?:T|$)/;

/**
 * What stands where a secret could, and tells the reader something: a path, a missing value or an unexpanded variable.
 */
export function isPlaceholderOrPath(value: string): boolean {
  const isPath = PATH_START.test(value) || FILE_NAME.test(value);
  if (isPath && !/[+=]/.test(value) && !value.split(/[/\\]/).some(looksRandom)) return true;
  return (
    PLACEHOLDER.test(value) ||
    CHOICE.test(value) ||
    (isPlaceholder(value, undefined) && !/[:@\d]/.test(value) && !looksGenerated(value))
  );
}

/**
 * In a server's output, also a variable's name, a version, an address, what went wrong, or code that reads the secret.
 */
export function isEvidence(value: string): boolean {
  const isName =
    /^(?:[A-Z]+|[A-Z]{1,3}\d[A-Z]?(?=_))(?:_[A-Z\d]{1,14})*\.?$/.test(value) &&
    (value.includes('_') || value.length < 12);
  return (
    isName || isPlaceholderOrPath(value) || [STATE, CODE, VERSION_OR_DATE, /^https?:/].some((kind) => kind.test(value))
  );
}

export function isProse(value: string): boolean {
  return !/\d|[a-z][A-Z]{2}|=/.test(value) && !looksRandom(value);
}

/** Long, in both cases, and not made of words or short parts as a name is. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || !/[a-z]/.test(value) || !/[A-Z]/.test(value) || !/[^-_. ]{10}/.test(value)) return false;
  const inWords = value.match(/[A-Z]?[a-z]{3,}|[A-Z]{2,}_|_[A-Z]{2,}/g)?.join('').length ?? 0;
  return inWords < value.length * (/\d/.test(value) ? 0.65 : 0.5);
}

/** Also hex and UUIDs. Commit hashes and ids look the same, so this needs a hint from the surroundings. */
export function looksGenerated(value: string): boolean {
  const isMixed = (part: string): boolean => part.length >= 10 && /\d[a-z]+\d/i.test(part);
  return looksRandom(value) || HAS_UUID.test(value) || value.split(/[\W_]/).some(isMixed);
}

/** Random enough to be taken for a secret with no hint at all. */
export function isBareToken(value: string): boolean {
  return /^[\w+=-]{24,}$/.test(value) && looksRandom(value);
}

/** A value that only names another variable, as after --token-env, or that is a version. */
export function isNameOrVersion(value: string): boolean {
  return /^(?:[A-Z]{2,14}_){1,6}(?:KEY|TOKEN|SECRET|PASSWORD|PAT|URL|ID)$|^[v^~=]?\d{1,4}(?:\.\d{1,4}){2}(?:-[a-z]{1,8}\.?\d{0,3})?$/.test(
    value,
  );
}

// What the name of a variable, flag, header or query field says about its value.

import { isNameOrVersion, isPlaceholderOrPath, looksGenerated } from './secret-values.js';

/** Before `key`, these make it a term of databases. */
export const NOT_A_SECRET_KEY = 'primary|foreign|sort|partition|cache|project|public';

const SECRET_WORD = new RegExp(
  `token(?!iz)|secret|passw|passphrase|mnemonic|seed_?phrase|credential|apikey|cookie|authorization|webhook|(?:^|(?<!${NOT_A_SECRET_KEY})_)keys?(?:_|$)|(?:^|_)(?:pass|pw|creds?|t?otp|pat|auth|dsn|sig|signature|bearer|jwt)(?:_|$)|_pwd$|(?:db|pg|user|admin)pass$|wallet_seed`,
  'i',
);
const NAMES_A_PLACE = /_(?:file|path|dir|sock|mode|type|method|name|port)$/i;
const NAMES_A_SETTING =
  /(?:^|_)(?:max|min)_|_(?:id|prefix|policy|header|provider|region|model|user(?:name)?|env|var|scopes?|domain|host|store|backend|algorithm|version|ttl|timeout|expiry|limit|enabled)$/i;
const MAY_BE_SECRET = /auth(?!or)|session|licen[cs]e|(?:^|_)(?:sid|code|salt)(?:_|$)|key$/i;

/** A name such as API_TOKEN settles it. Under one such as AUTH_PROVIDER or SESSION_ID, the value's looks do. */
export function isSecretUnder(name: string, value: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1_$2').replace(/[-.]/g, '_');
  if (NAMES_A_PLACE.test(words) || isPlaceholderOrPath(value) || isNameOrVersion(value)) return false;
  // An address such as AUTH_URL is evidence. What is secret in it has a shape of its own.
  if (/^https?:\/\//.test(value)) return /hook/i.test(name);
  const hasSecretWord = SECRET_WORD.test(words);
  if (hasSecretWord && !NAMES_A_SETTING.test(words)) return true;
  return (hasSecretWord || MAY_BE_SECRET.test(words)) && /^[\w.~+/=-]+$/.test(value) && looksGenerated(value);
}

/** In JSON, a bare `key` or `token` is as often a map's or a parser's, and "string" is a schema's sample value. */
export function isSecretField(key: string, value: string): boolean {
  return value !== 'string' && isSecretUnder(key, value) && (!/^(?:key|token)s?$/i.test(key) || looksGenerated(value));
}

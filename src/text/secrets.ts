import { KnownSecrets } from './known-secrets.js';
import { secretIn } from './secret-arguments.js';
import { isSecretField, isSecretUnder } from './secret-names.js';
import { findSecretShapes, type Span } from './secret-shapes.js';
import { isPlaceholderOrPath, looksGenerated, looksRandom } from './secret-values.js';
import { splitWords } from './shell.js';
import { unescapeOnce } from './unescape.js';

/** Hides secrets in a text. A mask made by `createMask` can be told of more as a run goes on. */
export type Mask = ((text: string) => string) & { learn?(values: string[]): void };
export type Environment = Record<string, string | undefined>;

export const MASKED = '***';

/** As in JSON inside JSON inside a URL. */
const ESCAPE_LAYERS = 3;

const LEARNT_KEPT = 100;
const FIELDS_SEARCHED = 1000;

/** Masks the values of secret-looking variables and arguments, `more` values, and anything shaped like a secret. */
export function createMask(env: Environment, command: readonly string[] = [], more: string[] = []): Mask {
  const names = new Set(Object.keys(env).filter((name) => name.includes('_')));
  const known = knownSecrets([...secretsIn(env, command), ...more].filter((value) => !names.has(value)));
  const learnt = new Set<string>();
  let fromLearnt: KnownSecrets | undefined;
  const find = (text: string): Span[] => {
    fromLearnt ??= knownSecrets([...learnt]);
    return [...known.findIn(text), ...fromLearnt.findIn(text), ...findSecretShapes(text)];
  };
  const learn = (values: string[]): void => {
    for (const value of values) {
      if (!learnt.delete(value)) fromLearnt = undefined;
      learnt.add(value);
      if (learnt.size > LEARNT_KEPT) learnt.delete(learnt.values().next().value as string);
    }
  };
  const mask = (text: string): string =>
    hide(
      text,
      throughEscapes(text, find).filter((span) => !names.has(wordAround(text, span))),
    );
  return Object.assign(mask, { learn });
}

export function secretsIn(env: Environment, command: readonly string[] = []): string[] {
  const fromEnv = Object.entries(env).flatMap(([name, value = '']) => [
    ...(isSecretUnder(name, value) || (/^[\w+=-]+$/.test(value) && looksRandom(value)) ? [value] : []),
    ...passwordIn(value),
    ...shapesIn(value),
  ]);
  // A word may be a whole command line, as after `sh -c`.
  const fromCommand = [command, command.flatMap((word) => splitWords(word) ?? word.split(' '))].flatMap((words) =>
    words.flatMap((word, at) => [secretIn(words, at), ...shapesIn(word)]),
  );
  return [...fromEnv, ...fromCommand, ...command.flatMap(passwordIn)];
}

/** People seldom escape a password. In a value that is one whole address, it runs to the last `@` before the query. */
function passwordIn(value: string): string[] {
  const [address = ''] = value.split(/\?\w+=/, 1);
  const password = /^[\w=+:.-]{1,80}:\/\/[^\s:/@]{0,128}:(?!\d{1,5}\/\S*?(?<=\/)@)(.{1,256})@[^\s@]*$/.exec(
    address,
  )?.[1];
  return password && !isPlaceholderOrPath(password) ? [password] : [];
}

/** The texts that stand under secret-looking keys, at any depth of a JSON value. */
export function secretsUnderKeys(json: unknown): string[] {
  const fields: [string, unknown][] = [['', json]];
  const found: string[] = [];
  for (const [key, value] of fields) {
    if (typeof value === 'string' && isSecretField(key, value)) found.push(value);
    if (typeof value !== 'object' || value === null) continue;
    const room = FIELDS_SEARCHED - fields.length;
    for (const [name, inner] of Object.entries(value).slice(0, room))
      fields.push([Array.isArray(value) ? key : name, inner]);
  }
  return found;
}

/** Errs on the side of hiding, for a line that can be left out at no cost. */
export function mayHoldSecret(line: string, mask: Mask): boolean {
  const quoted = [...line.matchAll(/(["'`])(.*?)\1/g)].map(([, , text = '']) => text);
  const isMixed = (word: string): boolean =>
    word.length >= 7 && /\d/.test(word) && /[a-z]/i.test(word) && !/^[\w.:/-]*[./][\w./-]*$/.test(word);
  const words = line.split(/[\s"'`=,;()[\]{}]+/);
  const isLabelled =
    quoted.length > 0 &&
    words.some((word) => !quoted.includes(word) && quoted.some((text) => isSecretUnder(word, text)));
  return mask(line) !== line || isLabelled || words.some((word) => isMixed(word) || looksGenerated(word));
}

function knownSecrets(secrets: string[]): KnownSecrets {
  const values = secrets.flatMap(withoutLabels);
  return new KnownSecrets(values.flatMap((value) => [value, unescapeOnce(value)?.text ?? value]));
}

/** A value such as GITHUB_TOKEN_HERE shares a part with its variable's name, and the name is evidence. */
function wordAround(text: string, [start, end]: Span): string {
  const before = /\w{0,60}$/.exec(text.slice(Math.max(0, start - 60), start))?.[0];
  return before + text.slice(start, end) + /^\w{0,60}/.exec(text.slice(end, end + 60))?.[0];
}

/** In a command line the flag marks the secret, so even a short one is masked. */
export function maskCommand(command: readonly string[], mask: Mask): string[] {
  return command.map((word, at) => {
    const secret = secretIn(command, at);
    return secret === '' ? mask(word) : mask(word.slice(0, -secret.length)) + MASKED;
  });
}

/** Each program escapes a different set of characters, so the text is unescaped, and not the secret escaped. */
function throughEscapes(text: string, find: (text: string) => Span[], layers = ESCAPE_LAYERS): Span[] {
  const inner = layers > 0 ? unescapeOnce(text) : undefined;
  if (!inner) return find(text);
  const spans = throughEscapes(inner.text, find, layers - 1);
  return [...find(text), ...spans.map((span) => span.map((at) => inner.origins[at]) as Span)];
}

function shapesIn(text: string): string[] {
  return throughEscapes(text, findSecretShapes).map((span) => text.slice(...span));
}

/** `Bearer X` and `theme=dark; sid=X` are only secret for their values, which a server may print alone. */
function withoutLabels(secret: string): string[] {
  if (/^https?:\/\//.test(secret)) return [secret.replace(/^.*\/(?=.{8})/, '')];
  if (/^[\w.-]{1,40}=[^=].*; /.test(secret)) return secret.split('; ').map((pair) => pair.replace(/^[\w.-]+=/, ''));
  // A connection string's host and user are evidence.
  const inside = /^\w[\w+:]*:\/\//.test(secret) ? shapesIn(secret) : [];
  return inside.length > 0 ? inside : [secret.replace(/^(?:Bearer|Basic|Token) /i, '')];
}

function hide(text: string, spans: Span[]): string {
  let shown = '';
  let hiddenTo = -1;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start > hiddenTo) shown += text.slice(Math.max(0, hiddenTo), start) + MASKED;
    hiddenTo = Math.max(hiddenTo, end);
  }
  return shown + text.slice(Math.max(0, hiddenTo));
}

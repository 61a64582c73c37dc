export type Mask = (text: string) => string;
export type Environment = Record<string, string | undefined>;

const MASKED = '***';

/** Shorter values, such as `1` or `true`, would mask ordinary text. */
const SHORTEST_SECRET = 6;
const SECRET_WORD =
  /token|secret|passw|passphrase|credential|apikey|cookie|authorization|(?:^|_)(?:key|pass|pat|auth|dsn)(?:_|$)|_pwd$|(?:db|user|admin)pass$/i;
/** A variable that a host left unexpanded is evidence, not a secret. */
const REFERENCE = /^\$?\{[\w:.-]+\}$|^\$[A-Z_]+$/;
const NAMES_A_PLACE = /_(?:file|path|dir|sock|mode|type|method)$/i;

// The text comes from the server, so each repetition is bounded or consumes what it passes: time stays linear.
/** A word also starts after a colour code or an escaped line break. */
const WORD_START = String.raw`(?:\b|(?<=\[[\d;]{0,12}m|\\[nrt]))`;
const COLOUR = String.raw`(?:\x1b\[[\d;]{0,12}m){0,3}`;
const TOKEN_SHAPES = [
  /\b(?:sk|pk|rk)[-_](?:live_|test_)?(?=[\w-]{0,64}[\dA-Z])[\w-]{16,}/,
  /\b(?:gh[pousr]_|github_pat_|glpat-|hf_|ntn_|pypi-|xox[abeprs]-|xapp-|ya29\.|AIza)[\w-]{16,}/,
  /\bnpm_[A-Za-z\d]{30,}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /\beyJ[\w-]{8,}(?:\.[\w-]+){0,2}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]*/,
  // Output is masked line by line, so the lines of a key's body are known by their own shape.
  /^ {0,16}(?=.{0,40}[A-Z])(?=.{0,40}[a-z])(?=.{0,70}[\d+])(?:[A-Za-z\d+/]{64}(?:[A-Za-z\d+/]{6})?|[A-Za-z\d+/]{8,70}==?)$/,
];
const TOKEN = new RegExp(TOKEN_SHAPES.map((shape) => shape.source.replace(/^\\b/, WORD_START)).join('|'), 'gm');
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,128}:)[^\s/"']{1,256}(?=@)/g;
const URL_TOKEN = /(:\/\/)[\w-]{15,256}(?=@)/g;
const AUTH_SCHEME =
  /\b((?:Bearer|Basic|Token) {1,4})(?=[\w.~+/-]{0,64}[\d=_-]|[a-z]{0,64}[A-Z][a-z]{0,64}[A-Z])[\w.~+/=-]{8,}/g;
const SECRET_LABEL =
  '(?:token|secret|passw(?:or)?d|passphrase|cookie|(?:api|access|private|secret)[-_ ]?key|[_?&]key|_pass|;pwd|"auth)';
const QUOTED_VALUE = new RegExp(`(${SECRET_LABEL}["'] ?[:=] ?["'])([^"'\\n]{6,500})`, 'gi');
const LABELLED_VALUE = new RegExp(
  `(${SECRET_LABEL}${COLOUR}(?:\\\\?["'])? ?[:=] ?${COLOUR}(?:\\\\?["'])?)([^\\s"'&,;()[\\]{}\\\\]{6,})`,
  'gi',
);
const FLAG_VALUE = new RegExp(`(--(?:[a-z]{1,20}-){0,3}${SECRET_LABEL} )([^\\s"'<[-][^\\s"']{5,})`, 'gi');

function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1_$2').replaceAll('-', '_');
  return SECRET_WORD.test(words) && !NAMES_A_PLACE.test(words);
}

/** Masks the values of secret-looking variables and arguments, and anything shaped like a secret. */
export function createMask(env: Environment, command: readonly string[] = []): Mask {
  const fromEnv = Object.entries(env).flatMap(([name, value = '']) => [
    ...(isSecretName(name) ? [value] : []),
    ...urlPasswords(value),
  ]);
  // A word may be a whole command line, as after `sh -c`.
  const fromCommand = [command, command.flatMap((word) => word.split(' '))].flatMap((words) =>
    words.flatMap((word, at) => [secretIn(words, at), ...urlPasswords(word)]),
  );
  const known = [...fromEnv, ...fromCommand]
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), ...value.split(/\r?\n/)])
    .filter((value) => value.length >= SHORTEST_SECRET && !REFERENCE.test(value));
  const longestFirst = [...new Set(known)].sort((a, b) => b.length - a.length);
  return (text) => maskShapes(longestFirst.reduce((masked, value) => masked.replaceAll(value, MASKED), text));
}

/** In a command line the flag marks the secret, so even a short one is masked. */
export function maskCommand(command: readonly string[], mask: Mask): string[] {
  return command.map((word, at) => {
    const secret = secretIn(command, at);
    return secret === '' ? mask(word) : mask(word.slice(0, -secret.length)) + MASKED;
  });
}

/** The end of this word that is a secret: `--token X`, `--token=X`, `API_KEY=X` or `X-Api-Key: X`. */
function secretIn(command: readonly string[], at: number): string {
  const word = command[at] ?? '';
  const previous = command[at - 1] ?? '';
  const followsSecretFlag = /^--?[\w-]+$/.test(previous) && !previous.startsWith('--no-') && isSecretName(previous);
  if (followsSecretFlag && !word.startsWith('-')) return word;
  const [, name = '', value = ''] = /^([\w-]+)(?:=|: ?)(.*)$/s.exec(word) ?? [];
  return isSecretName(name) ? value : '';
}

function urlPasswords(text: string): string[] {
  return [...text.matchAll(URL_PASSWORD)].map(([match, before = '']) => match.slice(before.length));
}

function maskShapes(text: string): string {
  return text
    .replace(TOKEN, MASKED)
    .replace(URL_PASSWORD, `$1${MASKED}`)
    .replace(URL_TOKEN, `$1${MASKED}`)
    .replace(QUOTED_VALUE, maskLabelled)
    .replace(AUTH_SCHEME, `$1${MASKED}`)
    .replace(LABELLED_VALUE, maskLabelled)
    .replace(FLAG_VALUE, (match, flag: string, value: string) => (/\d/.test(value) ? flag + MASKED : match));
}

/** `token: expired`, `API key: OPENAI_API_KEY` and `token = os.environ` are evidence, not secrets. */
function maskLabelled(match: string, label: string, value: string): string {
  const isName = /^[A-Z_]+\.?$/.test(value) || /^(?:os|process|env|self)\./.test(value) || value.startsWith('$');
  const isProse = label.endsWith(' ') && !/\d|[a-z][A-Z]{2}/.test(value);
  return isName || isProse ? match : label + MASKED;
}

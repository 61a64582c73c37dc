// Finds secrets by their looks and their surroundings. The text comes from the server, so each repetition is bounded
// or consumes what it passes: time stays linear.

import { isSecretField, isSecretUnder, NOT_A_SECRET_KEY } from './secret-names.js';
import { isEvidence, isProse, looksGenerated, looksRandom, UUID } from './secret-values.js';

export type Span = [start: number, end: number];

/** The pattern's last group, or else its whole match, is the secret, unless `accepts` says that it is evidence. */
interface Shape {
  pattern: RegExp;
  accepts?(value: string, match: string): boolean;
}

/** A word also starts after a colour code or an escaped line break. */
const WORD_START = String.raw`(?:\b|(?<=\[[\d;]{0,12}m|\\[nrt]))`;
const COLOUR = String.raw`(?:\x1b\[[\d;]{0,12}m){0,3}`;
const VENDOR_TOKENS = [
  /\b(?:sk|pk|rk)[-_](?:live_|test_)?(?![a-z]+(?:-(?:[a-z]+|v?\d{1,4}))+(?![\w-]))(?=[\w-]{0,64}[\dA-Z])[\w-]{16,}/,
  /\b(?:gh[pousr]_|github_pat_|glpat-|hf_|ntn_|pypi-|xox[abeprs]-|xapp-|ya29\.|AIza|lin_api_|figd_|sntry[su]_|shpat_|sbp_|tvly-|gsk_|do[opr]_v1_|whsec_|GOCSPX-|ATATT)[\w-]{16,}/,
  /\bnpm_[A-Za-z\d]{30,}/,
  /\bSG\.[\w-]{16,64}\.[\w-]{16,}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /\beyJ[\w-]{8,}(?:\.[\w-]+){0,2}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]*/,
  // Output is masked line by line, so the lines of a key's body are known by their own shape.
  /^ {0,16}(?=.{0,40}[A-Z])(?=.{0,40}[a-z])(?=.{0,70}[\d+])(?:[A-Za-z\d+/]{64}(?:[A-Za-z\d+/]{6})?|[A-Za-z\d+/]{8,70}==?)$/,
];
const LABEL = String.raw`(?:token|secret|passw(?:or)?d|passphrase|credentials?|authorization|(?:api|access|account|private|secret)[-_ ]?key|(?<!${NOT_A_SECRET_KEY})[_-]key|_pass|\bpwd|["'](?:auth|pass|key))`;
const SCHEME = '(?:(?:Bearer|Basic|Token) )?';
/** Between a label and its value, in JSON, YAML, a header, or the way that a language prints a map. */
const ASSIGNS = `${COLOUR}["']? {0,16}(?:=>|[:=])[ \\t]{0,16}${COLOUR}`;
const IN_URL = String.raw`[^\s"'<>&#\\]`;
const IN_WEB_ADDRESS = String.raw`(?<=(?:http|ws)s?:\/\/${IN_URL}{1,200}.)`;

const ADDRESSES: Shape[] = [
  { pattern: shape(String.raw`:\/\/[^\s:/@]{0,128}:([^\s"'/]{1,256}|(?!\d{1,5}\/)[^\s"'@]{1,256})(?=@)`) },
  {
    pattern: shape(String.raw`:\/\/([\w-]{15,256})(?=[@:])`),
    accepts: (value) => (/\d/.test(value) && !value.includes('-')) || looksRandom(value),
  },
  // Connection strings with no scheme: of Go's MySQL driver, of Oracle's, and any with a port or options.
  { pattern: shape(String.raw`\w:([^\s:]{1,256})@(?:tcp[46]?|unix)\(`) },
  { pattern: shape(String.raw`jdbc:oracle:\w{1,8}:\w{1,60}\/(\S{1,256})@`) },
  {
    pattern: shape(
      String.raw`(?:^|[\s"'=])\w{1,60}[:/]([^\s:/]{6,256})@[\w.-]{1,200}(?::\d{2,5}\b|\/\w{1,60}[?/]\w{1,40}=)`,
    ),
  },
  {
    pattern: shape(String.raw`[?&#;][\w.-]{1,40}=(${IN_URL}{6,})`),
    accepts: (value, match) =>
      isSecretUnder(match.slice(1, -value.length - 1), value) ? !isEvidence(value) : looksRandom(value),
  },
  // The address of a webhook, or of a hosted MCP server, is its password.
  {
    pattern: shape(
      String.raw`hooks?\b${IN_URL}{0,200}(?<!commit)\/([\w-]{16,}|(?=[a-z]{0,9}\d{1,9}[a-z])\w{6,15}(?=\/?(?![\w/])))(?!\w|\.[a-z])`,
      'i',
    ),
    accepts: (value) => /\d/.test(value) && /[a-z]/i.test(value) && !/^[a-z]+[-_][a-z]+[-_]/.test(value),
  },
  {
    pattern: shape(
      String.raw`\/(?=[\da-f]{8})${IN_WEB_ADDRESS}(?:(?<=(?:hook|mcp)${IN_URL}{0,200}|\/v\d\/)|(?=[\w-]{32,36}\/(?:mcp|sse)))(${UUID}|[\da-f]{32})\b`,
      'i',
    ),
  },
  { pattern: shape(String.raw`[/:#](?=[\w=-]{20})${IN_WEB_ADDRESS}([\w=-]+)`), accepts: looksRandom },
];

const LABELLED: Shape[] = [
  // A member of a JSON object, however its key is spelt.
  {
    pattern: shape(String.raw`["'][\w.-]{2,60}["'] ?: ?["']${SCHEME}((?:\\.|[^\n"'\\]){6,4096})`),
    accepts: (value, match) =>
      isSecretField(match.slice(1).split(/["']/, 1)[0] ?? '', value) && !isEvidence(value) && !value.includes(' '),
  },
  { pattern: shape(String.raw`cookie["']?: ?["']?([\w.-]{1,64}=[^\n"'\\]{4,}?)(?= --?\w|["'\\\n]|$)`, 'i') },
  {
    pattern: shape(String.raw`\b(?:[Bb]earer|Basic|Token|ApiKey) {1,4}([\w.~+/=-]{8,})`),
    accepts: (value) => !isEvidence(value) && !isProse(value),
  },
  {
    pattern: shape(String.raw`${LABEL}${ASSIGNS}(?:Some\(|b)?(["'])${SCHEME}((?:\\.|(?!\1)[^\n\\]){6,4096})`, 'i'),
    // A parser's "unexpected token" is quoted too, and so is a dictionary's key.
    accepts: (value, match) =>
      !isEvidence(value) && !/^[,}\]]/.test(value) && !(isProse(value) && /^(?:token:|[_-]key)/i.test(match)),
  },
  {
    pattern: shape(String.raw`${LABEL}${ASSIGNS}([^\s"'&,;()[\]{}\\]{6,}\(?)`, 'i'),
    accepts: (value, match) =>
      !isEvidence(value) &&
      !isCode(value) &&
      !/^token\W+\d{1,7}$/i.test(match) &&
      !(isProse(value) && !match.endsWith(`=${value}`)),
  },
  { pattern: shape(String.raw`(?:password|pwd)=\{([^\n}]{6,256})\}`, 'i'), accepts: (value) => !isCode(value) },
  { pattern: shape(String.raw`<\w{0,40}${LABEL}>([^\n<]{6,256})<\/`, 'i'), accepts: (value) => !isEvidence(value) },
  {
    pattern: shape(String.raw`--(?:[a-z]{1,20}-){0,3}${LABEL}(?: |["'], ?["'])([^\s"'<[-][^\s"']{5,})`, 'i'),
    accepts: (value) => !isEvidence(value) && !isProse(value),
  },
  // A command line that the server prints.
  { pattern: shape(String.raw`(?:-u|--user) ["']?[\w.@-]{1,64}:(?!\d+\b|\/\/)([^\s"']{6,})`) },
  { pattern: shape(String.raw`-u ?[\w.@-]{1,64} -p ?(?![\d.:]+\b)([^\s"'-][^\s"']{5,})`) },
  // A label that is merely near, as in a sentence, a list or a pair of name and value.
  {
    pattern: shape(
      String.raw`(?:${LABEL}|\bkey|auth|\bsid)s?(?:\W{1,4}(?:is|was|value|provided))?[ "':=,[(]{1,6}(?:b')?${SCHEME}(\w[\w.~+/=-]{10,}[\w=])`,
      'i',
    ),
    accepts: (value) => looksGenerated(value) && !isEvidence(value) && !/^[\da-f]{40}\b|\/.*[/.]/i.test(value),
  },
];

const SHAPES: Shape[] = [
  { pattern: shape(VENDOR_TOKENS.map(({ source }) => source.replace(/^\\b/, WORD_START)).join('|'), 'm') },
  // Most other vendors' keys: a short prefix, and a long random part.
  {
    pattern: shape(String.raw`(?<![\w/\\.-])[a-z]{2,10}[-_](?:[a-z\d]{1,8}[-_])?[A-Za-z\d]{32,}`),
    accepts: looksRandom,
  },
  ...ADDRESSES,
  ...LABELLED,
];
/** Every shape has one of these, and most lines have none. */
const COULD_HOLD_SECRET = /[:=_<]|\w{12}|[Bb]earer|Basic|Token|ApiKey|--|eyJ|[\w+/-]{20}/;

export function findSecretShapes(text: string): Span[] {
  const spans: Span[] = [];
  if (!COULD_HOLD_SECRET.test(text)) return spans;
  for (const { pattern, accepts } of SHAPES) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      if (accepts?.(match.at(-1) ?? '', match[0]) ?? true) spans.push(match.indices?.at(-1) as Span);
    }
  }
  return spans;
}

/** Tracebacks quote the line that passes a secret on: `token=load_token(`, `api_key=api_key`. */
function isCode(value: string): boolean {
  return /^[a-z_][\w.]*\($|^(?:[a-z]+[_.])?(?:token|key|secret|password)$/i.test(value);
}

function shape(source: string, flags = ''): RegExp {
  return new RegExp(source, `dg${flags}`);
}

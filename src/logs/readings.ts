import { parseJson } from '../hosts/log.js';
import { serverWordsIn } from './server-words.js';

/** Where a line began, before a host or a form put them all on one. */
const LINE_STARTS: [RegExp, string][] = [
  [/ +(?=\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)/g, '\n'],
  [
    / +(?=Traceback \(most|npm (?:error|ERR!|warn) |Node\.js v\d|(?:McpError: )?MCP error -\d|Require stack:|goroutine \d+ \[|note: run with)/g,
    '\n',
  ],
  [
    /(?<!\bnew|\bthrow|\braise|:|\bexcept|error|ERR!) +(?=(?:[a-z_.]*[A-Z]\w{0,60})?(?:Error|Exception)(?: \[\w+\])?: )/g,
    '\n',
  ],
  [/(?<=\bstderr ?[:=]) +/g, '\n'],
  [/ +(?=File "[^"]{1,300}", line \d)/g, '\n  '],
  [/ +(?=at (?:[^()\n]{1,120} \()?(?:file:|node:|\/|[A-Z]:\\)\S{1,300}:\d+:\d+)/g, '\n    '],
  [/(?<=", line \d{1,6}, in \S{1,100}) +/g, '\n    '],
];

const RECORD_STARTS = / (?=\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)|(?<=\}) ?(?=\{"(?:debug|error)":)/g;
const ESCAPED = /\\"|\\n(?:[\s"A-Z]|$)/;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '', '"': '"', "'": "'", '\\': '\\' };
const CHARACTERS_MENDED = 200_000;

/** The ways to read a paste, the plainest first: as it is, out of a JSON string, unwrapped, and with its lines put back. */
export function readingsOf(pasted: string): string[] {
  const plain = unboxed(pasted);
  const unescaped = plain.split('\n').map(unescaping).join('\n');
  const flat = oneLine(unescaped);
  return [...new Set([pasted, unwrapped(unescaped), unescaped, unflattened(unescaped), unflattened(flat)])];
}

/** Ways to put each record of a host's log on a line of its own again. They lose the lines of a trace. */
export function recordReadingsOf(pasted: string): string[] {
  const plain = unboxed(pasted.slice(-CHARACTERS_MENDED));
  const rejoined = [unwrapped(plain), plain].map((text) => oneLine(text).replace(RECORD_STARTS, '\n'));
  return [...new Set([...rejoined, stringsIn(plain).join('\n')])];
}

/** Ways to read the server's stderr alone. A wrap can fall inside an escape, so here it is undone first. */
export function stderrReadingsOf(pasted: string): { words: string; isMarked: boolean }[] {
  const plain = unboxed(pasted.slice(-CHARACTERS_MENDED));
  return [...new Set([unwrapped(plain), plain, oneLine(plain)])].flatMap((text) => {
    const { words, isMarked } = serverWordsIn(withoutEscapes(text));
    return [...new Set([words, unflattened(words)])].map((one) => ({ words: one, isMarked }));
  });
}

function unboxed(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/^[ \t]*[│⎿>] ?| *│$/gm, '');
}

function oneLine(text: string): string {
  return text.replace(/\s*\n\s*/g, ' ');
}

/** Unlike a parser, this gets through a string that is cut short. */
function withoutEscapes(text: string, depth = 3): string {
  if (depth === 0 || !ESCAPED.test(text)) return text;
  return withoutEscapes(
    text.replace(/\\(.)/g, (written, letter) => ESCAPES[letter] ?? written),
    depth - 1,
  );
}

/** The JSON strings in a text that hold a line break. */
function stringsIn(text: string): string[] {
  const strings = text.length > 100_000 ? [] : (text.match(/"(?:[^"\\]|\\.)*"/g) ?? []);
  return strings
    .filter((one) => one.includes('\\n'))
    .map((one) => parseJson(one.replaceAll("\\'", "'")))
    .filter((one) => typeof one === 'string');
}

function unescaping(line: string): string {
  const inner = stringsIn(line);
  if (inner.length > 0) return inner.flatMap((text) => text.split('\n').map(unescaping)).join('\n');
  return /\\n(?:\s|[A-Z])/.test(line) ? line.replaceAll('\\n', '\n').replaceAll('\\"', '"') : line;
}

/** A terminal breaks every long line at the same column. */
function unwrapped(text: string): string {
  const lines = text.split('\n');
  const width = lines.reduce((widest, line) => Math.max(widest, line.length), 0);
  // Some line is always the longest, so what plainly begins a line is not taken for the rest of one.
  const isFull = (line: string, at: number): boolean =>
    width >= 60 && line.length === width && !/^(?:\d{4}-\d\d-\d\d[T ]\d\d:| {4}at )/.test(lines[at + 1] ?? '');
  return !lines.slice(0, -1).some(isFull)
    ? text
    : lines.map((line, at) => (isFull(line, at) ? line : `${line}\n`)).join('');
}

function unflattened(text: string): string {
  return LINE_STARTS.reduce(
    (result, [start, lineBreak]) => result.replace(start, lineBreak),
    text.slice(-CHARACTERS_MENDED),
  );
}

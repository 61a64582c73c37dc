import stripAnsi from 'strip-ansi';
import { isObject, parseJson } from '../wire/message.js';

const NUMBERED = /^ *\d{1,7}(?:\t|[:|→]| {1,2}\|?) ?/;
const FRAMING = /^[ \t]*(?:[│⎿]|>(?= |$)) ?| *│$|^ *(?:```|~~~)\w*$/gm;
/** Where a host's record began, before pasting into a web form joined all records into one line. */
const RECORD_START =
  /(?<=\S) +(?=\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S* \[)|(?<=\}) ?(?=\{"(?:debug|error)":)|(?<=\{ metadata: undefined \}) /g;
const LINE_START =
  /^(?:\d{4}-\d\d-\d\d[T ]\d\d:|\{"(?:debug|error)"| {2,}(?:at|File) |Traceback \(|npm (?:error|ERR|warn))/;
/** Where a line of a trace began, with the indentation that it had. */
const TRACE_STARTS: [RegExp, string][] = [
  [
    /(?<=\S) +(?=Traceback \(most|npm (?:error|ERR!|warn) |Node\.js v\d|Require stack:|goroutine \d+ \[|note: run with)/g,
    '\n',
  ],
  [
    /(?<=\S)(?<!\bnew|\bthrow|\braise|:|\bexcept|error|ERR!|\||\]) +(?=(?:[a-z_.]*[A-Z]\w{0,60})?(?:Error|Exception)(?: \[\w+\])?: )/g,
    '\n',
  ],
  [/(?<=[^\s|]) +(?=File "[^"]{1,300}", line \d)/g, '\n  '],
  [/(?<=\S) +(?=at (?:[^()\n]{1,120} \()?(?:file:|node:|\/|[A-Z]:\\)\S{1,300}:\d+:\d+)/g, '\n    '],
  [/(?<=", line \d{1,6}, in \S{1,100}) +/g, '\n    '],
];
const FLAT_TRACE = /[^\s|] +(?:File "[^"]{1,300}", line \d|at \S.{0,400}:\d+:\d+|npm (?:error|ERR!) )/;
const ESCAPED = /\\"|\\n(?:[\s"A-Z]|\\n|$)/;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '', '"': '"', "'": "'", '\\': '\\' };
const ESCAPE_LAYERS = 3;
const USUAL_WIDTHS = [60, 72, 80, 100, 120];
const WIDEST_WRAP = 200;

/**
 * Undoes what saving and pasting do to a log: colours, boxes, quote marks, line numbers, wrapping and joined records.
 */
export function tidy(pasted: string): string {
  // Long runs of spaces would make several patterns slow.
  const text = stripAnsi(outOfJson(pasted))
    .replace(/\r\n/g, '\n')
    .replace(/ {200,}/g, ' ');
  const lines = text.replace(FRAMING, '').split('\n');
  return unwrapped(unnumbered(lines)).replace(RECORD_START, '\n');
}

/** Gives the lines back to a trace that was put into a string, or onto one line. The string may be cut short. */
export function unfold(line: string): string[] {
  let text = line;
  for (let layer = 0; layer < ESCAPE_LAYERS && ESCAPED.test(text); layer++)
    text = text.replace(/\\(.)/g, (written, letter) => ESCAPES[letter] ?? written);
  const split = (one: string): string =>
    TRACE_STARTS.reduce((result, [start, lineBreak]) => result.replace(start, lineBreak), one);
  return text.split('\n').flatMap((one) => (FLAT_TRACE.test(one) ? split(one).split('\n') : one));
}

/**
 * A whole log may be one string of a JSON object.
 * An object that is itself a host's record has its time beside its text.
 */
function outOfJson(text: string): string {
  const json = text.trimEnd().includes('\n') ? undefined : parseJson(text);
  const [only, another] = isObject(json) ? Object.values(json) : [json];
  return typeof only === 'string' && another === undefined && only.includes('\n') ? only : text;
}

function unnumbered(lines: string[]): string[] {
  const numbers = lines
    .filter((line) => line.trim() !== '')
    .map((line) => (NUMBERED.test(`${line} `) ? Number.parseInt(line, 10) : Number.NaN));
  const isNumbered =
    numbers.length > 1 &&
    numbers.filter((number, at) => number > (numbers[at - 1] ?? 0)).length >= 0.8 * numbers.length;
  return isNumbered
    ? lines.map((line) => `${line} `.replace(line.includes('\t') ? /^ *\d+\t/ : NUMBERED, '').trimEnd())
    : lines;
}

/**
 * A terminal breaks every long line at one column, or at the last space before it.
 * One line of the greatest width proves little.
 */
function unwrapped(lines: string[]): string {
  const width = lines.reduce((widest, line) => Math.max(widest, line.length), 0);
  const continues = (at: number): boolean => (lines[at + 1] ?? '') !== '' && !LINE_START.test(lines[at + 1] ?? '');
  const cut = lines.map((line, at) => line.length === width && continues(at));
  const full = lines.map(
    (line, at) =>
      continues(at) &&
      !/^\w*Error: /.test(lines[at + 1] ?? '') &&
      line.length + 1 + (/^\s*\S+/.exec(lines[at + 1] ?? '')?.[0].length ?? 0) > width,
  );
  const [cuts, fulls] = [cut, full].map((marks) => marks.filter(Boolean).length) as [number, number];
  const isCut = cuts >= (USUAL_WIDTHS.includes(width) ? 1 : 2) && cuts >= 0.6 * fulls;
  const isBroken = !isCut && fulls >= 2 && fulls >= 0.4 * lines.length;
  if (width < 40 || width > WIDEST_WRAP) return lines.join('\n');
  return lines.map((line, at) => line + (isCut && cut[at] ? '' : isBroken && full[at] ? ' ' : '\n')).join('');
}

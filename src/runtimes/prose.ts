import { RUNTIMES } from './index.js';
import { holdsKnownMessage } from './messages/index.js';
import { errorAt, QUOTED_LINES } from './reading.js';
import type { ServerError } from './runtime.js';

// Errors in a program's own words, which have no format to parse.

const ERROR_WORDS =
  /error|fatal|critical|panic|exception|fail|missing|\brequire[sd]\b|cannot|can't|could not|couldn't|unable|\bmust\b|invalid|denied|refused|not (?:set|found|defined|an? |recognized|supported|provided|configured|allowed|specified|enough)|no such|unknown|unsupported|unbound|already|in use|locked|abort|expired|unauthori[sz]ed|please (?:set|provide|specify|install|run)|^no(?:ne)? \w|does not exist/i;
const USAGE = /^\s{0,8}(?:usage(?::| of |$)|commands:$)/i;
const LOW_LEVEL = /^(?:\S{1,30} ){0,3}[[(]?(?:WARN(?:ING)?|INFO|DEBUG|TRACE|[Ww]arn(?:ing)?:)(?:\b|\s)|Warning: /;
/** Says only that the server has ended, or where to turn. */
const EPILOGUE =
  /^.{0,60}\b(?:stopped|exit(?:ed|ing)|finished|terminat(?:ed|ing)|crashed|died|failed(?: to (?:start|run|initiali[sz]e)(?: \w{1,20}){0,3})?)(?: with \w{1,10}(?: \w{1,10})? \d{1,3})?\W{0,3}$|^\W{0,4}(?:If (?:this|the|you)|For (?:more|help|details)|See |Docs|Documentation|Report |(?:Run|Try) '.{1,100}(?:--help|-h)')|shut(?:ting)? ?down|clean(?:ing)? ?up|^(?:goodbye|bye)\W*$/i;
const GOT_OVER =
  /fall(?:ing|s)? ?back|continuing|retrying|ignoring|skipping|without it\b|\busing .{0,40}(?:instead|defaults?|fallback)/i;
const MAKES_DO = /, (?:using|starting|logging|running) |\b(?:0|no) errors\b/i;
const IS_UP =
  /^(?!\W*(?:set|run|make|check|please|is|try|use)\b)(?:\S+ ){0,6}(?:ready|started|starting|running on|listening)\b/i;
const AFTERWORD = /^\W*(?:please|set|run|you|either|or)\b|^[a-z]+ [a-z]+\.?$/i;
/** Of several complaints, the last of the heaviest kind is the reason. */
const WEIGHTS = { epilogue: 0, lowLevel: 1, usage: 2, indented: 3, plain: 4 };
const LEAD_LINES = 3;

interface Line {
  text: string;
  at: number;
}

const RECORD_TEXT = /"(?:message|msg|error|err|event)":\s?"((?:[^"\\]|\\.){1,900})/g;

export function saysItGoesOn(line: string): boolean {
  const saysItIsUp = IS_UP.test(line) && !/error|fail|not |before/i.test(line);
  return GOT_OVER.test(line) || saysItIsUp;
}

/** A remark such as "no cache found, starting empty" reads like an error, and is none. */
export function isAside(line: string): boolean {
  return saysItGoesOn(line) || MAKES_DO.test(line);
}

export function isEpilogue(line: string): boolean {
  return EPILOGUE.test(line);
}

/** The last line that reads like an error, with those that explain it. Gives nothing if none does. */
export function findComplaint(output: string[], from = 0): ServerError | undefined {
  const lines = output.map(recordText);
  const said = lines.flatMap((text, at) => (at >= from && isSaid(text) ? [{ text, at }] : []));
  const usage = said.find(({ text }) => USAGE.test(text));
  const complaints = said.filter((line) => readsLikeError(line.text) && !isInUsage(line, usage));
  const weight = (line: Line): number => weightOf(line.text, line === usage);
  const main = complaints.reduce<Line | undefined>(
    (best, one) => (best && weight(best) > weight(one) ? best : one),
    undefined,
  );
  if (!main) return undefined;
  const below = said.filter(({ at }) => at > main.at);
  if (!usage && wasGotOver(main, below)) return undefined;

  const lead = complaints.filter(({ at, text }) => at < main.at && at >= main.at - LEAD_LINES && !isEpilogue(text));
  // What a list of complaints is about comes first, and advice on it, or a curt verdict, last.
  const isHeading = (line: Line): boolean =>
    weight(line) === WEIGHTS.plain && (line.text.endsWith(':') || AFTERWORD.test(main.text));
  const head = lead.find(isHeading) ?? main;
  const runsOn = head.text.endsWith(':') ? ` ${said.find(({ at }) => at > head.at)?.text.trim() ?? ''}` : '';
  const quote = [...lead, main, ...below.filter(({ text }) => !isEpilogue(text))].map(({ text }) => text);
  return asError(lines, head.at, {
    line: head.text.trim() + runsOn,
    quote: quote.slice(0, 2 * QUOTED_LINES),
    span: [(lead[0] ?? main).at, lines.length],
  });
}

function readsLikeError(text: string): boolean {
  return ERROR_WORDS.test(text) || USAGE.test(text) || holdsKnownMessage([text]) || /^Unexpected token/.test(text);
}

function weightOf(text: string, isUsage: boolean): number {
  if (isEpilogue(text)) return WEIGHTS.epilogue;
  if (LOW_LEVEL.test(text)) return WEIGHTS.lowLevel;
  if (isUsage) return WEIGHTS.usage;
  return /^\s/.test(text) ? WEIGHTS.indented : WEIGHTS.plain;
}

/** A program got over a complaint if it says so later, or in a line that it does not itself call an error. */
function wasGotOver({ text }: Line, below: Line[]): boolean {
  const isMild = weightOf(text, false) === WEIGHTS.lowLevel || !/error|fatal|fail/i.test(text);
  return (isMild && isAside(text)) || below.some((later) => saysItGoesOn(later.text));
}

/** The last thing that a program said, which may or may not be a reason. */
export function findLastLine(output: string[], from = 0): ServerError | undefined {
  const lines = output.map(recordText);
  const candidates = lines.flatMap((line, at) => (at >= from && isSaid(line) ? [at] : []));
  const at = candidates.findLast((one) => !isEpilogue(lines[one] ?? '')) ?? candidates.at(-1);
  return at === undefined ? undefined : asError(lines, at, {});
}

function asError(lines: string[], at: number, parts: Partial<ServerError>): ServerError {
  const error = errorAt(lines, at, parts);
  const [, type, code, message = error.line] =
    /^(?:[\w.]+\.)?(\w*(?:Error|Exception))(?: \[(\w+)\])?: (.*)/.exec(error.line) ?? [];
  return { ...error, type, code, message };
}

/** Usage text describes options with words such as "required". Only a line at the margin below it is a complaint. */
function isInUsage({ at, text }: Line, usage: Line | undefined): boolean {
  return usage !== undefined && at > usage.at && (/^\s/.test(text) || text.endsWith(':'));
}

function isSaid(line: string): boolean {
  const hasWords = /[\p{L}\d]/u.test(line);
  const isFrame = /^\s+(?:at |File ")/.test(line);
  return hasWords && !isFrame && !RUNTIMES.some(({ chatter }) => chatter?.test(line));
}

/** The words of a JSON log record, which can stand far to the right. The record may have been cut. */
function recordText(line: string): string {
  const texts = line.startsWith('{"') ? [...line.matchAll(RECORD_TEXT)].map(([, text = '']) => text) : [];
  return (
    [...new Set(texts)]
      .reverse()
      .join(': ')
      .replace(/\\n/g, ' ')
      .replace(/\\(["\\])/g, '$1') || line
  );
}

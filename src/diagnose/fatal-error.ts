import stripAnsi from 'strip-ansi';
import { matchExitCause } from './exit-causes.js';
import { userFrame } from './stack-frames.js';
import type { Location } from './types.js';

export interface FatalError {
  /** The error in one line. */
  line: string;
  /** The error and the lines that explain it, without stack frames. */
  lines: string[];
  /** What to match known causes against: also the source line that a runtime prints with an error. */
  context: string;
  location: Location | undefined;
  /** False where it is only the last thing that the server said. */
  isError: boolean;
}

/** How runtimes and launchers begin an error. */
const ERROR_START =
  /^(?:Uncaught |Unhandled exception\. |Exception in thread "[^"]*" |Caused by: |\[)?[\w.$]{0,200}(?:Error|Exception|Interrupt|Rejection)(?: \[\w+\])?(?::|$)|^(?:panic|fatal error|FATAL ERROR|Fatal Python error|error(?:\[\w+\])?|docker): |^thread '.{0,200} panicked at|^\s{0,4}× |^You must install or update \.NET/;
/** Looks like an error in any program's own words. */
const ERROR_WORDS =
  /error|fatal|critical|panic|exception|fail|missing|required|\brequires\b|cannot|can't|could not|couldn't|unable|\bmust\b|invalid|denied|refused|not (?:set|found|defined|a |recognized|supported|provided)|no such|no module|unknown|unsupported|unbound|already|in use|locked|abort|expired|please (?:set|provide|specify|install|run)|^no \w|does not exist|^\s{0,8}usage\b/i;
/** Says that the server got over what came before. */
const RECOVERY =
  /continu|fall(?:ing)? ?back|\busing\b|retrying|ignor|optional|skipping|without it|\bready\b|\bstarted\b|\bstarting\b|running on|listening/i;
/** Says, ahead of an error, that the server expects to get over it. */
const CAUGHT = /optional|fall(?:ing)? ?back|continu|ignor|skipping|, using /i;
/** Says only that the server has ended. */
const EPILOGUE =
  /^.{0,40}\b(?:stopped|exit(?:ed|ing)|finished|terminat(?:ed|ing)|crashed|died|failed(?: to start(?: \w{1,20}){0,2})?)(?: with \w{1,10}(?: \w{1,10})? \d{1,3})?\W{0,3}$/i;
/** What runtimes, launchers and SDKs say around an error, or say in every run. */
const NOISE =
  /^Node\.js v\d|^exit status \d|^note: run with|^(?:Run|See|Try) '.{1,100}(?:--help|-h)'|^For more information|^npm (?:warn|notice|WARN)|^\(node:\d+\)|^\(Use `node|Warning: |^(?:\S{1,30} ){0,3}\[?(?:WARN(?:ING)?|INFO|DEBUG|TRACE)\b|^warning: |^(?:Aborted|Killed|Segmentation fault)|ELIFECYCLE|^error Command failed|^info Visit|^make: \*\*\*|shut(?:ting)? ?down|clean(?:ing)? ?up|^(?:exiting|goodbye|bye)\W*$|^[-=+\W]{0,200}$/i;
const NPM_ERROR = /^npm (?:error|ERR!) /;
const NPM_BOILERPLATE =
  /^npm \S+ (?:code |path |errno |syscall |command |A complete log|Log files|Lifecycle|workspace|location|\d*\s*$)/;
const FRAME = /^\s+(?:at |File "|\.\.\. \d+ more|from )|^\s*[\^~]+\s*$/;
const PYTHON_TRACE = /Traceback \(most recent call last\)/;
const NOT_FATAL = /^Exception (?:ignored|in thread Thread|in callback)|never retrieved|^--- Logging error/;
/** After these, a runtime prints only the rest of its own report. */
const FINAL =
  /^(?:panic|fatal error|FATAL ERROR|Fatal Python error): |^thread '|^Unhandled exception\.|^Exception in thread "main"|^You must install/;
const ONE_LINE_ERROR = /No module named|^KeyError|\[Errno/;
const MAX_LINES = 6;

/** Picks the error that ended a server out of its last output, passing over earlier errors that it survived. */
export function findFatalError(output: string[]): FatalError | undefined {
  const lines = output.map(plainLine);
  const start = errorStarts(lines).findLast(({ isFatal }) => isFatal)?.at;
  if (start === undefined) return lastWords(lines);
  const error = describeError(lines, start);
  const later = laterOutput(lines, start);
  const successor = lastWords(later.filter((line) => !EPILOGUE.test(line)));
  if (later.some((line) => RECOVERY.test(line))) return successor;
  // Nothing shows for certain which of the two ended it, so both are quoted.
  return successor && outweighs(successor, lines, start)
    ? { ...successor, lines: [error.line, ...successor.lines] }
    : error;
}

/** The last error with a trace, whether or not the process survived it. */
export function findLastError(output: string[]): FatalError | undefined {
  const lines = output.map(plainLine);
  const start = errorStarts(lines).at(-1)?.at;
  return start === undefined ? undefined : describeError(lines, start);
}

/** Whether a line that follows an error is a reason of its own, and not the rest of that error's text. */
function outweighs(successor: FatalError, lines: string[], start: number): boolean {
  const head = lines[start] ?? '';
  const announcement = `${lines[traceStart(lines, start) - 1]} ${head.split(/Error|Exception/)[0]}`;
  if (CAUGHT.test(announcement) || /^\W{0,3}(?:error|fatal)\b/i.test(successor.line)) return true;
  if (/install/i.test(successor.line)) return false;
  const followsFrames = lines.slice(start, lines.lastIndexOf(successor.line)).some((line) => FRAME.test(line));
  return ONE_LINE_ERROR.test(head) || (followsFrames && matchExitCause(successor.line) !== undefined);
}

function plainLine(line: string): string {
  return withoutGroupMargin(stripAnsi(line)).trimEnd();
}

/** Python draws a margin beside the members of an exception group, and the last member is the real error. */
function withoutGroupMargin(line: string): string {
  return line.replace(/^ {2,40}[|+](?: |$)/, '');
}

function errorStarts(lines: string[]): { at: number; isFatal: boolean }[] {
  const starts: { at: number; isFatal: boolean }[] = [];
  let inTrace = false;
  let isFatal = true;
  for (const [at, line] of lines.entries()) {
    if (PYTHON_TRACE.test(line)) {
      inTrace = true;
      isFatal = !lines.slice(Math.max(0, at - 2), at).some((above) => NOT_FATAL.test(above));
    } else if (inTrace ? /^\S/.test(line) : startsError(line, lines[at + 1]) || isThrownValue(lines, at)) {
      if (!line.includes('error Command failed')) starts.push({ at, isFatal });
      inTrace = false;
      isFatal = true;
    }
  }
  return starts;
}

function startsError(line: string, next = ''): boolean {
  return (
    ERROR_START.test(line) ||
    (/^\S/.test(line) && /^\s+at /.test(next) && !line.startsWith('Emitted ') && /error|exception/i.test(line)) ||
    /^.{1,100}: \w{0,60}Error: Cannot find module/.test(line)
  );
}

/** Node prints a thrown string bare, under the place and the line that threw it. */
function isThrownValue(lines: string[], at: number): boolean {
  return /^\S/.test(lines[at] ?? '') && /^\s*\^+$/.test(lines[at - 1] ?? '') && /:\d+$/.test(lines[at - 3] ?? '');
}

/** What the server itself said after an error, which shows whether it lived on. */
function laterOutput(lines: string[], start: number): string[] {
  const rest = lines.slice(start + 1);
  if (FINAL.test(lines[start] ?? '') || rest.some((line) => /^Node\.js v\d/.test(line))) return [];
  const end = rest.findIndex((line) => PYTHON_TRACE.test(line) || NOT_FATAL.test(line));
  return rest.slice(0, end === -1 ? undefined : end).filter((line) => /^\S/.test(line) && !NPM_ERROR.test(line));
}

function describeError(lines: string[], start: number): FatalError {
  const first = traceStart(lines, start);
  const detail = lines
    .slice(start + 1)
    .filter((line) => !FRAME.test(line) && !NOISE.test(line) && !NPM_ERROR.test(line));
  const head = (lines[start] ?? '').trim();
  const stopsAt = detail.findIndex(
    (line) => /^goroutine |^stack backtrace|^Require stack|^Emitted |^ ?\d+: 0x/.test(line) || NOT_FATAL.test(line),
  );
  const own = [head, ...detail.slice(0, stopsAt === -1 ? undefined : stopsAt)].slice(0, MAX_LINES);
  const runsOn = head.endsWith(':') || head.startsWith('×') || /^\s+Caused by/.test(own[1] ?? '');
  const isPython = lines.slice(first, start).some((line) => line.includes('File "'));
  return {
    line: runsOn
      ? own
          .slice(0, 2)
          .map((line) => line.trim())
          .join(' ')
      : head,
    lines: own,
    context: [
      ...lines.slice(Math.max(first, start - 2), start).filter((line) => isPython && !line.includes('File "')),
      ...own,
    ].join('\n'),
    location: userFrame(isPython ? lines.slice(first, start) : lines.slice(first)),
    isError: true,
  };
}

/** Python prints frames above its error, and Node the line that threw. */
function traceStart(lines: string[], start: number): number {
  let first = start;
  while (first > 0 && /^\s/.test(lines[first - 1] ?? '')) first--;
  if (PYTHON_TRACE.test(lines[first - 1] ?? '')) return first - 1;
  if (lines.slice(first, start).some((line) => line.includes('File "'))) return first;
  const caret = lines.slice(0, start).findLastIndex((line, at) => at >= start - 3 && /^\s*\^+$/.test(line));
  return caret >= 2 ? caret - 2 : start;
}

/** For output with no trace: the last line that reads like an error, or else the last line. */
function lastWords(lines: string[]): FatalError | undefined {
  const said = lines.filter((line) => !NOISE.test(line) && !FRAME.test(line) && !NPM_BOILERPLATE.test(line));
  const own = said.filter((line) => !NPM_ERROR.test(line));
  const usage = own.findLastIndex((line) => /^\s{0,8}usage\b/i.test(line));
  const lastError = own.findLastIndex(
    (line, at) =>
      ERROR_WORDS.test(line) && (usage === -1 || at <= usage || (/error/i.test(line.slice(0, 60)) && /^\S/.test(line))),
  );
  const isSurvived =
    usage === -1 &&
    own.slice(lastError).some((line, at) => RECOVERY.test(line) && (at > 0 || !/error|fatal|fail/i.test(line)));
  if (lastError !== -1 && !isSurvived) {
    const first = Math.max(0, usage !== -1 && lastError - usage < MAX_LINES ? Math.min(usage, lastError) : lastError);
    const above = own[first - 1];
    const lead = above !== undefined && ERROR_WORDS.test(above) && !RECOVERY.test(above) ? [above] : [];
    // A complaint above the usage text says more than the word "usage".
    const line = (lastError === usage ? lead[0] : undefined) ?? own[lastError] ?? '';
    return plainError(line, [...lead, ...own.slice(first, first + MAX_LINES - 1)], true);
  }
  const npm = said.filter((line) => NPM_ERROR.test(line));
  if (npm[0]) return plainError(npm[0], npm.slice(0, 3), true);
  const last = own.at(-1);
  return last === undefined ? undefined : plainError(last, [last], false);
}

function plainError(line: string, lines: string[], isError: boolean): FatalError {
  return { line: line.trim(), lines, context: lines.join('\n'), location: userFrame([line]), isError };
}

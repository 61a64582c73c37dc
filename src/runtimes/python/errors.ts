import type { Frame } from '../../model/events.js';
import { endOfRun, errorAt, errorsMatching, framesIn, QUOTED_LINES, sections } from '../reading.js';
import type { ServerError } from '../runtime.js';

const FRAME = /^\s*File "(?<file>[^"]+)", line (?<line>\d+)(?:,? in (?<name>\S+))?/;
/** The rich library draws a box around its frames. */
const RICH_FRAME = /^│ (?<file>\S+\.py):(?<line>\d+) in (?<name>\S+)/;
const HEAD = /^(?:[\w.]+\.)?(\w+)(?:: (.*))?$/;
const TRACE_START = /Traceback \(most recent call last\)/;
const SURVIVED = /^Exception (?:ignored|in thread Thread|in callback)|never retrieved|^--- Logging error/;

export function readErrors(output: string[]): ServerError[] {
  // Python draws a margin beside the members of an exception group, and the last member is the real error.
  const lines = output.map((line) => line.replace(/^ {2,40}[|+](?: |$)/, ''));
  const traces = lines.flatMap((line, at) => {
    const isSyntaxError = /^ {2}File "[^"]+", line \d+$/.test(line) && !/^\s|Traceback/.test(lines[at - 1] ?? '');
    return TRACE_START.test(line) || isSyntaxError ? (readTrace(lines, at) ?? []) : [];
  });
  const refusals = errorsMatching(
    lines,
    /^\S*python[\w.]*: (.*(?:can't open file|No module named).*)/i,
    ([, message]) => ({
      message,
      fate: 'fatal',
    }),
  );
  return [...traces.map((error, at) => withCause(error, traces[at - 1], lines)), ...refusals];
}

/** A library often wraps a system's error in one of its own that says less, with `raise ... from`. */
function withCause(error: ServerError, before: ServerError | undefined, lines: string[]): ServerError {
  const between = before ? lines.slice(before.span[1], error.span[0]).join('') : '';
  const hasErrno = ({ message }: ServerError): boolean => message.includes('[Errno ');
  const isChained = between.startsWith('The above exception was the direct cause');
  return before && isChained && hasErrno(before) && !hasErrno(error)
    ? { ...error, message: `${error.message}\n${before.line}`, quote: [...error.quote, before.line] }
    : error;
}

/** Beside an error this warning is noise. Alone, the warning is why the server never ran. */
export function readNeverAwaited(lines: string[]): ServerError | undefined {
  const pattern = /^(.{1,500}):(\d+): (RuntimeWarning: (coroutine .{1,200} was never awaited))/;
  return errorsMatching(lines, pattern, ([, file = '', number, line, message]) => ({
    type: 'RuntimeWarning',
    line,
    message,
    frames: [{ file, line: Number(number) }],
  })).at(-1);
}

function readTrace(lines: string[], start: number): ServerError | undefined {
  const at = endOfRun(lines, start + 1, /^[\s│╰]/);
  const [, type, first = ''] = HEAD.exec(lines[at] ?? '') ?? [];
  if (!type) return undefined;
  const trace = lines.slice(start, at);
  // pydantic lists each field at the margin, with its problem indented below.
  const end = endOfRun(lines, at + 1, /validation errors? for/.test(first) ? /^(?:\s+\S|[\w.]+$)/ : /^\s+[^\s+-]/);
  const detail = lines.slice(at + 1, end).filter((line) => !line.includes('For further information'));
  const isSurvived = lines.slice(Math.max(0, start - 2), start).some((above) => SURVIVED.test(above));
  return errorAt(lines, at, {
    type,
    message: [first, ...detail].join('\n'),
    quote: [lines[at] ?? '', ...detail].slice(0, QUOTED_LINES),
    frames: [...framesIn(trace, FRAME), ...framesIn(trace, RICH_FRAME)].reverse(),
    source: trace.findLast((line) => !/^[\s^~]*$/.test(line) && !FRAME.test(line))?.trim(),
    span: [start, end],
    fate: isSurvived ? 'survived' : type === 'CalledProcessError' ? 'aftermath' : undefined,
  });
}

/** Reads what faulthandler and our hook write: the newest task or thread first, each with its innermost frame first. */
export function readStacks(lines: string[]): Frame[][] {
  const parts = sections(lines, /^(?:Task|Thread|Current thread|Stack)\b/);
  const tasksFirst = parts.toSorted((a, b) => Number(b[0]?.startsWith('Task')) - Number(a[0]?.startsWith('Task')));
  const stacks = tasksFirst.map((part) =>
    framesIn(part, FRAME).filter(({ file }) => !/(?:sitecustomize|mcp_doctor_\w+)\.py$/.test(file)),
  );
  // The thread that runs the event loop, and the task that runs the SDK's server, are only waiting for work.
  const isIdle = (frames: Frame[]): boolean =>
    frames.some(({ name }) => name === 'run_forever') && /selectors\.py$/.test(frames[0]?.file ?? '');
  const isServing = (frames: Frame[]): boolean =>
    /mcp[/\\]/.test(frames.findLast(({ name }) => /^(?:run|serve)/.test(name ?? ''))?.file ?? '') &&
    !frames.some(({ name }) => /call_tool|handle|dispatch|lifespan|on_request/.test(name ?? ''));
  return stacks.filter((frames) => frames.length > 0 && !isIdle(frames) && !isServing(frames));
}

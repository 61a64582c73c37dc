import type { Frame } from '../../model/events.js';
import { endOfRun, errorAt, errorsMatching, framesIn, QUOTED_LINES, sections } from '../reading.js';
import type { ServerError } from '../runtime.js';

const FRAME = /^\s+at (?:[^(]{1,300}\()?(?:async )?(?<file>[^(]{1,500}):(?<line>\d+):(?<column>\d+)\)?(?: \{)?$/;
/** Node prints the place, the line and a caret above an error that nothing caught. */
const THROW_SITE = /^(?<file>(?:file:\/\/|node:|\/|[A-Z]:\\).{1,500}):(?<line>\d+)$/;
/** A loader that compiles with esbuild, as tsx does, names the user's line in its message. */
const COMPILER_SITE = /^(?<file>\S.{0,500}):(?<line>\d+):\d+: ERROR: /;
const CODE_FIELD = /^ {2,4}code: '(\w+)'/;
const HEAD = /(?:^|[\s[])((?:[A-Z][\w$]{0,60})?(?:Error|Exception))(?: \[(\w+)\])?(?:: (.*)|$)/;
/** A message can run over several lines before its frames begin. */
const MESSAGE_LINES = 30;

export function readErrors(lines: string[]): ServerError[] {
  const errors: ServerError[] = [];
  for (let at = 0; at < lines.length; at++) {
    const error = readError(lines, at);
    if (error) at = error.span[1] - 1;
    if (error) errors.push(error);
  }
  const fatal = errorsMatching(lines, /^FATAL ERROR: (.*)|^\S*node: (bad option.*)/, ([, heap, option]) => ({
    message: heap ?? option,
    fate: 'fatal',
  }));
  return [...(errors.length > 0 ? errors : readCutError(lines)), ...fatal];
}

/** A host that keeps only the last lines of stderr cuts off the message, and leaves the frames and the code. */
function readCutError(lines: string[]): ServerError[] {
  const at = lines.findIndex((line) => CODE_FIELD.test(line));
  const isCut = at !== -1 && /^\s+at /.test(lines[0] ?? '') && lines.some((line) => line.startsWith('Node.js v'));
  const code = CODE_FIELD.exec(lines[at] ?? '')?.[1];
  return isCut ? [errorAt(lines, at, { code, frames: readFrames(lines), span: [0, lines.length], fate: 'fatal' })] : [];
}

export function readStacks(lines: string[]): Frame[][] {
  return sections(lines, /^Node stack/).map(readFrames);
}

export function readFrames(lines: string[]): Frame[] {
  return framesIn(lines, FRAME).map(withPath);
}

function readError(lines: string[], at: number): ServerError | undefined {
  const text = lines[at] ?? '';
  const caret = [at - 1, at - 2].find(
    (above) => /^\s*\^+$/.test(lines[above] ?? '') && THROW_SITE.test(lines[above - 2] ?? ''),
  );
  const head = HEAD.exec(text);
  if (!/^\S/.test(text) || (!head && caret === undefined)) return undefined;
  const below = lines.slice(at + 1, at + MESSAGE_LINES);
  const toFrames = below.findIndex((line) => /^\s+at /.test(line) || (/^\S/.test(line) && HEAD.test(line)));
  const hasFrames = /^\s+at /.test(below[toFrames] ?? '');
  if (!hasFrames && caret === undefined) return undefined;
  const detail = hasFrames ? below.slice(0, toFrames) : [];
  const end = endOfRun(lines, at + 1 + detail.length, /^\s|^\}|^Emitted |^$/);
  const trace = lines.slice(at, end);
  const [site] = caret === undefined ? [] : framesIn([lines[caret - 2] ?? ''], THROW_SITE).map(withPath);
  const frames = readFrames(trace);
  // An AggregateError says nothing itself, and a failed fetch says only "fetch failed", so their causes are read.
  const causes = trace.slice(1).flatMap((line) => /^\s+(?:\[cause\]: )?(\w*Error: .*)/.exec(line)?.slice(1) ?? []);
  const explained = [
    ...detail.filter((line) => line.trim() !== '' && !/^Require stack|^- \//.test(line)),
    ...causes.slice(0, 1),
  ];
  // A shim whose child shared its stderr has nothing to add to what the child said.
  const isAboutChild = head?.[3]?.startsWith('Command failed: ') && explained.length === 0;
  const isUncaught = caret !== undefined || /^Node\.js v\d/.test(lines[end] ?? '');
  const isVague = explained[0] !== undefined && (/[:[]$/.test(text) || !head?.[3] || causes.includes(explained[0]));
  return errorAt(lines, at, {
    type: head?.[1],
    code: head?.[2] ?? trace.map((line) => CODE_FIELD.exec(line)?.[1]).find(Boolean),
    message: [head?.[3] ?? text, ...explained].join('\n'),
    line: isVague ? `${text} ${explained[0]?.trim()}` : text,
    quote: [text, ...explained].slice(0, QUOTED_LINES),
    frames: [
      ...framesIn(detail, COMPILER_SITE),
      ...(site && !(frames[0]?.file === site.file && frames[0].line === site.line) ? [site, ...frames] : frames),
    ],
    source: caret === undefined ? undefined : lines[caret - 1]?.trim(),
    span: [caret === undefined ? at : caret - 2, end],
    fate: isAboutChild ? 'aftermath' : isUncaught ? 'fatal' : undefined,
  });
}

function withPath(frame: Frame): Frame {
  if (!frame.file.startsWith('file://')) return frame;
  const path = frame.file.replace(/^file:\/\/(?:\/(?=[A-Z]:))?/, '');
  try {
    return { ...frame, file: decodeURIComponent(path) };
  } catch {
    return { ...frame, file: path };
  }
}

import stripAnsi from 'strip-ansi';
import type { Frame, Origin } from '../../model/events.js';
import type { Site } from '../../model/finding.js';
import type { History } from '../../record/history.js';

// Queries over what the preload hooks recorded.

const COMPARED_CHARACTERS = 60;
const CUT_WRITE = 900;

/** The recorded write that put this text on stdout. The write that starts the text wins, then the longest. */
export function writerOf(run: History, text: string): Origin | undefined {
  const seen = text.replace(/^…|…$/g, '').trim();
  const writes = writesOf(run);
  if (seen === '')
    return (
      writes.find((origin) => /^\s*\n/.test(origin.text ?? '')) ??
      writes.find((origin) => /\n\s*\n/.test(origin.text ?? ''))
    );
  let best: { origin: Origin; score: number } | undefined;
  for (const origin of writes) {
    const score = overlap(asciiOf(seen), asciiOf((origin.text ?? '').trim()));
    if (score > (best?.score ?? 0)) best = { origin, score };
  }
  // A hook keeps only the start of a long write, such as a log record of many lines.
  return (
    best?.origin ?? writes.findLast(({ text: start = '' }) => start.length >= CUT_WRITE && start.trim().includes('\n'))
  );
}

/** Whether this write is the prompt of a call that went on to read stdin, and so took a request as its answer. */
export function isPrompt(writer: Origin | undefined): boolean {
  return writer?.via === 'prompt';
}

/** Each whole line that a hook saw written, with the first place that wrote it. */
export function placesByLine(run: History): Map<string, string> {
  const places = new Map<string, string>();
  for (const { text, file, line } of writesOf(run))
    for (const written of text?.split('\n') ?? [])
      if (!places.has(written.trim())) places.set(written.trim(), `${file}:${line}`);
  return places;
}

/** Where some text on stdout came from: its writer, or else a child that could have written it. */
export function siteOfText(run: History, text: string): Site {
  const writer = writerOf(run, text);
  const child = writer ? undefined : helperSharing(run, 'sharesStdout');
  return {
    ...siteOfOrigin(writer ?? child),
    ...(writer?.caller && text.trim() && carriesMessages(run, writer) && { stacks: [[writer.caller]] }),
    writer,
    isGuess: !writer,
    clue: stripAnsi(text).trim() || text,
    seeks: 'stray',
  };
}

/** Where the server's own code writes its messages, if no SDK does that for it. */
export function transportSite(run: History): Site {
  const writer = run.all('origin').find(({ via, package: name }) => via === 'message' && !name);
  return {
    ...siteOfOrigin(writer),
    isGuess: true,
    seeks: run.all('origin').some(({ via, package: name }) => via === 'message' && name) ? undefined : 'transport',
  };
}

/** The latest child that shares a stream with the server. Sharing is no proof that it used the stream. */
export function helperSharing(run: History, stream: 'sharesStdout' | 'sharesStdin'): Origin | undefined {
  const origins = run.all('origin');
  // A process that never spoke, and gave a child both streams, is a launcher: that child is the server.
  const isLauncher = ({ sharesStdin, sharesStdout, hasSdk, pid }: Origin): boolean =>
    Boolean(sharesStdin && sharesStdout && !hasSdk) &&
    !origins.some((origin) => origin.via === 'message' && origin.pid === pid);
  return origins.findLast((origin) => origin[stream] && !isLauncher(origin));
}

export function siteOfOrigin(origin: Origin | undefined): Site {
  if (!origin) return {};
  const { file, line, column, inner, setUp, runtime } = origin;
  const own: Frame[] = file === undefined || line === undefined ? [] : [{ file, line, column }];
  return { stacks: [setUp ? [setUp] : [...(inner ? [inner] : []), ...own]], runtime };
}

/** Whether this line also writes messages. Moving it would move the protocol too, so its caller is at fault. */
function carriesMessages(run: History, { file, line, column, package: name }: Origin): boolean {
  const isThere = (other: Origin): boolean => other.file === file && other.line === line && other.column === column;
  return !name && run.all('origin').some((other) => other.via === 'message' && !other.package && isThere(other));
}

function writesOf(run: History): Origin[] {
  return run.all('origin').filter(({ text, via }) => text !== undefined && via !== 'message' && via !== 'raise');
}

/** The hook sees text before it is encoded, and a code page other than UTF-8 reaches us garbled. */
function asciiOf(text: string): string {
  return /[a-z]{3}/i.test(text) ? text.replace(/(?:\\x[\da-f]{2}|[^\0-\x7f]|\?)+/gi, '?') : text;
}

function overlap(seen: string, written: string): number {
  if (written === '') return 0;
  const head = written.slice(0, COMPARED_CHARACTERS);
  const isWholeLine = written.split(/\r?\n/).some((line) => line.trim() === seen);
  if (isWholeLine) return 3 * COMPARED_CHARACTERS;
  if (seen.startsWith(head)) return COMPARED_CHARACTERS + head.length;
  if (head.length >= 4 && seen.includes(head)) return head.length;
  const start = seen.slice(0, COMPARED_CHARACTERS);
  return start.length >= 4 && written.includes(start) ? start.length : 0;
}

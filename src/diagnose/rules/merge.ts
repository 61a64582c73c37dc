import type { History } from '../../record/history.js';
import { clip, formatSize, KIB } from '../../text/format.js';
import { isReply } from '../../wire/message.js';
import { type Broken, brokenLines, consequences, exhibited, lostIn } from './broken-line.js';
import { fixForText, TO_STDERR } from './foreign-text.js';
import { isPrompt, siteOfText, writerOf } from './origins.js';
import { type Candidate, editFor, fixWith, type Rule, type RuleGroup, raise } from './rule.js';
import { messageName } from './wording.js';

interface Merge {
  broken: Broken;
  /** An earlier line that starts as the foreign text does. */
  whole: string | undefined;
}

const STDIO_BUFFER_BYTES = 4 * KIB;
const LINES_IN_A_BUFFER = 5;

const mergedLine: Rule<Merge> = {
  code: 'merged-line',
  meaning: 'Other text shares a line with a message, so the client cannot parse either.',
  remedy: TO_STDERR,
  word({ broken, whole }, { run }) {
    const isBefore = broken.foreign === 'before';
    const words = exhibited(run, broken, isBefore ? 'no newline after this' : 'no newline before this');
    const size = broken.foreignSize ?? 0;
    const large =
      size >= STDIO_BUFFER_BYTES &&
      ` That text is ${formatSize(size)}: a full buffer likely sent it ahead of its newline.`;
    const cut = whole && ` It is likely the start of a line such as "${clip(whole, 80)}", cut off by a full buffer.`;
    const how = isBefore
      ? `text with no newline was already on that line.${large || cut || ''}`
      : 'other text came before the newline.';
    return {
      ...words,
      headline: `${run.start.client === 'text' ? 'likely a line merge: ' : ''}a ${isPrompt(writerOf(run, broken.excerpt.marked)) ? 'prompt' : 'print'} ${run.start.repair && broken.recoverable ? 'merged with' : 'destroyed'} ${messageName(lostIn(broken))}`,
      message: `${serverDidSend(broken)}, but ${how}`,
      evidence: whole ? `${whole}\n${words.evidence}` : words.evidence,
    };
  },
  fix: ({ broken, whole }, context) => fixForText(whole ?? broken.excerpt.marked, 'merged-line', context),
};

const splitMessage: Rule<Merge> = {
  code: 'split-message',
  meaning: 'Other text or a line break landed inside a message.',
  remedy: 'Send other output to stderr, and write each message with a JSON library in a single write.',
  needsAuthor: true,
  word: ({ broken }, { run }) => ({
    ...exhibited(run, broken, 'the message breaks here'),
    headline: `${messageName(lostIn(broken))} was cut in two`,
    message: `${serverDidSend(broken)}, but the message is broken in the middle: likely another write landed inside it, or a string has a raw line break.`,
  }),
  fix: (_facts, context) =>
    context.use && !context.use.looksLikeTransport
      ? fixWith(context.use.advice, editFor(context, 'to-stderr'))
      : undefined,
};

export const merges: RuleGroup = {
  title: 'Line merge',
  rules: [mergedLine, splitMessage],
  detect: (run, now) =>
    brokenLines(run, now).flatMap(({ broken, count }) =>
      isMerge(broken) ? [{ ...detectMerge(run, broken), count }] : [],
    ),
};

export function isMerge({ breakage }: Broken): boolean {
  return breakage === 'merged-line' || breakage === 'split-message';
}

export function detectMerge(run: History, broken: Broken): Candidate {
  const whole = broken.foreign === 'before' ? similarEarlierLine(run, broken) : undefined;
  const text = whole ?? broken.excerpt.marked;
  const isSplit = broken.breakage === 'split-message';
  const details = { ...consequences(run, broken), site: siteOfText(run, text), text, likely: isSplit || undefined };
  if (isPrompt(details.site.writer)) details.repairable = false;
  return raise(isSplit ? splitMessage : mergedLine, run, { broken, whole }, broken, {
    ...details,
    verdict: 'line-merge',
  });
}

function serverDidSend({ lost }: Broken): string {
  return lost.some(isReply) ? 'The server did answer' : 'The server sent it';
}

/** Finds an earlier line like the foreign text, since a full buffer of many such lines ends in the middle of one. */
function similarEarlierLine({ stdout }: History, { excerpt, line }: Broken): string | undefined {
  const shape = (text: string): string => text.replace(/\d+/g, '0');
  const start = shape(excerpt.marked).slice(0, 12);
  const earlier = stdout.strays.all().filter((stray) => stray.line < line && shape(stray.text).startsWith(start));
  return earlier.length >= LINES_IN_A_BUFFER ? earlier[0]?.text : undefined;
}

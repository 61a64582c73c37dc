import stripAnsi from 'strip-ansi';
import type { History } from '../observe/history.js';
import { clip, formatDuration } from '../text/format.js';
import type { Fault } from './types.js';
import { messageName, plainExhibit } from './wording.js';

export interface Said {
  t: number;
  text: string;
  stream: 'stdout' | 'stderr';
}

type Evidence = Pick<Fault, 'evidence' | 'exhibit'>;

/** The text that a server wrote to either stream, in order. */
export function outputOf(history: History): Said[] {
  const unfinished = history.unfinishedStdout;
  const stdout = [...history.strays.all(), ...(unfinished?.type === 'stray' ? [unfinished] : [])];
  const from = (lines: { t: number; text: string }[], stream: Said['stream']): Said[] =>
    lines.map(({ t, text }) => ({ t, text: stripAnsi(text), stream }));
  return [...from(stdout, 'stdout'), ...from(history.stderrSoFar(), 'stderr')]
    .filter(({ text }) => text.trim() !== '')
    .sort((a, b) => a.t - b.t);
}

export function quote({ text, stream }: Said, label: string = stream): Evidence {
  const evidence = clip(text.trim(), 300);
  return { evidence, exhibit: plainExhibit(label, evidence) };
}

export function lastSignOfLife(history: History, lastSaid: Said | undefined, until: number): Evidence {
  const unquoted = lastUnquoted(history, until);
  const ago = (t: number): string => formatDuration(Math.max(0, until - t));
  if (lastSaid && lastSaid.t >= (unquoted?.t ?? 0))
    return quote(lastSaid, `last sign of life, on ${lastSaid.stream} ${ago(lastSaid.t)} earlier`);
  if (!unquoted) return { evidence: 'It wrote nothing at all.' };
  return { evidence: `Last sign of life: ${unquoted.name}, ${ago(unquoted.t)} earlier.` };
}

/** The latest output that `outputOf` leaves out: a message, readable or not, or a line of a flood. */
function lastUnquoted(history: History, until: number): { t: number; name: string } | undefined {
  const { lastServerMessage: whole, lastOmittedAt } = history;
  const broken = history.brokenSoFar();
  const signs = [
    ...broken.filter(({ t }) => t <= until).map(({ t }) => ({ t, name: 'an unreadable message on stdout' })),
    ...(whole ? [{ t: whole.t, name: messageName(whole) }] : []),
    ...(lastOmittedAt === undefined ? [] : [{ t: lastOmittedAt, name: 'a flood of text on stdout' }]),
  ];
  return signs.sort((a, b) => a.t - b.t).at(-1);
}

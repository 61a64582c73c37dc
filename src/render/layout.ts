import chalk from 'chalk';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import type { Excerpt } from '../model/events.js';
import { visible } from '../text/visible.js';
import type { View } from './report.js';

export const LABEL_COLUMNS = 15;
const graphemes = new Intl.Segmenter();

/** A terminal gives our marks one column, and string-width takes them for emoji. */
export function widthOf(text: string): number {
  return stringWidth(text.replace(/[✔✖]/g, ' '));
}

/** Cuts text to a number of columns. */
export function fit(text: string, width: number, keep: 'start' | 'end' = 'start'): string {
  if (widthOf(text) <= width) return text;
  const parts = [...graphemes.segment(text)].map(({ segment }) => segment);
  if (keep === 'end') parts.reverse();
  let room = width - 1;
  const count = parts.findIndex((part) => {
    room -= widthOf(part);
    return room < 0;
  });
  const kept = parts.slice(0, count);
  return keep === 'end' ? `…${kept.reverse().join('')}` : `${kept.join('')}…`;
}

/** What was not seen to work or to fail gets neither a tick nor a cross. */
export function statusMark(isGood: boolean | undefined): string {
  return isGood === undefined ? chalk.dim('·') : isGood ? chalk.green('✔') : chalk.red('✖');
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - widthOf(text)));
}

/** Wraps between words only, so that a path can still be copied. */
export function wrapText(text: string, width: number, indent = 0): string[] {
  return wrapAnsi(text, width - indent)
    .split('\n')
    .map((line) => ' '.repeat(indent) + line);
}

/** Keeps a quote's own spacing, and breaks even a long word at the margin. */
export function wrapQuote(text: string, width: number, maxLines: number): string[] {
  return wrapAnsi(fit(text, (width - 8) * maxLines), width, { hard: true, trim: false })
    .split('\n')
    .map((line) => line.trimEnd());
}

/** A label with prose beside it. */
export function labelled(label: string, text: string, width: number): string[] {
  return labelledLines(label, wrapText(visible(text), width - LABEL_COLUMNS - 2));
}

/** A label with lines beside it that must stay as they are, such as a command. */
export function labelledLines(label: string, lines: string[]): string[] {
  return lines.map((line, at) => `  ${pad(at === 0 ? chalk.bold(label) : '', LABEL_COLUMNS)}${line}`);
}

/** One line of evidence, with carets under the part at fault. */
export function markedLines(excerpt: Excerpt, note: string | undefined, width: number): string[] {
  const [wholeBefore = '', wholeMarked = '', wholeAfter = ''] = [excerpt.before, excerpt.marked, excerpt.after].map(
    visible,
  );
  const share = (text: string): number => Math.min(widthOf(text), Math.floor(width / 4));
  const isLeadIn = wholeBefore === '' && wholeAfter !== '';
  const keep = wholeMarked.startsWith('…') || (isLeadIn && wholeMarked.length > 2 * width) ? 'end' : 'start';
  const marked = fit(wholeMarked, width - share(wholeBefore) - share(wholeAfter), keep);
  const before = fit(wholeBefore, width - widthOf(marked) - share(wholeAfter), 'end');
  const after = fit(wholeAfter, width - widthOf(before + marked));
  const carets = ' '.repeat(widthOf(before)) + '^'.repeat(Math.max(1, widthOf(marked)));
  const fitsBeside = carets.length + 1 + (note?.length ?? 0) <= width;
  const notes = !note ? [carets] : fitsBeside ? [`${carets} ${note}`] : [carets, note.padStart(carets.length)];
  return [before + chalk.red(marked) + after, ...notes.map((line) => chalk.red(line))];
}

/** Aligned columns under a heading row. The last column takes the room that is left. */
export function table([heading = [], ...rows]: string[][], width: number): string[] {
  const widths = heading.map((title, at) => Math.max(title.length, ...rows.map((row) => widthOf(row[at] ?? ''))));
  const lastAt = heading.length - 1;
  const room = widths.slice(0, lastAt).reduce((left, column) => left - column - 2, width);
  const line = (row: string[]): string =>
    row
      .map((cell, at) => (at === lastAt ? fit(cell, Math.max(room, 12)) : pad(cell, widths[at] ?? 0)))
      .join('  ')
      .trimEnd();
  return [chalk.dim(line(heading)), ...rows.map(line)];
}

/** Joins blocks of lines, with an empty line between them. */
export function paragraphs(...blocks: string[][]): string {
  const texts = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
  return `${texts.join('\n\n')}\n`;
}

/** One line of a diff. In a terminal a long one is folded between words, under its own start. */
export function diffLine(sign: '+' | '-', code: string, { width, isTerminal }: View, gutter = ''): string[] {
  const indent = widthOf(gutter) + 2;
  const parts = isTerminal
    ? wrapAnsi(code, width - indent - 2, { trim: false })
        .split('\n')
        .filter((part) => part.trim() !== '')
    : [code];
  const colour = sign === '+' ? chalk.green : chalk.red;
  return (parts.length > 0 ? parts : ['']).map((part, at) =>
    at === 0 ? gutter + colour(`${sign} ${part.trimEnd()}`) : ' '.repeat(indent + 2) + colour(part.trim()),
  );
}

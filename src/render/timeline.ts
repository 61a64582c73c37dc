import chalk from 'chalk';
import { visible } from '../text/visible.js';
import { fit, markedLines } from './layout.js';
import type { TimelineStep } from './steps.js';

const ARROWS: Record<TimelineStep['kind'], (text: string) => string> = {
  'to-server': (text) => `${chalk.blue('──────▶')}  ${text}`,
  'to-client': (text) => `${chalk.green('◀──────')}  ${text}`,
  lost: (text) => chalk.red(`   ✖───  ${text}`),
  repaired: (text) => chalk.yellow(`◀──+───  ${text}`),
  stray: (text) => chalk.yellow(`◀ stray  ${text}`),
  stderr: (text) => chalk.dim(` stderr  ${text}`),
  note: (text) => `   ·     ${text}`,
};
const PREFIX: Partial<Record<TimelineStep['kind'], string>> = { lost: 'lost: ', repaired: 'repaired: ' };
const TIME_COLUMNS = 9;
const MARGIN = TIME_COLUMNS + 11;

export function timelineHeading(): string {
  return chalk.dim('   client  ◀─────▶  server');
}

export function timelineLines({ t, kind, text, detail, excerpt }: TimelineStep, width: number): string[] {
  const room = width - MARGIN;
  const suffix = detail ? `  ${visible(detail)}` : '';
  const label = fit(visible((PREFIX[kind] ?? '') + text), room - suffix.length) + chalk.dim(suffix);
  const time = chalk.dim(`${(t / 1000).toFixed(3)}s`.padStart(TIME_COLUMNS));
  const quoted = excerpt?.marked
    ? markedLines(excerpt, undefined, room)
    : excerpt && [fit(visible(excerpt.before), room)];
  return [`${time}  ${ARROWS[kind](label)}`, ...(quoted ?? []).map((line) => ' '.repeat(MARGIN) + line)];
}

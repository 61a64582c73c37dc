import chalk from 'chalk';
import { labelOf } from '../hosts/index.js';
import { baseName, plural } from '../text/format.js';
import { visible } from '../text/visible.js';
import { fit, labelled, pad, paragraphs, statusMark, widthOf, wrapQuote, wrapText } from './layout.js';
import { causeOf } from './phrases.js';
import type { DiagnosedRun, Report, View } from './report.js';
import { failsAnywhere, hasFailed } from './report.js';

const NAME_COLUMNS = 20;

/** One server in a table of many. */
interface Row {
  mark: string;
  name: string;
  host: string;
  result: string;
}

/** The first screen for many servers: each that failed, with its cause in words. */
export function overview(
  { runs, skipped = [], problems = [], wasListed }: Report,
  { width, isTerminal }: View,
): string {
  const failed = runs.filter(failsAnywhere);
  const names = visible([...new Set(failed.map(({ diagnosis }) => diagnosis.name))].join(', '));
  const unread = problems.length > 0 ? `; ${plural(problems.length, 'config file')} could not be read` : '';
  const passed = runs.length === 0 ? 'no server was checked' : `no fault in ${plural(runs.length, 'server')}`;
  const answer = failed.length > 0 ? `${failed.length} of ${plural(runs.length, 'server')} failed: ${names}` : passed;
  const isProven = runs.length > 0 && runs.every((run) => markOf(run) === statusMark(true));
  const title = `${statusMark(failed.length + problems.length > 0 ? false : isProven || undefined)} ${chalk.bold(answer + unread)}`;

  const rows = [
    ...(wasListed ? [] : [...failed, ...runs.filter((run) => !failsAnywhere(run))].map(rowOf)),
    ...skipped.map(({ name, reason }) => ({ mark: chalk.dim('-'), name, host: '', result: `skipped: ${reason}` })),
  ];
  return paragraphs(
    isTerminal ? wrapText(title, width) : [title],
    rows.flatMap((row) => rowLines(row, rows, width)),
    problems.flatMap((problem) => labelled('Not read', problem, width)),
  );
}

export function rowOf(run: DiagnosedRun): Row {
  return {
    mark: markOf(run),
    name: run.diagnosis.name,
    host: run.inHost?.host ?? labelOf(run.config?.host ?? ''),
    result: resultOf(run),
  };
}

/** `all` has the rows that this one lines up with. */
export function rowLines(
  { mark, name, host, result }: Row,
  all: Pick<Row, 'name' | 'host'>[],
  width: number,
): string[] {
  const shown = (text: string): string => fit(visible(text), NAME_COLUMNS);
  const columnsFor = (key: 'name' | 'host'): number => Math.max(0, ...all.map((row) => widthOf(shown(row[key])))) + 2;
  const indent = 2 + columnsFor('name') + columnsFor('host');
  const [first = '', ...rest] = wrapQuote(fit(visible(result), 3 * (width - indent - 8)), width - indent, 4);
  return [
    `${mark} ${pad(shown(name), columnsFor('name'))}${chalk.dim(pad(host, columnsFor('host')))}${first.trim()}`,
    ...rest.map((line) => ' '.repeat(indent) + line.trim()),
  ];
}

export function resultOf({ diagnosis }: DiagnosedRun): string {
  const { verdict, headline, findings, offers } = diagnosis;
  const cause = causeOf(diagnosis);
  // A placeholder is in the entry, and not at the line that it made fail.
  const place = cause?.code === 'placeholder' ? undefined : cause?.location;
  const at = place && `${baseName(place.file)}:${place.line}`;
  if (verdict === 'healthy') return findings.length > 0 ? headline : `healthy${offers ? `: ${offers}` : ''}`;
  return at && !headline.includes(at) ? `${headline}, at ${at}` : headline;
}

/** Only what was seen to work gets a tick, and only a fault a cross. */
export function markOf(run: DiagnosedRun): string {
  const { verdict, isDoubtful } = run.diagnosis;
  if (run.inHost?.answer === 'fails-in-host') return statusMark(false);
  const isUnproven = verdict === 'inconclusive' || (!hasFailed(run) && (verdict !== 'healthy' || isDoubtful));
  return statusMark(isUnproven ? undefined : !hasFailed(run));
}

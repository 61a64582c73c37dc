import chalk from 'chalk';
import type { Finding, Location } from '../model/finding.js';
import { shortenHome } from '../text/format.js';
import { visible } from '../text/visible.js';
import {
  fit,
  LABEL_COLUMNS,
  labelled,
  labelledLines,
  markedLines,
  paragraphs,
  widthOf,
  wrapQuote,
  wrapText,
} from './layout.js';
import { markOf, overview } from './overview.js';
import { besideCause, causeOf, factsOf, placeOf, recordCommand, repairCommand, roleLabel, titleOf } from './phrases.js';
import type { DiagnosedRun, Report, View } from './report.js';

const EVIDENCE_LINES = 8;

export function renderText(report: Report, view: View): string {
  const { runs, skipped = [], problems = [] } = report;
  const isOneRun = runs.length === 1 && skipped.length + problems.length === 0;
  const detailed = runs.filter(
    ({ diagnosis }) => isOneRun || diagnosis.findings.length > 0 || diagnosis.outcomes.length > 0,
  );
  return [...(isOneRun ? [] : [overview(report, view)]), ...detailed.map((run) => renderRun(run, view))].join('\n');
}

/** One server's report: the answer first, then the evidence, then the fix. */
export function renderRun(run: DiagnosedRun, view: View): string {
  const { diagnosis, config } = run;
  const { width } = view;
  const cause = causeOf(diagnosis);
  const record = recordCommand(run);
  // Where the workaround is the fix, it is not given twice.
  const repair = run.fixCommand && cause?.fix.changes[0]?.kind === 'repair' ? undefined : repairCommand(run);
  return paragraphs(
    titleLines(run, view),
    ...(cause ? causeBlocks(cause, width) : []),
    besideCause(diagnosis).flatMap((finding) => sideFinding(finding, width)),
    [
      ...(config ? labelled('Entry in', shortenHome(config.file, view.home), width) : []),
      ...factsOf(run).flatMap(([label, text]) => labelled(label, text, width)),
      ...(run.earlierFailure ? labelledLines('See it with', [run.earlierFailure.command]) : []),
      ...(repair ? labelledLines('Until then', [repair]) : []),
      ...(run.fixCommand ? labelledLines('To apply it', [run.fixCommand]) : []),
      ...(record ? labelledLines('Next', [`If it fails in ${run.inHost?.host}: ${record}`]) : []),
    ],
  );
}

export function causeBlocks(cause: Finding, width: number): string[][] {
  return [wrapText(visible(cause.message), width, 2), evidenceLines(cause, width), sourceLines(cause.location, width)];
}

export function titleLines(run: DiagnosedRun, { width, isTerminal }: View): string[] {
  // A server that is in doubt is not labelled healthy.
  const verdict = run.diagnosis.isDoubtful ? (run.diagnosis.findings[0]?.code ?? '') : run.diagnosis.verdict;
  const mark = markOf(run);
  const title = `${mark} ${chalk.bold(visible(titleOf(run)))}`;
  // A program that reads the first line gets the whole answer.
  const lines = isTerminal ? wrapText(title, width - 2).map((line, at) => (at === 0 ? line : `  ${line}`)) : [title];
  const last = lines.pop() ?? '';
  const column = width - verdict.length;
  const room = column - widthOf(last);
  const isCrowded = isTerminal && room < 2;
  const start = isCrowded ? ' '.repeat(column) : last + ' '.repeat(Math.max(2, room));
  return [...lines, ...(isCrowded ? [last] : []), start + chalk.dim(verdict)];
}

function evidenceLines({ exhibit, evidence }: Finding, width: number): string[] {
  const indent = (line: string): string => `    ${line}`;
  const label = exhibit ? [`  ${chalk.dim(visible(exhibit.label))}`] : [];
  if (exhibit?.marked) return [...label, ...markedLines(exhibit, exhibit.note, width - 4).map(indent)];
  const text = exhibit?.before ?? evidence;
  const lines = text === '' ? [] : text.split('\n').flatMap((line) => wrapQuote(visible(line), width - 4, 3));
  return [...label, ...lines.slice(0, EVIDENCE_LINES).map(indent)];
}

function sourceLines(location: Location | undefined, width: number): string[] {
  if (!location) return [];
  const gutter = `${location.line} │ `;
  const source =
    location.source && `    ${chalk.dim(gutter)}${fit(visible(location.source), width - 4 - gutter.length)}`;
  return [`  ${chalk.cyan(visible(placeOf(location)))}`, ...(source ? [source] : [])];
}

function sideFinding(finding: Finding, width: number): string[] {
  const { evidence, location, message, role, fix } = finding;
  const quote = visible(evidence.split('\n')[0] ?? '');
  const details = [
    ...(quote && !message.includes(quote) ? [chalk.dim(fit(quote, width - LABEL_COLUMNS - 2))] : []),
    ...(location ? [chalk.cyan(visible(placeOf(location)))] : []),
  ];
  return [
    ...labelled(roleLabel(finding), message, width),
    ...labelledLines('', details),
    ...(role === 'bystander' ? [] : labelled('', `Fix: ${fix.text}`, width)),
  ];
}

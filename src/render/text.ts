import chalk from 'chalk';
import stringWidth from 'string-width';
import { labelOf } from '../hosts/index.js';
import type { Finding, Location } from '../model/finding.js';
import { baseName, plural, shortenHome } from '../text/format.js';
import { visible } from '../text/visible.js';
import {
  fit,
  LABEL_COLUMNS,
  labelled,
  labelledLines,
  markedLines,
  pad,
  paragraphs,
  statusMark,
  wrapQuote,
  wrapText,
} from './layout.js';
import { besideCause, causeOf, factsOf, placeOf, recordCommand, repairCommand, roleLabel, titleOf } from './phrases.js';
import { type DiagnosedRun, failsAnywhere, hasFailed, type Report, type View } from './report.js';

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
  // Text that is all ASCII is measured at once, and the first of any other takes 20 ms.
  const room = column - stringWidth(last.replace(/[✔✖]/, ' '));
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

/** The first screen for many servers: each that failed, with its cause in words. */
export function overview({ runs, skipped = [], problems = [] }: Report, { width, isTerminal }: View): string {
  const failed = runs.filter(failsAnywhere);
  const names = visible([...new Set(failed.map(({ diagnosis }) => diagnosis.name))].join(', '));
  const unread = problems.length > 0 ? `; ${plural(problems.length, 'config file')} could not be read` : '';
  const passed = runs.length === 0 ? 'no server was checked' : `no fault in ${plural(runs.length, 'server')}`;
  const answer = failed.length > 0 ? `${failed.length} of ${plural(runs.length, 'server')} failed: ${names}` : passed;
  const isProven = runs.length > 0 && runs.every((run) => markOf(run) === statusMark(true));
  const title = `${statusMark(failed.length + problems.length > 0 ? false : isProven || undefined)} ${chalk.bold(answer + unread)}`;
  const rows = [
    ...[...failed, ...runs.filter((run) => !failsAnywhere(run))].map((run) => [
      markOf(run),
      run.diagnosis.name,
      labelOf(run.config?.host ?? ''),
      resultOf(run),
    ]),
    ...skipped.map(({ name, reason }) => [chalk.dim('-'), name, '', `skipped: ${reason}`]),
  ].map(
    ([mark = '', name = '', host = '', result = '']) => [mark, fit(visible(name), 20), host, visible(result)] as const,
  );
  const [nameColumns, hostColumns] = [1, 2].map(
    (at) => Math.max(0, ...rows.map((row) => stringWidth(row[at] ?? ''))) + 2,
  ) as [number, number];
  const indent = 2 + nameColumns + hostColumns;
  const lines = rows.flatMap(([mark, name, host, result]) => {
    const [first = '', ...rest] = wrapQuote(fit(result, 3 * (width - indent - 8)), width - indent, 4).map((line) =>
      line.trim(),
    );
    return [
      `${mark} ${pad(name, nameColumns)}${chalk.dim(pad(host, hostColumns))}${first}`,
      ...rest.map((line) => ' '.repeat(indent) + line),
    ];
  });
  return paragraphs(
    isTerminal ? wrapText(title, width) : [title],
    lines,
    problems.flatMap((problem) => labelled('Not read', problem, width)),
  );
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

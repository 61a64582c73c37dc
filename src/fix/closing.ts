import { basename } from 'node:path';
import chalk from 'chalk';
import type { FileFault } from '../hosts/config/repair/faults.js';
import { fit, pad, paragraphs, statusMark, widthOf, wrapText } from '../render/layout.js';
import { resultOf } from '../render/overview.js';
import type { DiagnosedRun, View } from '../render/report.js';
import { failsAnywhere } from '../render/report.js';
import { capitalize, listed } from '../text/format.js';
import { visible } from '../text/visible.js';
import type { FixResult } from './loop.js';

/** What became of a config file that its host could not use. */
export interface FileResult {
  fault: FileFault;
  isMended: boolean;
  diffs: string[];
}

/** All that one run of `fix`, or of plain `mcp-doctor`, has done and seen. */
export interface Work {
  files: FileResult[];
  results: FixResult[];
  /** Servers that were checked, and not worked on. */
  others?: DiagnosedRun[];
  /** Files that could not be read, and have no known fault. */
  problems?: string[];
  /** The command that resumes fixing a server, where that differs from the command that has just run. */
  retry?(result: FixResult): string | undefined;
}

type Task = [name: string, remedy: string];

/** The last screen, which stands alone: what was fixed, which hosts to restart, and all that is left. */
export function showClosing(work: Work, view: View): string {
  const { files, results, others = [], problems = [] } = work;
  const mended = files.flatMap(({ fault, isMended }) => (isMended ? [fault] : []));
  const fixed = results.filter(({ outcome }) => outcome === 'fixed');
  const names = [
    ...mended.map(({ host, path, what }) => `${host.label}'s ${basename(path)} (${what})`),
    ...new Set(fixed.map(({ before }) => before.diagnosis.name)),
  ];
  const hosts = [
    ...new Set([...mended.map(({ host }) => host), ...fixed.flatMap(({ subject }) => subject.entry?.file.host ?? [])]),
  ];
  const tasks: Task[] = [
    ...files.flatMap(({ fault, isMended }): Task[] => (isMended ? [] : [[fault.host.label, fault.problem]])),
    ...problems.map((problem): Task => ['A file', problem]),
    ...results.flatMap((result) => tasksAfter(result, work)),
    ...others.flatMap((run) => tasksOf(run, run.fixCommand)),
  ];

  const calm = tasks.length > 0 ? 'Nothing was fixed.' : 'Nothing needs fixing.';
  const answer = names.length > 0 ? `Fixed: ${names.join(', ')}.` : calm;
  const title = `${statusMark(names.length > 0 || tasks.length === 0)} ${chalk.bold(visible(answer))}`;
  return paragraphs(
    [...wrapText(title, view.width), ...hosts.flatMap(({ restart }) => wrapText(restart, view.width, 2))],
    tasks.length > 0 ? [`  ${chalk.bold('Left for you')}`, ...numbered(tasks, view)] : [],
  );
}

export function isWorking({ outcome }: FixResult): boolean {
  return outcome === 'works' || outcome === 'fixed';
}

/** Whether a server fails anywhere, or cannot work as its entry stands. */
export function needsWork(run: DiagnosedRun): boolean {
  return failsAnywhere(run) || run.diagnosis.findings.some(({ code }) => code === 'placeholder');
}

function tasksAfter(result: FixResult, { retry }: Work): Task[] {
  const { outcome, before, after, subject, isKeyUntried, obstacle } = result;
  const { name } = before.diagnosis;
  const isChanged = outcome === 'fixed' || outcome === 'partial';
  const unset = isChanged && listed(Object.keys(subject.supplied ?? {}));
  if (unset)
    return [[name, `Set ${unset} to the value that you gave, where ${subject.entry?.file.host.label} starts.`]];
  const left = tasksOf(isChanged || outcome === 'works' ? after : before, retry?.(result), obstacle);
  return left.length === 0 && isKeyUntried
    ? [[name, 'It opens, and its key was not tried. Use one of its tools.']]
    : left;
}

function tasksOf(run: DiagnosedRun, command: string | undefined, obstacle?: string): Task[] {
  const { name, verdict, fix, findings } = run.diagnosis;
  const waiting = findings.find(({ code }) => code === 'not-approved');
  if (!needsWork(run) && verdict !== 'needs-sign-in')
    return waiting ? [[name, `${waiting.message} ${waiting.fix.text}`]] : [];
  const isInEntry = !command && run.config && findings[0]?.fix.changes.some(({ kind }) => kind === 'value');
  const remedy = [
    `${capitalize(resultOf(run)).replace(/\.$/, '')}.`,
    fix ?? findings[0]?.fix.text,
    obstacle,
    isInEntry && `The entry is in ${run.config?.file}.`,
    command && `Then: ${command}`,
  ];
  return [[name, remedy.filter(Boolean).join(' ')]];
}

function numbered(tasks: Task[], { width, home }: View): string[] {
  const labels = tasks.map(([name], at) => `  ${pad(String(at + 1), 3)}${fit(visible(name), 16)}`);
  const indent = Math.max(...labels.map((label) => widthOf(label))) + 2;
  return tasks.flatMap(([, remedy], at) =>
    wrapText(visible(remedy.replaceAll(`${home}/`, '~/')), width - indent).map(
      (line, row) => pad(row === 0 ? (labels[at] ?? '') : '', indent) + line,
    ),
  );
}

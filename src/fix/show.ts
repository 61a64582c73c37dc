import { relative } from 'node:path';
import chalk from 'chalk';
import { targetMask } from '../check/target.js';
import { isWithin } from '../hosts/common.js';
import { exercisedOf } from '../render/calls.js';
import { serverJson } from '../render/json.js';
import { diffLine, labelled, labelledLines, paragraphs, statusMark, wrapText } from '../render/layout.js';
import type { DiagnosedRun, View } from '../render/report.js';
import { renderRun, titleLines } from '../render/text.js';
import { clip, listed, plural, shortenHome } from '../text/format.js';
import { type Mask, maskCommand } from '../text/secrets.js';
import { shellLine, shellSettings } from '../text/shell.js';
import { visible } from '../text/visible.js';
import type { FileChange } from './journal.js';
import type { FixResult } from './loop.js';
import { changedLines, patchOf } from './patch.js';
import type { Plan } from './plan.js';
import type { FixSubject } from './subject.js';

const LINES_SHOWN = 40;
const LEFT_BEHIND = {
  nothing: 'Every file is as it was',
  'set-up': 'Nothing has changed but what you agreed to',
  edits: 'Not every file could be restored',
  build: 'The source is as it was, and was built again',
  'failed-build': "The source is as it was, but the build's output may not be",
};

export function maskOf({ target }: FixSubject): Mask {
  return targetMask(target);
}

/** The fault, and the changes that would mend it. */
export function showPlan(
  run: DiagnosedRun | undefined,
  { files, steps, subject }: Pick<Plan, 'files' | 'steps'> & Partial<Plan>,
  view: View,
): string {
  const command = !subject || subject.entry || files.length > 0 ? [] : [`  ${commandOf(subject)}`];
  return `${paragraphs(
    run ? titleLines(run, view) : [],
    steps.flatMap((step) => wrapText(visible(step), view.width, 2)),
    ...files.map((file) => (subject ? diffLines(file, maskOf(subject), view) : [])),
    command,
  )}\n`;
}

export function showResult(result: FixResult, view: View): string {
  const { outcome, before, after, steps, subject } = result;
  const { name } = before.diagnosis;
  const title = (isGood: boolean | undefined, text: string): string[] => {
    const line = `${statusMark(isGood)} ${chalk.bold(visible(text))}`;
    return view.isTerminal ? wrapText(line, view.width) : [line];
  };
  const notes = result.notes.flatMap((note) => labelled('Note', maskOf(subject)(note), view.width));
  const left = after.diagnosis.findings.filter(
    ({ code }) =>
      result.isScanning || ['placeholder', 'duplicate-name', 'key-in-brackets', 'sign-in-needed'].includes(code),
  );
  if (left.length > 0 && (outcome === 'works' || outcome === 'fixed')) {
    const done =
      outcome === 'fixed'
        ? `The changes are kept${subject.hasRepair ? ', with --repair as a workaround' : ''}`
        : 'Nothing was changed';
    const heading = title(
      undefined,
      `${name}: ${plural(left.length, 'thing')} ${left.length > 1 ? 'are' : 'is'} left for you. ${done}.`,
    );
    return paragraphs(heading, notes) + (result.wasShown ? '' : `\n${renderRun(after, view)}`);
  }
  if (outcome === 'works')
    return paragraphs(title(true, `${name} already works: ${proofOf(after)}. Nothing was changed.`), notes);
  const unset = listed(Object.keys(subject.supplied ?? {}));
  if (unset && subject.entry && (outcome === 'fixed' || outcome === 'partial'))
    notes.unshift(
      ...labelled(
        'Left for you',
        `Git tracks ${subject.entry.file.document.path}, so it only refers to ${unset}. Set ${unset} to the value that you gave, where ${subject.entry.file.host.label} starts.`,
        view.width,
      ),
    );
  if (outcome === 'fixed' && unset)
    return paragraphs(title(undefined, `${name} will start once you set ${unset}.`), notes);
  if (outcome === 'fixed') {
    const restart = subject.entry ? subject.entry.file.host.restart : 'Restart it in your host.';
    const isNew = !subject.entry && commandOf(subject) !== shellLine(before.diagnosis.command);
    const bandage = subject.hasRepair ? ' behind --repair, which is a workaround' : '';
    const state = result.isKeyUntried
      ? 'opens now, and the key was not tried'
      : `works now${bandage}: ${proofOf(after)}`;
    return paragraphs(title(result.isKeyUntried ? undefined : true, `${name} ${state}. ${restart}`), [
      ...(isNew ? labelledLines('Start it with', [commandOf(subject)]) : []),
      ...notes,
    ]);
  }
  const state = LEFT_BEHIND[result.leftBehind ?? 'nothing'];
  if (outcome === 'interrupted') return paragraphs(title(false, `${name}: stopped. ${state}.`), notes);
  if (outcome === 'declined')
    return paragraphs(title(false, `${name}: not changed. To apply this without a question, add --yes.`), notes);
  const isPartial = outcome === 'partial';
  const tried = steps.flatMap((step) => labelled(isPartial ? 'Kept' : 'Also needed', step, view.width));
  const heading = title(
    false,
    isPartial ? `${name} is partly fixed, and still fails.` : `${name} could not be fixed. ${state}.`,
  );
  if (result.wasShown) return paragraphs(heading, [...tried, ...notes]);
  const lead = steps.length > 0 ? 'With that done, this is left, and needs you:' : 'This needs you:';
  return `${paragraphs(heading, [...tried, ...notes], [lead])}\n${renderRun(after, view)}`;
}

export function resultJson({ outcome, before, after, files, steps, notes, subject }: FixResult): object {
  const mask = maskOf(subject);
  const edits = files.map((file) => ({
    file: file.path,
    diff: patchOf(file, process.cwd(), mask).bytes.toString(),
  }));
  return {
    name: before.diagnosis.name,
    outcome,
    before: serverJson(before.diagnosis),
    after: serverJson((['fixed', 'works', 'partial'].includes(outcome) ? after : before).diagnosis),
    remaining: outcome === 'failed' || outcome === 'partial' ? serverJson(after.diagnosis) : null,
    edits,
    steps: steps.map(mask),
    notes: notes.map(mask),
    command: subject.entry || outcome === 'failed' ? null : commandOf(subject),
  };
}

export function commandOf(subject: FixSubject): string {
  const { target, variables = {}, hasRepair } = subject;
  const words = [
    ...(hasRepair ? ['mcp-doctor', 'proxy', '--repair', '--'] : []),
    ...maskCommand(target.launch.command, maskOf(subject)),
  ];
  const mask = maskOf(subject);
  return (
    shellSettings(Object.fromEntries(Object.entries(variables).map(([name, value = '']) => [name, mask(value)]))) +
    shellLine(words)
  );
}

function proofOf({ diagnosis }: DiagnosedRun): string {
  const hasResult = (name: string): boolean =>
    diagnosis.outcomes.some(({ tool, isError }) => tool === name && !isError);
  const called = exercisedOf(diagnosis)?.tools.filter(hasResult) ?? [];
  const listed = `listed ${plural(diagnosis.tools?.length ?? 0, 'tool')}`;
  if (called.length === 0) return `it opened and ${listed}`;
  return `it opened, ${listed} and answered ${called.length > 3 ? plural(called.length, 'call') : called.join(', ')}`;
}

export function diffLines(file: FileChange, mask: Mask, view: View): string[] {
  const { path, before, after } = file;
  const lines =
    before.bytes.replaceAll('\r\n', '\n') === after.bytes && before.bytes !== after.bytes ? [] : changedLines(file);
  const digits = String(Math.max(0, ...lines.map(({ line }) => line))).length;
  const margin = Math.min(...lines.map(({ text }) => text.search(/\S|$/)));
  const shown = lines.slice(0, LINES_SHOWN).flatMap(({ sign, line, text }) => {
    const code = clip(visible(mask(text.slice(margin).trimEnd()).replaceAll('\t', '  ')), 500);
    return diffLine(sign, code, view, `  ${chalk.dim(String(line).padStart(digits))} `);
  });
  const remarks = [
    lines.length > LINES_SHOWN && `and ${plural(lines.length - LINES_SHOWN, 'more line')}`,
    lines.length === 0 && before.bytes !== after.bytes && 'CRLF line ends become LF',
    before.mode !== after.mode && `mode ${before.mode.toString(8)} becomes ${after.mode.toString(8)}`,
  ];
  return [
    `  ${chalk.cyan(visible(isWithin(path, process.cwd()) ? relative(process.cwd(), path) : shortenHome(path, view.home)))}`,
    ...shown,
    ...remarks.flatMap((remark) => (remark ? `  ${remark}` : [])),
  ];
}

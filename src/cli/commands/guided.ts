import { fit, LABEL_COLUMNS, labelled, labelledLines, paragraphs, statusMark } from '../../render/layout.js';
import { exitStatusOf, hasFailed } from '../../render/report.js';
import { overview } from '../../render/text.js';
import { ask, currentView, interruptible } from '../../terminal.js';
import { listed } from '../../text/format.js';
import { shellLine } from '../../text/shell.js';
import { visible } from '../../text/visible.js';
import { reportOn, select } from './check.js';
import { fixChosen } from './fix.js';
import type { CheckFlags } from './selection.js';

const OPTIONS: CheckFlags = { locate: true, format: 'text' };

/** Plain `mcp-doctor` in a terminal: lists the servers, checks them, and offers the fixes, with a question before each step. */
export async function guided(): Promise<number> {
  const selection = await select([], undefined, OPTIONS);
  let isStopped = false;
  const report = await interruptible((signal) =>
    reportOn(selection, OPTIONS, signal).finally(() => {
      isStopped = signal.aborted;
    }),
  );
  const view = currentView();
  const needsWork = report.runs.filter(
    (run) => hasFailed(run) || run.diagnosis.findings.some(({ code }) => code === 'placeholder'),
  );
  const fixable = needsWork.filter((run) => !run.isReadOnly && (run.fixCommand || !hasFailed(run)));
  const advice = needsWork
    .filter((run) => !fixable.includes(run))
    .map(({ diagnosis }) => labelled(fit(visible(diagnosis.name), LABEL_COLUMNS - 1), diagnosis.fix ?? '', view.width));
  const more = needsWork[0]?.entryWords
    ? labelledLines('For evidence', [shellLine(['mcp-doctor', 'check', ...needsWork[0].entryWords])])
    : [];
  process.stdout.write(`\n${overview(report, view)}${needsWork.length > 0 ? `\n${paragraphs(...advice, more)}` : ''}`);
  const names = visible(listed([...new Set(fixable.map(({ diagnosis }) => diagnosis.name))]));
  if (isStopped || fixable.length === 0 || !(await ask(`\n  I can try to fix ${names}. Go on?`)))
    return exitStatusOf(report);
  const entries = selection.entries?.filter(({ name, file }) =>
    fixable.some(({ diagnosis, config }) => diagnosis.name === name && config?.file === file.document.path),
  );
  process.stdout.write('\n');
  const status = await fixChosen({ entries }, undefined, [], OPTIONS);
  const others = report.runs.filter((run) => !fixable.includes(run));
  const left = visible(listed(others.filter(hasFailed).map(({ diagnosis }) => diagnosis.name)));
  if (left) process.stdout.write(`${statusMark(false)} Left for you, as advised above: ${left}.\n`);
  return Math.max(status, exitStatusOf({ ...report, runs: others }));
}

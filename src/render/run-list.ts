import type { Verdict } from '../model/finding.js';
import { localTime, plural, shortenHome } from '../text/format.js';
import { visible } from '../text/visible.js';
import { fit, paragraphs, statusMark, table } from './layout.js';
import type { View } from './report.js';

/** A log that cannot be read has no start and no verdict, and its summary says why. */
export interface ListedRun {
  name: string;
  startedAt: string | null;
  running: boolean;
  verdict: Verdict | null;
  summary: string;
  file: string;
}

export function renderRunList(runs: ListedRun[], folder: string, { width, home }: View): string {
  const rows = runs.map(({ name, startedAt, running, verdict, summary }) => [
    verdict ? statusMark(verdict === 'healthy') : '?',
    startedAt ? localTime(startedAt) : '',
    fit(visible(name), 20),
    `${verdict ?? 'unreadable'}${running ? ', running' : ''}`,
    visible(summary),
  ]);
  return paragraphs(
    [`${plural(runs.length, 'run')} in ${visible(shortenHome(folder, home))}`],
    rows.length > 0 ? table([['', 'Started', 'Server', 'Verdict', 'Summary'], ...rows], width) : [],
  );
}

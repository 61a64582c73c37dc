import chalk from 'chalk';
import type { CheckAllSettings } from '../check/check-all.js';
import type { CheckTarget } from '../check/target.js';
import type { Progress } from '../platform/terminal.js';
import { currentView, onEnter } from '../platform/terminal.js';
import { rowLines, rowOf } from '../render/overview.js';
import { causeOf } from '../render/phrases.js';

/** Shows each server's line as soon as it is known, and lets Enter end the wait for a silent one. */
export function liveAnswers(
  targets: CheckTarget[],
  progress: Progress,
): Pick<CheckAllSettings, 'onAnswer' | 'offerSkip'> & { stop(): void } {
  const columns = targets.map(({ name = '', host }) => ({ name, host: host?.label ?? '' }));
  const shown = new Map<string, string>();
  let stopListening = (): void => {};
  progress.print([chalk.dim('Enter stops waiting for a slow server.')]);
  return {
    onAnswer(run) {
      const row = rowOf(run);
      const key = JSON.stringify([row.name, row.host, run.diagnosis.command]);
      const outcome = `${run.diagnosis.verdict} ${causeOf(run.diagnosis)?.code}`;
      const result = shown.has(key) ? `started alone: ${row.result}` : row.result;
      if (shown.get(key) !== outcome) progress.print(rowLines({ ...row, result }, columns, currentView().width));
      shown.set(key, outcome);
    },
    offerSkip(skip) {
      stopListening = onEnter(skip);
    },
    stop() {
      stopListening();
      progress.print(['']);
    },
  };
}

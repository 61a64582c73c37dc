import type { Experiment } from '../../model/events.js';
import type { History } from '../../record/history.js';

/** Whether a further start of the server answered. Gives nothing if that was not tried. */
export function outcomeOf(run: History, name: Experiment): boolean | undefined {
  return run.all('experiment').findLast(({ experiment }) => experiment === name)?.answered;
}

export function helped(run: History, name: Experiment): boolean {
  return outcomeOf(run, name) === true;
}

/** A change only proves something if a control without it fails after it. */
export function proved(run: History, name: Experiment): boolean {
  return helped(run, name) && !helped(run, 'unchanged');
}

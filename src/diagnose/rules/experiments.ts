import type { Experiment, Field } from '../../model/events.js';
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

/** The fields with which the server opened once they had made-up values. */
export function provenFields(run: History): Field[] {
  return proved(run, 'made-up-values') ? (run.all('experiment').findLast(({ fields }) => fields)?.fields ?? []) : [];
}

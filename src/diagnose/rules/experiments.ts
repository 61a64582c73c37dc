import type { EventOf, Experiment } from '../../model/events.js';
import type { History } from '../../record/history.js';

export function helped(run: History, name: Experiment): boolean {
  return trialOf(run, name, true) !== undefined;
}

/** The experiment in which this change made the server answer, unless a control without the change answered too. */
export function proofOf(run: History, name: Experiment): EventOf<'experiment'> | undefined {
  return helped(run, 'unchanged') ? undefined : trialOf(run, name, true);
}

export function trialOf(run: History, name: Experiment, answered: boolean): EventOf<'experiment'> | undefined {
  return run.all('experiment').findLast((one) => one.experiment === name && one.answered === answered);
}

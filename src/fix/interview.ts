import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Step } from '../check/steps.js';
import { callStep } from '../check/steps.js';
import { targetMask } from '../check/target.js';
import { fieldName } from '../model/fields.js';
import type { Diagnosis, Fix, SetUpStep } from '../model/finding.js';
import { REAL_DISK } from '../platform/disk.js';
import type { DiagnosedRun } from '../render/report.js';
import { listed } from '../text/format.js';
import { maskCommand } from '../text/secrets.js';
import { shellLine } from '../text/shell.js';
import { messageOf } from '../text/usage-error.js';
import { runBuild } from './build.js';
import type { Plan } from './plan.js';
import { configChange } from './plan.js';
import type { Slot } from './put-value.js';
import { isHidden, putValue, slotOf } from './put-value.js';
import type { FixSubject } from './subject.js';

/** What `fix` may ask of a person at a terminal. `--yes` answers none of these. */
export interface Questions {
  /** Shows the fault that the next questions are about. */
  introduce(run: DiagnosedRun, fix?: Fix): void;
  confirm(question: string): Promise<boolean>;
  /** Gives an empty text where the user skips it. */
  value(label: string, isSecret: boolean): Promise<string>;
  choose(question: string, choices: string[]): Promise<string | undefined>;
}

export function describeStep(step: SetUpStep): string {
  if (step.kind !== 'run')
    return `${step.kind === 'make-folder' ? 'Create the empty' : 'Delete the'} folder ${step.folder}`;
  const removal = step.removes?.length ? `, which also removes the undeclared ${listed(step.removes)}` : '';
  return `Run ${shellLine(step.command)} in ${step.folder}${removal}`;
}

/** A server's own output names the folder to delete, so it has to be one entry of npx's cache, and no link. */
export function isSoundStep(step: SetUpStep): boolean {
  if (step.kind === 'make-folder') return !existsSync(step.folder);
  const real = REAL_DISK.realPath(step.folder);
  return (
    real !== undefined &&
    (step.kind === 'run' || (basename(dirname(real)) === '_npx' && basename(real) === basename(step.folder)))
  );
}

/** Gives what went wrong, if anything. */
export async function takeStep(step: SetUpStep): Promise<string | undefined> {
  if (step.kind === 'run') return runBuild(shellLine(step.command), step.folder);
  try {
    if (step.kind === 'make-folder') mkdirSync(step.folder, { recursive: true });
    else rmSync(step.folder, { recursive: true });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** A value that the user gave, and where it went. */
export interface Answer {
  slot: Slot;
  text: string;
}

const PLACEHOLDERS_IN_A_VALUE = 5;

/** Asks for each value that a fix needs, and plans the entry with those that were given. */
export async function planValues(
  { changes }: Fix,
  first: FixSubject,
  questions: Questions,
  onNote: (note: string) => void,
): Promise<(Plan & { answers: Answer[] }) | undefined> {
  let subject = first;
  const answers: Answer[] = [];
  for (const { field, suggestion } of changes.filter((change) => change.kind === 'value')) {
    for (let asked = 0; asked < PLACEHOLDERS_IN_A_VALUE; asked++) {
      const slot = slotOf(subject, field);
      if (asked > 0 && slot.before + slot.after === '') break;
      const isAccepted = suggestion !== undefined && asked === 0 && (await questions.confirm(`Use ${suggestion}?`));
      const text = isAccepted ? suggestion : await questions.value(labelOfSlot(slot, subject), isHidden(slot));
      const { subject: next, note } = text === '' ? {} : putValue(subject, slot, text);
      if (note) onNote(note);
      if (!next) break;
      answers.push({ slot, text });
      subject = next;
    }
  }
  const steps = answers.map(({ slot }) => `Use the value that you gave for ${labelOfSlot(slot, first)}.`);
  return subject === first
    ? undefined
    : { subject, answers, files: configChange(first, subject), steps, key: '', editsSource: false };
}

function labelOfSlot({ field, before, placeholder, after }: Slot, { target }: FixSubject): string {
  const name = fieldName(field);
  const word = maskCommand(target.launch.command, targetMask(target))['at' in field ? field.at : 0] ?? '';
  if (before + after === '') return name && name.length > 2 ? name : word;
  return `${placeholder} in ${name && name.length > 2 ? name : 'that argument'}`;
}

/** The call that the user agrees to as a trial of the server's key. No tool is ever called unasked. */
export async function chooseTrialCall(
  { name, trialTools }: Diagnosis,
  questions: Questions,
): Promise<Step | undefined> {
  const lead = `${name} opens, as it may with any key.`;
  const safe = trialTools.find(({ onlyReads }) => onlyReads)?.name;
  if (safe)
    return (await questions.confirm(`${lead} Try the key by calling ${safe}, which says that it only reads?`))
      ? callStep(safe)
      : undefined;
  const names = trialTools.map((tool) => tool.name);
  const picked =
    names.length > 0 &&
    (await questions.choose(
      `${lead} No tool says that it only reads. To try the key, pick one that changes nothing`,
      names,
    ));
  return picked ? callStep(picked) : undefined;
}

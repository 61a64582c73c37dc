import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { targetMask } from '../check/target.js';
import { fieldName } from '../model/fields.js';
import type { Fix, SetUpStep } from '../model/finding.js';
import { REAL_DISK } from '../platform/disk.js';
import type { DiagnosedRun } from '../render/report.js';
import { maskCommand } from '../text/secrets.js';
import { shellLine } from '../text/shell.js';
import { messageOf } from '../usage-error.js';
import { runBuild } from './build.js';
import type { Plan } from './plan.js';
import { configChange } from './plan.js';
import type { FixSubject } from './subject.js';

/** What `fix` may ask of a person at a terminal. `--yes` answers none of these. */
export interface Questions {
  /** Shows the fault that the next questions are about. */
  introduce(run: DiagnosedRun): void;
  confirm(question: string): Promise<boolean>;
  /** Gives an empty text where the user skips it. */
  value(label: string, isSecret: boolean): Promise<string>;
}

export function describeStep(step: SetUpStep): string {
  if (step.kind === 'run') return `Run ${shellLine(step.command)} in ${step.folder}`;
  return `${step.kind === 'make-folder' ? 'Create' : 'Delete'} the folder ${step.folder}`;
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

/** Asks for each value that a fix needs, and plans the entry with those that were given. */
export async function planValues(
  { changes }: Fix,
  first: FixSubject,
  questions: Questions,
  onNote: (note: string) => void,
): Promise<Plan | undefined> {
  let subject = first;
  const steps: string[] = [];
  for (const change of changes) {
    if (change.kind !== 'value') continue;
    const { field, isSecret } = change;
    const label =
      fieldName(field) ??
      maskCommand(first.target.launch.command, targetMask(first.target))['at' in field ? field.at : 0] ??
      '';
    const value = await questions.value(label, isSecret);
    const { subject: next, note } = value === '' ? {} : subject.withValue(field, value, isSecret);
    if (note) onNote(note);
    if (next) steps.push(`Set ${label} to the value that you gave.`);
    subject = next ?? subject;
  }
  return subject === first
    ? undefined
    : { subject, files: configChange(first, subject), steps, key: '', editsSource: false };
}

import { delimiter } from 'node:path';
import type { CheckTarget } from '../check/target.js';
import { changedWords } from '../diagnose/rules/wording.js';
import { withEdits, withWords } from '../hosts/config/change-entry.js';
import { editFile, wrapWith } from '../hosts/config/edit.js';
import { type Entry, isReadOnly } from '../hosts/config/entries.js';
import { launchWordsOf, withField, wordIndex, writtenIn } from '../hosts/config/entry-fields.js';
import { withEndpoint } from '../hosts/config/remote-entry.js';
import { spellsOutReference, splitWritten, withReferences } from '../hosts/config/variables.js';
import { hasRepair } from '../hosts/config/wrapper.js';
import { withAddress } from '../model/addresses.js';
import type { Field } from '../model/events.js';
import { valueOfWord, wordWith } from '../model/fields.js';
import type { Change, SetUpStep } from '../model/finding.js';
import type { Launch } from '../platform/child.js';
import { REAL_DISK } from '../platform/disk.js';
import { ownCommand } from '../platform/installation.js';
import { serverNameOf } from '../record/files/server-name.js';
import type { Environment } from '../text/secrets.js';
import { MASKED } from '../text/secrets.js';

export type LaunchFix = Exclude<Change, { file: string } | SetUpStep | { kind: 'value' }>;

/** How a server is started: by a config entry or by a typed command. A change gives a new subject. */
export interface FixSubject {
  target: CheckTarget;
  /** Source outside this folder is never edited. */
  root: string;
  hasRepair: boolean;
  entry?: Entry;

  /** For a typed command: the variables that `fix` has added. */
  variables?: Environment;
  /** The variables that the entry only refers to, and that the user has yet to set for the host. */
  supplied?: Environment;
  /** Gives nothing for a change that the host would not honour. */
  changed(change: LaunchFix): FixSubject | undefined;
  textOf(field: Field): string;
  /** A value from the user goes through `putValue`, which decides what may be written. */
  withText(field: Field, text: string, typed: Typed): FixSubject | undefined;
}

/** What the user has typed. It is shown nowhere, whatever it looks like. */
interface Typed {
  secrets: string[];
  supplied?: Environment;
}

type TargetOf = (entry: Entry, supplied?: Environment) => CheckTarget;

export function entrySubject(entry: Entry, targetOf: TargetOf, typed: Typed = { secrets: [] }): FixSubject {
  const target = { ...targetOf(entry, typed.supplied), typedSecrets: typed.secrets };
  return {
    target,
    entry,
    root: entry.project,
    hasRepair: hasRepair(entry),
    supplied: typed.supplied,
    changed(fix) {
      const next = holdsMask(fix) || isReadOnly(entry) ? undefined : changedEntry(entry, fix, target.launch);
      return next && !spellsOutReference(entry, next) ? entrySubject(next, targetOf, typed) : undefined;
    },
    textOf: (field) => writtenIn(entry, field),
    withText(field, text, more) {
      const next = isReadOnly(entry) ? undefined : withField(entry, field, text);
      const supplied = more.supplied ? { ...typed.supplied, ...more.supplied } : typed.supplied;
      return next && entrySubject(next, targetOf, { secrets: [...typed.secrets, ...more.secrets], supplied });
    },
  };
}

function changedEntry(entry: Entry, fix: LaunchFix, launch: Launch): Entry | undefined {
  const words = launchWordsOf(entry);
  if (fix.kind === 'entry-text') return withEdits(entry, fix.edits);
  if (fix.kind === 'endpoint' && fix.at === undefined) return withEndpoint(entry, fix);
  if (fix.kind === 'in-field' || fix.kind === 'endpoint') {
    const written = writtenIn(entry, fieldOf(fix));
    return written ? withField(entry, fieldOf(fix), editedText(written, fix)) : undefined;
  }
  if (!Array.isArray(words)) return undefined;
  if (fix.kind === 'repair')
    return editFile(entry.file, [entry], wrapWith(ownCommand(), { repair: true }, false)).changed[0]?.after;
  if (fix.kind === 'words') {
    const at = wordIndex(entry, fix.at);
    const replaced = words.slice(at, at + fix.remove);
    const insert = fix.isSplit
      ? splitWritten(replaced.join(' '))
      : fix.insert.map((word) => withReferences(word, replaced, entry));
    return insert && withWords(entry, changedWords(words, { ...fix, at, insert }));
  }
  const field = { name: fix.kind === 'variable' ? fix.name : 'PATH' };
  const written = writtenIn(entry, field);
  if (fix.kind === 'variable') return withField(entry, field, withReferences(fix.value, [written, ...words], entry));
  return withField(entry, field, [fix.folder, written || launch.env.PATH].filter(Boolean).join(delimiter));
}

export function commandSubject(target: CheckTarget, variables: Environment = {}, hasRepair = false): FixSubject {
  const { launch } = target;
  const withEnv = (added: Environment, base = target): FixSubject =>
    commandSubject(
      { ...base, entryEnv: { ...base.entryEnv, ...added }, launch: { ...launch, env: { ...launch.env, ...added } } },
      { ...variables, ...added },
      hasRepair,
    );
  const withCommand = (command: string[], base = target): FixSubject =>
    commandSubject({ ...base, launch: { ...launch, command } }, variables, hasRepair);
  return {
    target,
    variables,
    root: launch.cwd,
    hasRepair,
    textOf: (field) =>
      'at' in field ? valueOfWord(launch.command[field.at] ?? '', field) : (launch.env[field.name] ?? ''),
    withText(field, text, { secrets }) {
      const base = { ...target, typedSecrets: [...(target.typedSecrets ?? []), ...secrets] };
      if ('name' in field) return withEnv({ [field.name]: text }, base);
      return withCommand(launch.command.with(field.at, wordWith(launch.command[field.at] ?? '', field, text)), base);
    },
    changed(fix) {
      if (fix.kind === 'entry-text' || holdsMask(fix)) return undefined;
      if (fix.kind === 'repair') return commandSubject(target, variables, true);
      if (fix.kind === 'in-field' || fix.kind === 'endpoint')
        return this.withText(fieldOf(fix), editedText(this.textOf(fieldOf(fix)), fix), { secrets: [] });
      if (fix.kind === 'words') {
        const insert = fix.isSplit ? splitWritten(launch.command[fix.at] ?? '') : fix.insert;
        return insert && withCommand(changedWords(launch.command, { ...fix, insert }));
      }
      return withEnv(
        fix.kind === 'variable' ? { [fix.name]: fix.value } : { PATH: [fix.folder, launch.env.PATH].join(delimiter) },
      );
    },
  };
}

/** A check normally bypasses the proxy, so this target puts --repair back to see what the host will see. */
export function behindRepair({ launch, ...target }: CheckTarget): CheckTarget {
  return {
    ...target,
    name: target.name ?? serverNameOf(launch.command),
    launch: { ...launch, command: [...ownCommand(), 'proxy', '--repair', '--no-log', '--', ...launch.command] },
  };
}

/** The folder that an unfinished fix belongs to, however it was reached. */
export function projectOf({ root }: FixSubject): string {
  return REAL_DISK.realPath(root) ?? root;
}

/** The rules see secrets masked, and a mask must never be written in a secret's place. */
function holdsMask(fix: LaunchFix): boolean {
  const texts = fix.kind === 'variable' ? [fix.value] : fix.kind === 'words' && !fix.isSplit ? fix.insert : [];
  return texts.some((text) => text.includes(MASKED));
}

type FieldFix = Extract<Change, { kind: 'in-field' | 'endpoint' }>;

function fieldOf(fix: FieldFix): Field {
  return fix.kind === 'in-field' ? fix.field : { at: fix.at ?? 0 };
}

function editedText(written: string, fix: FieldFix): string {
  if (fix.kind === 'endpoint') return withAddress(written, fix);
  return fix.replacements.reduce((text, [from, to]) => text.replace(from, () => to), written);
}

import { delimiter } from 'node:path';
import type { CheckTarget } from '../check/target.js';
import { changedWords } from '../diagnose/rules/wording.js';
import { withEdits, withVariable, withWords } from '../hosts/config/change-entry.js';
import { editFile, wrapWith } from '../hosts/config/edit.js';
import { type Entry, envKeyOf, isReadOnly, scopeOf, wordsOf } from '../hosts/config/entries.js';
import { withEndpoint } from '../hosts/config/remote-entry.js';
import { isTrackedByGit } from '../hosts/config/repository.js';
import { referenceTo, splitWritten, withReferences } from '../hosts/config/variables.js';
import { findWrapper, hasRepair } from '../hosts/config/wrapper.js';
import { ownCommand } from '../installation.js';
import type { Field } from '../model/events.js';
import { fieldName, wordWith } from '../model/fields.js';
import type { Change, SetUpStep } from '../model/finding.js';
import { REAL_DISK } from '../platform/disk.js';
import { serverNameOf } from '../record/files/server-name.js';
import type { Environment } from '../text/secrets.js';
import { MASKED } from '../text/secrets.js';
import { textAt } from '../wire/message.js';

export type LaunchFix = Exclude<Change, { file: string } | SetUpStep | { kind: 'value' }>;

/** How a server is started: by a config entry or by a typed command. A change gives a new one. */
export interface FixSubject {
  target: CheckTarget;
  /** Source outside this folder is never edited. */
  root: string;
  hasRepair: boolean;
  entry?: Entry;
  /** For a typed command: the variables that `fix` has added. */
  variables?: Environment;
  /** Gives nothing for a change that the host would not honour. */
  changed(change: LaunchFix): FixSubject | undefined;
  /** The same for a value that the user typed. `note` says what is left for them to do, or why it was not taken. */
  withValue(field: Field, value: string, isSecret: boolean): { subject?: FixSubject; note?: string };
}

/** `env` holds variables that the user has yet to set for the host. */
type TargetOf = (entry: Entry, env?: Environment) => CheckTarget;

export function entrySubject(entry: Entry, targetOf: TargetOf): FixSubject {
  const target = targetOf(entry);
  const change = (fix: LaunchFix): Entry | undefined => {
    const words = wordsOf(entry);
    const { host } = entry.file;
    if (isReadOnly(entry)) return undefined;
    if (fix.kind === 'entry-text') return withEdits(entry, fix.edits);
    if (fix.kind === 'endpoint') return withEndpoint(entry, fix.path, fix.transport);
    if (!Array.isArray(words)) return undefined;
    const wrapper = findWrapper(words);
    if (fix.kind === 'words') {
      const at = fix.at + (wrapper ? wrapper.length - wrapper.settings.length : 0);
      const replaced = words.slice(at, at + fix.remove);
      const insert = fix.isSplit
        ? splitWritten(replaced.join(' '))
        : fix.insert.map((word) => withReferences(word, replaced, entry));
      return insert && withWords(entry, changedWords(words, { ...fix, at, insert }));
    }
    if (fix.kind === 'variable') {
      const written = [textAt(entry.fields, envKeyOf(entry), fix.name) ?? '', ...words];
      return host.drops?.test(fix.name)
        ? undefined
        : withVariable(entry, fix.name, withReferences(fix.value, written, entry));
    }
    if (fix.kind === 'repair')
      return editFile(entry.file, [entry], wrapWith(ownCommand(), { repair: true }, false)).changed[0]?.after;
    const path = textAt(entry.fields, host.envField ?? 'env', 'PATH') ?? target.launch.env.PATH;
    return withVariable(entry, 'PATH', [fix.folder, path].filter(Boolean).join(delimiter));
  };
  return {
    target,
    entry,
    root: entry.project,
    hasRepair: hasRepair(entry),
    changed(fix) {
      const next = holdsMask(fix) ? undefined : change(fix);
      return next && entrySubject(next, targetOf);
    },
    withValue(field, value, isSecret) {
      const { host, document, dialect } = entry.file;
      const name = variableFor(field);
      const isShared = isSecret && isTrackedByGit(document.path);
      const written = isShared ? referenceTo(name, dialect) : value;
      if (written === undefined)
        return {
          note: `Git tracks ${document.path}, and ${host.label} has no way to refer to a variable there. Move the entry to your user-wide file, and run fix again.`,
        };
      const next = change(valueChange(field, written, target.launch.command));
      const supplied = isShared ? { [name]: value } : {};
      const withSecret: TargetOf = (edited, env) =>
        keepingSecret(targetOf(edited, { ...env, ...supplied }), isSecret ? value : undefined);
      const note = `Git tracks ${document.path}, so it only refers to ${name}. Set ${name} to that value where ${host.label} starts.`;
      const caution =
        isSecret && scopeOf(entry) === 'project'
          ? `${document.path} holds ${name} in plain text, so keep it out of version control.`
          : undefined;
      return { subject: next && entrySubject(next, withSecret), note: isShared ? note : caution };
    },
  };
}

export function commandSubject(target: CheckTarget, variables: Environment = {}, hasRepair = false): FixSubject {
  const { launch } = target;
  const withEnv = (added: Environment): FixSubject =>
    commandSubject(
      {
        ...target,
        entryEnv: { ...target.entryEnv, ...added },
        launch: { ...launch, env: { ...launch.env, ...added } },
      },
      { ...variables, ...added },
      hasRepair,
    );
  return {
    target,
    variables,
    root: launch.cwd,
    hasRepair,
    withValue(field, value, isSecret) {
      const knowing = commandSubject(keepingSecret(target, isSecret ? value : undefined), variables, hasRepair);
      return { subject: knowing.changed(valueChange(field, value, launch.command)) };
    },
    changed(fix) {
      if (fix.kind === 'entry-text' || fix.kind === 'endpoint' || holdsMask(fix)) return undefined;
      if (fix.kind === 'repair') return commandSubject(target, variables, true);
      if (fix.kind === 'words') {
        const insert = fix.isSplit ? splitWritten(launch.command[fix.at] ?? '') : fix.insert;
        const command = insert && changedWords(launch.command, { ...fix, insert });
        return command && commandSubject({ ...target, launch: { ...launch, command } }, variables, hasRepair);
      }
      return withEnv(
        fix.kind === 'variable' ? { [fix.name]: fix.value } : { PATH: [fix.folder, launch.env.PATH].join(delimiter) },
      );
    },
  };
}

/** A check looks behind the proxy, so it takes this to see what the host will. */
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

function valueChange(field: Field, value: string, command: string[]): LaunchFix {
  if ('name' in field) return { kind: 'variable', name: field.name, value };
  return { kind: 'words', at: field.at, remove: 1, insert: [wordWith(command[field.at] ?? '', field, value)] };
}

function variableFor(field: Field): string {
  return (fieldName(field) ?? 'SERVER_ARGUMENT').replace(/^-+/, '').replaceAll('-', '_').toUpperCase();
}

/** What was typed without echo is shown nowhere, whatever it looks like. */
function keepingSecret(target: CheckTarget, value: string | undefined): CheckTarget {
  return value === undefined ? target : { ...target, typedSecrets: [...(target.typedSecrets ?? []), value] };
}

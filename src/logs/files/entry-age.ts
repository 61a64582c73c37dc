// When an entry or its server's source last changed. A failure in the host stands until then.

import { basename, dirname, join } from 'node:path';
import { Project, type SourceFile } from '../../diagnose/locate/project.js';
import type { Entry } from '../../hosts/config/entries.js';
import { wordsOf } from '../../hosts/config/entries.js';
import { hasRepair, wrapperOf } from '../../hosts/config/wrapper.js';
import type { Launch } from '../../platform/child.js';
import { REAL_DISK, statIfPossible } from '../../platform/disk.js';
import { PARKED_NODE_OPTIONS } from '../../proxy/options.js';
import { languageOfFile } from '../../runtimes/index.js';
import { parseJson } from '../../wire/message.js';
import { hashOf, noteFileOf, storeNote } from './last-check.js';

interface Seen {
  hash: string;
  since: number;
}

/** Remembers the entry as it is, so that a later change to another part of its file is not taken for its own. */
export function rememberEntry(entry: Entry): void {
  const seen: Seen = { hash: launchHashOf(entry), since: entryChangedAt(entry) };
  storeNote(noteFileOf(entry, 'seen'), seen);
}

export function changedAt(entry: Entry, { command, cwd }: Launch): number {
  const project = new Project(command, cwd, REAL_DISK);
  const envFiles = project.roots().map((folder) => join(folder, '.env'));
  const paths = [...sourcesOf(project).map(({ path }) => path), ...envFiles];
  return Math.max(entryChangedAt(entry), ...paths.map((path) => statIfPossible(path)?.mtimeMs ?? 0));
}

/** A script loads only the files that it names, directly or through another. Any file may be part of a compiled server. */
function sourcesOf(project: Project): SourceFile[] {
  const files = project.files();
  const script = files.find(({ path }) => path === project.script);
  if (!script || !languageOfFile(script.path)?.language?.syntax?.findImports) return files;
  const byName = new Map<string, SourceFile[]>();
  for (const file of files) {
    const [stem = ''] = basename(file.path).split('.');
    const names = ['index', '__init__'].includes(stem) ? [stem, basename(dirname(file.path))] : [stem];
    for (const name of names) byName.set(name, [...(byName.get(name) ?? []), file]);
  }
  const reached = new Set([script, ...(byName.get(basename(script.path).split('.')[0] ?? '') ?? [])]);
  for (const { text } of reached)
    for (const word of new Set(text.split(/[^\w-]+/))) for (const file of byName.get(word) ?? []) reached.add(file);
  return [...reached];
}

function entryChangedAt(entry: Entry): number {
  const seen = parseJson(REAL_DISK.read(noteFileOf(entry, 'seen')) ?? '') as Seen | undefined;
  if (seen?.hash === launchHashOf(entry)) return seen.since;
  const { host, document, isUserWide } = entry.file;
  // A host that keeps its own state in the file rewrites it all the time.
  const isRewritten = isUserWide && host.quirks?.includes('has-local-scope');
  return !seen && isRewritten ? 0 : (statIfPossible(document.path)?.mtimeMs ?? 0);
}

/** Wrapping an entry changes nothing for its server, unless it adds --repair. */
function launchHashOf(entry: Entry): string {
  const { command: _command, args: _args, transport: _transport, ...rest } = entry.fields;
  const words = wordsOf(entry);
  const own = Array.isArray(words) ? words.slice(wrapperOf(entry)?.length) : words.problem;
  return hashOf([own, hasRepair(entry), JSON.stringify(rest).replace(PARKED_NODE_OPTIONS, 'NODE_OPTIONS')]);
}

// When an entry or its server's source last changed. A failure in the host stands until then.

import { Project } from '../../diagnose/locate/project.js';
import type { Entry } from '../../hosts/config/entries.js';
import { wordsOf } from '../../hosts/config/entries.js';
import { hasRepair, wrapperOf } from '../../hosts/config/wrapper.js';
import type { Launch } from '../../platform/child.js';
import { REAL_DISK, statIfPossible } from '../../platform/disk.js';
import { PARKED_NODE_OPTIONS } from '../../proxy/options.js';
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
  const sources = new Project(command, cwd, REAL_DISK).files().map(({ path }) => statIfPossible(path)?.mtimeMs ?? 0);
  return Math.max(entryChangedAt(entry), ...sources);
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

import type { Place } from '../../hosts/client.js';
import { isTrusted } from '../../hosts/config/consent.js';
import { findEntries } from '../../hosts/config/discover.js';
import { type Entry, isRemoteEntry, whyNotLocal } from '../../hosts/config/entries.js';
import { statesOf } from '../../hosts/config/entry-state.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { UsageError } from '../../text/usage-error.js';

/** The entry of this name that a caller may start. A project's config is someone else's code until the user says otherwise. */
export function startableEntry(name: string, host: string | undefined, allowed: string[], place: Place): Entry {
  const { entries, files } = findEntries({ withUserFiles: true }, place);
  const named = statesOf(entries, files, place).filter(
    ({ entry }) =>
      entry.name === name &&
      (isRemoteEntry(entry) || !whyNotLocal(entry)) &&
      (host === undefined || entry.file.host.id === host),
  );
  if (named.length === 0)
    throw new UsageError('No server of that name is configured. The status tool lists those that are.');
  const permitted = named.filter((state) => isTrusted(state) || allowed.includes(name));
  const chosen = permitted.find(({ reason }) => !reason) ?? permitted.find(({ reason }) => reason === 'overridden');
  if (chosen) return chosen.entry;
  if (permitted.length > 0) throw new UsageError('That server is switched off in its host, so it was not started.');
  throw new UsageError(
    `That entry is in a project's file and the user has not approved it, so it was not started. Ask them to approve it in their host, or to start this server as: ${shellLine(['mcp-doctor', 'serve', nameWord(name)])}`,
  );
}

import { isObject, type JsonObject } from '../../wire/message.js';
import type { Approval, Host, Place } from '../client.js';
import { blockersIn } from './blockers.js';
import { type ConfigFile, type Entry, entriesOf, isRemoteEntry, scopeOf, whyNotLocal } from './entries.js';
import { settingsIn } from './settings.js';

/** What a host makes of an entry, among the others and its own settings. */
export interface EntryState {
  /** For a host that merges its files, with the fields of all of them. */
  entry: Entry;
  /** Why the host would not start this entry at all. */
  reason: string | undefined;
  overriddenBy?: Entry;
  /** The host's setting, outside the entry, that switches it off. */
  offBy?: string;
  /** What the user has yet to do in the host, before the host starts this entry. */
  waitsFor?: Approval;
  /** The user is known to have approved the entry, or to trust its folder. */
  isApproved?: boolean;
  /** The entries that `entry` was merged from. */
  layers: Entry[];
}

export function statesOf(entries: Entry[], files: ConfigFile[], place: Place): EntryState[] {
  const gateOf = (entry: Entry): ReturnType<NonNullable<Host['gate']>> | undefined => {
    const { host, startedIn } = entry.file;
    const folder = scopeOf(entry) === 'local' ? entry.project : startedIn;
    const gate = host.gate?.({
      ...settingsIn(folder, place, files),
      name: entry.name,
      scope: scopeOf(entry),
      fields: entry.fields,
    });
    const managed = entry.file.isManaged
      ? undefined
      : files.find((file) => file.isManaged && file.host === host)?.document.path;
    return {
      ...gate,
      offBy: entry.file.plugin?.offBy ?? (managed && `${managed}, beside which no other entry loads`) ?? gate?.offBy,
    };
  };
  const gates = new Map(entries.map((entry) => [entry, gateOf(entry)]));
  // A host does not read the file of a project that it does not trust.
  const blockers = blockersIn(files).filter(({ entry }) => !entry || !gateOf(entry)?.waitsFor);
  const rivals = new Map<string, Entry[]>();
  const firstUserFile = (host: Host): ConfigFile | undefined =>
    files.find((file) => file.host.id === host.id && file.isUserWide);
  const isSeparate = ({ file }: Entry): boolean =>
    Boolean(file.isUserWide && file.host.quirks?.includes('separate-user-files') && file !== firstUserFile(file.host));
  const keyOf = (entry: Entry): string =>
    JSON.stringify([
      entry.file.host.id,
      entry.file.allProjects && entry.project,
      isSeparate(entry) && entry.file.document.path,
      entry.name,
    ]);
  // Entries come in their host's order of precedence, but for a local scope, which beats the project's file.
  for (const entry of entries.toSorted((a, b) => Number(scopeOf(b) === 'local') - Number(scopeOf(a) === 'local'))) {
    if (!entry.wrongKey && !entry.file.belongsIn && !gates.get(entry)?.waitsFor)
      rivals.set(keyOf(entry), [...(rivals.get(keyOf(entry)) ?? []), entry]);
  }
  return entries.map((written) => {
    const layers = rivals.get(keyOf(written)) ?? [];
    const merges = written.file.host.quirks?.includes('merges-files');
    // An entry that waits for approval hides no other, but an entry of local scope still overrides it.
    const hider = gates.get(written)?.waitsFor ? layers.find((layer) => scopeOf(layer) === 'local') : undefined;
    const winner = layers.includes(written)
      ? (merges && layers.find(({ program }) => program)) || layers[0]
      : (hider ?? written);
    const entry = merges && layers.includes(written) ? merged(written, layers) : written;
    const { offBy, waitsFor, isApproved } = gates.get(written) ?? {};
    const overriddenBy = winner === written ? undefined : winner;
    const kind = isRemoteEntry(written) ? whyNotReached(written) : whyNotLocal(written);
    const reason = kind ?? (offBy || isSwitchedOff(entry) ? 'disabled' : overriddenBy && 'overridden');
    const blocker = blockers.find(({ file }) => file.host === written.file.host);
    const isTold = blocker?.file === written.file && (blocker.isToldInFile || blocker.entry?.name === written.name);
    const stopper = blocker && !isTold ? blocker.mistake : written.file.stoppedBy;
    return {
      entry: stopper ? { ...entry, blocker: stopper } : entry,
      reason,
      overriddenBy,
      offBy,
      waitsFor,
      isApproved,
      layers: entry === written ? [written] : layers,
    };
  });
}

/** An entry as its file now reads, with what the host's other files add to it or do to it. */
export function amongFiles(entry: Entry, files: ConfigFile[], place: Place): Entry {
  const { host, document } = entry.file;
  const current = files
    .filter((file) => file.host === host)
    .map((file) => (file.document.path === document.path ? entry.file : file));
  const states = statesOf(current.flatMap(entriesOf), current, place);
  return states.find((one) => one.entry.launchNode === entry.launchNode)?.entry ?? entry;
}

function whyNotReached({ fields, file }: Entry): string | undefined {
  if (fields.url === '' && file.host.quirks?.includes('skips-empty-url')) return 'not configured';
  return fields.type === 'ws' ? 'it uses WebSocket' : undefined;
}

function isSwitchedOff({ fields, file: { host } }: Entry): boolean {
  const { switches = ['disabled', 'enabled'] } = host;
  return (
    (switches.includes('disabled') && fields.disabled === true) ||
    (switches.includes('enabled') && fields.enabled === false)
  );
}

function merged(entry: Entry, layers: Entry[]): Entry {
  const fields: JsonObject = {};
  for (const [key, value] of layers.toReversed().flatMap((layer) => Object.entries(layer.fields))) {
    const lower = fields[key];
    fields[key] = isObject(lower) && isObject(value) ? { ...lower, ...value } : value;
  }
  return { ...entry, fields, args: layers.find(({ args }) => args)?.args };
}

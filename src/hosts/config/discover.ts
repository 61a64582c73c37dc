import { homedir } from 'node:os';
import { basename } from 'node:path';
import type { EntryMistake } from '../../model/events.js';
import { platform } from '../../platform/index.js';
import { UsageError } from '../../text/usage-error.js';
import { claudeDesktop } from '../claude-desktop.js';
import type { Host, Place } from '../client.js';
import { MCP_SERVERS } from '../common.js';
import { HOSTS, OTHER_HOSTS } from '../index.js';
import { stopperOf } from './blockers.js';
import { ConfigDocument, InvalidSyntax, readDocument } from './document.js';
import { type ConfigFile, type Entry, entriesOf, serverKeysOf } from './entries.js';
import { manifestEntry } from './manifest.js';
import type { FileFault } from './repair/faults.js';
import { describeFault, faultOf, findFileFaults, mentionsServer } from './repair/faults.js';
import { existingFiles, namedFile, type PossibleFile, type Search } from './search.js';

export interface Found {
  entries: Entry[];
  /** The files that were read. */
  files: ConfigFile[];
  /** Why other files could not be read. */
  problems: string[];
  /** Looks for what can be mended in the files, which reads each again. */
  faults(): FileFault[];
}

export function currentPlace(): Place {
  return {
    home: homedir(),
    cwd: process.cwd(),
    platform: process.platform,
    env: platform.mergeEnvironments(process.env),
  };
}

/** Reads the named file, or those of each host that exist. One bad file does not stop the others. */
export function findEntries(search: Search, place: Place): Found {
  const found: Found = { entries: [], files: [], problems: [], faults: () => findFileFaults(search, place) };
  const isNamed = search.config !== undefined;
  const stoppers = new Map<Host | undefined, EntryMistake>();
  for (const candidate of isNamed ? [namedFile(search, place)] : existingFiles(search, place)) {
    const isExpected = !candidate.belongsIn && !candidate.movedTo;
    try {
      const file = readConfig(candidate, isNamed, isNamed ? candidate.project : place.cwd, search.text);
      const manifest = manifestEntry(file, place);
      const entries = manifest
        ? [{ ...manifest, file: { ...file, host: claudeDesktop, dialect: claudeDesktop } }]
        : entriesOf(file);
      found.entries = found.entries.concat(entries);
      if (entries.length > 0 || isExpected) found.files.push(file);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const fault = error instanceof InvalidSyntax && search.text === undefined ? faultOf(candidate) : undefined;
      if (isNamed) throw fault ? new UsageError(describeFault(fault, ['--config', search.config ?? ''])) : error;
      if (isExpected) found.problems.push(fault ? describeFault(fault) : error.message);
      const stopper = error instanceof InvalidSyntax && stopperOf(candidate, error, place);
      if (stopper) stoppers.set(candidate.host, stopper);
    }
  }
  for (const file of found.files) file.stoppedBy = stoppers.get(file.host);
  return found;
}

/** Keeps the entries with these names, or all if there are none. */
export function selectEntries({ entries, files, problems, faults }: Found, names: string[]): Entry[] {
  const known = new Set(entries.map(({ name }) => name));
  const unknown = names.find((name) => !known.has(name));
  if (unknown === undefined && (entries.length > 0 || problems.length > 0)) {
    return entries.filter(({ name }) => names.length === 0 || names.includes(name));
  }
  const fault = faults().find((one) => unknown === undefined || mentionsServer(one, unknown));
  if (fault)
    throw new UsageError(
      `${fault.host.label} cannot use the file that has ${unknown ?? 'the servers'}. ${describeFault(fault, ['--config', fault.path])}`,
    );

  const paths = files.map(({ document }) => document.path);
  const where = paths.length > 0 ? `in ${paths.join(', ')}` : 'in any config file that was looked for';
  const others = known.size > 0 ? ` These are: ${[...known].slice(0, 50).join(', ')}.` : '';
  const missing = unknown === undefined ? 'no server' : `no server named "${unknown}"`;
  throw new UsageError([`there is ${missing} ${where}.${others}`, ...problems, OTHER_HOSTS].join('\n'));
}

function readConfig(
  { path, host: known, ...rest }: PossibleFile,
  allProjects: boolean,
  startedIn: string,
  text?: string,
): ConfigFile {
  const document = text === undefined ? readDocument(path) : new ConfigDocument(path, text);
  const usual = known ?? guessHost(document);
  const host = usual.variantFor?.(path) ?? usual;
  const borrowed = host.borrows?.name.test(basename(path)) ? host.borrows.dialect : undefined;
  const ofPlugin = rest.plugin && { keys: MCP_SERVERS, variables: host.variables, keepsUnset: host.keepsUnset };
  const dialect = ofPlugin ?? (rest.movedTo ? host.olderFiles?.dialect : borrowed) ?? host;
  return { ...rest, document, host, dialect, allProjects, startedIn, isHostGuessed: !known };
}

/** A file's key narrows the hosts down, and then its name or its content may tell them apart. */
function guessHost({ root, path, text }: ConfigDocument): Host {
  const found = serverKeysOf(root).map((keys) => keys.join('.'));
  const owners = HOSTS.filter(({ keys }) => keys.some((key) => found.includes(key.join('.'))));
  const candidates = owners.length > 0 ? owners : HOSTS;
  const byType = HOSTS.find(({ projectFiles }) => path.endsWith('.toml') && projectFiles[0]?.endsWith('.toml'));
  const byName = candidates.find(({ signs }) => signs?.name.test(basename(path)));
  return byType ?? byName ?? candidates.find(({ signs }) => signs?.content?.test(text)) ?? (candidates[0] as Host);
}

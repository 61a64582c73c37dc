import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, normalize, resolve, sep } from 'node:path';
import { readInput } from '../read-input.js';
import { MIB } from '../text/format.js';
import { UsageError } from '../usage-error.js';
import { ConfigDocument } from './document.js';
import { type ConfigFile, type Entry, entriesOf, serverKeysOf } from './entries.js';
import type { Place } from './host.js';
import { HOST_IDS, HOSTS, type HostId } from './table.js';
import { membersOf, nodeAt } from './tree.js';

export interface Search {
  config?: string;
  host?: HostId;
  withUserFiles: boolean;
}

export interface Found {
  entries: Entry[];
  /** The files that were read. */
  files: ConfigFile[];
  /** Why other files could not be. */
  problems: string[];
}

interface Candidate {
  path: string;
  host?: HostId;
  project: string;
}

const MAX_CONFIG_BYTES = 8 * MIB;
/** Where signs of several hosts show, the more telling come first. */
const SIGN_ORDER: HostId[] = ['claude-desktop', 'cline', 'windsurf', 'gemini', 'cursor'];

export function currentPlace(): Place {
  return { home: homedir(), cwd: process.cwd(), platform: process.platform, env: process.env };
}

/** Reads the named file, or those of each host that exist. One bad file does not stop the others. */
export function findEntries(search: Search, place: Place): Found {
  const found: Found = { entries: [], files: [], problems: [] };
  const isNamed = search.config !== undefined;
  for (const candidate of isNamed ? [namedFile(search, place)] : existingFiles(search, place)) {
    try {
      const file = readConfig(candidate, isNamed);
      found.entries = found.entries.concat(entriesOf(file));
      found.files.push(file);
    } catch (error) {
      if (isNamed || !(error instanceof UsageError)) throw error;
      found.problems.push(error.message);
    }
  }
  return found;
}

export function readConfigText(path: string): string {
  const bytes = readInput(path, 'config file', MAX_CONFIG_BYTES);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new UsageError(`${path} is not UTF-8. It may be UTF-16 or a Windows code page: save it as UTF-8.`);
  }
}

/** Keeps the entries with these names, or all if there are none. */
export function selectEntries({ entries, files, problems }: Found, names: string[]): Entry[] {
  const known = new Set(entries.map(({ name }) => name));
  const unknown = names.find((name) => !known.has(name));
  if (unknown === undefined && (entries.length > 0 || problems.length > 0)) {
    return entries.filter(({ name }) => names.length === 0 || names.includes(name));
  }
  const paths = files.map(({ document }) => document.path);
  const where = paths.length > 0 ? `in ${paths.join(', ')}` : 'in any config file that was looked for';
  const others = known.size > 0 ? ` These are: ${[...known].slice(0, 50).join(', ')}.` : '';
  const missing = unknown === undefined ? 'no server' : `no server named "${unknown}"`;
  throw new UsageError([`there is ${missing} ${where}.${others}`, ...problems].join('\n'));
}

function existingFiles({ host: only, withUserFiles }: Search, place: Place): Candidate[] {
  const candidates = (only ? [only] : HOST_IDS).flatMap((host) => {
    const userFiles = HOSTS[host].userFiles(place).map((path) => resolve(path));
    // In the home folder, what looks like a project's file is the user-wide one.
    const projectFiles = HOSTS[host].projectFiles
      .map((name) => join(place.cwd, name))
      .filter((path) => !userFiles.includes(path));
    return [...projectFiles, ...(withUserFiles ? userFiles : [])].map((path) => ({ path, host, project: place.cwd }));
  });
  const seen = new Set<string>();
  return candidates.filter(({ path }) => existsSync(path) && seen.size < seen.add(realpathSync(path)).size);
}

function namedFile({ config = '', host: given }: Search, place: Place): Candidate {
  const path = resolve(place.cwd, config);
  for (const host of given ? [given, ...HOST_IDS] : HOST_IDS) {
    const isUserFile = HOSTS[host].userFiles(place).some((file) => resolve(file) === path);
    if (isUserFile) return { path, host: given ?? host, project: place.cwd };
    const name = HOSTS[host].projectFiles.find((file) => path.endsWith(sep + normalize(file)));
    if (name) return { path, host: given ?? host, project: resolve(path.slice(0, -name.length)) };
  }
  return { path, host: given, project: place.cwd };
}

function readConfig({ path, host: known, project }: Candidate, allProjects: boolean): ConfigFile {
  const document = new ConfigDocument(path, readConfigText(path));
  const host = known ?? guessHost(document);
  const { borrows } = HOSTS[host];
  const dialect = borrows?.name.test(basename(path)) ? borrows.dialect : HOSTS[host];
  return { document, host, dialect, project, allProjects };
}

function guessHost({ root, isToml, path, text }: ConfigDocument): HostId {
  const keys = serverKeysOf(root).map((keys) => keys.join('.'));
  if (isToml) return 'codex';
  if (keys.includes('mcpServers') || keys.length === 0) {
    const isClaudeState = nodeAt(root, ['projects']) !== undefined || /claude-code|\.claude\.json/.test(basename(path));
    const shows = (sign: 'name' | 'content', where: string): HostId | undefined =>
      SIGN_ORDER.find((host) => HOSTS[host].signs?.[sign]?.test(where));
    return (isClaudeState ? undefined : (shows('name', basename(path)) ?? shows('content', text))) ?? 'claude-code';
  }
  const nested = membersOf(nodeAt(root, ['mcp', 'servers']));
  if (nested.some(({ value }) => nodeAt(value, ['command'])?.kind === 'scalar')) return 'vscode';
  if (keys.includes('mcp')) return 'opencode';
  return keys.includes('context_servers') ? 'zed' : keys.includes('servers') ? 'vscode' : 'claude-code';
}

import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { Environment } from '../text/secrets.js';
import { type JsonObject, parseJson, valueAt } from '../wire/message.js';
import type { Dialect, EntryObjection, Host, Place } from './client.js';

// What several hosts have in common, most of it through the TypeScript SDK.

export const MCP_SERVERS = [['mcpServers']];
export const PORTABLE_DIALECT: Dialect = { keys: MCP_SERVERS, variables: ['shell'], keepsUnset: true };
export const SDK_SAYS = {
  closed: 'MCP error -32000: Connection closed',
  timeout: 'MCP error -32001: Request timed out',
  spawn: 'spawn <command> ENOENT',
};

/** For a host whose own words are not known. */
export const UNKNOWN_SAYS = {
  closed: `not measured; the TypeScript SDK says ${SDK_SAYS.closed}`,
  timeout: `not measured; the TypeScript SDK says ${SDK_SAYS.timeout}`,
  spawn: `not measured; the TypeScript SDK says ${SDK_SAYS.spawn}`,
  stray: 'may or may not skip the line: that is not known',
};

const SDK_POSIX = /^(?:HOME|LOGNAME|PATH|SHELL|TERM|USER)$/;
const SDK_WINDOWS =
  /^(?:(?:LOCAL)?APPDATA|HOMEDRIVE|HOMEPATH|PATH|PROCESSOR_ARCHITECTURE|PROGRAMFILES|SYSTEMDRIVE|SYSTEMROOT|TEMP|USERNAME|USERPROFILE)$/i;

export function sdkEnvironment({ env, platform }: Place): Environment {
  return only(env, (name) => (platform === 'win32' ? SDK_WINDOWS : SDK_POSIX).test(name));
}

export function only(env: Environment, keeps: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => keeps(name)));
}

/** A timeout from an entry, in milliseconds, if it is a usable number. */
export function ms(value: unknown, unit = 1, least = 1): number | undefined {
  return typeof value === 'number' && value * unit >= least ? value * unit : undefined;
}

/** Objects to the first of these fields that has another type. Quotes around a right value can be taken off. */
export function wrongType(fields: JsonObject, type: 'number' | 'boolean'): EntryObjection | undefined {
  const [key, value] = Object.entries(fields).find(([, one]) => one !== undefined && typeof one !== type) ?? [];
  if (!key) return undefined;
  const bare = parseJson(String(value));
  const more = typeof bare === type ? { set: [key, bare] as [string, unknown] } : {};
  return [`a value of "${key}" that is not a ${type}`, `Write it as a ${type}, without quotes.`, more];
}

/** Where desktop apps keep their settings. */
export function appFolder({ platform, env, home }: Place): string {
  if (platform === 'darwin') return join(home, 'Library/Application Support');
  if (platform === 'win32') return env.APPDATA ?? join(home, 'AppData/Roaming');
  return env.XDG_CONFIG_HOME ?? join(home, '.config');
}

export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The value at a path of keys, if it is a list. */
export function listAt(value: unknown, ...path: string[]): unknown[] {
  const found = valueAt(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** Whether a command holds arguments too, as in "npx -y server". A path with spaces does not. */
export function isWholeCommandLine(command: string): boolean {
  const text = command.replace(/\$?\{[^{}]*\}/g, '/').trim();
  return /^[^\s/\\]+\s|\s-{1,2}\w|^\S*[/\\](?:python[\d.]*|node|npx|uvx?|bun|deno|java|docker)(?:\.exe)?\s/.test(text);
}

/** Some hosts split a `command` that holds arguments, so there it is no proof of a fault. */
export function splitAsHost({ quirks }: Host, [program = '', ...args]: string[]): string[] {
  const isSplit = quirks?.includes('splits-command') && isWholeCommandLine(program);
  return [...(isSplit ? program.trim().split(/\s+/) : [program]), ...args];
}

/** A folder and those above it, the nearest first. */
export function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}

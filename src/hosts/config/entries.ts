import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { EntryMistake } from '../../model/events.js';
import { UsageError } from '../../text/usage-error.js';
import { isObject, type JsonObject, textAt } from '../../wire/message.js';
import type { Dialect, Host, Plugin, Scope } from '../client.js';
import type { ConfigDocument } from './document.js';
import { checkoutOf, repositoryOf } from './repository.js';
import { type Member, memberOf, membersOf, type Node, nodeAt, plainValue } from './tree.js';

/** A config file, and how to read it. */
export interface ConfigFile {
  document: ConfigDocument;
  host: Host;
  dialect: Dialect;
  /** The folder that its servers belong to. */
  project: string;
  /** Where its host is taken to start, which may be below `project`. */
  startedIn: string;
  isUserWide?: boolean;
  /** Neither its path nor --host names its host. */
  isHostGuessed?: boolean;
  /** The right file, if its host reads no servers from this one. */
  belongsIn?: string;
  /** Where its host now keeps servers, if this is the file that it used before. */
  movedTo?: string;
  plugin?: Plugin;
  /** The file is an administrator's, so the host loads no other. */
  isManaged?: boolean;
  /** The syntax error, in another of the host's files, that keeps the host from running. */
  stoppedBy?: EntryMistake;
  /** Claude Code's user file has servers for each project. Only a file that was named is read for all of them. */
  allProjects: boolean;
}

export interface Entry {
  name: string;
  file: ConfigFile;
  /** The keys that lead to the entry. */
  path: string[];
  line: number;
  project: string;
  /** The object that holds the launch fields. */
  launchNode: Node;
  /** A string, or for opencode an array with the arguments in it. */
  program: Member | undefined;
  args: Member | undefined;
  fields: JsonObject;
  /** The key above the entry, if the host reads no servers under that key. */
  wrongKey?: string;
  isManifest?: boolean;
  /** The required settings of an installed extension that have no value. */
  lackingSettings?: string[];
  /** The name in its host's logs, where that differs from `name`. */
  logName?: string;
  /** What keeps its host from running at all, in another file or entry. */
  blocker?: EntryMistake;
}

const SERVER_KEY = /^(?:(?:mcp|context)[-_]?)?servers?$|^mcp$|^extensions$/i;
export const NO_KEY = 'no key';
const ELSEWHERE = 'defined in another file';
export const URL_FIELDS = ['url', 'serverUrl', 'httpUrl', 'uri'];

/** The servers in a file. In Claude Code's user file, a project's servers come before the user-wide ones. */
export function entriesOf(file: ConfigFile): Entry[] {
  const { root } = file.document;
  const projects = membersOf(
    file.host.quirks?.includes('has-local-scope') ? nodeAt(root, ['projects']) : undefined,
  ).filter(
    ({ key }) =>
      file.allProjects ||
      [file.project, repositoryOf(file.project), checkoutOf(repositoryOf(file.project))].some((folder) =>
        samePath(key, folder),
      ),
  );
  const known = [
    ...projects.flatMap(({ key, value }) => entriesAt(file, value, ['projects', key], ['mcpServers'], key)),
    ...file.dialect.keys.flatMap((keys) => entriesAt(file, root, [], keys, file.project)),
  ];
  const found = new Set(known.map(({ launchNode }) => launchNode));
  const misplaced = serverKeysOf(root)
    .flatMap((keys) =>
      entriesAt(file, root, [], keys, file.project).map((entry) => ({ ...entry, wrongKey: keys.join('.') })),
    )
    .filter(({ program, launchNode }) => program && !found.has(launchNode));
  return [...known, ...misplaced, ...keylessEntries(file)];
}

/** The servers that Claude Code's user file keeps for other folders than this one. */
export function entriesOfOtherProjects(file: ConfigFile): Entry[] {
  if (file.allProjects || !file.host.quirks?.includes('has-local-scope')) return [];
  const here = new Set(entriesOf(file).map(({ launchNode }) => launchNode));
  return entriesOf({ ...file, allProjects: true }).filter(({ launchNode }) => !here.has(launchNode));
}

/** Servers at the top of a file that is only for servers. Claude Code accepts that layout only in a plugin. */
function keylessEntries(file: ConfigFile): Entry[] {
  const { root, path } = file.document;
  if (!(file.allProjects || /mcp|desktop_config/.test(basename(path))) || file.document.format !== 'json') return [];
  const isRead =
    serverKeysOf(root).length === 0 &&
    (file.isHostGuessed ||
      file.plugin ||
      file.host.quirks?.includes('needs-no-key') ||
      existsSync(join(dirname(path), '.claude-plugin')));
  return entriesAt(file, root, [], [], file.project)
    .filter((entry) => (entry.program || (file.isHostGuessed && isRemoteEntry(entry))) && !SERVER_KEY.test(entry.name))
    .map((entry) => (isRead ? entry : { ...entry, wrongKey: NO_KEY }));
}

/** The paths of keys that look as if servers stand under them. */
export function serverKeysOf(root: Node): string[][] {
  const keys = new Set(membersOf(root).map(({ key }) => key));
  const paths = [...keys].filter((key) => SERVER_KEY.test(key)).map((key) => [key]);
  return nodeAt(root, ['mcp', 'servers']) ? [['mcp', 'servers'], ...paths] : paths;
}

export function isRemoteEntry({ program, fields }: Entry): boolean {
  return (
    (URL_FIELDS.some((field) => field in fields) && !program) ||
    /^(?:https?|sse|ws|remote|streamable[-_]?http)$/i.test(textAt(fields, 'type') ?? '')
  );
}

/** Why this entry is not a stdio server, if it is not. */
export function whyNotLocal(entry: Entry): string | undefined {
  const { program, fields, file } = entry;
  if (isRemoteEntry(entry)) return 'remote';
  if (
    !program &&
    ('settings' in fields ||
      fields.source === 'extension' ||
      /^(?:builtin|platform|frontend)$/.test(String(fields.type)))
  )
    return 'an extension starts it';
  // Hosts that merge their files let one of them only switch a server on or off.
  const onlyAdds =
    file.host.quirks?.includes('merges-files') &&
    Object.keys(fields).every((key) => /^(?:enabled|env|environment|args|cwd|\w*timeout\w*)$/.test(key));
  return !program && (Object.keys(fields).join() === 'enabled' || (onlyAdds && !file.isUserWide && !file.allProjects))
    ? ELSEWHERE
    : undefined;
}

/** The program and its arguments as written, or what is wrong with them. */
export function wordsOf({
  name,
  program,
  args,
  file,
}: Entry): string[] | { problem: string; fix?: string; at?: Member } {
  const command = plainValue(program?.value);
  const written = args ? plainValue(args.value) : [];
  const rest =
    Array.isArray(written) && file.host.quirks?.includes('takes-bare-arguments')
      ? written.map((word) => (typeof word === 'object' ? word : String(word)))
      : written;
  const wantsArray = file.host.quirks?.includes('command-is-list');
  if (!program && /^mcp_?servers$/i.test(name))
    return { problem: `"${name}" stands inside the list of servers`, fix: 'Move its entries up one level.' };
  if (!program && /^(?:env|args|cwd)$/.test(name))
    return { problem: `"${name}" stands beside the servers`, fix: 'Move it inside the entry that it belongs to.' };
  if (!program) return { problem: 'the entry has no "command"', fix: 'Add "command", or "url" for a remote server.' };
  if (wantsArray && !isWords(command, 1)) {
    return { problem: '"command" is not a list of strings', fix: 'Write it as ["program", "argument"].', at: program };
  }
  if (wantsArray) return command as string[];
  if (typeof command !== 'string' || command === '')
    return { problem: '"command" is not the name of a program', at: program };
  if (isWords(rest, 0)) return [command, ...rest];
  const problem = typeof rest === 'string' ? '"args" is a string, not a list' : '"args" is not a list of strings';
  return { problem, fix: 'Write "args" as a list, with each argument as its own string.', at: args };
}

/** A host that merges its files lets this entry add to one of the same name. */
export function isLayer(entry: Entry): boolean {
  return whyNotLocal(entry) === ELSEWHERE;
}

function entriesAt(file: ConfigFile, parent: Node, parentPath: string[], keys: string[], project: string): Entry[] {
  const servers = nodeAt(parent, keys);
  const isListed = servers?.kind === 'array' && file.host.quirks?.includes('lists-servers');
  if (
    !isListed &&
    servers?.kind === 'array' &&
    servers.items.length > 0 &&
    keys.join() === file.dialect.keys[0]?.join()
  ) {
    const { document } = file;
    throw new UsageError(
      `${document.path}:${document.lineOf(servers.start)}: "${keys.join('.')}" is a list, and should be an object with a key for each server`,
    );
  }
  const lastOfEachName = new Map(
    (isListed ? servers.items.flatMap(asMember) : membersOf(servers)).map((member) => [member.key, member]),
  );
  return [...lastOfEachName.values()].flatMap(({ key: name, value: node, start }): Entry[] => {
    // Under opencode's `mcp`, these are settings and not servers.
    const isSetting = keys.at(-1) === 'mcp' && ['servers', 'timeout'].includes(name) && !memberOf(node, 'command');
    const isRemark = node.kind !== 'object' && (keys.at(-1) === 'mcp' || /^[/#_$]/.test(name));
    if (isSetting || isRemark) return [];
    // Cline's CLI nests the launch fields under `transport`, and older Zed files under `command`.
    const holder = nodeAt(node, ['transport', 'command'])
      ? nodeAt(node, ['transport'])
      : (nodeAt(node, ['command']) ?? nodeAt(node, ['transport']));
    const nested = holder?.kind === 'object' ? holder : undefined;
    const launchNode = nested ?? node;
    const fields = [node, launchNode].map(plainValue).filter(isObject);
    const program = memberOf(launchNode, file.host.commandField ?? 'command') ?? memberOf(nested, 'path');
    const line = file.document.lineOf(start);
    const path = [...parentPath, ...keys, name];
    const args = memberOf(launchNode, 'args');
    return [
      {
        name: (file.plugin?.prefix ?? '') + name,
        file,
        path,
        line,
        project,
        launchNode,
        program,
        args,
        fields: { ...fields[0], ...fields[1] },
      },
    ];
  });
}

function asMember(value: Node): Member[] {
  const key = plainValue(nodeAt(value, ['name']));
  return typeof key === 'string' ? [{ key, value, start: value.start, keyStart: value.start, endsWithLine: true }] : [];
}

export function scopeOf({ path, file }: Entry): Scope {
  return path[0] === 'projects' ? 'local' : file.isUserWide ? 'user' : 'project';
}

export function envKeyOf({ file: { host }, fields }: Entry): string {
  // Goose takes both names.
  return host.envField === 'envs' && 'env' in fields ? 'env' : (host.envField ?? 'env');
}

function isWords(value: unknown, least: number): value is string[] {
  return Array.isArray(value) && value.length >= least && value.every((word) => typeof word === 'string');
}

function samePath(a: string, b: string): boolean {
  return a.replaceAll('\\', '/') === b.replaceAll('\\', '/');
}

/** A host replaces the files of what it has installed, and a bundle or an administrator's file is not the user's. */
export function isReadOnly({ isManifest, file }: Entry): boolean {
  return Boolean(isManifest || file.plugin?.advice || file.isManaged);
}

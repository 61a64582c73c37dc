import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { REAL_DISK, statIfPossible } from '../../../platform/disk.js';
import { listed, literally, MIB } from '../../../text/format.js';
import { shellLine } from '../../../text/shell.js';
import { messageOf } from '../../../text/usage-error.js';
import { claudeCode } from '../../claude-code.js';
import type { Host, Place } from '../../client.js';
import { codex } from '../../codex.js';
import { ConfigDocument } from '../document.js';
import { isIgnoredByGit, isTrackedByGit } from '../repository.js';
import type { PossibleFile, Search } from '../search.js';
import { existingFiles, namedFile } from '../search.js';
import { applySplices } from '../splices.js';
import { memberOf, membersOf, nodeAt, plainValue } from '../tree.js';
import type { Reading } from './json-syntax.js';
import { readingsOf } from './json-syntax.js';
import { hasSoundShape, mendLayout, withBlockAsTables } from './layout.js';
import { addingMembers, removingMember, sliceOfMembers } from './members.js';
import { holdsSecret } from './secrets.js';

/** A config file that its host cannot use as it is, with the edit that mends it if there is only one way. */
export interface FileFault {
  path: string;
  host: Host;
  /** The mistakes in a few words, such as "a missing comma". */
  what: string;
  /** The whole message, with the place and the fix. */
  problem: string;
  text: string;
  /** The files' new texts, in the order in which to write them. */
  edits: { path: string; before: string | undefined; after: string }[];
}

const MAX_LAYOUT_MISTAKES = 20;
const MAX_REPAIRED_BYTES = 4 * MIB;

export function findFileFaults(search: Search, place: Place): FileFault[] {
  const candidates = search.config === undefined ? existingFiles(search, place) : [namedFile(search, place)];
  return candidates
    .filter(({ plugin, isManaged, movedTo }) => !plugin && !isManaged && !movedTo)
    .flatMap((candidate) => faultOf(candidate) ?? []);
}

/** `words` are those with which `fix` finds the file. */
export function describeFault({ problem, edits }: FileFault, words: string[] = []): string {
  return edits.length > 0 ? `${problem} To mend it: ${shellLine(['mcp-doctor', 'fix', ...words])}` : problem;
}

export function mentionsServer({ text }: FileFault, name: string): boolean {
  return new RegExp(`["“”.]${literally(name)}["“”.\\]]`).test(text);
}

export function faultOf({ path, host: known, belongsIn }: PossibleFile): FileFault | undefined {
  const bytes =
    (statIfPossible(path)?.size ?? Infinity) <= MAX_REPAIRED_BYTES && REAL_DISK.read(path) !== undefined
      ? readFileSync(path)
      : undefined;
  if (!bytes || !isUtf8(bytes)) return undefined;
  const text = bytes.toString();
  const host = known ?? (path.endsWith('.toml') ? codex : claudeCode);
  const fault = mendText(path, text, host, known !== undefined);
  if (belongsIn) return fault ? undefined : misplaced(new ConfigDocument(path, text), host, belongsIn);
  return fault && { ...fault, path, host, text };
}

/** What is wrong with a config's text, if anything. `isHostKnown` says whether to hold it to what that host refuses. */
export function mendText(
  path: string,
  text: string,
  host: Host,
  isHostKnown = true,
): Pick<FileFault, 'what' | 'problem' | 'edits'> | undefined {
  const parsed = parseOrProblem(path, text);
  const syntaxProblem = typeof parsed === 'string' ? parsed : undefined;
  const readings = syntaxProblem ? syntaxReadings(path, text, host) : [{ text, mended: [] }];
  const [reading, another] = readings;
  if (!reading || another)
    return {
      what: 'it does not parse',
      problem: `${syntaxProblem}.${another ? describeReadings(text, readings) : ''}`,
      edits: [],
    };

  const { text: after, mended } = tidied(path, reading, host, isHostKnown);
  if (after === text) return undefined;
  const what = listed(mended);
  const tables = path.endsWith('.toml')
    ? ` Write each server as a table: ${after.match(/^\[mcp_servers.*\]/gm)?.at(-1)}.`
    : '';
  const advice = what.includes('inside itself') ? ' Move its entries up one level.' : tables;
  const lead = syntaxProblem ? `${syntaxProblem}. That is ${what}` : `${path}: it has ${what}`;
  return { what, problem: `${lead}.${advice}`, edits: [{ path, before: text, after }] };
}

function parseOrProblem(path: string, text: string): ConfigDocument | string {
  try {
    return new ConfigDocument(path, text);
  } catch (error) {
    return messageOf(error);
  }
}

function syntaxReadings(path: string, text: string, host: Host): Reading[] {
  if (/\.ya?ml$/.test(path)) return [];
  const tables = path.endsWith('.toml') ? withBlockAsTables(text, host.keys[0]?.join('.') ?? '') : undefined;
  const readings = path.endsWith('.toml')
    ? tables
      ? [{ text: tables, mended: ['a JSON block in a TOML file'] }]
      : []
    : readingsOf(text, (value) => hasSoundShape(value, host));
  return readings.filter((one) => typeof parseOrProblem(path, one.text) !== 'string');
}

function tidied(path: string, reading: Reading, host: Host, isHostKnown: boolean): Reading {
  let { text } = reading;
  const mended = [...reading.mended];
  for (let count = 0; count < MAX_LAYOUT_MISTAKES; count++) {
    const document = new ConfigDocument(path, text);
    const [next, what] =
      (document.format === 'json' && (mendLayout(document, host) ?? (isHostKnown && withoutRefused(document, host)))) ||
      [];
    if (!next || !what || typeof parseOrProblem(path, next) === 'string') break;
    text = next;
    mended.push(what);
  }
  return { text, mended: [...new Set(mended)] };
}

/** Removes the syntax that the host refuses. Comments may go too, since the diff shows each of them. */
function withoutRefused(
  { text, oddities }: ConfigDocument,
  { refuses }: Host,
): [text: string, what: string] | undefined {
  const refused = oddities.filter(({ kind }) => refuses?.includes(kind));
  const removals = refused.map(({ kind, start, end }) => {
    const space =
      kind === 'comment' ? (/(?:\r?\n)?[ \t]*$/.exec(text.slice(Math.max(0, start - 200), start))?.[0] ?? '') : '';
    return { start: start - space.length, end, text: '' };
  });
  return refused.length > 0
    ? [applySplices(text, removals), listed([...new Set(refused.map(({ kind }) => `a ${kind}`))])]
    : undefined;
}

function describeReadings(text: string, readings: Reading[]): string {
  const lineOfEdit = ({ text: edited }: Reading): number =>
    text.slice(0, [...text].findIndex((_, at) => text[at] !== edited[at]) >>> 0).split('\n').length;
  const ways = readings.slice(0, 3).map((reading) => `${reading.mended.at(-1)} on line ${lineOfEdit(reading)}`);
  return ` It can be read in more than one way, so it is yours to mend: ${ways.join(', or ')}.`;
}

/** Moves the servers of a file that the host does not read into the one that it does. */
function misplaced(document: ConfigDocument, host: Host, belongsIn: string): FileFault | undefined {
  const { path, text, root } = document;
  const [key = '', deeper] = host.keys.at(-1) ?? [];
  const holder = memberOf(root, key);
  const servers = membersOf(holder?.value);
  if (!holder || deeper || servers.length === 0 || document.format !== 'json') return undefined;
  const lead = `${path}: ${host.label} does not read servers from this file.`;
  const fault = {
    path,
    host,
    text,
    what: `servers in ${basename(path)}`,
    problem: `${lead} Move them to ${belongsIn}.`,
    edits: [],
  };

  const before = existsSync(belongsIn) ? readFileSync(belongsIn, 'utf8') : undefined;
  const target = parseOrProblem(belongsIn, before?.trim() ? before : '{}\n');
  const wouldBeCommitted = (): boolean =>
    isTrackedByGit(belongsIn) || (isIgnoredByGit(path) && !isIgnoredByGit(belongsIn));
  if (holdsSecret(plainValue(holder.value)) && wouldBeCommitted())
    return {
      ...fault,
      problem: `${lead} They hold a secret, and Git does not ignore ${belongsIn}, so move them to its user-wide file.`,
    };
  if (typeof target === 'string') return fault;
  const into = nodeAt(target.root, [key]);
  if (servers.some((server) => memberOf(into, server.key))) return fault;
  const adding = addingMembers(target.text, into ?? target.root, sliceOfMembers(text, into ? servers : [holder]));
  const isWholeFile = !before?.trim() && membersOf(root).length === 1;
  // Other programs read a plain mcp.json too, so that file stays as it is.
  const mayBeInUse = basename(path) === 'mcp.json' && dirname(path) === dirname(belongsIn);
  const edits = [
    { path: belongsIn, before, after: isWholeFile ? text : applySplices(target.text, [adding]) },
    ...(mayBeInUse ? [] : [{ path, before: text, after: applySplices(text, [removingMember(root, holder)]) }]),
  ];
  return edits.some((edit) => typeof parseOrProblem(edit.path, edit.after) === 'string') ? fault : { ...fault, edits };
}

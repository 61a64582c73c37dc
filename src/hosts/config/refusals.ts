import type { TextEdit } from '../../model/finding.js';
import type { EntryObjection } from '../client.js';
import type { ConfigMistake } from './config-mistake.js';
import { type Entry, envKeyOf, isLayer, wordsOf } from './entries.js';
import { settingField, wordNodes } from './splices.js';
import { memberOf, membersOf, type Node, plainValue } from './tree.js';

/** The first reason for which an entry's own fields keep it from starting. */
export function refusals(entry: Entry): ConfigMistake[] {
  const { file, fields, name, program } = entry;
  const found =
    badWords(entry) ??
    garbledPaths(entry) ??
    badVariables(entry) ??
    objected(entry, program && file.host.objects?.(name, fields));
  return found ? [found] : [];
}

export function objected(
  { file, launchNode }: Entry,
  objection: EntryObjection | undefined,
): ConfigMistake | undefined {
  if (!objection) return undefined;
  const [problem, fix, { set, sparesOthers } = {}] = objection;
  const wrong = set && memberOf(launchNode, set[0])?.value;
  const edits = set && settingField(file.document, launchNode, ...set);
  return { ...refusal(`${file.host.label} refuses ${problem}`, fix, wrong?.start, edits), sparesOthers };
}

function badWords(entry: Entry): ConfigMistake | undefined {
  const words = wordsOf(entry);
  if (Array.isArray(words) || isLayer(entry)) return undefined;
  // A merged entry's arguments may stand in another file.
  const own = membersOf(entry.launchNode).find((member) => member === words.at);
  const items = own?.value.kind === 'array' ? own.value.items : [];
  const odd = items.filter((item) => typeof plainValue(item) !== 'string');
  return refusal(
    words.problem,
    words.fix,
    own?.start,
    odd.length > 0 ? quoting(entry, odd) : (listing(entry) ?? unlisting(entry)),
  );
}

/** Puts a command and the arguments right after it into one list, for a host that wants that. */
function listing({ file: { host, document }, program, args }: Entry): TextEdit[] | undefined {
  if (!host.quirks?.includes('command-is-list') || !program || args?.value.kind !== 'array') return undefined;
  const { value } = program;
  const isNext = /^\s*,\s*$/.test(document.slice({ start: value.end, end: args.start }));
  if (!isNext || typeof plainValue(value) !== 'string') return undefined;
  const [first] = args.value.items;
  const text = `[${document.slice(value)}${first ? ', ' : ''}`;
  return [{ start: value.start, end: args.value.start + 1, text }];
}

/** Splits a "command" list, copied from a host that wants one, into "command" and "args". */
function unlisting({ file: { host, document }, program, args }: Entry): TextEdit[] | undefined {
  const [first, ...rest] = program?.value.kind === 'array' ? program.value.items : [];
  if (!program || !first || args || document.format !== 'json' || host.quirks?.includes('command-is-list'))
    return undefined;
  const text = `${document.slice(first)}, "args": [${rest.map((item) => document.slice(item)).join(', ')}]`;
  return [{ start: program.value.start, end: program.value.end, text }];
}

function garbledPaths(entry: Entry): ConfigMistake | undefined {
  const { document } = entry.file;
  const garbled = (entry.program ? wordNodes(entry) : []).filter((node) =>
    /^"[A-Z]:[^"]*?(?<!\\)\\[bfnrt]/i.test(document.slice(node)),
  );
  const edits = garbled.map(({ start, end }) => ({
    start,
    end,
    text: document.slice({ start, end }).replace(/\\+/g, '\\\\'),
  }));
  const problem = 'a path has a single backslash, which with the next letter makes a control character';
  return garbled[0] && refusal(problem, 'Double each backslash, or write / instead.', garbled[0].start, edits);
}

function badVariables(entry: Entry): ConfigMistake | undefined {
  const { host } = entry.file;
  const key = envKeyOf(entry);
  const variables = memberOf(entry.launchNode, key);
  const isList = variables?.value.kind === 'array';
  if (variables && (isList || typeof plainValue(variables.value) !== 'object')) {
    const fatal = !(isList && host.quirks?.includes('starts-with-env-list'));
    return { ...refusal(`"${key}" is not an object`, 'Write it as {"NAME": "value"}.', variables.start), fatal };
  }
  const odd = membersOf(variables?.value).filter(({ value }) => typeof plainValue(value) !== 'string');
  if (!odd[0] || !host.refuses?.includes('non-text variable')) return undefined;
  const names = odd.map((member) => member.key).join(', ');
  const values = odd.map(({ value }) => value);
  return refusal(
    `${host.label} refuses an entry whose variable is not a string, as ${names} is`,
    `Put quotes around the value of ${names}.`,
    odd[0].start,
    quoting(entry, values),
  );
}

function quoting({ file: { document } }: Entry, nodes: Node[]): TextEdit[] | undefined {
  return nodes.every((node) => /^(?:number|boolean)$/.test(typeof plainValue(node)))
    ? nodes.map((node) => ({ start: node.start, end: node.end, text: JSON.stringify(document.slice(node)) }))
    : undefined;
}

function refusal(problem: string, fix: string | undefined, at?: number, edits?: TextEdit[]): ConfigMistake {
  return { code: 'invalid-entry', fatal: true, problem, fix, at, edits };
}

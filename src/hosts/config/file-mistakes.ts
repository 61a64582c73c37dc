import type { TextEdit } from '../../model/finding.js';
import { type ConfigMistake, renaming } from './config-mistake.js';
import { type ConfigFile, type Entry, NO_KEY } from './entries.js';
import { type Member, memberOf, membersOf, nodeAt } from './tree.js';

// What keeps a host from reading an entry: its file, the file's syntax, or the keys above it.

export function placeMistakes({ wrongKey, file, path }: Entry): ConfigMistake[] {
  const { host, dialect, document, belongsIn, movedTo } = file;
  const member = memberOf(document.root, path[0] ?? '');
  if (belongsIn)
    return [
      {
        code: 'wrong-file',
        fatal: true,
        problem: `${host.label} does not read servers from this file`,
        fix: `Move the entry to ${belongsIn}.`,
        at: member?.start,
      },
    ];
  if (movedTo) {
    const problem = `${host.label} now keeps servers in a file of their own, and may not read them from this one`;
    const fix = `Move the entry to ${movedTo}, under "${host.keys[0]?.join('.')}".`;
    // No version of the host has read servers under another key.
    return [{ code: 'wrong-file', fatal: wrongKey !== undefined, problem, fix, at: member?.start }];
  }
  if (host.quirks?.includes('lists-servers') && document.format === 'yaml' && member?.value.kind === 'object') {
    const problem = `${host.label} reads "${member.key}" as a list`;
    return [
      { code: 'wrong-key', fatal: true, problem, fix: 'Begin each server with "- name: NAME".', at: member.start },
    ];
  }
  if (!wrongKey) return [];
  const right = dialect.keys[0]?.join('.') ?? '';
  const existing = memberOf(document.root, right);
  // TOML's tables of one key add up, so renaming them needs only that no server is named twice.
  const addsUp =
    document.format === 'toml' && !membersOf(member?.value).some(({ key }) => memberOf(existing?.value, key));
  const isSimple = member && wrongKey === member.key && !right.includes('.') && (!existing || addsUp);
  const fix = existing && !addsUp ? `Move it into "${right}".` : `Rename "${wrongKey}" to "${right}".`;
  const problem = `${host.label} reads servers under "${right}", and this one is under ${wrongKey === NO_KEY ? NO_KEY : `"${wrongKey}"`}`;
  return [
    {
      code: 'wrong-key',
      fatal: true,
      problem,
      fix: wrongKey === NO_KEY ? `Put the servers inside "${right}": { … }.` : fix,
      at: member?.start,
      edits: isSimple ? (document.format === 'toml' ? renamingTables : renaming)(file, member, right) : undefined,
    },
  ];
}

export function syntaxMistakes({ host, document, isHostGuessed }: ConfigFile): ConfigMistake[] {
  const refused = document.oddities.filter(({ kind }) => host.refuses?.includes(kind));
  const [first] = refused;
  if (!first) return [];
  // Taking a comment out would lose what it says.
  const edits = refused.some(({ kind }) => kind === 'comment')
    ? undefined
    : refused.map(({ start, end }) => ({ start, end, text: '' }));
  const kinds = [...new Set(refused.map(({ kind }) => kind))].join(' and each ');
  return [
    {
      code: 'refused-syntax',
      fatal: !isHostGuessed,
      problem: `${host.label} refuses this whole file for a ${first.kind}`,
      fix: `Remove each ${kinds}.`,
      at: first.start,
      edits,
    },
  ];
}

export function repeats({ file: { document }, path }: Entry): ConfigMistake[] {
  return path.flatMap((key, depth) => {
    const [last, earlier] = membersOf(nodeAt(document.root, path.slice(0, depth)))
      .filter((member) => member.key === key)
      .reverse();
    if (!earlier || !last) return [];
    const problem = `"${key}" stands twice, on line ${document.lineOf(earlier.start)} and line ${document.lineOf(last.start)}, and only the last counts`;
    return { code: 'duplicate-name' as const, fatal: false, problem, at: earlier.start };
  });
}

/** In TOML, a key at the top is written again in each table's heading. */
function renamingTables({ document }: ConfigFile, { key }: Member, name: string): TextEdit[] | undefined {
  const headings = document.text.matchAll(new RegExp(`(?<=^[ \\t\\ufeff]*\\[)${key}(?=[.\\]])`, 'gm'));
  const edits = Array.from(headings, ({ index }) => ({ start: index, end: index + key.length, text: name }));
  return edits.length > 0 ? edits : undefined;
}

import { diffLines } from 'diff';
import { diffLine } from '../../render/layout.js';
import type { View } from '../../render/report.js';
import { clip } from '../../text/format.js';
import { createMask, MASKED, maskCommand } from '../../text/secrets.js';
import { visibleLines } from '../../text/visible.js';
import { type Entry, wordsOf } from './entries.js';
import type { Splice } from './splices.js';
import { applySplices } from './splices.js';
import type { Node } from './tree.js';
import { nodeAt } from './tree.js';

const LINE_CHARACTERS = 1000;

/** The changed lines of an entry's launch fields. The rest of the file can hold sign-ins, and is never shown. */
export function entryDiff(before: Entry, after: Entry, view: View): string[] {
  return diffLines(launchText(before), launchText(after)).flatMap(({ added, removed, value }) => {
    const lines = added || removed ? value.trimEnd().split('\n') : [];
    return lines.flatMap((line) => diffLine(added ? '+' : '-', clip(line.trim(), LINE_CHARACTERS), view));
  });
}

function launchText(entry: Entry): string {
  const { document } = entry.file;
  const members = [entry.program, entry.args].flatMap((member) => member ?? []);
  const text = members.map(({ keyStart, value }) => `${document.text.slice(keyStart, value.end)}\n`).join('');
  const found = wordsOf(entry);
  const words = Array.isArray(found) ? found : [];
  const mask = createMask({}, words);
  const hideWord = (shown: string, masked: string, at: number): string =>
    masked === words[at]
      ? shown
      : shown
          .replaceAll(JSON.stringify(words[at]), () => JSON.stringify(masked))
          .replaceAll(`'${words[at]}'`, () => `'${masked}'`);
  return visibleLines(mask(maskCommand(words, mask).reduce(hideWord, text)));
}

/** The text of an entry's file, with every string outside that entry masked. Its lines stay where they are. */
export function hidingOtherValues({ file: { document }, path, launchNode }: Entry): string {
  const own = nodeAt(document.root, path) ?? launchNode;
  const hide = (node: Node): Splice[] => {
    if (node === own || node === launchNode) return [];
    if (node.kind === 'array') return node.items.flatMap(hide);
    if (node.kind === 'object') return node.members.flatMap(({ value }) => hide(value));
    const lineEnds = document.slice(node).match(/\r?\n/g) ?? [];
    return typeof node.value === 'string'
      ? [{ start: node.start, end: node.end, text: `"${MASKED}"${lineEnds.join('')}` }]
      : [];
  };
  return applySplices(document.text, hide(document.root));
}

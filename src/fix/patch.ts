import { relative } from 'node:path';
import { structuredPatch } from 'diff';
import type { Mask } from '../text/secrets.js';
import { mayHoldSecret } from '../text/secrets.js';
import type { FileChange, FileState } from './journal.js';

export interface PatchLine {
  sign: '+' | '-';
  line: number;
  text: string;
}

export interface Patch {
  bytes: Buffer;
  isMasked: boolean;
  /** Git takes a hunk with no line after it only under --unidiff-zero. */
  lacksContext: boolean;
}

type Hunk = ReturnType<typeof structuredPatch>['hunks'][number];

/** A diff for `git apply` in this folder. Its only context is the one line after each change that git insists on. */
export function patchOf(change: FileChange, folder: string, mask: Mask): Patch {
  const { before, after } = change;
  const name = Buffer.from(relative(folder, change.path).replaceAll('\\', '/')).toString('latin1');
  const mode = ({ mode: bits }: FileState): string => (bits & 0o100 ? '100755' : '100644');
  const modes =
    mode(before) === mode(after)
      ? []
      : [`diff --git a/${name} b/${name}`, `old mode ${mode(before)}`, `new mode ${mode(after)}`];
  const [real, shown] = [before.bytes, before.shown ?? before.bytes].map((text) => text.split('\n')) as [
    string[],
    string[],
  ];
  const patch = { isMasked: false, lacksContext: false };
  const hunks = hunksOf(change).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
    const at = oldStart + oldLines - 1;
    const isLast = at === real.length - 1;
    const next = isLast && real[at] === '' ? undefined : real[at];
    const isSafe = next !== undefined && next === shown[at] && !mayHoldSecret(decoded(next), mask);
    const masked = lines.map((line) => maskLine(line, mask));
    patch.lacksContext ||= next !== undefined && !isSafe;
    patch.isMasked ||= masked.some(
      (line, index) => line !== lines[index] || (line[0] === '-' && line.slice(1) !== real[oldStart - 1 + index]),
    );
    const range = (start: number, count: number): string =>
      isSafe ? `${start},${count + 1}` : `${count === 0 ? start - 1 : start},${count}`;
    const context = isSafe ? [` ${next}`, ...(isLast ? ['\\ No newline at end of file'] : [])] : [];
    return [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, ...masked, ...context];
  });
  const tab = name.includes(' ') ? '\t' : '';
  const lines = [...modes, ...(hunks.length > 0 ? [`--- a/${name}${tab}`, `+++ b/${name}${tab}`, ...hunks] : []), ''];
  return { ...patch, bytes: Buffer.from(lines.join('\n'), 'latin1') };
}

export function changedLines(change: FileChange): PatchLine[] {
  return hunksOf(change).flatMap(({ oldStart, newStart, lines }) => {
    const next = { '-': oldStart, '+': newStart };
    return lines.flatMap((text) => {
      const sign = text[0];
      return sign === '+' || sign === '-' ? [{ sign, line: next[sign]++, text: decoded(text.slice(1)) }] : [];
    });
  });
}

function hunksOf({ before, after }: FileChange): Hunk[] {
  return structuredPatch('', '', before.shown ?? before.bytes, after.shown ?? after.bytes, '', '', { context: 0 })
    .hunks;
}

/** A line that has nothing to hide keeps its own bytes, which may not be UTF-8. */
function maskLine(line: string, mask: Mask): string {
  const text = decoded(line.slice(1));
  return mask(text) === text ? line : line[0] + Buffer.from(mask(text)).toString('latin1');
}

function decoded(latin1: string): string {
  return Buffer.from(latin1, 'latin1').toString();
}

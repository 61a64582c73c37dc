import { isUtf8 } from 'node:buffer';
import { withTree } from '../diagnose/locate/parser.js';
import { applySplices } from '../hosts/config/splices.js';
import type { Change, TextEdit } from '../model/finding.js';
import type { FileState } from './journal.js';

export type FileFix = Extract<Change, { file: string }>;

/** A file with these changes made, unless the result would not parse. */
export async function mendFile(path: string, state: FileState, changes: FileFix[]): Promise<FileState | undefined> {
  const has = (kind: FileFix['kind']): boolean => changes.some((change) => change.kind === kind);
  const edits = changes.flatMap((change) => (change.kind === 'source' ? change.edits : []));
  const edited = edits.length > 0 ? await editBytes(path, Buffer.from(state.bytes, 'latin1'), edits) : state.bytes;
  if (edited === undefined) return undefined;
  return {
    bytes: has('line-ends') ? edited.replaceAll('\r\n', '\n') : edited,
    // Whoever may read the file may run it.
    mode: has('executable') ? state.mode | ((state.mode & 0o444) >> 2) : state.mode,
  };
}

async function editBytes(path: string, bytes: Buffer, edits: TextEdit[]): Promise<string | undefined> {
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const text = bytes.toString(encoding);
  const place = (offset: number): number => (encoding === 'utf8' ? offset : byteOffset(text, offset));
  const lineEnd = /\r?\n/.exec(text)?.[0] ?? '\n';
  const result = applySplices(
    text,
    compatible(edits).map((edit) => ({
      start: place(edit.start),
      end: place(edit.end),
      text: edit.text.replace(/\r?\n/g, lineEnd),
    })),
  );
  const [wasBroken, isBroken] = await Promise.all(
    [text, result].map((one) => withTree({ path, text: one }, (root) => root.hasError)),
  );
  return isBroken && !wasBroken ? undefined : Buffer.from(result, encoding).toString('latin1');
}

/** Offsets refer to the text decoded as UTF-8, where several bytes of another encoding may be one character. */
function byteOffset(latin1: string, offset: number): number {
  let at = offset;
  for (const { 0: run, index } of latin1.matchAll(/[\x80-\xff]+/g)) {
    if (index >= at) break;
    at += run.length - Buffer.from(run, 'latin1').toString().length;
  }
  return at;
}

/** Two prints may each add the same import. Of edits that overlap, the later waits for the next round. */
function compatible(edits: TextEdit[]): TextEdit[] {
  const kept: TextEdit[] = [];
  for (const edit of edits) {
    const clashes = ({ start, end, text }: TextEdit): boolean =>
      (start < edit.end && edit.start < end) || (start === edit.start && end === edit.end && text === edit.text);
    if (!kept.some(clashes)) kept.push(edit);
  }
  return kept.sort((a, b) => a.start - b.start || a.end - b.end);
}

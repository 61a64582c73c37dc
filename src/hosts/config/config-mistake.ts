import type { MistakeCode } from '../../model/events.js';
import type { TextEdit } from '../../model/finding.js';
import type { ConfigFile } from './entries.js';
import type { Member } from './tree.js';

/** A mistake in a config file, before it is given a line. */
export interface ConfigMistake {
  code: MistakeCode;
  fatal: boolean;
  problem: string;
  fix?: string;
  /** An offset in the entry's file. */
  at?: number;
  /** Given where there is one right answer. */
  edits?: TextEdit[];
  sparesOthers?: boolean;
}

export function renaming({ document }: ConfigFile, { key, keyStart }: Member, name: string): TextEdit[] | undefined {
  // In a table's heading, only the last key is the member's own.
  const heading =
    document.format === 'toml' ? /^\[[^\]\n]*\]/.exec(document.text.slice(keyStart, keyStart + 500))?.[0] : undefined;
  if (heading && !heading.endsWith(`.${key}]`)) return undefined;
  const start = heading ? keyStart + heading.lastIndexOf(key) : document.text.indexOf(key, keyStart);
  return [{ start, end: start + key.length, text: name }];
}

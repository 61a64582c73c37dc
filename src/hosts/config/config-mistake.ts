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
  const start = document.text.indexOf(key, keyStart);
  return document.format === 'toml' && document.text[keyStart] === '['
    ? undefined
    : [{ start, end: start + key.length, text: name }];
}

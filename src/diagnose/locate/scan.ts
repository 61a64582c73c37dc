import type { History } from '../../record/history.js';
import { type Candidate, raise } from '../rules/rule.js';
import { unreachedWrite } from '../rules/unreached.js';
import type { Locator } from './locate.js';
import { languageOfSource } from './parser.js';
import type { SourceFile } from './project.js';
import type { FileUse } from './uses.js';

/** The writes to stdout in what the server's entry point imports. */
export async function scan(run: History, { callers, uses }: Locator): Promise<Candidate[]> {
  const files = await callers.serverFiles();
  const found: FileUse[] = [];
  for (const file of files)
    found.push(...(await uses.in(file)).filter((use) => isHazard(use, file, file === files[0])));
  return found.map((use) =>
    raise(unreachedWrite, run, use, {
      text: '',
      site: { stacks: [[{ file: use.file, line: use.line }]], seeks: 'stray' },
    }),
  );
}

function isHazard(use: FileUse, file: SourceFile, isEntry: boolean): boolean {
  if (use.looksLikeTransport || use.isDefault || (use.isForScript && !isEntry)) return false;
  // Any command of a launcher could write, and one that did was seen.
  return languageOfSource(file)?.id === 'shell'
    ? use.literals.length > 0
    : use.kind !== 'child' || use.edits['to-stderr'] !== undefined;
}

import { basename, extname } from 'node:path';
import type { Origin } from '../../model/events.js';
import type { Site } from '../../model/finding.js';
import type { History } from '../../record/history.js';
import type { Candidate } from '../rules/rule.js';
import { raise } from '../rules/rule.js';
import { unreachedWrite } from '../rules/unreached.js';
import type { Locator } from './locate.js';
import { languageOfSource } from './parser.js';
import type { SourceFile } from './project.js';
import type { FileUse } from './uses.js';

const IGNORE = 'mcp-doctor: ignore';

/** The writes to stdout that can run while the server serves. */
export async function scan(run: History, { callers, uses }: Locator): Promise<Candidate[]> {
  const files = await callers.serverFiles();
  const configuresLogger = files.some(({ text }) => text.includes('configure('));
  const found: { candidate: Candidate; users: number }[] = [];
  for (const file of files) {
    const lines = file.text.split('\n');
    for (const use of await uses.in(file)) {
      const source = lines.slice(use.line - 1, use.endLine).join('\n');
      if (source.includes(IGNORE) || isTransport(use, source, run) || !isHazard(use, file, file === files[0])) continue;
      if (use.isDefault && configuresLogger) continue;
      const reach = await callers.reachOf(use);
      const site: Site = { stacks: [[{ file: use.file, line: use.line }]], seeks: 'stray' };
      if (reach === 'elsewhere') continue;
      const isReached = reach === 'serving';
      const details = { text: '', site, likely: !isReached, isNote: !isReached };
      found.push({
        candidate: raise(unreachedWrite, run, { use, isReached }, { type: 'source' }, details),
        users: isReached ? await callers.usersOf(use) : -1,
      });
    }
  }
  // A report holds only so many, so the writers that most code uses come first.
  return found.sort((a, b) => b.users - a.users).map(({ candidate }) => candidate);
}

/** The hooks show which lines wrote the messages. Only without the hooks is a line judged by its source. */
function isTransport({ file, line, endLine, looksLikeTransport }: FileUse, source: string, run: History): boolean {
  const writers = run.all('origin').filter(({ via }) => via === 'message');
  if (writers.length === 0) return looksLikeTransport;
  const isHere = (writer: Origin): boolean =>
    !writer.package &&
    stemOf(writer.file ?? '') === stemOf(file) &&
    (writer.file !== file ? looksLikeTransport : line <= (writer.line ?? 0) && (writer.line ?? 0) <= endLine);
  // A server that writes its own messages may have further lines for those that this run did not send.
  return writers.some(isHere) || (source.includes('jsonrpc') && writers.some((writer) => !writer.package));
}

/** A built file and its source have the same name, and other line numbers. */
function stemOf(file: string): string {
  return basename(file, extname(file));
}

function isHazard(use: FileUse, file: SourceFile, isEntry: boolean): boolean {
  // Whether a library prints its banner depends on its version, and the run would have shown a banner.
  if (use.kind === 'banner' || (use.isForScript && !isEntry)) return false;
  // Any command in a launcher script could write, and the run would have shown the output of one that did.
  return languageOfSource(file)?.id === 'shell'
    ? use.literals.length > 0
    : use.kind !== 'child' || use.edits['to-stderr'] !== undefined;
}

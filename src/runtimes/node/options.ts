import type { Change } from '../../model/finding.js';
import { baseName } from '../../text/format.js';

// Options that suit development, and keep a server from answering a host.

export const WAITS_FOR_DEBUGGER = /(?:^|\s)--inspect-(?:brk|wait)\b/;

export function withoutDebugger(command: string[]): Change | undefined {
  const at = command.findIndex((word) => word.startsWith('--') && WAITS_FOR_DEBUGGER.test(word));
  return at === -1 ? undefined : { kind: 'words', at, remove: 1, insert: [] };
}

/** `tsx watch` reads stdin itself, and restarts the server on each line. */
export function withoutWatcher(command: string[]): Change | undefined {
  const at = command.findIndex(
    (word, index) => word === 'watch' && /^tsx(?:@.*|\.cmd)?$/.test(baseName(command[index - 1] ?? '')),
  );
  return at === -1 ? undefined : { kind: 'words', at, remove: 1, insert: [] };
}

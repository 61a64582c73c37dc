// A repair moves members as text, and the comments between them would otherwise be lost.

import { visit } from 'jsonc-parser';
import { applySplices, lineBreakBefore } from '../splices.js';

/** The comments of one JSON text that another lacks. Neither has to parse. */
export function lostComments(before: string, after: string): string[] {
  const kept = new Set(commentsIn(after));
  return commentsIn(before).filter((comment) => !kept.has(comment));
}

/** Puts the comments that an edit lost above the first line that it changed. */
export function withCommentsOf(before: string, after: string): string {
  let at = 0;
  while (at < after.length && before[at] === after[at]) at++;
  const lineStart = after.lastIndexOf('\n', at - 1) + 1;
  const start = lineStart + after.slice(lineStart).search(/[^ \t\ufeff]|$/);
  const lineBreak = lineBreakBefore(after, start) ?? '\n';
  const text = lostComments(before, after)
    .map((comment) => comment + lineBreak)
    .join('');
  return applySplices(after, [{ start, end: start, text }]);
}

function commentsIn(text: string): string[] {
  const comments: string[] = [];
  visit(text.replace(/^\ufeff/, ' '), {
    onComment: (offset, length) => void comments.push(text.slice(offset, offset + length)),
  });
  return comments;
}

import type { Excerpt } from '../model/events.js';
import { isLabel } from '../record/echoes.js';
import { clip, clipStart } from '../text/format.js';

/** What hosts put before a line of stdout that they could not read. */
const UNREAD_PREFIX = /^.{0,200}?(?:Failed to parse message|from context_server|line on stdout|input_value)[:=] ?["']?/;
const MESSAGE_START = /\{\s?"(?:jsonrpc"|result":\s?\{|id":\s?\d{1,20},\s?"(?:jsonrpc|result)")/;

/**
 * Text that stands before a reply on one line.
 * Unless that line is known to be from stdout, it may only quote the reply.
 */
export function mergeIn(text: string, isStdout: boolean): Excerpt | undefined {
  const prefix = isStdout ? '' : UNREAD_PREFIX.exec(text)?.[0];
  const line = prefix ? text.slice(prefix.length).replaceAll('\\"', '"') : text;
  const start = line.search(MESSAGE_START);
  const before = line.slice(0, Math.max(0, start));
  const isQuote =
    /^[^[]{0,80}"method"/.test(line.slice(start)) ||
    (!isStdout && isLabel(before)) ||
    (prefix === undefined && /^\s*[[{]"|(?:[:=(['"`] ?|^[<>] )$/.test(before.slice(-200)));
  return before.trim() === '' || isQuote
    ? undefined
    : { before: '', marked: clipStart(before, 200), after: clip(line.slice(start), 60) };
}

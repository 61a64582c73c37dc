import { CODES } from '../diagnose/codes.js';
import { matchExitCause } from '../diagnose/exit-causes.js';
import { type FatalError, findFatalError } from '../diagnose/fatal-error.js';
import type { Finding } from '../diagnose/types.js';
import { isLabel } from '../observe/echoes.js';
import { clip, clipStart } from '../text/format.js';
import { matchClientError } from './client-errors.js';

export type PastedCause = Finding & { headline: string };

const LINES_READ = 5000;
const LINE_CHARACTERS = 1000;
/** What hosts put before a line of the server's stderr. */
const STDERR_PREFIX = /^.{0,200}?(?:\[server stderr\]|[Ss]erver stderr(?: \([^)]{0,200}\))?:|mcp stderr:) ?/;
/** What they put before a line of stdout that they could not read. */
const UNREAD_PREFIX = /^.{0,200}?(?:Failed to parse message|from context_server|line on stdout|input_value)[:=] ?["']?/;
const HOST_LINE =
  /^\d{4}-\d\d-\d\d[T ][\d:.]{8,15}Z? (?:\[[^\]]{1,80}\] )?\[(?:info|error|warn|warning|debug)\]|^\{"(?:debug|error)":/;
const MESSAGE_START = /\{\s?"(?:jsonrpc"|result":\s?\{|id":\s?\d{1,20},\s?"(?:jsonrpc|result)")/;

/** Finds a merged line or a server's fatal error in text that a person pasted. */
export function diagnosePasted(text: string): PastedCause | undefined {
  const lines = text.split(/\r?\n/).slice(-LINES_READ);
  for (const line of lines) {
    const merge = mergeIn(line);
    if (merge) return merge;
  }
  return crashIn(lines.flatMap(serverStderrIn).map((line) => line.slice(0, LINE_CHARACTERS)));
}

function mergeIn(pasted: string): PastedCause | undefined {
  const prefix = UNREAD_PREFIX.exec(pasted)?.[0];
  const line = prefix ? pasted.slice(prefix.length).replaceAll('\\"', '"') : pasted;
  const start = line.search(MESSAGE_START);
  const before = line.slice(0, Math.max(0, start));
  const isQuote =
    isLabel(before) ||
    /^[^[]{0,80}"method"/.test(line.slice(start)) ||
    (!prefix && (HOST_LINE.test(line) || /^\s*[[{]"|(?:[:=(['"`] ?|^[<>] )$/.test(before.slice(-200))));
  if (before.trim() === '' || isQuote) return undefined;
  const exhibit = { before: '', marked: clipStart(before, 200), after: clip(line.slice(start), 60) };
  return {
    code: 'merged-line',
    role: 'cause',
    headline: `${prefix ? '' : 'likely '}a line merge: text with no newline shares a line with a message`,
    message: `${CODES['merged-line'].meaning} It waits on, and reports -32001 Request timed out.`,
    evidence: exhibit.marked + exhibit.after,
    exhibit: { ...exhibit, label: 'pasted line', note: 'no newline after this' },
    fix: CODES['merged-line'].fix,
  };
}

function serverStderrIn(line: string): string[] {
  const prefix = STDERR_PREFIX.exec(line)?.[0];
  if (!prefix) return HOST_LINE.test(line) ? [] : [line];
  const rest = line.slice(prefix.length);
  // A log of JSON records holds a whole traceback in one string.
  if (!/^\s*(?:\{|"\w+":)/.test(prefix)) return [rest];
  const [content = ''] = rest.split(/(?<!\\)"/, 1);
  return content.replaceAll('\\"', '"').split('\\n').slice(-LINES_READ);
}

function crashIn(lines: string[]): PastedCause | undefined {
  const error = serversOwnError(lines);
  const known = error && matchExitCause(error.context);
  if (!error || !(known || error.location)) return undefined;
  const fitted = known?.fit?.({
    text: error.context,
    runtime: 'unknown',
    program: '',
    cwd: 'the folder that the client starts in',
  });
  return {
    code: known?.code ?? 'fatal-error',
    role: 'cause',
    headline: `the server likely exited on this error: ${clip(error.line, 300)}`,
    message: `${(known ?? CODES['fatal-error']).meaning} A client reports only -32000 Connection closed.`,
    evidence: error.lines.join('\n'),
    location: error.location,
    fix: fitted ?? (known ?? CODES['fatal-error']).fix,
  };
}

/** A client's own traceback can come after the server's. */
function serversOwnError(lines: string[], triesLeft = 5): FatalError | undefined {
  const error = findFatalError(lines);
  if (!error?.isError || triesLeft === 0) return undefined;
  const isClients =
    matchClientError(error.line) &&
    (!error.location || /mcp|modelcontextprotocol/i.test(error.line + error.location.package));
  if (!isClients) return error;
  const at = lines.findLastIndex((line) => line.includes(error.lines[0] ?? ''));
  const trace = lines
    .slice(0, Math.max(0, at))
    .findLastIndex((line) => /^\S/.test(line) && !line.includes('Traceback'));
  return serversOwnError(lines.slice(0, trace + 1), triesLeft - 1);
}

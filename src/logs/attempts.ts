import type { Host } from '../hosts/client.js';
import { HOSTS } from '../hosts/index.js';
import { type LogRecord, SDK_PHRASES, type Sign } from '../hosts/log.js';

export interface Note {
  sign: Sign;
  /** Milliseconds since 1970, if the record has a time. */
  at: number | undefined;
  details: Partial<Record<string, string>>;
}

/** One start of one server, as a host's log or a pasted text tells it. */
export interface HostAttempt {
  host: Host | undefined;
  server: string | undefined;
  notes: Note[];
  /** A later start follows, of which the text shows nothing more. */
  isFollowed?: boolean;
}

const LINE_CHARACTERS = 64 * 1024;
const RECORDS_SAMPLED = 400;
/** Hosts ask for lists that a sound server need not have. */
const NOT_OFFERED = /-32601|Method not found/i;
const OPENS_DETAILS = / [{[]$/;

/** The newest attempt of each server in a text, the latest first. */
export function newestAttempts(text: string): HostAttempt[] {
  const host = hostOf(text);
  const lines = linesOf(host?.log?.rejoin?.(text) ?? text);
  const byServer = new Map<string | undefined, HostAttempt>();
  const before = new Map<string | undefined, HostAttempt>();
  let server: string | undefined;
  let isInDetails = false;
  const add = (note: Note): void => {
    const known = byServer.get(server);
    // Claude Code names the transport just before it logs the start.
    const goesOn = note.sign !== 'start' || known?.notes.at(-1)?.sign === 'remote';
    const attempt = (goesOn && known) || { host, server, notes: [] };
    if (known && !goesOn && !hasOnlyBegun(known)) before.set(server, known);
    attempt.notes.push(note);
    byServer.delete(server);
    byServer.set(server, attempt);
  };
  for (const line of lines) {
    const records = host?.log?.read(line.trimStart());
    for (const record of records ?? []) {
      const note = noteOf(record, host);
      if (!note) continue;
      // A text may begin in the middle of an attempt, before any line names the server.
      const unnamed = server === undefined ? byServer.get(server) : undefined;
      server = record.server ?? server;
      if (unnamed && server !== undefined) byServer.set(server, { ...unnamed, server });
      add(note);
    }
    // A record may end in an object over several lines, which can hold the entry's secrets.
    if (records) isInDetails = OPENS_DETAILS.test(line);
    else if (isInDetails) isInDetails = !/^[}\]]/.test(line) || OPENS_DETAILS.test(line);
    else add({ sign: 'stderr', at: undefined, details: { text: line } });
  }
  const attempts = [...byServer.values()].reverse().map((attempt) => {
    const earlier = hasOnlyBegun(attempt) ? before.get(attempt.server) : undefined;
    return earlier && hasBrokenOff(earlier) ? { ...earlier, isFollowed: true } : attempt;
  });
  return attempts.filter((attempt) => attempt.server !== undefined || attempts.length === 1);
}

/** People copy a log while the host is trying again. */
function hasOnlyBegun({ notes }: HostAttempt): boolean {
  return notes.every(({ sign }) => sign === 'start' || sign === 'command' || sign === 'own-node');
}

function hasBrokenOff({ notes }: HostAttempt): boolean {
  const ending = notes.find(({ sign }) => ['quit', 'closed', 'timeout', 'no-program'].includes(sign));
  return ending !== undefined && ending.sign !== 'quit';
}

export function isRemote({ notes }: HostAttempt): boolean {
  return notes.some(({ sign }) => sign === 'remote');
}

function noteOf({ text, time, isError, isComplaint }: LogRecord, host: Host | undefined): Note | undefined {
  const at = Date.parse(time ?? '') || undefined;
  let complains = isComplaint;
  for (const [sign, pattern] of [...(host?.log?.phrases ?? []), ...SDK_PHRASES]) {
    const match = pattern.exec(text);
    if (match && sign !== 'complaint') return { sign, at, details: { ...match.groups, line: text } };
    complains ||= match !== null;
  }
  if (complains) return NOT_OFFERED.test(text) ? undefined : { sign: 'complaint', at, details: { text } };
  return isError ? { sign: 'stderr', at, details: { text } } : undefined;
}

/** Several hosts start their lines alike, so it is their own phrases that tell them apart. */
export function hostOf(text: string): Host | undefined {
  const trimmed = (one: string): string[] => linesOf(one).map((line) => line.trimStart());
  const plain = trimmed(text);
  const scores = HOSTS.map(({ log }) => {
    if (!log) return 0;
    const rejoined = log.rejoin?.(text) ?? text;
    const lines = rejoined === text ? plain : trimmed(rejoined);
    const records: LogRecord[] = [];
    for (let at = lines.length - 1; at >= 0 && records.length < RECORDS_SAMPLED; at--)
      records.push(...(log.read(lines[at] as string) ?? []));
    return records.filter((record) => log.phrases.some(([, pattern]) => pattern.test(record.text))).length;
  });
  const best = Math.max(...scores);
  return best > 0 ? HOSTS[scores.indexOf(best)] : undefined;
}

function linesOf(text: string): string[] {
  return text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.slice(0, LINE_CHARACTERS));
}

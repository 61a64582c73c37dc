import type { Host } from '../hosts/client.js';
import { HOSTS } from '../hosts/index.js';
import { type LogRecord, SDK_PHRASES, type Sign } from '../hosts/log.js';
import { isClientsLine, voicesIn } from './speaker.js';
import { tidy } from './tidy.js';

export interface LogNote {
  sign: Sign;
  /** Milliseconds since 1970, if the record has a time. */
  at: number | undefined;
  details: Partial<Record<string, string>>;
}

/** One start of one server, as a host's log or a pasted text tells it. */
export interface HostAttempt {
  host: Host | undefined;
  server: string | undefined;
  notes: LogNote[];
  /** A later start follows, of which the text shows nothing more. */
  isFollowed?: boolean;
  /** The previous start, if that one failed. */
  earlier?: HostAttempt;
  /** No line is known to be the server's, so its stderr is only a guess. */
  isSpeakerUnknown?: boolean;
}

export interface LogReading {
  /** The newest attempt of each server, the latest first. */
  attempts: HostAttempt[];
  /** The lines that are not known to be a server's. */
  others: string[];
  /** The lines of `others` that are not records of the host's log either. */
  unlogged: string[];
}

const LINE_CHARACTERS = 64 * 1024;

const ENDINGS: Sign[] = ['quit', 'closed', 'timeout', 'no-program'];
const RECORDS_SAMPLED = 400;
/** Hosts ask for lists that a sound server need not have. */
const NOT_OFFERED = /-32601|Method not found/i;
const OPENS_DETAILS = / [{[]$/;

const LOOSE_LINES = 2000;

/** The one reader of logs and pastes. It settles who speaks in each line, before any rule runs. */
export function readLog(saved: string): LogReading {
  const text = tidy(saved);
  const host = hostOf(text);
  const lines = linesOf(host?.log?.rejoin?.(text) ?? text);
  const others: string[] = [];
  const unlogged: string[] = [];
  let loose: string[] = [];
  /** Between a start and its ending, a line that is not the host's is the server's. */
  let isInRun = false;
  const byServer = new Map<string | undefined, HostAttempt>();
  const before = new Map<string | undefined, HostAttempt>();
  let server: string | undefined;
  let isInDetails = false;
  const add = (note: LogNote): void => {
    const known = byServer.get(server);
    // Claude Code names the transport just before it logs the start.
    const goesOn = note.sign !== 'start' || known?.notes.at(-1)?.sign === 'remote';
    isInRun = host !== undefined && note.sign !== 'complaint' && !ENDINGS.includes(note.sign);
    const attempt = (goesOn && known) || { host, server, notes: [] };
    if (known && !goesOn && !hasOnlyBegun(known)) before.set(server, known);
    attempt.notes.push(note);
    byServer.delete(server);
    byServer.set(server, attempt);
  };
  const addStderr = (said: string[]): void => {
    const wasInRun = isInRun;
    for (const line of said) add({ sign: 'stderr', at: undefined, details: { text: line } });
    isInRun = wasInRun;
  };
  const settleLoose = (isCutOff: boolean): void => {
    const voices = voicesIn(loose.slice(-LOOSE_LINES));
    // A log that begins in the middle of an attempt begins with its server's stderr.
    addStderr(isCutOff ? loose.filter((line) => !isClientsLine(line)) : voices.server);
    others.push(...voices.others);
    unlogged.push(...voices.others);
    loose = [];
  };
  for (const line of lines) {
    const records = host?.log?.read(line.trimStart());
    if (records && loose.length > 0)
      settleLoose(byServer.size === 0 && noteOf(records[0] ?? { text: '' }, host)?.sign !== 'start');

    for (const record of records ?? []) {
      const note = noteOf(record, host);
      if (note?.sign !== 'stderr' && (note?.sign !== 'server' || record.text.includes('"error":{')))
        others.push(record.text);
      if (!note) continue;
      // A text may begin in the middle of an attempt, before any line names the server.
      const unnamed = server === undefined ? byServer.get(server) : undefined;
      server = record.server ?? server;
      if (unnamed && server !== undefined) byServer.set(server, { ...unnamed, server });
      add(note);
    }
    // A record may end in an object over several lines, which can hold the entry's secrets.
    const last = byServer.get(server)?.notes.at(-1);
    if (last?.sign === 'command' && (records || isInDetails))
      last.details.more = `${last.details.more ?? ''}${line}\n`.slice(0, LINE_CHARACTERS);
    if (records) isInDetails = OPENS_DETAILS.test(line);
    else if (isInDetails) isInDetails = !/^[}\]]/.test(line) || OPENS_DETAILS.test(line);
    else if (isInRun && !/\bMCP error -32/.test(line) && !host?.errors.closed?.test(line)) addStderr([line]);
    else loose.push(line);
  }
  settleLoose(false);
  const attempts = [...byServer.values()].reverse().map((attempt) => {
    const earlier = before.get(attempt.server);
    if (!earlier || !hasBrokenOff(earlier)) return attempt;
    return hasOnlyBegun(attempt) ? { ...earlier, isFollowed: true } : { ...attempt, earlier };
  });
  return {
    attempts: attempts.filter((attempt) => attempt.server !== undefined || attempts.length === 1),
    others: others.slice(-LOOSE_LINES),
    unlogged: unlogged.slice(-LOOSE_LINES),
  };
}

/** People copy a log while the host is trying again. */
function hasOnlyBegun({ notes }: HostAttempt): boolean {
  return notes.every(({ sign }) => sign === 'start' || sign === 'command' || sign === 'own-node');
}

function hasBrokenOff({ notes }: HostAttempt): boolean {
  const ending = notes.find(({ sign }) => ENDINGS.includes(sign));
  return ending !== undefined && ending.sign !== 'quit';
}

/** The PATH that the host logged for this start. */
export function pathIn({ host, notes }: HostAttempt, platform = process.platform): string | undefined {
  return host?.log?.pathIn?.(notes.find(({ sign }) => sign === 'command')?.details.more ?? '', platform);
}

export function isRemote({ notes }: HostAttempt): boolean {
  return notes.some(({ sign }) => sign === 'remote');
}

function noteOf({ text, time, isError, isComplaint }: LogRecord, host: Host | undefined): LogNote | undefined {
  const at = Date.parse(time ?? '') || undefined;
  let complains = isComplaint;
  for (const [sign, pattern] of [...(host?.log?.phrases ?? []), ...SDK_PHRASES]) {
    const match = pattern.exec(text);
    if (match && sign === 'complaint' && match.groups?.isFinal !== undefined) return { sign, at, details: { text } };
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

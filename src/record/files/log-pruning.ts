import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { removeIfPossible } from '../../platform/clean-up.js';
import { KIB, MIB } from '../../text/format.js';
import { isRunning, type LogFile, listLogs } from './log-folder.js';

const KEPT_PER_SERVER = 20;
const KEPT_IN_ALL = 200;
const KEPT_BYTES = 256 * MIB;
/** However many runs have failed, this many of a server's latest stay. */
const LATEST_KEPT = 3;
const TAIL_BYTES = 16 * KIB;
const CONCLUSION = /^\{"level":30,"type":"concluded",.*"verdict":"([a-z-]+)"/m;
const SIGN_OF_CRASH = /"type":"spawn-error"|"type":"exit","code":(?!0|130|143|null,"signal":"SIG(?:TERM|INT|HUP))/;
const SIGN_OF_FAILURE = /"type":"broken"|"fatal":true|"timedOut":true|"timedOutAt"|"type":"waiting".*\n\0*$/;
const WORTH = { healthy: 0, strays: 1, unknown: 2, failure: 3, crash: 4 };

/**
 * Removes old logs of ours, the healthy ones first, and never one that is being written. Others may be doing so too.
 */
export function pruneLogs(folder: string): void {
  const logs = listLogs(folder).map((log) => ({
    ...log,
    size: statSync(log.path, { throwIfNoEntry: false })?.size ?? 0,
  }));
  if (surplus(logs).length === 0) return;
  const isLatest = new Set(numbered(logs).flatMap(({ log, rank }) => (rank <= LATEST_KEPT ? [log] : [])));
  const worth = new Map(logs.map((log) => [log, isLatest.has(log) ? Infinity : worthOf(tailOf(log))]));
  const bestFirst = logs.toSorted((a, b) => (worth.get(b) ?? 0) - (worth.get(a) ?? 0) || 0);
  for (const { path, pid } of surplus(bestFirst)) if (!isRunning(pid)) removeIfPossible(path);
}

/** The verdict that the proxy noted as the run ended, without reading the whole log. */
export function concludedVerdict(log: LogFile): string | undefined {
  return CONCLUSION.exec(tailOf(log))?.[1];
}

function tailOf({ path }: LogFile): string {
  try {
    const descriptor = openSync(path, 'r');
    const tail = Buffer.alloc(TAIL_BYTES);
    readSync(descriptor, tail, { position: Math.max(0, fstatSync(descriptor).size - TAIL_BYTES) });
    closeSync(descriptor);
    return tail.toString('latin1');
  } catch {
    return '';
  }
}

/** Some hosts end every run with SIGKILL, and the first release noted no verdict. Such a log is judged by its signs. */
function worthOf(tail: string): number {
  const verdict = CONCLUSION.exec(tail)?.[1];
  if (verdict === undefined) {
    if (SIGN_OF_CRASH.test(tail)) return WORTH.crash;
    return SIGN_OF_FAILURE.test(tail) ? WORTH.failure : WORTH.unknown;
  }
  if (verdict === 'server-exited' || verdict === 'spawn-failed') return WORTH.crash;
  if (verdict === 'stray-output') return WORTH.strays;
  return verdict === 'healthy' ? WORTH.healthy : WORTH.failure;
}

function surplus<Log extends LogFile & { size: number }>(logs: Log[]): Log[] {
  let kept = 0;
  let bytes = 0;
  return numbered(logs).flatMap(({ log, rank }) => {
    if (rank > KEPT_PER_SERVER || kept >= KEPT_IN_ALL || bytes + log.size > KEPT_BYTES) return [log];
    kept++;
    bytes += log.size;
    return [];
  });
}

/** Each log with its place among those of its server. */
function numbered<Log extends LogFile>(logs: Log[]): { log: Log; rank: number }[] {
  const counts = new Map<string, number>();
  return logs.map((log) => {
    const rank = (counts.get(log.slug) ?? 0) + 1;
    counts.set(log.slug, rank);
    return { log, rank };
  });
}

import type { Code } from '../model/codes.js';
import type { Evidence } from '../model/evidence.js';
import type { ServerError } from './runtime.js';

interface SystemError {
  name: string;
  /** The cause that the error stands for. */
  code: Code;
  /** The error's numbers on Linux and macOS, and on Windows. A number survives translation. */
  posix: number[];
  windows: number[];
  /** The C library's words. */
  words: string[];
}

const row = (name: string, code: Code, posix: number[], windows: number[], ...words: string[]): SystemError => ({
  name,
  code,
  posix,
  windows,
  words,
});

const ERRORS = [
  row(
    'ENOENT',
    'missing-path',
    [2],
    [2, 3],
    'No such file or directory',
    'The system cannot find the file specified',
    'The system cannot find the path specified',
  ),
  row('EACCES', 'permission-denied', [13], [5], 'Permission denied'),
  row('EPERM', 'permission-denied', [1], [], 'Operation not permitted'),
  row('EROFS', 'permission-denied', [30], [], 'Read-only file system'),
  row('ENOMEM', 'out-of-memory', [12], [8], 'Cannot allocate memory'),
  row('EADDRINUSE', 'address-in-use', [98, 48], [10048], 'Address already in use'),
  row('ECONNREFUSED', 'connection-failed', [111, 61], [10061, 1225], 'Connection refused'),
  row('ETIMEDOUT', 'connection-failed', [110, 60], [10060], 'Connection timed out'),
  row('ENETUNREACH', 'connection-failed', [101, 51], [10051], 'Network is unreachable'),
  row('EHOSTUNREACH', 'connection-failed', [113, 65], [10065], 'No route to host'),
  row(
    'ENOTFOUND',
    'connection-failed',
    [-2, -5],
    [11001],
    'Name or service not known',
    'nodename nor servname provided',
  ),
  row('EAI_AGAIN', 'connection-failed', [-3], [11002], 'Temporary failure in name resolution'),
];
const NUMBER = /(\[Errno|\[WinError|\(os error|Os \{ code:|CreateProcess error=) ?(-?\d{1,5})\b/;

/** The system error behind a server's error. It counts as a fact only where it is a field of a parsed exception. */
export function systemErrorOf({
  runtime,
  code,
  message,
}: Pick<ServerError, 'runtime' | 'code' | 'message'>): (SystemError & { evidence: Evidence }) | undefined {
  const number = NUMBER.exec(message);
  const [, notation = '', digits] = number ?? [];
  const isWindows = notation.includes('Win') || notation.includes('Create') || Number(digits) > 1000;
  const words = new Set(message.split(/\W+/));
  const byCode = ERRORS.find(({ name }) => name === code);
  const byNumber = ERRORS.find(({ posix, windows }) => (isWindows ? windows : posix).includes(Number(digits)));
  const found =
    byCode ??
    ERRORS.find(({ name }) => words.has(name)) ??
    byNumber ??
    ERRORS.find((one) => one.words.some((text) => endsClause(message, text)));
  // Python puts an OSError's errno first, and Rust prints the fields of its own.
  const isField =
    runtime !== undefined &&
    (found === byCode || (found === byNumber && (number?.index === 0 || notation.startsWith('Os'))));
  return found && { ...found, evidence: isField ? { type: 'error-field', value: found.name } : message };
}

export function errnoOf(error: Pick<ServerError, 'runtime' | 'code' | 'message'>): string | undefined {
  return systemErrorOf(error)?.name;
}

/**
 * The system's words end their clause, unlike those in "permission denied for table users".
 * Go writes them in lower case.
 */
function endsClause(message: string, words: string): boolean {
  return message
    .toLowerCase()
    .split(words.toLowerCase())
    .slice(1)
    .some((after) => !/^ ?\w/.test(after));
}

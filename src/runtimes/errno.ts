/** By name: the numbers of Linux, macOS and Windows, and the words of the C library. A number survives translation. */
const ERRORS: [name: string, posix: number[], windows: number[], words: string][] = [
  ['ENOENT', [2], [2, 3], 'no such file or directory'],
  ['EACCES', [13], [5], 'permission denied'],
  ['EPERM', [1], [], 'operation not permitted'],
  ['EROFS', [30], [], 'read-only file system'],
  ['ENOMEM', [12], [8], 'cannot allocate memory'],
  ['EADDRINUSE', [98, 48], [10048], 'address already in use'],
  ['ECONNREFUSED', [111, 61], [10061, 1225], 'connection refused'],
  ['ETIMEDOUT', [110, 60], [10060], 'connection timed out'],
  ['ENETUNREACH', [101, 51], [10051], 'network is unreachable'],
  ['EHOSTUNREACH', [113, 65], [10065], 'no route to host'],
  ['ENOTFOUND', [-2, -5], [11001], 'name or service not known'],
  ['EAI_AGAIN', [-3], [11002], 'temporary failure in name resolution'],
];
const NUMBER = /(\[Errno|\[WinError|\(os error|CreateProcess error=) ?(-?\d{1,5})\b/;

/** The system's error that a message reports by its name, its number or the C library's words. */
export function errnoOf({ code, message }: { code?: string; message: string }): string | undefined {
  const [, notation = '', digits] = NUMBER.exec(message) ?? [];
  const number = Number(digits);
  const isWindows = notation.includes('Win') || notation.includes('Create') || number > 1000;
  const words = new Set([code, ...message.split(/\W+/)]);
  const lower = message.toLowerCase();
  const byNumber = ERRORS.find(([, posix, windows]) => (isWindows ? windows : posix).includes(number));
  return (ERRORS.find(([name]) => words.has(name)) ??
    byNumber ??
    ERRORS.find(([, , , text]) => lower.includes(text)))?.[0];
}

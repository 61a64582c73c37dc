export const KIB = 1024;
export const MIB = 1024 * KIB;

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(1))} s`;
  if (ms < 7_200_000) return `${Math.round(ms / 60_000)} min`;
  return `${Math.round(ms / 3_600_000)} h`;
}

export function formatSize(bytes: number): string {
  if (bytes < KIB) return `${bytes} B`;
  if (bytes < MIB) return `${Number((bytes / KIB).toFixed(1))} KiB`;
  return `${Number((bytes / MIB).toFixed(1))} MiB`;
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Keeps the start of a text, never half of a surrogate pair. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Keeps the end of a text. */
export function clipStart(text: string, length: number): string {
  return text.length <= length ? text : `…${text.slice(1 - length).replace(/^[\udc00-\udfff]/, '')}`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The last part of a POSIX or Windows path. */
export function baseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** Writes the home folder as `~`, wherever a path in this text starts with it. */
export function shortenHome(text: string, home: string): string {
  if (home.length < 2) return text;
  return text.split(home).reduce((done, rest) => done + (/^[\w.-]/.test(rest) || /\w$/.test(done) ? home : '~') + rest);
}

export function listed(words: string[]): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} and ${words.at(-1)}`;
}

/** With commas between the thousands. Intl would cost a proxy 15 ms for the same. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

export function localTime(time: string | number): string {
  // Swedish dates read as ISO 8601.
  return new Date(time).toLocaleString('sv');
}

/** Escapes a text for use in a regular expression. */
export function literally(text: string): string {
  return text.replace(/[^\w]/g, (character) =>
    character < '\x80' ? `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}` : character,
  );
}

import { visible } from './visible.js';

export type Shell = 'posix' | 'cmd' | 'powershell';

let usersShell: Shell = 'posix';

/** Every suggested command is for one shell, so it is set once. */
export function useShell(shell: Shell): void {
  usersShell = shell;
}

/** A command line that the shell reads back as these words. Control characters are spelled out. */
export function shellLine(words: readonly string[], shell = usersShell): string {
  const line = words.map((word) => shellWord(word, shell)).join(' ');
  // PowerShell takes a quoted program for a text to print.
  return shell === 'powershell' && /^['"]/.test(line) ? `& ${line}` : line;
}

export function shellWord(word: string, shell = usersShell): string {
  const text = visible(word);
  if (shell === 'posix') return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${text.replaceAll("'", `'\\''`)}'`;
  if (/^[\w:./\\-][\w@+=:./\\-]*$/.test(word)) return word;
  // Plain double quotes serve both of Windows' shells, should we have guessed the wrong one.
  if (shell === 'powershell' && /[$`"%\u201c-\u201e]|\\$/.test(word)) return powershellText(text);
  return `"${text
    .replace(/\\+(?=["%]|$)/g, '$&$&')
    .replaceAll('"', '""')
    .replaceAll('%', '"^%"')}"`;
}

/** PowerShell also takes curly quotes for quotes. */
const powershellText = (text: string): string => `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`;

/** The start of a command line that sets these variables for it. */
export function shellSettings(variables: Record<string, string | undefined>, shell = usersShell): string {
  const setting = ([name, value = '']: [string, string | undefined]): string =>
    ({
      posix: `${name}=${shellWord(value, shell)} `,
      cmd: `set "${name}=${visible(value).replaceAll('"', '')}" && `,
      powershell: `$env:${name} = ${powershellText(visible(value))}; `,
    })[shell];
  return Object.entries(variables).map(setting).join('');
}

/** The words of a simple command line. Gives nothing for one that needs a shell, as a pipe or a variable does. */
export function splitWords(line: string): string[] | undefined {
  if (/[|&;<>$`*]|^\w+=/.test(line.replace(/'[^']*'/g, ''))) return undefined;
  return line.match(/(?:"[^"]*"|'[^']*'|\S)+/g)?.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** A server's name as a word of one of our commands. Written bare, a name such as `--yes` would be an option. */
export function nameWord(name: string): string {
  return name.startsWith('-') ? `--server=${name}` : name;
}

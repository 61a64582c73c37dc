import { baseName } from '../../text/format.js';
import { splitWords } from '../../text/shell.js';

const LAUNCHER =
  /^(?:python[\d.]*|py|node|npx|npm|pnpm|yarn|bunx?|deno|tsx|uvx?|pipx|poetry|(?:ba|z)?sh|cmd|env|java|dotnet|go|cargo|docker|podman|run|exec|dlx|tool|start|powershell|pwsh|wsl|call)(?:\.exe|\.cmd)?$/i;
const FLAG_WITH_VALUE =
  /^(?:-[evpwcr]|-cp|-ExecutionPolicy|-executionpolicy|--(?:cd|user|distribution|env|env-file|volume|mount|name|network|directory|project|with|from|python|require|import|prefix|eval))$/;

/** A generic file or folder name does not identify a server, so the folder above is used instead. */
const GENERIC = /^(?:(?:index|main|__main__|server|cli|app)\.\w+|dist|build|src|bin|lib|out|\.{0,2})$/;

/** A short name for a server that was given none: its script, package or image. */
export function serverNameOf(words: string[]): string {
  const command = words.flatMap((word, at) => (holdsCommandLine(words, at) ? (splitWords(word) ?? word) : word));
  const subject = command.find(
    (word, at) =>
      !/^-|^\/[a-z]$/i.test(word) && !word.includes('=') && !LAUNCHER.test(baseName(word)) && !isFlagValue(command, at),
  );
  const parts = (subject ?? command[0] ?? '').split(/[/\\]/);
  const name = (parts.findLast((part) => !GENERIC.test(part)) ?? 'server').replace(
    /(?<=.)[@:].*$|\.(?:[cm]?[jt]s|py|sh|jar|dll|exe|cmd|bat|ps1|go|rb|php)$/i,
    '',
  );
  return /^[\p{L}\d][\p{L}\d_. -]{0,59}$/u.test(name) ? name : 'server';
}

/** What follows a shell's -c or /c, unless it is one path with a space in it. */
function holdsCommandLine(words: string[], at: number): boolean {
  return /^(?:[-/]c|-command)$/i.test(words[at - 1] ?? '') && !/^[A-Z]:\\/i.test(words[at] ?? '');
}

function isFlagValue(command: string[], at: number): boolean {
  const flag = command[at - 1] ?? '';
  if (!/^-[du]$/.test(flag)) return FLAG_WITH_VALUE.test(flag);
  // -d and -u take a value for wsl.exe, and none for Python.
  const launchers = command.slice(0, at).map((word) => baseName(word));
  return /^wsl/i.test(launchers.findLast((name) => LAUNCHER.test(name)) ?? '');
}

import { baseName } from '../text/format.js';

const LAUNCHER =
  /^(?:python[\d.]*|py|node|npx|npm|pnpm|yarn|bunx?|deno|tsx|uvx?|pipx|poetry|(?:ba|z)?sh|cmd|env|java|dotnet|go|cargo|docker|podman|run|exec|dlx|tool|start|\/c)(?:\.exe|\.cmd)?$/;
const FLAG_WITH_VALUE =
  /^(?:-[evpwcr]|-cp|--(?:env|env-file|volume|mount|name|network|directory|project|with|from|python|require|import|prefix|eval))$/;

/** A short name for a server that was given none: its script, package or image. */
export function nameOf(command: string[]): string {
  const subject = command.find(
    (word, at) =>
      !word.startsWith('-') &&
      !word.includes('=') &&
      !LAUNCHER.test(baseName(word)) &&
      !FLAG_WITH_VALUE.test(command[at - 1] ?? ''),
  );
  const name = baseName(subject ?? command[0] ?? '').replace(
    /(?<=.)[@:].*$|\.(?:[cm]?[jt]s|py|sh|jar|dll|exe|cmd|go|rb)$/,
    '',
  );
  return /^[\p{L}\d][\p{L}\d_. -]{0,59}$/u.test(name) ? name : 'server';
}

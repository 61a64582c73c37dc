import { extname } from 'node:path';
import { baseName } from '../text/format.js';
import { deno } from './deno.js';
import { docker } from './docker.js';
import { dotnet } from './dotnet.js';
import { go } from './go.js';
import { gradle, jvm, maven } from './jvm/index.js';
import { make } from './make.js';
import { node } from './node/index.js';
import { bunx, npm, pnpm, yarn } from './npm.js';
import { php } from './php.js';
import { python } from './python/index.js';
import { ruby } from './ruby/index.js';
import type { Runtime } from './runtime.js';
import { rust } from './rust.js';
import { shell } from './shell.js';
import { pipx, uv } from './uv.js';
import { cmd, powershell, wsl } from './windows-shells.js';

/** Where two runtimes could claim the same lines, the earlier wins. */
export const RUNTIMES: Runtime[] = [
  python,
  go,
  rust,
  jvm,
  dotnet,
  php,
  ruby,
  deno,
  node,
  npm,
  bunx,
  pnpm,
  yarn,
  uv,
  pipx,
  maven,
  gradle,
  make,
  docker,
  shell,
  cmd,
  powershell,
  wsl,
];

/** A program such as `env` or `cmd /c` may stand before the one that matters. */
const PROGRAM_WORDS = 4;

export function languageOfFile(file: string): Runtime | undefined {
  return RUNTIMES.find(({ language }) => language?.sources.test(file) || language?.settings?.files.test(file));
}

/** The runtimes that a command names, in its order. */
export function runtimesOf(command: string[]): Runtime[] {
  return command.flatMap((word, at) => {
    const name = baseName(word).replace(/\.(?:exe|cmd|bat)$/i, '');
    // A settings file does not show what reads it.
    const ofSource = RUNTIMES.find(({ language }) => language?.sources.test(word));
    return (at < PROGRAM_WORDS && RUNTIMES.find(({ programs }) => programs.test(name))) || ofSource || [];
  });
}

export function launcherOf(command: string[]): Runtime | undefined {
  const launchers = runtimesOf(command).filter(({ launcher }) => launcher);
  return launchers.find(({ isShell }) => !isShell) ?? launchers[0];
}

/** The language of the server itself, as far as its command shows. A shell only starts it. */
export function languageOf(command: string[]): Runtime | undefined {
  const named = runtimesOf(command);
  if (named.includes(docker)) return undefined;
  const languages = named.flatMap((runtime) =>
    runtime.language ? runtime : RUNTIMES.filter(({ id }) => id === runtime.launcher?.runs),
  );
  return languages.find(({ isShell }) => !isShell);
}

/** Whether an edit to a file waits for a build. A launcher may build by itself, and only a run can show that. */
export function isBuiltFirst(file: string, command: string[]): boolean {
  const isCompiled = languageOfFile(file)?.language?.isCompiled ?? /\.[cm]?tsx?$/.test(file);
  const mayBuild =
    command.includes('run') || runtimesOf(command).some(({ launcher, id }) => launcher !== undefined || id === 'shell');
  return isCompiled && !mayBuild && !command.some((word) => extname(word) === extname(file));
}

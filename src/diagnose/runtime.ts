import type { History } from '../observe/history.js';
import { baseName } from '../text/format.js';

export type Runtime = 'python' | 'node' | 'go' | 'java' | 'rust' | 'dotnet' | 'docker' | 'shell' | 'unknown';

interface RuntimeFacts {
  runtime: Runtime;
  /** A program or a source file that belongs to it. */
  pattern: RegExp;
  printToStderr: string;
  flush: string;
}

const RUNTIMES: RuntimeFacts[] = [
  { runtime: 'docker', pattern: /^(?:docker|podman)(?:\.exe)?$/, printToStderr: '', flush: '' },
  {
    runtime: 'python',
    pattern: /^(?:python[\d.]*|py|uvx?|pipx|poetry|fastmcp)(?:\.exe)?$|\.py$/,
    printToStderr: 'print(..., file=sys.stderr)',
    flush: 'print(..., flush=True) or sys.stdout.flush()',
  },
  {
    runtime: 'node',
    pattern: /^(?:node|npx|npm|pnpm|yarn|bunx?|deno|tsx)(?:\.exe|\.cmd)?$|\.[cm]?[jt]s$/,
    printToStderr: 'console.error(...)',
    flush: '',
  },
  { runtime: 'go', pattern: /^go$|\.go$/, printToStderr: 'fmt.Fprintln(os.Stderr, ...)', flush: 'w.Flush()' },
  {
    runtime: 'java',
    pattern: /^(?:java|mvn|gradlew?)$|\.(?:jar|java|kt)$/,
    printToStderr: 'System.err.println(...)',
    flush: 'out.flush()',
  },
  { runtime: 'rust', pattern: /^cargo$|\.rs$/, printToStderr: 'eprintln!(...)', flush: 'stdout.flush()' },
  {
    runtime: 'dotnet',
    pattern: /^(?:dotnet|dnx)$|\.(?:dll|cs)$/,
    printToStderr: 'Console.Error.WriteLine(...)',
    flush: 'Flush()',
  },
  { runtime: 'shell', pattern: /^(?:ba|z|da)?sh$|\.sh$/, printToStderr: 'add >&2 to the command', flush: '' },
];

/** The runtime of a source file if one is known, or else of the server's command. */
export function runtimeOf({ start }: History, file?: string): Runtime {
  const names = (file ? [file] : start.command).map(baseName);
  return RUNTIMES.find(({ pattern }) => names.some((name) => pattern.test(name)))?.runtime ?? 'unknown';
}

/** How this runtime does something, as words to append to a fix. */
export function idiom(runtime: Runtime, what: 'printToStderr' | 'flush'): string {
  const words = RUNTIMES.find((facts) => facts.runtime === runtime)?.[what];
  return words ? `: ${words}` : '';
}

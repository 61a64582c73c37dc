import type { Location } from './types.js';

/** Each gives a file and a line. */
const FRAME_PATTERNS = [
  /^\s*File "([^"]+)", line (\d+)/, // Python
  /^(.{1,500}\.py):(\d+): \w{1,40}Warning: /, // Python warnings
  /^\s+at \S+\(([\w$]+\.(?:java|kt|scala)):(\d+)\)/, // JVM
  /^\s+at .{1,500} in (.+):line (\d+)$/, // .NET
  /^\s+at (?:[^(]{1,300}\()?(?:async )?([^(]{1,500}):(\d+):\d+\)?(?: \{)?$/, // Node, Rust backtraces
  /^((?:file:\/\/|\/|[A-Z]:\\).{1,500}\.[cm]?[jt]sx?):(\d+)$/, // The line that Node prints above an error
  /^\t(.{1,500}\.go):(\d+)/, // Go
  /panicked at (?:'.{0,500}', )?(\S{1,500}\.rs):(\d+)/, // Rust
  /^([^:]{1,500}\.sh): (?:line )?(\d+): /, // Shells
  /^(?:\s+from )?([^:]{1,500}\.rb):(\d+):in /, // Ruby
];
const RUNTIME_FILE =
  /^(?:node:|internal\/|<|\[)|[/\\]lib[/\\]python[\d.]*[/\\](?!site-packages|dist-packages)|[/\\]Lib[/\\](?!site-packages)|\/src\/runtime\/|^\/rustc\/|[/\\]locate[/\\]preload[/\\]/;
const RUNTIME_FRAME = /^\s+at (?:java|javax|jdk|sun|System|Microsoft)\./;
const PACKAGE =
  /.*(?:node_modules|site-packages|dist-packages|pkg\/mod|\.cargo\/registry\/src\/[^/]+)[/\\]((?:@[^/\\]+[/\\])?[^/\\]+?)(?:\.py)?(?:[/\\]|$)/s;

/** The dependency that a file belongs to, if it is not the user's own. */
function packageOf(file: string): string | undefined {
  return /node_modules|-packages|pkg\/mod|\.cargo/.test(file) ? PACKAGE.exec(file)?.[1] : undefined;
}

/** The innermost frame of the user's own code in a trace, or else the innermost one in a dependency. */
export function userFrame(trace: string[]): Location | undefined {
  const frames = trace.flatMap((line) => parseFrame(line) ?? []);
  const outermostFirst = trace.some((line) => line.includes('Traceback (most recent call last)'));
  if (outermostFirst) frames.reverse();
  const own = frames.find((frame) => !frame.package);
  return own ? { ...own, package: frames[0]?.package } : frames[0];
}

function parseFrame(text: string): Location | undefined {
  if (RUNTIME_FRAME.test(text)) return undefined;
  for (const pattern of FRAME_PATTERNS) {
    const [, place, line] = pattern.exec(text) ?? [];
    if (place === undefined) continue;
    const file = place.startsWith('file://') ? fileOfUrl(place) : place;
    return RUNTIME_FILE.test(file)
      ? undefined
      : { file, line: Number(line), certainty: 'exact', package: packageOf(file) };
  }
  return undefined;
}

function fileOfUrl(url: string): string {
  const path = url.replace(/^file:\/\/(?:\/(?=[A-Z]:))?/, '');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

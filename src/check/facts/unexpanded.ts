import { homedir } from 'node:os';
import { basename, delimiter, dirname, extname, isAbsolute, resolve } from 'node:path';
import { closest, distance } from 'fastest-levenshtein';
import type { BadPath } from '../../diagnose/rules/bad-paths.js';
import type { Installation } from '../../model/events.js';
import type { Launch } from '../../platform/child.js';
import { REAL_DISK as disk } from '../../platform/disk.js';
import { showsSign } from '../../runtimes/error-kind.js';
import { languageOfFile } from '../../runtimes/index.js';
import type { ServerError } from '../../runtimes/runtime.js';

// What a shell, or another folder, would have made of the paths in an entry.

export const MODULE_PATH = /^(?:PYTHONPATH|NODE_PATH|RUBYLIB|CLASSPATH)$/;

/** Many programs expand ~ themselves, so a variable only counts if the error points to it. */
export function badVariables(error: ServerError, launch: Launch): NonNullable<Installation['badVariables']> {
  const said = [error.message, ...error.quote].join('\n');
  const lacksModule = showsSign('missing-module', error, launch.command);
  return Object.entries(launch.env).flatMap(([name, value = '']) => {
    const parts = lacksModule && MODULE_PATH.test(name) ? value.split(delimiter) : said.includes(value) ? [value] : [];
    const bad = parts.map((part) => badPath(part, 0, launch, launch.cwd)[0]);
    const why = bad.find((one) => one?.meant)?.why;
    const meant = parts.map((part, at) => bad[at]?.meant ?? part).join(delimiter);
    return why && why !== 'relative' ? { name, why, meant } : [];
  });
}

export function badPath(word: string, at: number, { cwd, env }: Launch, home: string): BadPath[] {
  const option = /^--?[\w-]+=/.exec(word)?.[0] ?? '';
  const written = word.slice(option.length);
  if (disk.realPath(resolve(cwd, written))) return [];
  const unquoted = written.replace(/^(["'])(.*)\1$/, '$2');
  const withHome = unquoted.replace(/^~(?=[/\\]|$)/, () => env.HOME ?? homedir());
  const expanded = withHome.replace(
    /\$\{?(\w+)\}?|%(\w+)%/g,
    (whole, one, other) => env[one ?? other] ?? process.env[one ?? other] ?? whole,
  );
  const why =
    expanded !== withHome ? 'variable' : withHome !== unquoted ? 'tilde' : unquoted !== written ? 'quotes' : 'relative';
  // A database or a log is yet to be made, and only its folder is there.
  const isFile = /[/\\]/.test(unquoted) && extname(unquoted) !== '' && !languageOfFile(unquoted);
  const isNew = isFile && expanded !== unquoted && isAbsolute(expanded) && disk.realPath(dirname(expanded));
  const meant = isNew
    ? resolve(expanded)
    : [resolve(cwd, expanded), resolve(home, expanded)].find((path) => disk.realPath(path));
  const isPath = /^(?:[/~]|\.\.?[/\\]|[A-Z]:\\)/.test(unquoted) || languageOfFile(unquoted) !== undefined;
  if (meant && (why !== 'relative' || isPath || /[/\\.]/.test(written))) return [{ at, why, meant: option + meant }];
  return isPath ? [{ at, similar: similarName(resolve(cwd, expanded)) }] : [];
}

function similarName(path: string): string | undefined {
  const name = basename(path);
  const nearest: string | undefined = closest(name, disk.list(dirname(path)));
  return nearest && nearest !== name && distance(name, nearest) <= Math.min(2, name.length / 3) ? nearest : undefined;
}

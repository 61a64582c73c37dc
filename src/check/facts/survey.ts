import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import which from 'which';
import { languageOfSource } from '../../diagnose/locate/parser.js';
import { Project } from '../../diagnose/locate/project.js';
import type { BadPath } from '../../diagnose/rules/bad-paths.js';
import { lastWords } from '../../diagnose/rules/causes/last-words.js';
import type { Installation } from '../../model/events.js';
import { CHECK } from '../../model/timing.js';
import type { Launch } from '../../platform/child.js';
import { REAL_DISK as disk } from '../../platform/disk.js';
import { findNearby } from '../../platform/spawn-problem.js';
import type { History } from '../../record/history.js';
import { languageOf, languageOfFile } from '../../runtimes/index.js';
import { isLaunchersOwn } from '../../runtimes/npm.js';
import type { ServerError, SurveyInput } from '../../runtimes/runtime.js';
import type { Mask } from '../../text/secrets.js';
import { describeVariables } from './documents.js';
import { findHolder } from './holder.js';
import { badPath, badVariables } from './unexpanded.js';

const FOLDERS_UP = 4;
const LINES_SEARCHED = 30;
const NAMES_LOOKED_UP = 100;
const NOT_FOUND =
  /: ([\w.-]{1,50}): (?:command )?not found$|env: ['‘]?([\w.-]+)['’]?: No such|spawn(?:Sync)? ([\w.-]+) ENOENT/;

/** Asks the disk about a server that failed. `home` is the folder that the user had in mind for relative paths. */
export function surveyInstallation(run: History, launch: Launch, mask: Mask, home = launch.cwd): Installation {
  const { command, cwd, env } = launch;
  const find = (program: string): string | undefined =>
    which.sync(/[/\\]/.test(program) ? resolve(cwd, program) : program, {
      path: env.PATH,
      nothrow: true,
    }) ?? undefined;
  const program = find(command[0] ?? '');
  const project = new Project(command, cwd, disk, program);
  const { script } = project;
  const text = script && project.read(script);
  const error = lastWords(run);
  const input: SurveyInput = {
    command,
    cwd,
    script: script ?? startedFile(run),
    error,
    disk,
    which: find,
    versionOf: (name) => versionOf(find(name), launch),
  };
  const language = script && text ? languageOfSource({ path: script, text }) : undefined;
  const runtimes = [error?.runtime, language, languageOf(command)];
  const known = runtimes.find((runtime) => runtime?.language?.survey)?.language;
  const own = known?.survey?.(input);
  const isForeign = own?.isForeign ?? project.isForeign;
  const interpreter =
    NOT_FOUND.exec(error?.line ?? '')
      ?.slice(1)
      .find(Boolean) ?? /^#!\S*env (?:-S )?(\S+)/.exec(text ?? '')?.[1];
  return {
    ...own,
    script,
    isForeign,
    described: describeVariables(variablesInQuestion(run), known?.documentsOf?.(input) ?? []).map((one) => ({
      ...one,
      text: mask(one.text),
    })),
    project: isForeign && script ? undefined : projectAround(script ?? missingScript(launch)),
    moduleRoot: script && error && !isForeign ? folderHolding(error, script, cwd) : undefined,
    lacksShebang:
      (text !== undefined && script === disk.realPath(program ?? '') && !text.startsWith('#!')) || undefined,
    isCrlfScript: (language?.id === 'shell' && text?.includes('\r\n')) || undefined,
    interpreter: interpreter && !find(interpreter) ? findNearby(interpreter, cwd) : undefined,
    holder: findHolder(run, error, cwd, mask),
    badPaths: badPathsIn(launch, mask, home).map((bad) => (isExpandedIn(run, bad) ? { at: bad.at } : bad)),
    badVariables: error && badVariables(error, launch).filter(({ meant }) => mask(meant) === meant),
  };
}

export function badPathsIn(launch: Launch, mask: Mask, home = launch.cwd): BadPath[] {
  const found = launch.command.flatMap((word, at) =>
    at === 0 && !/^[~$%"']/.test(word) ? [] : badPath(word, at, launch, home),
  );
  return found.map((bad) => ({
    ...bad,
    meant: bad.meant && mask(bad.meant),
    similar: bad.similar && mask(bad.similar),
  }));
}

function variablesInQuestion(run: History): string[] {
  const given = run.latest('settings')?.settings.flatMap(({ field }) => ('name' in field ? [field.name] : [])) ?? [];
  const said = run.stderr
    .lines()
    .slice(-LINES_SEARCHED)
    .flatMap(({ text }) => text.match(/\b[A-Z][A-Z\d]*_\w+/g) ?? []);
  const unset = run.all('attempt').flatMap(({ kind, subject }) => (kind === 'variable' ? [subject] : []));
  return [...new Set([...given, ...said, ...unset])].slice(0, NAMES_LOOKED_UP);
}

/** A project's folder is often named after a package that it needs, so the whole imported path must lead to another file. */
function folderHolding({ message, source = '' }: ServerError, script: string, cwd: string): string | undefined {
  const isPython = message.startsWith('No module named');
  const path = isPython
    ? /^(?:from|import) ([\w.]+)/.exec(source)?.[1]?.replaceAll('.', '/')
    : /^Cannot find module '(\w+\/[^']+)'/.exec(message)?.[1];
  if (!path || !message.includes(`'${path.split('/')[0]}${isPython ? "'" : '/'}`)) return undefined;
  const files = (isPython ? ['.py'] : ['', '.js', '.cjs', '.ts']).map((ending) => path + ending);
  return [cwd, dirname(script), resolve(script, '../..')].find((folder) =>
    files.some((file) => (disk.realPath(join(folder, file)) ?? script) !== script),
  );
}

function missingScript({ command, cwd }: Launch): string | undefined {
  const word = command.slice(1).find((one) => languageOfFile(one));
  return word && resolve(cwd, word);
}

/** The user's project that holds a file, which may be one that its build has yet to make. */
export function projectAround(file: string | undefined): Installation['project'] {
  if (!file || file.includes('node_modules')) return undefined;
  const { manifests = [], projectCommands } = languageOfFile(file)?.language ?? {};
  const above = Array.from({ length: FOLDERS_UP }, (_, up) => resolve(dirname(file), '../'.repeat(up)));
  const folder = above.find((one) => one !== homedir() && manifests.some((name) => disk.realPath(join(one, name))));
  return folder ? { folder, ...projectCommands?.(folder, disk) } : undefined;
}

/** A server whose stderr names the full path has expanded the ~ itself. */
function isExpandedIn(run: History, { why, meant }: BadPath): boolean {
  const path = why === 'tilde' && meant?.replace(/^--?[\w-]+=/, '');
  return Boolean(path && !disk.realPath(path) && run.stderr.lines().some(({ text }) => text.includes(path)));
}

/** Behind a launcher, only the hooks know which file is the server. */
function startedFile(run: History): string | undefined {
  const files = run.all('origin').flatMap(({ via, file }) => (via === 'start' && file && disk.realPath(file)) || []);
  return files.find((file) => !isLaunchersOwn(file));
}

function versionOf(program: string | undefined, { cwd, env }: Launch): string | undefined {
  const printed =
    program && spawnSync(program, ['--version'], { cwd, env, timeout: CHECK.helper, encoding: 'utf8' }).stdout;
  return /\d+\.\d+(?:\.\d+)?/.exec(printed ?? '')?.[0];
}

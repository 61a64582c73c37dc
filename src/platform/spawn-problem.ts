import { closeSync, existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import which from 'which';
import type { SpawnProblem } from '../model/events.js';
import type { Launch } from './child.js';
import { REAL_DISK, statIfPossible } from './disk.js';

/** Where installers put programs without touching a desktop app's PATH. */
const HOME_FOLDERS = [
  '.local/bin',
  'bin',
  '.cargo/bin',
  'go/bin',
  '.bun/bin',
  '.deno/bin',
  '.volta/bin',
  '.pyenv/shims',
  '.asdf/shims',
  '.dotnet/tools',
  '.npm-global/bin',
  'AppData/Roaming/npm',
  'scoop/shims',
];
const PROJECT_FOLDERS = ['.', 'node_modules/.bin', '.venv/bin', 'venv/bin', '.venv/Scripts'];
const SYSTEM_FOLDERS = [
  '/opt/homebrew/bin',
  '/usr/local/bin',
  '/usr/bin',
  '/bin',
  '/snap/bin',
  'C:\\Program Files\\nodejs',
];
const OTHER_NAMES = new Map([
  ['python', 'python3'],
  ['pip', 'pip3'],
  ['node', 'nodejs'],
]);
const MAX_SUBFOLDERS = 200;

/** Looks at the disk for why a command did not start. The system gives the same ENOENT for five different faults. */
export function findSpawnProblem({ command: [program = ''], cwd, env }: Launch, errno: string): SpawnProblem {
  if (!statIfPossible(cwd)?.isDirectory()) return { kind: 'missing-cwd' };
  const path = env.PATH ?? '';
  const isPath = /[/\\]/.test(program);
  const candidates = isPath
    ? [resolve(cwd, program)]
    : path.split(delimiter).map((folder) => resolve(cwd, folder, program));
  const file = program === '' ? undefined : candidates.find((candidate) => statIfPossible(candidate));
  if (file) return problemWithFile(file, errno);
  if (errno !== 'ENOENT' && errno !== 'ENOTDIR' && errno !== 'EACCES') return { kind: 'spawn-error' };
  const [firstWord = '', secondWord] = program.trim().split(/\s+/);
  const startsWithProgram = !/[/\\]/.test(firstWord) || statIfPossible(resolve(cwd, firstWord))?.isFile();
  if (secondWord !== undefined && startsWithProgram) return { kind: 'command-has-arguments' };
  if (isPath)
    return { kind: 'program-missing', resolved: resolve(cwd, program), successor: successorOf(resolve(cwd, program)) };
  return { kind: 'command-not-found', path, nearby: findNearby(program, cwd) };
}

/** The error that starting this command would give, as far as the disk shows. */
export function predictSpawnError({ command: [program = ''], cwd, env }: Launch): string | undefined {
  const isPath = /[/\\]/.test(program);
  const file =
    statIfPossible(cwd)?.isDirectory() &&
    which.sync(isPath ? resolve(cwd, program) : program, { path: env.PATH, nothrow: true });
  if (!file) return isPath && statIfPossible(resolve(cwd, program)) ? 'EACCES' : 'ENOENT';
  const interpreter = process.platform === 'win32' ? undefined : /^#! *(\/[^ \t]+)/.exec(firstLine(file))?.[1];
  return interpreter && !statIfPossible(interpreter) ? 'ENOENT' : undefined;
}

function problemWithFile(file: string, errno: string): SpawnProblem {
  const isFolder = statIfPossible(file)?.isDirectory() ?? false;
  if (isFolder || errno === 'EACCES') return { kind: 'not-executable', file, isFolder };
  const shebang = firstLine(file);
  if (!shebang.startsWith('#!') || errno !== 'ENOENT') return { kind: 'spawn-error' };
  return { kind: shebang.endsWith('\r') ? 'crlf-shebang' : 'bad-shebang', file, shebang };
}

/**
 * Version managers keep each version in a folder of its number.
 * The one on this PATH is the user's choice, and else the newest.
 */
function successorOf(path: string): string | undefined {
  const [, versions = '', rest = ''] = /^(.*[/\\])v?\d+\.\d+\.\d+(?:_\d+)?([/\\].*)$/.exec(path) ?? [];
  const newestFirst = REAL_DISK.list(versions)
    .filter((name) => /^v?\d/.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const installed = newestFirst.map((name) => versions + name + rest).filter((one) => existsSync(one));
  const current = REAL_DISK.realPath(which.sync(basename(path), { nothrow: true }) ?? '');
  return installed.find((one) => REAL_DISK.realPath(one) === current) ?? installed[0];
}

export function findNearby(program: string, cwd: string): string | undefined {
  const nodeVersions = subfolders(join(homedir(), '.nvm/versions/node')).map((folder) => join(folder, 'bin'));
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...PROJECT_FOLDERS.map((folder) => join(cwd, folder)),
    ...HOME_FOLDERS.map((folder) => join(homedir(), folder)),
    ...nodeVersions.reverse(),
    dirname(process.execPath),
    ...SYSTEM_FOLDERS,
    ...subfolders(cwd),
  ];
  const find = (name: string | undefined): string | undefined =>
    (name && which.sync(name, { path: folders.join(delimiter), nothrow: true })) || undefined;
  const beside = join(cwd, program);
  return find(program) ?? find(OTHER_NAMES.get(program)) ?? (existsSync(beside) ? beside : undefined);
}

function subfolders(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    return entries.slice(0, MAX_SUBFOLDERS).map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}

function firstLine(file: string): string {
  try {
    const descriptor = openSync(file, 'r');
    const bytes = Buffer.alloc(256);
    const length = readSync(descriptor, bytes);
    closeSync(descriptor);
    return bytes.toString('utf8', 0, length).split('\n')[0] ?? '';
  } catch {
    return '';
  }
}

import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, extname, join, parse, resolve } from 'node:path';
import { MIB } from '../text/format.js';

export interface SourceFile {
  path: string;
  text: string;
}

const SOURCE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|cs|fs|rb|php|swift|c|cc|cpp|h|hpp|sh|bash|zsh|ps1|cmd|bat|lua|pl|ex|dart|zig)$/;
const SKIPPED_FOLDER =
  /^(?:\.|node_modules$|site-packages$|venv$|__pycache__$|target$|vendor$|obj$|tests?$|__tests__$)/;
const BUILD_FOLDER = /^(?:dist|build|out|bin)$/;
const MAX_FILE_BYTES = MIB;
const MAX_TOTAL_BYTES = 16 * MIB;
const MAX_ENTRIES = 5000;

/** A server's output names the files that we show, so only source code is ever read. */
export function readSource(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES || !(SOURCE.test(path) || extname(path) === ''))
      return undefined;
    const text = readFileSync(path, 'utf8');
    return SOURCE.test(path) || text.startsWith('#!') ? text : undefined;
  } catch {
    return undefined;
  }
}

/** The project's source, the likeliest first: files that the command names, then the folders around them. */
export function projectSources(command: string[], cwd: string): SourceFile[] {
  const named = command.map((word) => resolve(cwd, word)).filter((path) => readSource(path) !== undefined);
  const roots = named
    .map(dirname)
    .map((folder) => (BUILD_FOLDER.test(parse(folder).base) && folder !== cwd ? dirname(folder) : folder));
  const isProject = (folder: string): boolean =>
    folder !== homedir() && folder !== parse(folder).root && !folder.startsWith('/usr');
  const files: SourceFile[] = [];
  let bytes = 0;
  for (const path of new Set([...named, ...walk([...roots, cwd].filter(isProject))])) {
    const text = readSource(path);
    if (text === undefined) continue;
    files.push({ path, text });
    bytes += text.length;
    if (bytes > MAX_TOTAL_BYTES) break;
  }
  return files;
}

function walk(roots: string[]): string[] {
  const folders = new Set(roots);
  const files: string[] = [];
  let entriesSeen = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      if (++entriesSeen > MAX_ENTRIES) return files;
      if (entry.isDirectory() && !SKIPPED_FOLDER.test(entry.name)) folders.add(join(folder, entry.name));
      else if (entry.isFile() && SOURCE.test(entry.name)) files.push(join(folder, entry.name));
    }
  }
  return files;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export function isTrackedByGit(path: string): boolean {
  // A repository's own settings could name a program for git to run.
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '--error-unmatch', '--', basename(path)];
  return spawnSync('git', args, { cwd: dirname(path), stdio: 'ignore' }).status === 0;
}

/** The top of the Git repository that holds a folder, or else the folder itself. */
export function repositoryOf(folder: string): string {
  return foldersUp(folder).find(isRepository) ?? folder;
}

export function isRepository(folder: string): boolean {
  return existsSync(join(folder, '.git'));
}

/** A folder and those above it, the nearest first. */
export function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}

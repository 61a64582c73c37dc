import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { REAL_DISK, statIfPossible } from '../../platform/disk.js';
import { foldersUp } from '../common.js';

/** A symlink may lead to a tracked file. A hard link's other names are unknown, so it counts as tracked. */
export function isTrackedByGit(path: string): boolean {
  return (
    (statIfPossible(path)?.nlink ?? 1) > 1 || [...new Set([path, REAL_DISK.realPath(path) ?? path])].some(isInIndex)
  );
}

export function isIgnoredByGit(path: string): boolean {
  return gitAgrees(['check-ignore', '--quiet'], path);
}

function isInIndex(path: string): boolean {
  return gitAgrees(['ls-files', '--error-unmatch'], path);
}

function gitAgrees(question: string[], path: string): boolean {
  // A repository's own settings could name a program for git to run.
  const args = ['-c', 'core.fsmonitor=false', ...question, '--', basename(path)];
  return spawnSync('git', args, { cwd: dirname(path), stdio: 'ignore' }).status === 0;
}

/** The top of the Git repository that holds a folder, or else the folder itself. */
export function repositoryOf(folder: string): string {
  return foldersUp(folder).find(isRepository) ?? folder;
}

export function isRepository(folder: string): boolean {
  return existsSync(join(folder, '.git'));
}

/** For a linked worktree, whose `.git` is a file, the main checkout. */
export function checkoutOf(repository: string): string {
  const gitFolder = /^gitdir: (.+)[/\\]\.git[/\\]worktrees[/\\]/.exec(
    REAL_DISK.read(join(repository, '.git')) ?? '',
  )?.[1];
  return gitFolder ? resolve(repository, gitFolder) : repository;
}

import { once } from 'node:events';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from 'chokidar';
import { isSkippedFolder, isSource, Project } from '../diagnose/locate/project.js';
import { isWithin } from '../hosts/common.js';
import { CHECK, POLL } from '../model/timing.js';
import { REAL_DISK } from '../platform/disk.js';
import type { CheckTarget } from './target.js';

/** A file that changes during this many checks in a row is one that the server writes itself. */
const CHECKS_IN_A_ROW = { source: 3, other: 2 };

/** Notices saves of some servers' source, env files, config files and the data files that they read. */
export class SaveWatcher {
  private readonly watcher;
  private readonly saved = new Set<string>();
  private readonly data = new Set<string>();
  private readonly folders: string[];
  private streaks = new Map<string, number>();

  constructor(
    targets: CheckTarget[],
    private readonly configs: string[],
  ) {
    this.folders = targets.flatMap(({ launch }) => {
      const project = new Project(launch.command, launch.cwd, REAL_DISK);
      return [...project.roots(), ...(project.script ? [project.script] : [])];
    });
    const isWatched = (path: string): boolean =>
      isSource(path) ||
      basename(path).startsWith('.env') ||
      this.data.has(path) ||
      [...configs, ...this.folders].includes(path);
    this.watcher = watch([...this.folders, ...configs], {
      ignoreInitial: true,
      followSymlinks: false,
      depth: 8,
      ignored: (path, stats) =>
        stats !== undefined && !isWatched(path) && (stats.isFile() || isSkippedFolder(basename(path))),
    });
    const isSave = (event: string, path: string): boolean =>
      !event.endsWith('Dir') && !(event === 'add' && this.data.has(path));
    this.watcher.on('all', (event, path) => isSave(event, path) && this.saved.add(path)).on('error', () => {});
  }

  async ready(): Promise<void> {
    if (Object.keys(this.watcher.getWatched()).length === 0)
      await Promise.race([once(this.watcher, 'ready'), sleep(CHECK.dump)]);
  }

  /** Forgets what the server wrote during a check, and follows the files of its project that it read. */
  async afterCheck(read: string[]): Promise<void> {
    await sleep(CHECK.save);
    this.streaks = new Map([...this.saved].map((path) => [path, (this.streaks.get(path) ?? 0) + 1]));
    for (const [path, streak] of this.streaks)
      if (streak >= CHECKS_IN_A_ROW[isSource(path) ? 'source' : 'other']) this.saved.delete(path);
    const added = read.filter((path) => !this.data.has(path) && this.folders.some((folder) => isWithin(path, folder)));
    for (const path of added) this.data.add(path);
    this.watcher.add(added);
  }

  /** Waits for a save, counting any during the last check. Returns whether only config files were saved. */
  async next(signal: AbortSignal): Promise<{ isConfigOnly: boolean }> {
    while (this.saved.size === 0 && !signal.aborted) await sleep(POLL.screen);
    await sleep(CHECK.save);
    const isConfigOnly = [...this.saved].every((path) => this.configs.includes(path));
    this.saved.clear();
    return { isConfigOnly };
  }

  close(): Promise<void> {
    return this.watcher.close();
  }
}

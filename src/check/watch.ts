import { once } from 'node:events';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from 'chokidar';
import { isSkippedFolder, isSource, Project } from '../diagnose/locate/project.js';
import { CHECK, POLL } from '../model/timing.js';
import { REAL_DISK } from '../platform/disk.js';
import type { CheckTarget } from './target.js';

/** Notices saves of some servers' source, env files and config files. What a server writes itself is none of these. */
export class SaveWatcher {
  private readonly watcher;
  private readonly saved = new Set<string>();

  constructor(
    targets: CheckTarget[],
    private readonly configs: string[],
  ) {
    const folders = targets.flatMap(({ launch }) => {
      const project = new Project(launch.command, launch.cwd, REAL_DISK);
      return [...project.roots(), ...(project.script ? [project.script] : [])];
    });
    const isWatched = (path: string): boolean =>
      isSource(path) || basename(path).startsWith('.env') || configs.includes(path) || folders.includes(path);
    this.watcher = watch([...folders, ...configs], {
      ignoreInitial: true,
      followSymlinks: false,
      depth: 8,
      ignored: (path, stats) =>
        stats !== undefined && !isWatched(path) && (stats.isFile() || isSkippedFolder(basename(path))),
    });
    this.watcher.on('all', (event, path) => event.endsWith('Dir') || this.saved.add(path)).on('error', () => {});
  }

  async ready(): Promise<void> {
    if (Object.keys(this.watcher.getWatched()).length === 0)
      await Promise.race([once(this.watcher, 'ready'), sleep(CHECK.dump)]);
  }

  /** Waits for a save, also one that came during the last check. Says whether only config files were saved. */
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

import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, normalize, resolve, sep } from 'node:path';
import { REAL_DISK } from '../../platform/disk.js';
import { claudeCode } from '../claude-code.js';
import type { Host, Place, Plugin } from '../client.js';
import { foldersUp } from '../common.js';
import { copilot } from '../copilot.js';
import { HOSTS } from '../index.js';
import { isRepository, repositoryOf } from './repository.js';
import { settingsIn } from './settings.js';

// Which files hold servers, and whose they are, from their paths alone.

export interface Search {
  config?: string;
  host?: Host;
  withUserFiles: boolean;
  /** A config that was pasted, in place of the content of the file `config`. */
  text?: string;
}

export interface PossibleFile {
  path: string;
  host?: Host;
  project: string;
  isUserWide?: boolean;
  belongsIn?: string;
  movedTo?: string;
  plugin?: Plugin;
  isManaged?: boolean;
}

export function existingFiles({ host: only, withUserFiles }: Search, place: Place): PossibleFile[] {
  const { cwd, home } = place;
  const candidates = (only ? [only] : hostsInUse(place)).flatMap((host): PossibleFile[] => {
    const userFiles = host.userFiles(place).flatMap((path) => matching(resolve(path)));
    const unread = (folder: string, names: string[] = [], belongsIn = ''): PossibleFile[] =>
      names.map((name) => ({ path: join(folder, name), host, project: cwd, belongsIn, isUserWide: folder === home }));
    const projectFiles = foldersSearched(host, cwd).flatMap((project) => {
      const paths = projectFilesIn(project, host);
      const first = host.quirks?.includes('reads-one-file') ? paths[0] : undefined;
      return paths.map((path) => ({ path, host, project, belongsIn: path === first ? undefined : first }));
    });
    return [
      // In the home folder, what looks like a project's file is the user-wide one.
      ...projectFiles.filter(({ path }) => !userFiles.includes(path)),
      ...(withUserFiles ? userFiles : []).map((path) => ({
        path,
        host,
        project: cwd,
        isUserWide: true,
        belongsIn: readInstead(host, path, place),
      })),
      ...(withUserFiles ? (host.managedFiles?.(place) ?? []) : []).map((path) => ({
        path,
        host,
        project: cwd,
        isUserWide: true,
        isManaged: true,
      })),
      ...(withUserFiles ? pluginFiles(host, place) : []),
      // Notepad and TextEdit add this ending, and their dialogs hide it.
      ...(withUserFiles ? [...userFiles, ...host.projectFiles.map((name) => join(cwd, name))] : []).map((path) => ({
        path: `${path}.txt`,
        host,
        project: cwd,
        isUserWide: userFiles.includes(path),
        belongsIn: path,
      })),
      ...olderFiles(host, place).filter(({ isUserWide }) => withUserFiles || !isUserWide),
      ...(withUserFiles
        ? [
            ...unread(home, host.unreadFiles?.user, userFiles[0]),
            ...[cwd, repositoryOf(cwd)].flatMap((folder) =>
              unread(folder, host.unreadFiles?.project, join(folder, host.projectFiles[0] ?? '')),
            ),
          ]
        : []),
    ];
  });
  const seen = new Set<string>();
  const isNew = ({ path }: PossibleFile): boolean => existsSync(path) && seen.size < seen.add(realpathSync(path)).size;
  const found = candidates.filter(isNew);
  // Other programs use this name, so it is only taken for a mistake where the project has nothing else.
  const dotless = { path: join(cwd, 'mcp.json'), host: claudeCode, project: cwd, belongsIn: join(cwd, '.mcp.json') };
  const mayBeMistake =
    withUserFiles &&
    (only ?? claudeCode) === claudeCode &&
    !basename(cwd).startsWith('.') &&
    found.every(({ isUserWide, movedTo }) => isUserWide || movedTo);
  return mayBeMistake && isNew(dotless) ? [...found, dotless] : found;
}

function readInstead(host: Host, path: string, place: Place): string | undefined {
  const other = host.readsInstead?.(path, place);
  return other && existsSync(other) ? other : undefined;
}

function pluginFiles(host: Host, place: Place): PossibleFile[] {
  const plugins = host.plugins?.(settingsIn(place.cwd, place)) ?? [];
  return plugins.flatMap((plugin) =>
    plugin.files.map((path) => ({ path, host, project: place.cwd, isUserWide: true, plugin })),
  );
}

function olderFiles(host: Host, place: Place, project = place.cwd): PossibleFile[] {
  if (!host.olderFiles) return [];
  return [
    { path: join(project, host.olderFiles.project), host, project, movedTo: join(project, host.projectFiles[0] ?? '') },
    {
      path: host.olderFiles.user(place),
      host,
      project: place.cwd,
      movedTo: host.userFiles(place)[0],
      isUserWide: true,
    },
  ];
}

/** Claude Code is left out where only Copilot CLI is set up: both read `.mcp.json`, but Claude Code is stricter. */
function hostsInUse(place: Place): Host[] {
  const hasClaude = [...claudeCode.userFiles(place), join(place.home, '.claude')].some(existsSync);
  const hasCopilot = copilot.userFiles(place).map(dirname).some(existsSync);
  return hasCopilot && !hasClaude ? HOSTS.filter((host) => host !== claudeCode) : HOSTS;
}

export function projectFilesIn(folder: string, { projectFiles }: Host): string[] {
  return projectFiles.flatMap((name) => matching(join(folder, name))).filter((path) => existsSync(path));
}

function foldersSearched({ searchesUp }: Host, cwd: string): string[] {
  const folders = foldersUp(cwd);
  const top = folders.findIndex(isRepository);
  if (searchesUp === 'all' || (searchesUp === 'in-repository-or-all' && top === -1)) return folders;
  return searchesUp && top !== -1 ? folders.slice(0, top + 1) : [cwd];
}

/** In a path, * stands for each folder or, at its end, for each config file. */
function matching(path: string): string[] {
  const [folder = '', rest] = path.split(`${sep}*`);
  if (rest === undefined) return [path];
  const names = REAL_DISK.list(folder).filter((name) => rest !== '' || /\.(?:jsonc?|ya?ml)$/.test(name));
  return names.map((name) => join(folder, name, rest));
}

export function namedFile({ config = '', host: given }: Search, place: Place): PossibleFile {
  const path = resolve(place.cwd, config);
  const hosts = given ? [given, ...HOSTS] : HOSTS;
  const installed = hosts.flatMap((host) => pluginFiles(host, place)).find((one) => one.path === path);
  if (installed) return installed;
  for (const host of hosts) {
    const plugin = host.pluginAt?.(path, settingsIn(place.cwd, place));
    if (plugin) return { path, host: given ?? host, project: plugin.root, isUserWide: true, plugin };
  }
  for (const host of hosts) {
    const isUserFile = host.userFiles(place).some((file) => matching(resolve(file)).includes(path));
    if (isUserFile)
      return {
        path,
        host: given ?? host,
        project: place.cwd,
        isUserWide: true,
        belongsIn: readInstead(host, path, place),
      };
    const older = olderFiles(host, place, dirname(dirname(path))).find((one) => one.path === path);
    if (older && (given ?? host) === host) return older;
    const unread = host.unreadFiles?.project.find((file) => path.endsWith(sep + normalize(file)));
    if (unread && !given)
      return {
        path,
        host,
        project: place.cwd,
        belongsIn: join(path.slice(0, -unread.length), host.projectFiles[0] ?? ''),
      };
    // Another host's folder may hold a file of the same name.
    const names = host.projectFiles.map((file) => normalize(file.replace('*', basename(path))));
    const name = names.find(
      (file) =>
        path.endsWith(sep + file) &&
        !HOSTS.some((other) =>
          other.projectFiles.some((longer) => longer.length > file.length && path.endsWith(sep + normalize(longer))),
        ),
    );
    if (name) return { path, host: given ?? host, project: resolve(path.slice(0, -name.length)) };
  }
  return { path, host: given, project: place.cwd };
}

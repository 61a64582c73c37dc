import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, normalize, resolve, sep } from 'node:path';
import { REAL_DISK } from '../../platform/disk.js';
import { claudeCode } from '../claude-code.js';
import type { Host, Place } from '../client.js';
import { copilot } from '../copilot.js';
import { HOSTS } from '../index.js';
import { foldersUp, isRepository, repositoryOf } from './repository.js';

// Which files hold servers, and whose they are, from their paths alone.

export interface Search {
  config?: string;
  host?: Host;
  withUserFiles: boolean;
}

export interface PossibleFile {
  path: string;
  host?: Host;
  project: string;
  isUserWide?: boolean;
  belongsIn?: string;
  movedTo?: string;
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
      ...(withUserFiles ? userFiles : []).map((path) => ({ path, host, project: cwd, isUserWide: true })),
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
  // Other programs use this name, so it is only taken for a slip where the project has nothing else.
  const dotless = { path: join(cwd, 'mcp.json'), host: claudeCode, project: cwd, belongsIn: join(cwd, '.mcp.json') };
  const mayBeSlip =
    withUserFiles &&
    (only ?? claudeCode) === claudeCode &&
    !basename(cwd).startsWith('.') &&
    found.every(({ isUserWide, movedTo }) => isUserWide || movedTo);
  return mayBeSlip && isNew(dotless) ? [...found, dotless] : found;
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

/** Both read `.mcp.json`, and Claude Code refuses entries that Copilot CLI takes. */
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

/** A path that ends in * stands for each config file in that folder. */
function matching(path: string): string[] {
  if (basename(path) !== '*') return [path];
  return REAL_DISK.list(dirname(path))
    .filter((name) => /\.(?:jsonc?|ya?ml)$/.test(name))
    .map((name) => join(dirname(path), name));
}

export function namedFile({ config = '', host: given }: Search, place: Place): PossibleFile {
  const path = resolve(place.cwd, config);
  for (const host of given ? [given, ...HOSTS] : HOSTS) {
    const isUserFile = host.userFiles(place).some((file) => matching(resolve(file)).includes(path));
    if (isUserFile) return { path, host: given ?? host, project: place.cwd, isUserWide: true };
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

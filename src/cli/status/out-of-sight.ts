import type { Host, Place } from '../../hosts/client.js';
import { foldersUp } from '../../hosts/common.js';
import { type ConfigFile, entriesOfOtherProjects } from '../../hosts/config/entries.js';
import { repositoryOf } from '../../hosts/config/repository.js';
import { projectFilesIn } from '../../hosts/config/search.js';
import { listed } from '../../text/format.js';

const NAMED = 5;

/** Project files higher in this repository, which their host reads only when it starts there. */
export function filesAbove(hosts: Host[], files: ConfigFile[], { cwd, home }: Place): string[] {
  const folders = foldersUp(cwd);
  const above = folders.slice(1, folders.indexOf(repositoryOf(cwd)) + 1).filter((folder) => folder !== home);
  const isRead = (path: string): boolean => files.some(({ document }) => document.path === path);
  return hosts.flatMap((host) =>
    above.flatMap((folder) =>
      projectFilesIn(folder, host)
        .filter((path) => !isRead(path))
        .map((path) => `${host.label} does not look in parent folders. For ${path}, run status in ${folder}`),
    ),
  );
}

/** A server that was added in another folder is the usual reason for finding none in this one. */
export function otherProjects(files: ConfigFile[]): string[] {
  const entries = files.flatMap(entriesOfOtherProjects);
  const names = entries.slice(0, NAMED).map(({ name, project }) => `${name} in ${project}`);
  const more = entries.length > NAMED ? [`${entries.length - NAMED} more`] : [];
  return entries[0]
    ? [`${entries[0].file.host.label} has servers that it loads only in other folders: ${listed([...names, ...more])}`]
    : [];
}

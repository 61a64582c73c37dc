import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Version managers and package managers make such links for one shell or one script. */
const SHORT_LIVED = /multishell|[/\\](?:node_modules|xfs-\w+|yarn--[\d.-]+)[/\\]|^\/run\/user\//;

/** The absolute path of a file that ships in this package. */
export function packageFile(relativePath: string): string {
  // The built code lies one folder below the package's root, and this source file two.
  const root = import.meta.url.endsWith('.ts') ? '../..' : '..';
  return fileURLToPath(new URL(`${root}/${relativePath}`, import.meta.url));
}

export function ownVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

/** The words that start this copy of mcp-doctor, whatever the PATH is. */
export function ownCommand(): [node: string, script: string] {
  return [lastingNode(), packageFile('dist/cli.js')];
}

/** An upgrade removes the versioned folder that Node runs from, and moves the link to it on the PATH. */
function lastingNode(): string {
  const links = (process.env.PATH ?? '')
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, basename(process.execPath)));
  const leadsHere = (link: string): boolean => existsSync(link) && realpathSync(link) === process.execPath;
  return (
    links.find((link) => link !== process.execPath && !SHORT_LIVED.test(link) && leadsHere(link)) ?? process.execPath
  );
}

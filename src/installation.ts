import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The absolute path of a file that ships in this package. */
export function packageFile(relativePath: string): string {
  return fileURLToPath(new URL(`../${relativePath}`, import.meta.url));
}

export function ownVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

/** The words that start this copy of mcp-doctor, whatever the PATH is. */
export function ownCommand(): [node: string, script: string] {
  return [process.execPath, packageFile('dist/cli.js')];
}

import { cpSync, existsSync, mkdtempSync, readdirSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import { isWithin } from '../hosts/common.js';
import type { Launch } from '../platform/child.js';
import { removeIfPossible } from '../platform/clean-up.js';
import { MIB } from '../text/format.js';
import { messageOf, UsageError } from '../text/usage-error.js';

const MAX_KEPT_BYTES = 256 * MIB;

/** A copy of what a server runs from, since a build that cleans and then fails would leave nothing to run. */
export class BuildOutput {
  private readonly copy = mkdtempSync(join(tmpdir(), 'mcp-doctor-build-'));
  private readonly paths: string[];

  constructor({ command, cwd }: Launch, root: string) {
    const inside = command
      .map((word) => resolve(cwd, word))
      .filter((path) => isWithin(path, root) && statSync(path, { throwIfNoEntry: false })?.isFile());
    this.paths = [...new Set(inside.map((file) => outputOf(file, root)))];
    try {
      for (const [at, path] of this.paths.entries())
        cpSync(path, join(this.copy, String(at)), { recursive: true, verbatimSymlinks: true });
    } catch (error) {
      this.discard();
      throw new UsageError(`cannot keep a copy of the build's output: ${messageOf(error)}`);
    }
  }

  /** Restores only the files that are missing, so no later work is overwritten. */
  restoreMissing(): void {
    for (const [at, path] of this.paths.entries())
      cpSync(join(this.copy, String(at)), path, {
        recursive: true,
        force: false,
        filter: (from, to) => !existsSync(to) || statSync(from).isDirectory(),
      });
  }

  discard(): void {
    removeIfPossible(this.copy);
  }
}

/** The folder at the top of the project that holds a file, or the file alone where that folder is too large. */
function outputOf(file: string, root: string): string {
  const top = join(root, relative(root, file).split(sep)[0] ?? '');
  let bytes = 0;
  const fits = (name: string): boolean => {
    bytes += statSync(join(top, name), { throwIfNoEntry: false })?.size ?? 0;
    return bytes <= MAX_KEPT_BYTES;
  };
  return top !== file && readdirSync(top, { recursive: true, encoding: 'utf8' }).every(fits) ? top : file;
}

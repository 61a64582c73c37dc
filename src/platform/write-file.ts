import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * The one way to write a file that must not be lost. The whole content is on the disk before anything is replaced. If
 * it throws, the file is as it was. Symlinks, hard links and the owner survive, and so does the mode unless one is
 * given.
 */
export function writeWholeFile(path: string, content: Buffer, mode?: number): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const target = old ? realpathSync(path) : path;
  const draft = join(dirname(target), `.mcp-doctor-${randomUUID()}.tmp`);
  const oldMode = old && old.mode & 0o7777;
  const wantedMode = mode ?? oldMode ?? 0o600;
  try {
    const canReplace = withFile(draft, 'wx', (descriptor) => {
      writeAt(descriptor, content, 0);
      const hasOwner = !old || takeOwner(descriptor, old);
      fchmodSync(descriptor, wantedMode);
      return hasOwner && (old?.nlink ?? 1) === 1;
    });
    if (canReplace) renameSync(draft, target);
    else overwrite(target, content, wantedMode === oldMode ? undefined : wantedMode);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Writes in place, where a rename would lose hard links or the owner. If we are killed midway, the draft remains. */
function overwrite(path: string, content: Buffer, mode: number | undefined): void {
  const original = readFileSync(path);
  withFile(path, 'r+', (descriptor) => {
    try {
      // The file grows first, so that a full disk shows before any of its bytes have changed.
      writeAt(descriptor, content.subarray(original.length), original.length);
      writeAt(descriptor, content, 0);
      if (mode !== undefined) fchmodSync(descriptor, mode);
      ftruncateSync(descriptor, content.length);
    } catch (error) {
      ftruncateSync(descriptor, original.length);
      if (!readFileSync(path).equals(original)) writeAt(descriptor, original, 0);
      throw error;
    }
  });
}

/** A disk that is filling takes part of a write without an error. The next write gets the error. */
function writeAt(descriptor: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; )
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
}

function takeOwner(descriptor: number, { uid, gid }: Stats): boolean {
  try {
    fchownSync(descriptor, uid, gid);
    return true;
  } catch {
    return false;
  }
}

function withFile<Result>(path: string, flags: string, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags, 0o600);
  try {
    const result = use(descriptor);
    fsyncSync(descriptor);
    return result;
  } finally {
    closeSync(descriptor);
  }
}

import { createHash } from 'node:crypto';
import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { REAL_DISK } from '../platform/disk.js';
import { writeWholeFile } from '../platform/write-file.js';
import { defaultLogFolder, isRunning } from '../record/files/log-folder.js';
import { messageOf, UsageError } from '../text/usage-error.js';
import { parseJson } from '../wire/message.js';

/** A file as it was read. The bytes are held as Latin-1, which loses none. */
export interface FileState {
  bytes: string;
  mode: number;
  /** The same lines for a diff, where some hold values that are not ours to show. */
  shown?: string;
}

export interface FileChange {
  path: string;
  before: FileState;
  after: FileState;
}

/** A file's original, with the hashes of what `fix` has made of it. A typed secret is thus never in the journal. */
interface Original {
  path: string;
  before: FileState;
  written: string[];
}

interface Stored {
  pid: number;
  /** The folder of the project whose fix wrote it. */
  project: string;
  originals: Original[];
}

/** The changes that a killed `fix` left behind. */
export interface AbandonedFix {
  file: string;
  paths: string[];
  /** Restores the files, and returns those that could not be restored. */
  restore(): string[];
}

export function readState(path: string): FileState {
  return { bytes: readFileSync(path, 'latin1'), mode: statSync(path).mode & 0o7777 };
}

/** Makes changes that can be taken back. Each is on the disk before it is made, so a kill or a full disk loses nothing. */
export class Journal {
  /** Changes that could not be taken back. Their originals exist nowhere else, so they stay in the file. */
  private readonly stranded: FileChange[] = [];

  readonly file = join(journalFolder(), `${Date.now()}-${process.pid}.json`);
  readonly changes: FileChange[] = [];

  constructor(private readonly project: string) {}

  /** Each file from its first state to its last. */
  get net(): FileChange[] {
    const byPath = new Map<string, FileChange>();
    for (const change of this.changes)
      byPath.set(change.path, { ...change, before: byPath.get(change.path)?.before ?? change.before });
    return [...byPath.values()];
  }

  /** Makes the change, or returns why the file is not ours to change. A failed write throws. */
  apply(change: FileChange): string | undefined {
    const { path, before, after } = change;
    if (!isInState(path, before)) return `${path} changed while it was being fixed, so it was left alone`;
    if (before.bytes !== after.bytes && !isWritable(path)) return `${path} is read-only, so it was left alone`;
    try {
      mkdirSync(journalFolder(), { recursive: true, mode: 0o700 });
      this.store([...this.changes, change]);
      this.changes.push(change);
      write(path, after);
      return undefined;
    } catch (error) {
      throw new UsageError(`cannot change ${path}: ${messageOf(error)}`);
    }
  }

  /** Undoes all but the first `kept` changes. Returns the files not restored, whose originals stay in the journal. */
  undo(kept = 0): string[] {
    const left = this.changes
      .splice(kept)
      .reverse()
      .filter((change) => !takeBack({ ...change, written: [hashOf(change.after)] }));
    this.stranded.push(...left.toReversed());
    if (kept === 0 && this.stranded.length === 0) this.forget();
    return [...new Set(left.map(({ path }) => path))];
  }

  forget(): void {
    if (this.stranded.length > 0) this.store([]);
    else rmSync(this.file, { force: true });
  }

  private store(changes: FileChange[]): void {
    const originals = new Map<string, Original>();
    for (const { path, before, after } of [...this.stranded, ...changes]) {
      const original = originals.get(path) ?? { path, before: { bytes: before.bytes, mode: before.mode }, written: [] };
      originals.set(path, { ...original, written: [...original.written, hashOf(after)] });
    }
    const stored: Stored = { pid: process.pid, project: this.project, originals: [...originals.values()] };
    writeWholeFile(this.file, Buffer.from(JSON.stringify(stored)), 0o600);
  }
}

/** What earlier fixes left behind in this project. A journal that cannot be read is set aside, and reported once. */
export function abandonedFixes(project: string, onDamaged: (file: string) => void): AbandonedFix[] {
  const names = REAL_DISK.list(journalFolder()).filter((name) => name.endsWith('.json'));
  return names.flatMap((name) => {
    const file = join(journalFolder(), name);
    const stored = parseJson(readFileSync(file, 'utf8')) as Stored | undefined;
    if (!Array.isArray(stored?.originals)) {
      renameSync(file, `${file}.damaged`);
      onDamaged(`${file}.damaged`);
      return [];
    }
    const restore = (): string[] => stored.originals.filter((one) => !takeBack(one)).map(({ path }) => path);
    const isAbandonedHere = stored.project === project && !isRunning(stored.pid);
    return isAbandonedHere ? [{ file, paths: stored.originals.map(({ path }) => path), restore }] : [];
  });
}

function hashOf({ bytes }: FileState): string {
  return createHash('sha256').update(bytes, 'latin1').digest('hex');
}

/** A rename would replace even a file that was made read-only on purpose. */
function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function takeBack({ path, before, written }: Original): boolean {
  try {
    if (written.includes(hashOf(readState(path)))) write(path, before);
    return isInState(path, before);
  } catch {
    return false;
  }
}

export function journalFolder(): string {
  return join(defaultLogFolder(), 'undo');
}

function isInState(path: string, { bytes }: FileState): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === true && readState(path).bytes === bytes;
}

function write(path: string, { bytes, mode }: FileState): void {
  const { mtimeMs } = statSync(path);
  writeWholeFile(path, Buffer.from(bytes, 'latin1'), mode);
  // Python reuses its .pyc if the size and mtime second are unchanged, and `stdout` is as long as `stderr`.
  const time = new Date(Math.max(Date.now(), mtimeMs + 1000));
  utimesSync(path, time, time);
}

import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry } from '../../hosts/config/entries.js';
import type { Diagnosis } from '../../model/finding.js';
import { removeIfPossible } from '../../platform/clean-up.js';
import { REAL_DISK } from '../../platform/disk.js';
import { writeWholeFile } from '../../platform/write-file.js';
import { defaultLogFolder, makeLogFolder } from '../../record/files/log-folder.js';
import type { LastCheck } from '../../render/status.js';
import { clip } from '../../text/format.js';
import { parseJson } from '../../wire/message.js';

// What the last check of each entry found, for `status`. A check is no run in the host, so `report` ignores these.

const FORMAT = 1;
const MAX_KEPT = 1000;

interface Stored extends LastCheck {
  format: number;
  /** A hash of the entry as it was, since an edit makes the result stale. */
  entry: string;
}

export function saveLastCheck(entry: Entry, { verdict, headline, fix, findings, isMendedByEntry }: Diagnosis): void {
  const canFix = findings.some(({ role, fix: { changes } }) => role === 'cause' && changes.length > 0);
  const stored: Stored = {
    format: FORMAT,
    entry: hashOf(entry.fields),
    verdict: isMendedByEntry ? 'healthy' : verdict,
    headline: clip(headline, 500),
    fix: fix ? clip(fix, 1000) : null,
    canFix,
    checkedAt: new Date().toISOString(),
  };
  storeNote(noteFileOf(entry), stored);
}

/** A failed write loses only the note, and is not reported. */
export function storeNote(file: string, content: object): void {
  try {
    makeLogFolder(folder());
    writeWholeFile(file, Buffer.from(JSON.stringify(content)), 0o600);
    const files = readdirSync(folder()).map((name) => join(folder(), name));
    const byAge = files.length > MAX_KEPT ? files.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs) : [];
    for (const old of byAge.slice(MAX_KEPT)) removeIfPossible(old);
  } catch {
    // The command has done its work all the same.
  }
}

export function lastCheckOf(entry: Entry): LastCheck | undefined {
  const { format, entry: hash, ...check } = (parseJson(REAL_DISK.read(noteFileOf(entry)) ?? '') ?? {}) as Stored;
  return format === FORMAT && hash === hashOf(entry.fields) ? check : undefined;
}

function folder(): string {
  return join(defaultLogFolder(), 'checks');
}

export function noteFileOf(entry: Entry, ending = 'json'): string {
  return join(folder(), `${hashOf([entry.file.host.id, entry.file.document.path, entry.path])}.${ending}`);
}

export function hashOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}

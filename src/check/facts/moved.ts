import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { foldersUp, isWithin } from '../../hosts/common.js';

const USUAL_FOLDERS = [
  '',
  'Desktop',
  'Documents',
  'Downloads',
  'Projects',
  'projects',
  'code',
  'src',
  'dev',
  'OneDrive',
  'OneDrive/Documents',
  'OneDrive/Desktop',
  'Dropbox',
  'Library/Mobile Documents/com~apple~CloudDocs',
];

/**
 * Where a missing path is now, if exactly one of the user's usual folders has it. No folder is listed, since on a Mac
 * that would raise a privacy prompt.
 */
export function findMoved(path: string, home: string): string | undefined {
  const missing = foldersUp(path).findLast((folder) => !existsSync(folder));
  if (!missing || !isWithin(path, home)) return undefined;
  const tail = relative(dirname(missing), path);
  const places = USUAL_FOLDERS.map((folder) => join(home, folder, tail)).filter((place) => existsSync(place));
  const [only, another] = new Set(places.map((place) => realpathSync.native(place)));
  return another ? undefined : only;
}

import { relative } from 'node:path';
import { nameWord } from '../../text/shell.js';
import type { Place } from '../client.js';
import { isWithin } from '../common.js';
import { findEntries } from './discover.js';
import type { Entry } from './entries.js';

/**
 * Gives the fewest words with which a command finds an entry: its name, and its file only where the name is not enough.
 */
export function entryNamer(
  place: Place,
  found = findEntries({ withUserFiles: true }, place).entries,
): (entry: Entry) => string[] {
  return ({ name, file }) => {
    const namesakes = found.filter((other) => other.name === name);
    const isEnough =
      namesakes.length > 0 && namesakes.every((other) => other.file.document.path === file.document.path);
    const path = isWithin(file.document.path, place.cwd) ? relative(place.cwd, file.document.path) : file.document.path;
    return [nameWord(name), ...(isEnough ? [] : ['--config', path])];
  };
}

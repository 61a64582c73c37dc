import { REAL_DISK, statIfPossible } from '../../platform/disk.js';
import { readEnvFile } from '../../platform/launch-mask.js';
import { UsageError } from '../../text/usage-error.js';
import type { HostSettings, Place } from '../client.js';
import { readDocument } from './document.js';
import type { ConfigFile } from './entries.js';
import { checkoutOf, repositoryOf } from './repository.js';
import { plainValue } from './tree.js';

/** A host's state file can be large, and every entry asks about it. */
const parsed = new Map<string, { version: string; content: unknown }>();

/** A host's settings in a folder. `files` have been parsed already. */
export function settingsIn(folder: string, place: Place, files: ConfigFile[] = []): HostSettings {
  const repository = repositoryOf(folder);
  return {
    folder,
    repository,
    checkout: checkoutOf(repository),
    place,
    read: (path) => readSettings(path, files),
    readEnv: (path) => (statIfPossible(path)?.isFile() ? readEnvFile(path) : undefined),
    list: REAL_DISK.list,
  };
}

function readSettings(path: string, files: ConfigFile[]): unknown {
  const stats = statIfPossible(path);
  const version = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  if (!stats) return undefined;
  if (parsed.get(path)?.version !== version) parsed.set(path, { version, content: parse(path, files) });
  return parsed.get(path)?.content;
}

function parse(path: string, files: ConfigFile[]): unknown {
  try {
    return plainValue((files.find(({ document }) => document.path === path)?.document ?? readDocument(path)).root);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, relative, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { MIB } from '../text/format.js';
import { isPlaceholderOrPath, looksGenerated } from '../text/secret-values.js';
import type { Environment, Mask } from '../text/secrets.js';
import { createMask, secretsIn } from '../text/secrets.js';
import type { Launch } from './child.js';
import { REAL_DISK } from './disk.js';
import { readInput } from './read-input.js';

const FOLDERS_UP = 3;
const WORDS_FOLLOWED = 50;
const PROTECTED_FOLDER = /^(?:Desktop|Documents|Downloads|Library\/(?:Mobile Documents|CloudStorage))(?:\/|$)/;
const ENV_FILE = /^\.env(?:\.(?!example|sample|template|dist)[\w.-]+)?$|^[\w.-]+\.env$/;

/**
 * Masks all the secrets that a server can be seen to have. `inherited` are variables that its entry may have drawn on.
 */
export function launchMask(launch: Launch, inherited: Environment = {}, more: string[] = []): Mask {
  // The entry may have replaced an inherited secret, whose value must still be masked.
  return createMask(launch.env, launch.command, [
    ...secretsIn(inherited),
    ...envFileSecrets(launch),
    ...Object.values(launch.remote?.headers ?? {}),
    ...more,
  ]);
}

/** Servers load these files themselves: from their folder, from beside or above their script, or by an argument. */
export function envFileSecrets({ command, cwd, env }: Launch): string[] {
  const words = [
    ...command.flatMap((word) => [word, ...word.split(/[\s=]/)]).slice(0, WORDS_FOLLOWED),
    ...Object.values(env).filter((value) => value?.includes('.env')),
  ];
  const named = [...new Set(words)].flatMap((word = '') =>
    word && existsSync(resolve(cwd, word)) ? [resolve(cwd, word)] : [],
  );
  const folders = new Set(
    [cwd, ...named].flatMap((path) =>
      Array.from({ length: FOLDERS_UP + 1 }, (_, up) => resolve(path, '../'.repeat(up))),
    ),
  );
  const beside = [...folders].flatMap((folder) =>
    namesIn(folder).flatMap((name) => (ENV_FILE.test(name) ? [join(folder, name)] : [])),
  );
  const given = command.flatMap((word, at) => (/env.?file$/i.test(command[at - 1] ?? '') ? [resolve(cwd, word)] : []));
  return [...new Set([...beside, ...given, ...named.filter((path) => ENV_FILE.test(basename(path)))])].flatMap(
    (file) => {
      const variables = readEnvFile(file);
      // In an env file, a random-looking value is taken for a secret, whatever its name.
      const generated = Object.values(variables).filter(
        (value = '') => /^[\w+/=-]+$/.test(value) && looksGenerated(value) && !isPlaceholderOrPath(value),
      );
      return [...secretsIn(variables), ...(generated as string[])];
    },
  );
}

export function readEnvFile(file: string): Environment {
  try {
    return parseEnv(new TextDecoder().decode(readInput(file, 'env file', MIB))) as Environment;
  } catch {
    return {};
  }
}

/** On a Mac, listing a protected folder raises a privacy prompt, so there only the usual names are tried. */
function namesIn(folder: string): string[] {
  const isProtected = process.platform === 'darwin' && PROTECTED_FOLDER.test(relative(homedir(), folder));
  return isProtected ? ['.env', '.env.local'] : REAL_DISK.list(folder);
}

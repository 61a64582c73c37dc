import { dirname, isAbsolute, resolve } from 'node:path';
import { isWithin } from '../../../hosts/common.js';
import type { Installation, Setting } from '../../../model/events.js';
import { fieldName, settingLabel } from '../../../model/fields.js';
import type { Change, Fix } from '../../../model/finding.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { fixWith } from '../rule.js';
import type { Failure } from './cause.js';
import { mentions, nearbyText } from './cause.js';

// What the causes share in blaming, and asking for, a value of the entry.

/** A fix that asks the user for values, since only the user knows them. */
export function askFor(text: string, settings: Pick<Setting, 'field'>[]): Fix {
  return fixWith(text, ...settings.map(({ field }): Change => ({ kind: 'value', field })));
}

/** What the package itself says of these variables. Its words are quoted, and never run. */
export function packageSays(names: (string | undefined)[], { described = [] }: Installation): string {
  const quotes = described.filter(({ name, text }) => text !== '' && names.includes(name)).slice(0, 2);
  return quotes.map(({ name, text, file }) => ` The package's ${file} says of ${name}: "${text}"`).join('');
}

/** The path of the entry that leads nowhere, if the error quotes it, or the server gave up after trying it. */
export function blamedPath(failure: Failure): Setting | undefined {
  const { error, attempts, settings, installation, run, exit } = failure;
  const isAbsent = ({ field, isMissingPath }: Setting): boolean =>
    isMissingPath ?? ('at' in field && installation.badPaths?.some(({ at }) => at === field.at) === true);
  const said = [error.message, nearbyText(failure)].join('\n');
  const isAboutFiles =
    exit !== undefined &&
    (error.line === '' || /file|folder|director|path|open|exist|access|ENOENT/i.test(error.message));
  const wasTried = (path: string): boolean =>
    attempts.missingFiles.some((file) => isWithin(file, resolve(run.start.cwd, path)));
  // A server may quote a path as it has resolved it, or only a folder above it that it could not make.
  const isQuoted = (path: string): boolean =>
    mentions(said, path.replace(/^(?:~|\.\.?)(?=[/\\])/, '')) ||
    (dirname(path).length > 3 && said.includes(`'${dirname(path)}'`));
  const isNamed = ({ field }: Setting): boolean => 'name' in field && mentions(error.message, field.name);
  return isBug(error)
    ? undefined
    : settings.find(
        (one) =>
          (isAbsent(one) && (isQuoted(one.value) || isNamed(one) || (isAboutFiles && wasTried(one.value)))) ||
          (isAboutFiles && triedFileIn(one.value, failure) !== undefined),
      );
}

/** The missing file that an address such as `sqlite:////data/app.db` ends in, if the server tried to open it. */
function triedFileIn(address: string, { attempts }: Failure): string | undefined {
  return address.includes('://') ? attempts.missingFiles.find((file) => address.endsWith(file)) : undefined;
}

export function describeMissingPath(setting: Setting): string {
  const name = fieldName(setting.field);
  return `there is nothing at ${setting.value}, which ${name && name.length > 2 ? name : 'an argument'} names`;
}

export function fixMissingPath(setting: Setting, failure: Failure): Fix {
  const { run, installation } = failure;
  const { field } = setting;
  const value = triedFileIn(setting.value, failure) ?? setting.value;
  const isInHome = value.startsWith('~');
  const path = isInHome ? value : resolve(run.start.cwd, value);
  const where = settingLabel(setting).endsWith(value)
    ? ''
    : ` ${'name' in field ? 'in' : 'after'} ${settingLabel(setting)}`;
  const hint =
    isAbsolute(value) || isInHome
      ? ''
      : ` A relative path is looked up from ${run.start.cwd}, so give an absolute path.`;

  const quote = packageSays([fieldName(field)], installation);
  if (setting.movedTo) return offerMoved(setting);
  const folder = isAbsolute(value) ? folderToWriteIn(path, failure) : undefined;
  const otherwise = folder ? ` For a new, empty one, create ${folder}.` : '';
  const asking = askFor(
    `Replace ${value}${where} in the entry with the place where that file or folder is.${hint}${otherwise}${quote}`,
    [setting],
  );
  return folder ? { ...asking, changes: [{ kind: 'make-folder', folder }, ...asking.changes] } : asking;
}

export function offerMoved({ field, value, movedTo }: Setting): Fix {
  const text = `It has likely moved to ${movedTo}. If that is the one, put it in place of ${value} in the entry.`;
  return fixWith(text, { kind: 'value', field, suggestion: movedTo });
}

/** The missing folder in which the server tried to create a file of its own. */
function folderToWriteIn(path: string, { attempts }: Failure): string | undefined {
  const written = attempts.unwritten.find((file) => isWithin(file, path));
  // A database's driver opens its file from native code, which no hook sees.
  const file = written ?? (/\.(?:db|sqlite3?|duckdb)$/.test(path) ? path : undefined);
  return file && dirname(file);
}

/** Whether a message speaks of what a field holds, as "Invalid API key" does of --api-key. */
export function speaksOf(message: string, name: string): boolean {
  const noun = /[a-z]{2,}$/i.exec(name)?.[0].toLowerCase() ?? '';
  return (
    VALUE_NAME.test(name) &&
    message
      .toLowerCase()
      .split(/[^a-z]+/)
      .some((word) => word === noun || word === `api${noun}`)
  );
}

/** Names of values that a server needs, as opposed to its switches. */
export const VALUE_NAME =
  /(?:^|[-_])(?:(?:api)?key|token|secret|pass(?:word)?|pat|ur[il]|dsn|endpoint|host|port|user(?:name)?|email|id|region|domain|project|account|org(?:anization)?|workspace)$/i;

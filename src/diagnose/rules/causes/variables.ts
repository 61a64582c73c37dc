import { distance } from 'fastest-levenshtein';
import type { Attempt } from '../../../model/events.js';
import type { Change } from '../../../model/finding.js';
import { errnoOf } from '../../../runtimes/errno.js';
import { showsSign } from '../../../runtimes/error-kind.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { launcherOf } from '../../../runtimes/index.js';
import { listed } from '../../../text/format.js';
import { MASKED } from '../../../text/secrets.js';
import { adviceFor, type FindingContext } from '../rule.js';
import { commandAfter } from '../wording.js';
import { cause, type Failure, nearbyText } from './cause.js';
import { askFor, packageSays, speaksOf, VALUE_NAME } from './entry-values.js';

/** Capitals with an underscore, which are neither part of a path or a file's name nor an error's code. */
const VARIABLE = /(?<![\w/\\.-])(?!ERR_|E[A-Z]+\b)[A-Z][A-Z\d]{0,40}(?:_[A-Z\d]{1,40}){1,8}(?![\w/\\-]|\.\w)/g;
/** A name with no underscore counts only where the text calls it a variable. */
const CALLED_VARIABLE =
  /(?:[Vv]ar(?:iable)?s?:? ['"`$]?|^'|environ(?:\[|\.get\()['"]|: )([A-Z][A-Z\d]{2,40})(?=['"`]|$|: unbound| is\b)|\b([A-Z][A-Z\d]{2,40})['"`]? env(?:ironment)? var/gm;
const NEEDS =
  /\b(?:not (?:set|defined|found|provided|configured|specified)|require[sd]?|missing|must be|unset|is empty|set|provide|configure|specify|supply|define|expected|export|no|needs?)\b/i;
export const OF_ENVIRONMENT = /\benv(?:ironment)?[ _-]?var|\benviron\b/i;
const READS = /\b(?:(?:get)?env(?:iron)?(?:::var|\.get|\.fetch)?[([]['"]|env\.)(\w{2,80})\b(?!\()/gi;
const NAMES_GIVEN = 6;
/** A test of a variable, and the exit that it guards, take this many lines. */
const GUARD_LINES = 3;

const missingVariable = cause({
  code: 'missing-variable',
  explains: ['usage-text', 'missing-argument', 'refused-variable', 'refused-credentials'],
  stage: 'settings',
  meaning: 'The server needs an environment variable that it did not get. Many clients pass on only a few.',
  remedy: 'Set it under "env" in the server\'s entry in the client\'s config.',

  shownBy: (failure) => [...readAndBlamed(failure), ...readJustBefore(failure)].length > 0 && failure.attempts.unset[0],
  isInferred: (failure) => readAndBlamed(failure).length === 0 && readJustBefore(failure).length > 0,
  suggestedBy: (failure) =>
    NEEDS.test(failure.error.message) &&
    !/^\s*usage\b/im.test(failure.error.message) &&
    (namesIn(failure.error.message).length > 0 ||
      OF_ENVIRONMENT.test(failure.error.message) ||
      readAndSpokenOf(failure).length > 0),
  requires(failure) {
    const { attempts, error } = failure;
    // A word in capitals that the server never looked up is no variable.
    const couldBeRead =
      !attempts.isWatched ||
      (attempts.readsAllVariables && !error.runtime?.bugs?.test(error.type ?? '') && soundsLikeSetting(failure)) ||
      OF_ENVIRONMENT.test(error.message) ||
      readAndSpokenOf(failure).length > 0;
    // A message often names every variable, set or not.
    return (
      couldBeRead &&
      !showsSign('missing-argument', error, []) &&
      !hasLoneKey(failure) &&
      (unsetIn(failure).length > 0 || namedIn(failure).length === 0)
    );
  },
  reason(failure) {
    const names = readAndBlamed(failure);
    return names.length > 0 && !offersChoice(failure, names)
      ? `it needs ${listed(names)}, which the entry does not set`
      : undefined;
  },
  fix(failure, context) {
    const named = [...new Set([...readAndBlamed(failure), ...unsetIn(failure)])];
    const blamed = named.length > 0 ? named : readJustBefore(failure);
    const names = (blamed.length > 0 ? blamed : readAndSpokenOf(failure)).slice(0, NAMES_GIVEN);
    if (names.length === 0) return fixVariableRead(context);
    const isChoice = offersChoice(failure, names);
    const notes = [
      nearName(names, failure),
      isChoice
        ? 'The message offers a choice, so you may not need them all.'
        : "Many clients do not pass on your shell's variables.",
      adviceFor(context, 'missing-variable'),
    ];
    const text = `Set ${listed(names)} under "env" in the server's entry. ${notes.filter(Boolean).join(' ')}`;
    return askFor(
      text + packageSays(names, failure.installation),
      names.map((name) => ({ field: { name } })),
    );
  },
});

const withheldVariable = cause({
  code: 'withheld-variable',
  explains: ['refused-variable', 'missing-variable'],
  stage: 'settings',
  meaning: 'A variable is set, and the launcher does not pass it on to the server.',
  remedy: 'Add -e NAME to docker run, before the image. It passes on no variable unless it is named.',
  requires: (failure) => unsetIn(failure).length === 0 && passing(failure) !== undefined,
  suggestedBy: ({ error }) => NEEDS.test(error.message),
  // The variable may be a secret from the user's shell, so `fix` leaves passing it to the user.
  fix: (failure, context) =>
    `Name ${listed(namedIn(failure))} before the image, which gets no variable otherwise: ${commandAfter(context, passing(failure))}`,
});

const refusedVariable = cause({
  code: 'refused-variable',
  stage: 'settings',
  meaning: 'A variable is set, and the server does not accept its value.',
  remedy: 'Correct its value under "env" in the entry.',
  suggestedBy: (failure) => refusedIn(failure).length > 0,
  fix(failure) {
    const names = refusedIn(failure);
    const text = `Correct the value of ${listed(names)} under "env" in the entry, as the server's message asks.`;
    return askFor(
      text + packageSays(names, failure.installation),
      names.map((name) => ({ field: { name } })),
    );
  },
});

export const VARIABLE_CAUSES = [missingVariable, withheldVariable, refusedVariable];

/** A constant is in capitals too, so where no look-up was seen, the name or the words have to suggest a setting. */
function soundsLikeSetting(failure: Failure): boolean {
  return (
    namedIn(failure).some((name) => VALUE_NAME.test(name)) ||
    /\b(?:set|required?|missing)\b/i.test(failure.error.message)
  );
}

/** The entry may have the value already, under a name that is misspelt or lacks a word. */
function nearName(names: string[], { settings }: Failure): string | undefined {
  const isNear = (own: string, wanted: string): boolean =>
    // DB_HOST and DB_PORT are only two letters apart.
    distance(own, wanted) <= 1 ||
    (own.includes('_') && own.split('_').every((word) => wanted.split('_').includes(word)));
  const own = settings.flatMap(({ field }) => ('name' in field ? [field.name] : []));
  const near = own.find((name) => names.some((wanted) => isNear(name.toUpperCase(), wanted)));
  return near && `The entry has ${near}, which may only need that name.`;
}

/** The server offers an option for its key, and the entry has that key without the option. */
function hasLoneKey({ settings, error }: Failure): boolean {
  return (
    error.line.includes(' --') &&
    settings.some(({ field, value }) => 'at' in field && !field.option && value === MASKED)
  );
}

function offersChoice({ error }: Failure, names: string[]): boolean {
  return names.length > 1 && /\b(?:or|either)\b/i.test(error.quote.join(' '));
}

/** The unset variables whose value a server that failed may have wanted, the likeliest first. */
export function suspectedVariables(failure: Failure): string[] {
  const { attempts, installation, error } = failure;
  const required = installation.described?.flatMap(({ name, isRequired }) => (isRequired ? [name] : [])) ?? [];
  const read = attempts.unset.map(({ subject }) => subject);
  const named = [...readAndBlamed(failure), ...(isBug(error) ? [] : unsetIn(failure))];
  const names = named.length > 0 ? named : [...required, ...read.reverse()].filter((name) => VALUE_NAME.test(name));
  return [...new Set(names)].filter((name) => !failure.run.start.variables?.includes(name));
}

/** The variables that the server found unset, and that its error names or that the failing line read. */
function readAndBlamed(failure: Failure): string[] {
  const { error, attempts } = failure;
  const said = isBug(error) ? error.message : nearbyText(failure);
  const asks =
    error.type === 'KeyError' ||
    ((NEEDS.test(said) || OF_ENVIRONMENT.test(said)) && !/^(?:Name|Reference)Error$/.test(error.type ?? ''));
  const words = new Set(
    asks ? said.split('\n').flatMap((line) => (/\boptional\b/i.test(line) ? [] : line.split(/\W+/))) : [],
  );
  // The first line of a bundle may be all of it.
  const isOnFailingLine = ({ file, line = 1 }: Attempt): boolean =>
    line > 1 &&
    /\bNone|\bundefined\b/.test(error.message) &&
    error.frames.slice(0, 3).some((frame) => frame.line === line && file?.endsWith(frame.file.replace(/^\.\//, '')));
  return attempts.unset
    .filter(
      (one) =>
        (words.has(one.subject) && !/^(?:DEBUG|ERROR|INFO|MCP|API|URL)$/.test(one.subject)) || isOnFailingLine(one),
    )
    .map(({ subject }) => subject);
}

/** The variables that the server found unset on the line where it then gave up, or just above. */
function readJustBefore({ attempts, error, run, exit }: Failure): string[] {
  const end = isBug(error) ? undefined : (error.frames[0] ?? run.all('attempt').find(({ kind }) => kind === 'exit'));
  const isClose = ({ file, line = 0 }: Attempt): boolean =>
    end?.line !== undefined && file === end.file && line <= end.line && end.line - line <= GUARD_LINES;
  const names = attempts.unset.filter(isClose).map(({ subject }) => subject);
  return exit && !errnoOf(error) ? names.filter((name) => VALUE_NAME.test(name)) : [];
}

function readAndSpokenOf({ attempts, error }: Failure): string[] {
  return attempts.unset.map(({ subject }) => subject).filter((name) => speaksOf(error.message, name));
}

/** An error may say nothing of the variable that its own line reads. */
export function fixVariableRead({ location, run }: FindingContext<unknown>): string | undefined {
  const names = [...(location?.source ?? '').matchAll(READS)].map(([, name = '']) => name);
  const unset = names.filter((name) => !run.start.variables?.includes(name));
  if (unset.length > 0)
    return `Set ${listed(unset)} under "env" in the server's entry: that line reads it, which is likely why it failed.`;
  return names[0] && `Check the value of ${listed(names)} under "env" in the entry: the line that failed reads it.`;
}

function passing(failure: Failure): Change | undefined {
  const { command } = failure.run.start;
  return launcherOf(command)?.launcher?.passVariables?.(command, namedIn(failure));
}

function namesIn(text: string): string[] {
  const single = OF_ENVIRONMENT.test(text) || /^'\w+'$|unbound/.test(text) ? [...text.matchAll(CALLED_VARIABLE)] : [];
  return [...(text.match(VARIABLE) ?? []), ...single.map(([, first, second]) => first ?? second ?? '')];
}

function namedIn(failure: Failure): string[] {
  const { error, installation } = failure;
  // A settings class names its field, on the line above the complaint.
  const fields = [...error.message.matchAll(/^(\w+)\n\s+Field required/gm)].map(([, name]) =>
    `${installation.variablePrefix ?? ''}${name}`.toUpperCase(),
  );
  return [
    ...new Set(
      fields.length > 0
        ? fields
        : [
            error.message,
            ...nearbyText(failure)
              .split('\n')
              .filter((line) => !/\boptional\b/i.test(line)),
          ].flatMap(namesIn),
    ),
  ];
}

function unsetIn(failure: Failure): string[] {
  const named = namedIn(failure);
  // KEY_FILE is another way to give KEY.
  const isTwin = (name: string): boolean => name.endsWith('_FILE') && named.includes(name.slice(0, -'_FILE'.length));
  return named.filter((name) => !failure.run.start.variables?.includes(name) && !isTwin(name));
}

/** The first variable that the server's output tells the reader to set, however far above its last error. */
export function variableOffered({ run }: Failure): string | undefined {
  const orders = run.stderr
    .lines()
    .flatMap(({ text }) => /^\W{0,8}(?:please )?(?:set|export) (?:the )?\S+/i.exec(text) ?? []);
  return orders.flatMap(namesIn).find((name) => !run.start.variables?.includes(name));
}

/** The variables that are set, and whose name or quoted value stands in the error. */
function refusedIn({ error, run, settings }: Failure): string[] {
  const quoted = settings.flatMap(({ field, value }) =>
    'name' in field && value.length > 3 && ["'", '"'].some((mark) => error.message.includes(mark + value + mark))
      ? [field.name]
      : [],
  );
  return [...new Set([...namesIn(error.message), ...quoted])].filter((name) => run.start.variables?.includes(name));
}

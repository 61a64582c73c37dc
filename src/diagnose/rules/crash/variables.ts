import type { Change } from '../../../model/finding.js';
import { showsSign } from '../../../runtimes/fatal-error.js';
import { launcherOf } from '../../../runtimes/index.js';
import { adviceFor, type FindingContext } from '../rule.js';
import { commandAfter, listed } from '../wording.js';
import { cause, type Explained } from './failure.js';

/** Capitals with an underscore, which are neither part of a path or a file's name nor an error's code. */
const VARIABLE = /(?<![\w/\\.-])(?!ERR_|E[A-Z]+\b)[A-Z][A-Z\d]{0,40}(?:_[A-Z\d]{1,40}){1,8}(?![\w/\\-]|\.\w)/g;
/** One word only counts where the text calls it a variable. */
const CALLED_VARIABLE =
  /(?:[Vv]ar(?:iable)?s?:? ['"`$]?|^'|environ(?:\[|\.get\()['"]|: )([A-Z][A-Z\d]{2,40})(?=['"`]|$|: unbound| is\b)|\b([A-Z][A-Z\d]{2,40})['"`]? env(?:ironment)? var/gm;
const NEEDS =
  /\b(?:not (?:set|defined|found|provided|configured|specified)|require[sd]?|missing|must be|unset|is empty|set|provide|configure|specify|supply|define|expected|export|no|needs?)\b/i;
const OF_ENVIRONMENT = /\benv(?:ironment)?[ _-]?var|\benviron\b/i;
const READS = /\b(?:(?:get)?env(?:iron)?(?:::var|\.get|\.fetch)?[([]['"]|env\.)(\w{2,80})\b(?!\()/gi;
const NAMES_GIVEN = 6;

export const missingVariable = cause({
  code: 'missing-variable',
  meaning: 'The server needs an environment variable that it did not get. Many clients pass on only a few.',
  remedy: 'Set it under "env" in the server\'s entry in the client\'s config.',
  matches: (failure) =>
    NEEDS.test(failure.error.message) &&
    !/^\s*usage\b/im.test(failure.error.message) &&
    (namesIn(failure.error.message).length > 0 || OF_ENVIRONMENT.test(failure.error.message)),
  // A message often names every variable, set or not.
  requires: (failure) =>
    !showsSign('missing-argument', failure.error, []) && (unsetIn(failure).length > 0 || namedIn(failure).length === 0),
  fix(failure, context) {
    const names = unsetIn(failure).slice(0, NAMES_GIVEN);
    if (names.length === 0) return fixVariableRead(context);
    const isChoice = names.length > 1 && /\b(?:or|either)\b/i.test(failure.error.quote.join(' '));
    const notes = [
      isChoice
        ? 'The message offers a choice, so you may not need them all.'
        : "Many clients do not pass on your shell's variables.",
      adviceFor(context, 'missing-variable'),
    ];
    return `Set ${listed(names)} under "env" in the server's entry. ${notes.filter(Boolean).join(' ')}`;
  },
});

export const withheldVariable = cause({
  code: 'withheld-variable',
  meaning: 'A variable is set, and the launcher does not pass it on to the server.',
  remedy: 'Add -e NAME to docker run, before the image. It passes on no variable unless it is named.',
  requires: (failure) => unsetIn(failure).length === 0 && passing(failure) !== undefined,
  matches: ({ error }) => NEEDS.test(error.message),
  // It may be a secret from the user's shell, so only they hand it to an image.
  fix: (failure, context) =>
    `Name ${listed(namedIn(failure))} before the image, which gets no variable otherwise: ${commandAfter(context, passing(failure))}`,
});

export const refusedVariable = cause({
  code: 'refused-variable',
  meaning: 'A variable is set, and the server does not accept its value.',
  remedy: 'Correct its value under "env" in the entry.',
  matches: (failure) => refusedIn(failure).length > 0,
  fix: (failure) =>
    `Correct the value of ${listed(refusedIn(failure))} under "env" in the entry, as the server's message asks.`,
});

/** An error may say nothing of the variable that its own line reads. */
export function fixVariableRead({ location, run }: FindingContext<unknown>): string | undefined {
  const names = [...(location?.source ?? '').matchAll(READS)].map(([, name = '']) => name);
  const unset = names.filter((name) => !run.start.variables?.includes(name));
  if (unset.length > 0)
    return `Set ${listed(unset)} under "env" in the server's entry: that line reads it, which is likely why it failed.`;
  return names[0] && `Check the value of ${listed(names)} under "env" in the entry: the line that failed reads it.`;
}

function passing(failure: Explained): Change | undefined {
  const { command } = failure.run.start;
  return launcherOf(command)?.launcher?.passVariables?.(command, namedIn(failure));
}

function namesIn(text: string): string[] {
  const single = OF_ENVIRONMENT.test(text) || /^'\w+'$|unbound/.test(text) ? [...text.matchAll(CALLED_VARIABLE)] : [];
  return [...(text.match(VARIABLE) ?? []), ...single.map(([, first, second]) => first ?? second ?? '')];
}

function namedIn({ error, installation }: Explained): string[] {
  // A settings class names its field, on the line above the complaint.
  const fields = [...error.message.matchAll(/^(\w+)\n\s+Field required/gm)].map(([, name]) =>
    `${installation.variablePrefix ?? ''}${name}`.toUpperCase(),
  );
  return [
    ...new Set(
      fields.length > 0
        ? fields
        : [error.message, ...error.quote.filter((line) => !/\boptional\b/i.test(line))].flatMap(namesIn),
    ),
  ];
}

function unsetIn(failure: Explained): string[] {
  const named = namedIn(failure);
  // KEY_FILE is another way to give KEY.
  const isTwin = (name: string): boolean => name.endsWith('_FILE') && named.includes(name.slice(0, -'_FILE'.length));
  return named.filter((name) => !failure.run.start.variables?.includes(name) && !isTwin(name));
}

/** The first variable that the server's output tells the reader to set, however far above its last error. */
export function variableOffered({ run }: Explained): string | undefined {
  const orders = run.stderr
    .lines()
    .flatMap(({ text }) => /^\W{0,8}(?:please )?(?:set|export) (?:the )?\S+/i.exec(text) ?? []);
  return orders.flatMap(namesIn).find((name) => !run.start.variables?.includes(name));
}

function refusedIn({ error, run }: Explained): string[] {
  return [...new Set(namesIn(error.message))].filter((name) => run.start.variables?.includes(name));
}

import { settingsHolding } from '../../../model/addresses.js';
import type { Installation, Setting } from '../../../model/events.js';
import { fieldName, placeholderFix, placeholderProblem } from '../../../model/fields.js';
import type { Fix } from '../../../model/finding.js';
import { placeholderSpan } from '../../../text/placeholders.js';
import { isSecretUnder } from '../../../text/secret-names.js';
import type { Rule } from '../rule.js';
import type { Failure } from './cause.js';
import { cause, mentions, nearbyText } from './cause.js';
import { speaksOfRefusal } from './credentials.js';
import { askFor, blamedPath, packageSays, speaksOf } from './entry-values.js';
import { failedConnections } from './network.js';

export const placeholder = cause({
  code: 'placeholder',
  stage: 'command',
  liesInEntry: true,
  explains: [
    'launcher-failed',
    'package-not-found',
    'unexpanded-argument',
    'joined-arguments',
    'missing-file',
    'missing-variable',
    'refused-variable',
    'refused-argument',
    'missing-path',
    'connection-failed',
    'no-network',
    'refused-credentials',
  ],
  meaning: 'A value in the entry is still the placeholder from the instructions.',
  remedy: 'Put your own value in its place.',

  shownBy: (failure) => shown(failure).length > 0 && failure.run.latest('settings'),
  suggestedBy: (failure) => spokenOf(failure).length > 0,
  reason: (failure) => [...shown(failure), ...spokenOf(failure), ...placeholdersIn(failure)].map(placeholderProblem)[0],
  fix: (failure) => fillIn(placeholdersIn(failure), failure.installation),
});

/** The rule for a placeholder in a server that opens anyway, or that fails for another reason. */
export const unfilledValues: Rule<Setting[]> = {
  code: placeholder.code,
  castsDoubt: true,
  liesInEntry: true,
  meaning: placeholder.meaning,
  remedy: placeholder.remedy,
  word: (settings) => ({
    headline: `${placeholderProblem(settings[0] as Setting)}${settings.length > 1 ? `, and ${settings.length - 1} more ${settings.length > 2 ? 'are' : 'is'} too` : ''}`,
    evidence: '',
  }),
  fix: (settings, { installation }) => fillIn(settings, installation),
};

export function placeholdersIn({ settings }: Pick<Failure, 'settings'>): Setting[] {
  return settings.filter(({ isPlaceholder }) => isPlaceholder);
}

function fillIn(settings: Setting[], installation: Installation): Fix {
  return askFor(
    placeholderFix(settings) +
      packageSays(
        settings.map(({ field }) => fieldName(field)),
        installation,
      ),
    settings,
  );
}

/** The error quotes the value or names its variable, or the server tried it as a path or an address. */
function shown(failure: Failure): Setting[] {
  const { error, settings } = failure;
  const said = [error.message, nearbyText(failure)].join('\n').toLowerCase();
  const tried = [
    blamedPath(failure),
    ...failedConnections(failure).flatMap(({ address }) => settingsHolding(address, settings)),
  ];
  const hosts = failedConnections(failure).map(({ address }) => address.host.toLowerCase());
  return placeholdersIn(failure).filter((one) => {
    const [value, name] = [one.value.toLowerCase(), 'name' in one.field ? one.field.name.toLowerCase() : ''];
    return (
      mentions(said, value.slice(...placeholderSpan(value))) ||
      mentions(error.message.toLowerCase(), name) ||
      tried.includes(one) ||
      hosts.includes(value)
    );
  });
}

function spokenOf(failure: Failure): Setting[] {
  const isRefused = speaksOfRefusal(failure.error.message);
  return placeholdersIn(failure).filter(({ field }) => {
    const name = fieldName(field) ?? '';
    return speaksOf(failure.error.message, name) || (isRefused && isSecretUnder(name, 'any value'));
  });
}

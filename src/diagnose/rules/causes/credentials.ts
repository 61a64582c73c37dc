// A service turned the server's key or password away.

import type { Attempt, EventOf, Setting } from '../../../model/events.js';
import { fieldName, settingLabel } from '../../../model/fields.js';
import type { HttpFault } from '../../../model/http.js';
import type { History } from '../../../record/history.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { holdsKnownMessage } from '../../../runtimes/messages/index.js';
import { listed } from '../../../text/format.js';
import { isSecretUnder } from '../../../text/secret-names.js';
import { MASKED } from '../../../text/secrets.js';
import { Attempts, failedRequests, settingsCarried } from './attempts.js';
import type { Failure } from './cause.js';
import { cause } from './cause.js';
import { askFor } from './entry-values.js';

const REFUSAL =
  /\b(?:status(?: code)?|HTTP(?: Error)?|code):? 401\b|\b401 \{|\bunauthori[sz]ed\b|\bauthentication ?(?:failed|error)|Bad credentials|\b(?:invalid|incorrect|expired)[ _](?:API[ _]key|(?:access |auth )token|credentials|password|auth\b)/i;

export const refusedCredentials = cause({
  code: 'refused-credentials',
  stage: 'resources',
  explains: ['connection-failed', 'refused-variable'],
  meaning: "A service did not accept the server's key, token or password.",
  remedy: 'Put a valid key, token or password in the entry, and check that it is for the address that the server uses.',
  shownBy: (failure) => refusedRequests(failure)[0],
  suggestedBy({ error, settings, run }) {
    const mayHaveKey = secretsAmong(settings).length > 0 || !run.latest('settings');
    return speaksOfRefusal(error.message) && (mayHaveKey || /\b401\b/.test(error.message));
  },
  // A 403 to a call with arguments may be about the item that they name.
  isInferred: (failure) =>
    refusedRequests(failure)[0]?.outcome === '403' && failure.call !== undefined && !failure.call.request.isBare,
  reason: describeRefusal,
  // A refusal needs a connection. A database's "for user" is exempt, since a native driver connects unseen by the hooks.
  // So is a call with no arguments, which has nothing but the entry's key to be refused.
  requires: ({ attempts, error, call, settings }) =>
    !attempts.isWatched ||
    (call?.request.isBare === true && secretsAmong(settings).length > 0) ||
    attempts.connections.some(({ outcome }) => outcome === 'ok') ||
    /\bfor user\b/.test(error.message),
  fix(failure) {
    const [request] = refusedRequests(failure);
    const carried = request ? keysCarried(request, failure) : [];
    const secrets = carried.length > 0 ? carried : secretsAmong(failure.settings);
    if (secrets.length === 0) return undefined;
    const what = request?.outcome === '403' ? 'one that has the rights for this' : 'a valid value';
    const where =
      carried.length > 0 || secrets.length === 1
        ? listed(secrets.map(settingLabel))
        : secrets.map(settingLabel).join(' or ');
    return askFor(`Put ${what} in ${where}, and check that it is for the address that the server uses.`, secrets);
  },
});

export function speaksOfRefusal(text: string): boolean {
  return REFUSAL.test(text) || holdsKnownMessage([text], 'refused-credentials');
}

export function secretsAmong(settings: Setting[]): Setting[] {
  return settings.filter(
    ({ value, field }) => value.includes(MASKED) || isSecretUnder(fieldName(field) ?? '', 'any value'),
  );
}

function keysCarried(request: Attempt, { settings }: Failure): Setting[] {
  return secretsAmong(settingsCarried(request, settings));
}

export function carriesKey(request: Attempt, failure: Failure): boolean {
  return keysCarried(request, failure).length > 0;
}

/** A 403 counts as a refused key only if the request carried one. */
export function refusedRequests(failure: Failure): EventOf<'attempt'>[] {
  const requests = isBug(failure.error) && !failure.call ? [] : failedRequests(failure.attempts);
  return requests.filter(
    (request) => request.outcome === '401' || (request.outcome === '403' && carriesKey(request, failure)),
  );
}

function describeRefusal(failure: Failure): string | undefined {
  const [request] = refusedRequests(failure);
  if (!request) return undefined;
  const carried = keysCarried(request, failure).map(settingLabel);
  const what =
    carried.length > 0 ? `that carried ${listed(carried)}` : 'whose address and headers had no key from the entry';
  return `${request.subject} answered ${request.outcome} to a request ${what}`;
}

/** Whether anything in a run hints at a refused key or password. A hint is enough not to send that key again. */
export function showsRefusedCredential(run: History): boolean {
  const said = [...run.stderr.lines(), ...run.stdout.strays.all(), ...run.exchange.failedCalls.all()];
  const isRefusal = ({ status, credentials = [] }: HttpFault): boolean => status === 401 && credentials.length > 0;
  return (
    run.all('http-fault').some(isRefusal) ||
    failedRequests(new Attempts(run)).some(({ outcome }) => outcome === '401') ||
    said.some(({ text }) => speaksOfRefusal(text))
  );
}

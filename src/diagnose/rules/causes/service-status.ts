// The service in the entry answered, with a status that is not about the key.

import { parseAddress, settingsHolding } from '../../../model/addresses.js';
import type { EventOf, Setting } from '../../../model/events.js';
import { settingLabel } from '../../../model/fields.js';
import type { Change } from '../../../model/finding.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { listed } from '../../../text/format.js';
import { MASKED } from '../../../text/secrets.js';
import { fixWith } from '../rule.js';
import { failedRequests } from './attempts.js';
import type { Cause, Failure } from './cause.js';
import { cause } from './cause.js';
import { fieldsHolding } from './network.js';

/** An answer with one of these statuses from an address of the entry, and the setting that holds that address. */
function answerFromEntry(
  failure: Failure,
  isWanted: (status: number) => boolean,
): { request: EventOf<'attempt'>; held: Setting[] } | undefined {
  const answers = failedRequests(failure.attempts).map((request) => ({
    request,
    held: settingsHolding(parseAddress(request.subject), failure.settings),
  }));
  return isBug(failure.error)
    ? undefined
    : answers.find(({ request, held }) => isWanted(Number(request.outcome)) && held.length > 0);
}

/** An address that was copied from a browser has a page and a query after its origin. */
function baseOf(address: string): string | undefined {
  const url = address.includes(MASKED) ? null : URL.parse(address);
  return url && url.href !== `${url.origin}/` ? url.origin : undefined;
}

function byStatus(
  rule: Pick<Cause, 'code' | 'meaning' | 'remedy'>,
  isWanted: (status: number) => boolean,
  advise: (fields: string) => string,
): Cause {
  const answerIn = (failure: Failure): ReturnType<typeof answerFromEntry> => answerFromEntry(failure, isWanted);
  return cause({
    ...rule,
    stage: 'resources',
    shownBy: (failure) => answerIn(failure)?.request,
    isInferred: () => true,
    reason(failure) {
      const { request } = answerIn(failure) ?? {};
      return (
        request &&
        `${request.subject}${fieldsHolding(parseAddress(request.subject), failure)} answered ${request.outcome}`
      );
    },
    fix(failure) {
      const held = answerIn(failure)?.held ?? [];
      const changes = held.map(
        ({ field, value }): Change => ({
          kind: 'value',
          field,
          suggestion: rule.code === 'wrong-address' ? baseOf(value) : undefined,
        }),
      );
      return fixWith(advise(listed(held.map(settingLabel))), ...changes);
    },
  });
}

const serviceError = byStatus(
  {
    code: 'service-error',
    meaning: "A gateway answered that the server's service is down.",
    remedy: 'Start that service, or try again later.',
  },
  (status) => status >= 502 && status <= 504,
  (fields) => `Start the service behind that address, or try again later. If it has moved, correct ${fields}.`,
);

const wrongAddress = byStatus(
  {
    code: 'wrong-address',
    meaning: 'The address in the entry answers, and does not have what the server asks it for.',
    remedy: "Give the service's base address, with no page or query.",
  },
  (status) => status === 404 || status === 405 || status === 410,
  (fields) =>
    `Correct ${fields} in the entry. The server wants the service's base address, with no page or query after it.`,
);

export const STATUS_CAUSES = [serviceError, wrongAddress];

// Finds which known client error a text holds. The match only explains the text: causes are ranked in rank.ts.

import type { ErrorKind } from '../../hosts/client.js';
import { CLIENTS } from '../../hosts/index.js';
import { MODEL_APIS } from '../../hosts/sdks.js';
import type { ClientErrorFacts } from './client-errors.js';
import { CLIENT_ERROR_TEXTS } from './client-errors.js';

/** One pasted line whose code, and not its words, says that the server sent it. */
const SERVERS_OWN =
  /^.{0,200}(?:MCP error |\bcode['"]?[:=] ?)-32(?:700|60[0-3]|002|00[01](?:: |\W{1,3}message\W{1,4})(?!Connection clos|Request (?:\S+ )?time|Timed out (?:after \S+|while) waiting|Maximum total)\w).*$/i;

export function matchClientError(text: string): ClientErrorFacts | undefined {
  const matches = CLIENT_ERROR_TEXTS.filter(({ about }) => firstAt(text, about) !== Infinity);
  if (
    SERVERS_OWN.test(text.trim()) &&
    !['post-only', 'output-schema', 'log-level', 'arguments-as-text', 'remote'].includes(matches[0]?.about ?? '')
  )
    return CLIENT_ERROR_TEXTS.find(({ kind }) => kind === 'answer');
  // A client that times out goes on to close the connection, so the first ending is the real one.
  const endings = matches.filter(({ kind }) => kind === 'ending');
  const [ending] = endings.sort((a, b) => firstAt(text, a.about) - firstAt(text, b.about));
  return (matches[0]?.kind && matches[0].kind !== 'elsewhere' && ending) || matches[0];
}

/** Where a text first has any client's words for this kind of error. */
function firstAt(text: string, kind: ErrorKind): number {
  return Math.min(...[...CLIENTS, ...MODEL_APIS].map(({ errors }) => errors[kind]?.exec(text)?.index ?? Infinity));
}

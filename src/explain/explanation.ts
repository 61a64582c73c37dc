import { CODES, isCode } from '../diagnose/codes.js';
import { VERDICT_MEANINGS } from '../diagnose/types.js';
import { clip } from '../text/format.js';
import { type ClientErrorFacts, matchClientError } from './client-errors.js';
import { diagnosePasted, type PastedCause } from './pasted-log.js';

export type Explanation =
  | { kind: 'term'; term: string; meaning: string; fix?: string }
  | { kind: 'cause'; cause: PastedCause }
  /** `printed` is the start of a stray line, where the error quotes it. */
  | { kind: 'client-error'; error: ClientErrorFacts; printed: string | undefined }
  | { kind: 'unknown' };

/** Explains one of our own terms, a pasted log or a client's error. */
export function explanationOf(text: string): Explanation {
  const term = text.trim();
  if (isCode(term)) return { kind: 'term', term, meaning: CODES[term].meaning, fix: CODES[term].fix };
  const verdict = Object.entries(VERDICT_MEANINGS).find(([name]) => name === term);
  if (verdict) return { kind: 'term', term, meaning: verdict[1] };
  const cause = diagnosePasted(text);
  if (cause) return { kind: 'cause', cause };
  const error = matchClientError(text);
  const printed =
    /Unexpected token '.{1,2}', "([^\n]{1,40}?)"(?:\.\.\.)? is not valid|Failed to parse message: "([^\n]{1,60})/.exec(
      text,
    );
  const quote = printed?.[1] ?? printed?.[2]?.replace(/(?:\\n)?"$/, '');
  return error ? { kind: 'client-error', error, printed: quote && clip(quote, 60) } : { kind: 'unknown' };
}

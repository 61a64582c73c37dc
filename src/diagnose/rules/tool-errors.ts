import type { Origin, ToolOutcome } from '../../model/events.js';
import type { FailedCall } from '../../record/exchange.js';
import type { History } from '../../record/history.js';
import { RUNTIMES } from '../../runtimes/index.js';
import { clip, listed } from '../../text/format.js';
import { isSecretUnder } from '../../text/secret-names.js';
import { Attempts } from './causes/attempts.js';
import { siteOfOrigin } from './origins.js';
import type { Candidate, Rule } from './rule.js';
import { raise } from './rule.js';
import { authorOf, requestOf } from './wording.js';

/** A missing value raises these errors, so with made-up arguments they count as a refusal and not as a bug. */
const LOOKUP_ERROR = /^(?:Key|Index|Lookup|Assertion|Range|ZeroDivision|Syntax)Error$/;
/** Node's own functions throw a TypeError for a bad value and for a failed fetch. */
const BAD_VALUE = /^fetch failed|^Invalid URL|^Failed to parse URL/;
const RAISES = /\b(?:raise|throw|assert)\b/;

export const toolError: Rule<FailedCall> = {
  code: 'tool-error',
  meaning: 'A tool answered with an error. That is no fault of the connection.',
  remedy: "Start from the tool's error.",
  word: ({ request, text }, { run }) => ({
    message: `The tool ${request.tool} returned an error, which is no fault of the connection: ${clip(text.replace(/\s+/g, ' '), 300)}${unsetKeysIn(run)}`,
    evidence: text,
  }),
  fix: (_call, context) =>
    !context.isAuthor
      ? `Check the call's arguments and the entry's settings against that error. If they are right, report it to ${authorOf(context)}.`
      : context.location && 'The error was raised on this line. Mend it there, or check the arguments of the call.',
};

export const toolBug: Rule<{ call: FailedCall; origin: Origin }> = {
  code: 'tool-bug',
  meaning: 'Under --exercise, a tool met a programming error, such as a TypeError.',
  remedy: 'Mend that line. If the arguments are at fault, test them first and refuse them in words.',
  needsAuthor: true,
  word: ({ call, origin }, { count }) => ({
    message: `The tool ${call.request.tool} failed with a programming error${count > 1 ? ` (${count} calls end on this line)` : ''}.`,
    evidence: `${origin.errorType}: ${origin.text}`,
  }),
};

export function failedCalls(run: History): Candidate[] {
  return run.exchange.failedCalls.firsts().flatMap(({ item: call, count }) => {
    const { request, text, t } = call;
    // An SDK puts its own words around the exception's message.
    const raised = run
      .all('origin')
      .filter((origin) => origin.via === 'raise' && origin.text && text.includes(origin.text.slice(0, 100)));
    const origin = raised.find(({ file }) => file !== undefined) ?? raised[0];
    const details = { site: siteOfOrigin(origin), request: requestOf(request), tool: request.tool, count, at: t };
    if (run.all('tool-outcome').some(({ tool, needsClient }) => needsClient && tool === request.tool)) return [];
    const madeUp = run.all('tool-outcome').find(({ tool, isMadeUp }) => isMadeUp && tool === request.tool);
    if (!madeUp) return raise(toolError, run, call, request, details);
    // An explicit raise, throw or assert is the tool's refusal, and not a bug.
    return origin && isMistake(origin, madeUp)
      ? raise(toolBug, run, { call, origin }, request, { ...details, needsLine: true, unlessLine: RAISES })
      : [];
  });
}

function isMistake(
  { errorType = '', runtime, text = '', inner, file }: Origin,
  { hasArguments }: ToolOutcome,
): boolean {
  const isOwn = !inner || inner.file === file;
  const isBugType = RUNTIMES.find(({ id }) => id === runtime)?.bugs?.test(errorType) === true;
  return isOwn && isBugType && !BAD_VALUE.test(text) && !(hasArguments && LOOKUP_ERROR.test(errorType));
}

/** A key that the server looked for in vain is worth knowing of, though nothing shows that the call needed it. */
function unsetKeysIn(run: History): string {
  const names = new Attempts(run).unset
    .map(({ subject }) => subject)
    .filter((name) => isSecretUnder(name, 'any value'));
  return names.length > 0 && names.length <= 3
    ? ` (The server looked for ${listed(names)}, which the entry does not set.)`
    : '';
}

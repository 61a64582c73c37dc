import { listAt } from '../hosts/common.js';
import type { ToolOutcome } from '../model/events.js';
import { clip, clipStart, MIB } from '../text/format.js';
import type { Mask } from '../text/secrets.js';
import { secretsUnderKeys } from '../text/secrets.js';
import type { JsonObject } from '../wire/message.js';
import { contentText, type Message, reportsFailure, textAt, valueAt } from '../wire/message.js';

const MAX_RESULT_CHARACTERS = MIB;
const MAX_DEPTH = 50;
const BRIEF_CHARACTERS = 400;

/** What to show of the reply to a step. The reply to a call that the user asked for is kept whole, up to a limit. */
export function toolOutcomeOf(
  reply: Message | undefined,
  isAsked: boolean,
  mask: Mask,
): Pick<ToolOutcome, 'isError' | 'text' | 'result'> {
  if (!reply) return { isError: true, text: 'no readable reply' };
  const isError = reportsFailure(reply);
  const text = mask((textAt(reply.body, 'error', 'message') ?? textOf(reply)).slice(0, 2 * MAX_RESULT_CHARACTERS));
  // A long error ends with its reason.
  if (!isAsked) return { isError, text: (isError ? clipStart : clip)(text, BRIEF_CHARACTERS) };
  const fits = !reply.shallow && isSmallEnough(reply.body.result);
  if (fits) mask.learn?.(secretsUnderKeys(reply.body.result));
  return {
    isError,
    text: clip(mask(text), MAX_RESULT_CHARACTERS),
    result: fits ? masked(reply.body.result, mask, MAX_DEPTH) : undefined,
  };
}

/** A masked copy of a list for a report, unless the list is too large. */
export function maskedList(items: JsonObject[], mask: Mask): unknown[] | undefined {
  return isSmallEnough(items) ? items.map((item) => masked(item, mask, MAX_DEPTH)) : undefined;
}

function isSmallEnough(value: unknown): boolean {
  return JSON.stringify(value ?? null).length <= MAX_RESULT_CHARACTERS;
}

function masked(value: unknown, mask: Mask, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? mask(value) : value;
  if (depth === 0) return '…';
  if (Array.isArray(value)) return value.map((item) => masked(item, mask, depth - 1));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [mask(key), masked(inner, mask, depth - 1)]));
}

function textOf(reply: Message): string {
  const { result } = reply.body;
  if (reply.shallow) return 'a result too large to show';
  if (valueAt(result, 'resultType') === 'input_required')
    return 'a request for more input, which the check leaves open';
  if (listAt(result, 'content').length > 0) return contentText(reply);
  const texts = [
    ...listAt(result, 'contents').map((one) => textAt(one, 'text')),
    ...listAt(result, 'messages').map((one) => textAt(one, 'content', 'text')),
  ];
  const structured = valueAt(result, 'structuredContent');
  return (
    texts.filter(Boolean).join('\n') ||
    (structured ? JSON.stringify(structured) : valueAt(result, 'content') ? 'no content' : 'a result')
  );
}

/** An error about an address or a command line quotes only its host or its program. */
export function hostOrProgramOf(value: string): string {
  return URL.parse(value)?.hostname || (value.split(' ', 1)[0] ?? '');
}

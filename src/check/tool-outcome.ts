import type { ToolOutcome } from '../model/events.js';
import { contentText, type Message, reportsFailure, textAt, valueAt } from '../wire/message.js';

/** What to show of the reply to a step. */
export function toolOutcomeOf(reply: Message | undefined): Pick<ToolOutcome, 'isError' | 'text'> {
  if (!reply) return { isError: true, text: 'no readable reply' };
  return { isError: reportsFailure(reply), text: textAt(reply.body, 'error', 'message') ?? textOf(reply) };
}

function textOf(reply: Message): string {
  const { result } = reply.body;
  if (reply.shallow) return 'a result too large to show';
  if (valueAt(result, 'resultType') === 'input_required')
    return 'a request for more input, which the check leaves open';
  return valueAt(result, 'content') ? contentText(reply) : 'a result';
}

import type { MessageRef, TrackedRequest } from '../../model/events.js';
import type { Change, Exhibit, Finding } from '../../model/finding.js';
import { shellLine } from '../../text/shell.js';
import { isReply } from '../../wire/message.js';
import { DISCOVER } from '../../wire/methods.js';
import type { FindingContext, Words } from './rule.js';

export const ONLY_PROBING_CLIENTS =
  'Nothing in clients that start with initialize. Python SDK 2.x and Go clients send the probe first, and fail.';

export function requestName({ method, tool }: Pick<TrackedRequest, 'method' | 'tool'>): string {
  if (method === DISCOVER) return `the opening request (${DISCOVER})`;
  return tool ? `${method} (${tool})` : method;
}

export function messageName(message: MessageRef | undefined): string {
  if (message?.method === DISCOVER && isReply(message)) return `the opening reply (${DISCOVER})`;
  if (message && isReply(message)) return message.method ? `the reply to ${message.method}` : 'a reply';
  return message?.method ? `the ${message.kind} ${message.method}` : 'a message';
}

/** Evidence in which no part is marked. */
export function quoted(label: string, evidence: string): Pick<Words, 'evidence'> & { exhibit: Exhibit } {
  return { evidence, exhibit: { label, before: evidence, marked: '', after: '' } };
}

export function requestOf(message: Partial<MessageRef> | undefined): Finding['request'] {
  return message?.id === undefined || message.method === undefined
    ? undefined
    : { id: message.id, method: message.method };
}

export function changedWords(command: string[], change: Change | undefined): string[] {
  return change?.kind === 'words' ? command.toSpliced(change.at, change.remove, ...change.insert) : command;
}

/** The command as it reads after a change, to end a sentence with. */
export function commandAfter({ command }: FindingContext<unknown>, change: Change | undefined): string {
  return shellLine(changedWords(command, change));
}

export function authorOf({ installation, location }: FindingContext<unknown>): string {
  const name = installation.package ?? location?.package;
  return name ? `the author of ${name}` : "the server's author";
}

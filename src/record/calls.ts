import type { TrackedRequest } from '../model/events.js';
import { CALL_TOOL } from '../wire/methods.js';

const CALLS_KEPT = 256;

/** A call of a tool, a read of a resource or a prompt that has been answered. */
export interface AnsweredCall {
  t: number;
  request: TrackedRequest;
  /** The start of its error, if it failed. */
  error?: string;
}

/** The latest answered calls of a run, and the count of all. */
export class Calls {
  readonly recent: AnsweredCall[] = [];
  count = 0;
  succeeded = 0;
  /** The first of the failures with which the calls end, however many those are. */
  firstOfLastFailures: AnsweredCall | undefined;

  add(call: AnsweredCall): void {
    this.count++;
    if (call.error === undefined) this.succeeded++;
    this.firstOfLastFailures = call.error === undefined ? undefined : (this.firstOfLastFailures ?? call);
    if (this.recent.push(call) >= 2 * CALLS_KEPT) this.recent.splice(0, CALLS_KEPT);
  }
}

export function isCall(method: string | undefined): boolean {
  return method === CALL_TOOL || method === 'resources/read' || method === 'prompts/get';
}

import { clientOf } from '../hosts/index.js';
import type { BrokenSeen } from '../model/events.js';
import type { History } from '../record/history.js';

/** Whether this run's client, going by its name or by what it sends, may read a line that others cannot. */
export function clientReads(history: History, { breakage }: BrokenSeen): boolean {
  return history.remark('client-not-json') !== undefined || (clientOf(history)?.reads?.includes(breakage) ?? false);
}

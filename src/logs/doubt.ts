import type { RetoldRun } from './teller.js';

/** Why a log in which no rule finds a fault is still no evidence that the server works. */
export function doubtAbout({ hasConnected, ending, complaint }: RetoldRun, host = 'the host'): string | undefined {
  if (complaint) return `${host} logged an error whose cause does not show: ${complaint}`;
  if (hasConnected) return undefined;
  return ending === 'quit'
    ? `no fault shows, but ${host} itself stopped it, as is normal when it quits, and no line shows that it had connected`
    : 'no fault shows, but no line of the log shows that it connected';
}

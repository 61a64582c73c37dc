import { setTimeout as sleep } from 'node:timers/promises';
import { isOnThisMachine } from '../model/addresses.js';
import { CHECK, POLL } from '../model/timing.js';
import type { Launch } from '../platform/child.js';
import { WAITS_FOR_DEBUGGER } from '../runtimes/node/options.js';
import type { Session } from './session.js';

const LOOKS_AT_A_PORT = 3;

/**
 * Ends the wait for a first reply once a fact shows that none will come: the server answers MCP over HTTP instead, or
 * waits for a debugger. A port alone shows nothing, as a slow server may have opened one on its way.
 */
export async function stopWaitingOnceSettled(session: Session, launch: Launch, done: AbortSignal): Promise<void> {
  const { history } = session;
  const looks = new Map<number | undefined, number>();
  const isToldToWait = [...launch.command, launch.env.NODE_OPTIONS ?? ''].some((word) => WAITS_FOR_DEBUGGER.test(word));
  const pause = (ms: number): Promise<boolean> => sleep(ms, true, { signal: done }).catch(() => false);
  while ((await pause(POLL.ports)) && !history.exchange.lastServerMessage) {
    if (isToldToWait && history.stderr.lines().some(({ text }) => text.startsWith('Debugger listening')))
      return session.stopWaiting();
    for (const port of session
      .ports()
      .filter((one) => isOnThisMachine(one) && (looks.get(one.port) ?? 0) < LOOKS_AT_A_PORT)) {
      looks.set(port.port, (looks.get(port.port) ?? 0) + 1);
      const isMcp = await (await import('./remote/follow-up.js')).findOwnEndpoint(session, launch, port, done);
      // A server that speaks both HTTP and stdio gets some time to begin on stdio too.
      if (isMcp && (await pause(Math.max(CHECK.shortWait, session.now / 4))) && !history.exchange.lastServerMessage)
        return session.stopWaiting();
    }
  }
}

import { constants } from 'node:os';
import { platform } from '../../platform/index.js';
import { signalNumber } from '../../platform/signals.js';
import { type ProxyOptions, serversEnvironment } from '../../proxy/options.js';
import { Relay } from '../../proxy/relay.js';

/** Relays between the client and the server, then exits as the server did. */
export async function proxy(command: string[], options: ProxyOptions): Promise<never> {
  const launch = { command, cwd: currentFolder(), env: serversEnvironment(platform.mergeEnvironments(process.env)) };
  const isTraced = options.locate || options.record;
  const trace = isTraced ? (await import('../../check/facts/trace.js')).startTrace(launch, options.record) : undefined;
  const { code, signal } = await new Relay(launch, options, trace).run();
  trace?.remove();
  if (!signal) process.exit(code);
  const number = signalNumber(signal);
  // Node ignores SIGPIPE and debugs on SIGUSR1. Taking a last listener away restores what the system would do.
  if (signal in constants.signals && signal !== 'SIGKILL') process.on(signal, () => {}).removeAllListeners(signal);
  process.kill(process.pid, number);
  process.exit(128 + number);
}

/** The working folder may have been deleted, which does not stop a server that is named by its full path. */
function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD ?? '/';
  }
}

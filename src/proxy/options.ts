import { parseArgs } from 'node:util';
import type { Environment } from '../text/secrets.js';

export interface ProxyOptions {
  name?: string;
  logDir?: string;
  logPayloads?: boolean;
  /** False after --no-log. */
  log?: boolean;
  tellClient?: boolean;
  repair?: boolean;
  locate?: boolean;
  record?: boolean;
}

export const PROXY_FLAGS = [
  { flag: 'name', key: 'name', value: 'NAME', help: 'what to call the server in logs and reports' },
  { flag: 'log-dir', key: 'logDir', value: 'DIR', help: 'where to keep run logs' },
  { flag: 'log-payloads', key: 'logPayloads', help: 'log message bodies too, with secrets masked' },
  { flag: 'no-log', key: 'log', help: 'keep no run log' },
  { flag: 'tell-client', key: 'tellClient', help: 'answer a request that is lost with the diagnosis' },
  { flag: 'repair', key: 'repair', help: 'move stray text to stderr and re-frame messages' },
  { flag: 'locate', key: 'locate', help: 'record which line writes to stdout (Python, Node, Ruby)' },
  { flag: 'record', key: 'record', help: "as --locate, and also note failed requests and a hung call's stacks" },
] as const;

/**
 * Reads a well-formed proxy call without commander, whose loading would delay the server.
 * Commander explains a bad call.
 */
export function readProxyFlags(words: string[]): ProxyOptions | undefined {
  const options = Object.fromEntries(
    PROXY_FLAGS.map((spec) => [spec.flag, { type: 'value' in spec ? 'string' : 'boolean' } as const]),
  );
  try {
    const { values } = parseArgs({ args: words[0] === 'proxy' ? words.slice(1) : words, options });
    return Object.fromEntries(PROXY_FLAGS.map(({ flag, key }) => [key, key === 'log' ? !values[flag] : values[flag]]));
  } catch {
    return undefined;
  }
}

export function writeProxyFlags(options: ProxyOptions): string[] {
  return PROXY_FLAGS.flatMap(({ flag, key }) => {
    const value = options[key];
    if (typeof value === 'string') return value.startsWith('-') ? [`--${flag}=${value}`] : [`--${flag}`, value];
    return value === (key !== 'log') ? [`--${flag}`] : [];
  });
}

/** The proxy is a Node program too, so `wrap` keeps an entry's NODE_OPTIONS under a name that Node does not read. */
export const PARKED_NODE_OPTIONS = 'MCP_DOCTOR_NODE_OPTIONS';

export function serversEnvironment({ [PARKED_NODE_OPTIONS]: parked, ...env }: Environment): Environment {
  return parked === undefined ? env : { ...env, NODE_OPTIONS: parked };
}

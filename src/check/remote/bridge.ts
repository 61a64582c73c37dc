import { parseHeader } from '../../model/addresses.js';
import { fieldName } from '../../model/fields.js';
import type { HttpTransport, Retrial } from '../../model/http.js';
import type { Launch, Remote } from '../../platform/child.js';
import { baseName } from '../../text/format.js';

const NAMED_LIKE_A_BRIDGE = /remote|proxy|gateway|bridge/i;
const TRANSPORT_WORDS: Record<string, HttpTransport> = {
  'sse-only': 'sse',
  '--sse': 'sse',
  'http-only': 'http',
  '--streamablehttp': 'http',
  streamablehttp: 'http',
};

/** A stdio server that only relays to an address, read as the remote entry that its arguments describe. */
export interface Bridge {
  remote: Remote;
  /** The indexes of the words that hold the address and each header. */
  urlAt: number;
  headerAt: Record<string, number>;
}

export function bridgeIn({ command, env }: Launch): Bridge | undefined {
  const urlAt = command.findIndex((word, at) => isAddress(word) && isRelayedTo(word, command.slice(0, at)));
  if (urlAt === -1) return undefined;
  const headers = command.flatMap((word, at) => {
    const filled = word.replace(/\$\{(\w+)\}/g, (written, name) => env[name] ?? written);
    const pair = command[at - 1] === '--header' ? parseHeader(filled) : undefined;
    return pair ? [{ name: pair[0], value: pair[1], at }] : [];
  });
  const transportAt = command.findIndex((word) => Object.hasOwn(TRANSPORT_WORDS, word.toLowerCase()));
  const transport = TRANSPORT_WORDS[command[transportAt]?.toLowerCase() ?? ''];
  return {
    remote: {
      url: command[urlAt] as string,
      transport: transport ?? 'http',
      fallsBack: transport === undefined,
      headers: Object.fromEntries(headers.map(({ name, value }) => [name, value])),
    },
    urlAt,
    headerAt: Object.fromEntries(headers.map(({ name, at }) => [name, at])),
  };
}

/** Restates a retrial in terms of the bridge's arguments. */
export function inArguments(retrial: Retrial, { headerAt, remote }: Bridge, command: string[]): Retrial {
  const { bearer, address } = retrial;
  const name = bearer && fieldName(bearer.field);
  const at = name ? headerAt[name] : undefined;
  const lead = /^[^:]*: */.exec(command[at ?? 0] ?? '')?.[0] ?? '';
  // A bridge that tries both transports needs no advice about the transport.
  const transport = remote.fallsBack || address?.transport === remote.transport ? undefined : address?.transport;
  return {
    ...retrial,
    address: address && { ...address, transport },
    bearer:
      bearer && at
        ? { field: { at }, replacement: [lead + bearer.replacement[0], lead + bearer.replacement[1]] }
        : undefined,
  };
}

function isAddress(word: string): boolean {
  return /^https?:\/\//.test(word) && URL.canParse(word);
}

function isRelayedTo(url: string, before: string[]): boolean {
  const isRegistry = ['--registry', '--index-url', '--from'].includes(before.at(-1) ?? '');
  const followsBridge = before.some((word) => !isAddress(word) && NAMED_LIKE_A_BRIDGE.test(baseName(word)));
  return /\/(?:mcp|sse)\/?$/.test(new URL(url).pathname) || (followsBridge && !isRegistry);
}

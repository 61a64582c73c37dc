// What a check learns from its requests to a remote server.
import type { Field } from './events.js';

export type HttpTransport = 'http' | 'sse';

/** Why a request to a remote server got no reply that a client could use. */
export interface HttpFault {
  /** `stream` is an SSE stream that brought no endpoint, and `messages` a request to the endpoint that it named. */
  step: 'connection' | 'status' | 'redirect' | 'content' | 'size' | 'session' | 'stream' | 'messages';
  url: string;
  /** The code of an error in the name, the connection or TLS. */
  errno?: string;
  status?: number;
  isWebPage?: boolean;
  /** The start of the body, the target of a redirect, or the words of an error. */
  quote?: string;
  /** The request went through this proxy, which this variable names. */
  proxy?: string;
  proxyVariable?: string;
  /** What WWW-Authenticate asks for. */
  challenge?: { scheme: string; error?: string; scope?: string };
  /** The path that an SSE stream named for messages. */
  messagesPath?: string;
  /** A second request in the same session was accepted. */
  isIntermittent?: boolean;
  /** The names of the headers, or `url`, that carried a credential. */
  credentials?: string[];
  /** The address is the word at this index in the command of a stdio server that only relays to it. */
  bridgeAt?: number;
}

/** Another address for a remote entry, as far as it differs. */
export interface AddressChange {
  scheme?: 'http' | 'https';
  hostname?: string;
  path?: string;
  transport?: HttpTransport;
}

/** What came of repeating a failed opening with one thing changed. */
export interface Retrial {
  /** The change that got further, and whether the server then opened. */
  address?: AddressChange & { url: string };
  bearer?: { field: Field; replacement: [from: string, to: string] };
  opens?: boolean;
  /** The paths that refused, and those that gave no answer in time, which proves nothing. */
  refused?: string[];
  unanswered?: string[];
}

export function isCertificateError(fault: Pick<HttpFault, 'errno'> | undefined): boolean {
  return ['CERT', 'SIGNATURE', 'ISSUER'].some((part) => fault?.errno?.includes(part));
}

/** The other side answered a TLS greeting with something else. */
export function isNotTls({ errno }: Pick<HttpFault, 'errno'>): boolean {
  return ['WRONG_VERSION', 'PACKET_LENGTH', 'EPROTO'].some((part) => errno?.includes(part));
}

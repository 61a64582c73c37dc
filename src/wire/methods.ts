export const DISCOVER = 'server/discover';
export const INITIALIZE = 'initialize';
export const CALL_TOOL = 'tools/call';
export const CANCELLED = 'notifications/cancelled';
export const PROGRESS = 'notifications/progress';

export const MODERN_VERSION = '2026-07-28';
export const LEGACY_VERSION = '2025-11-25';
export const LEGACY_VERSIONS = [LEGACY_VERSION, '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];
export const UNSUPPORTED_VERSION = -32022;
export const METHOD_NOT_FOUND = -32601;
export const INTERNAL_ERROR = -32603;
export const META_PREFIX = 'io.modelcontextprotocol/';

const CLIENT_ONLY =
  /^(?:initialize$|server\/discover$|(?:tools|resources|prompts|completion|logging|subscriptions)\/|notifications\/(?:initialized|roots\/list_changed)$)/;

/** Whether only a client may send this method. On a server's stdout it can only be an echo. */
export function isClientMethod(method: string | undefined): boolean {
  return method !== undefined && CLIENT_ONLY.test(method);
}

export function isHandshake(method: string | undefined): boolean {
  return method === INITIALIZE || method === DISCOVER;
}

/** Requests that stay open by design. */
export function isOpenEnded(method: string): boolean {
  return method === 'subscriptions/listen' || method === 'tasks/result';
}

import { KIB } from '../text/format.js';
import { CLOSE_BRACE, contentEnd, OPEN_BRACE, skipSpace } from './bytes.js';
import { JsonScanner } from './json-scanner.js';
import { MAX_PARSED_BYTES } from './limits.js';

/** An integer too large for a double is kept as its digits followed by `n`, so that no two ids collide. */
export type Id = string | number;
export type MessageKind = 'request' | 'notification' | 'result' | 'error';
export type JsonObject = Record<string, unknown>;

export interface Message {
  kind: MessageKind;
  id: Id | undefined;
  method: string | undefined;
  body: JsonObject;
  /** The message is valid JSON, but so large that its big members were left empty in `body`. */
  shallow: boolean;
  flaw: EnvelopeFlaw | undefined;
}

export interface EnvelopeFlaw {
  problem: string;
  /** Some real clients accept the message all the same. */
  tolerated: boolean;
}

const ENVELOPE_KEYS = new Set(['jsonrpc', 'id', 'method', 'params', 'result', 'error']);
const MAX_MEMBER_BYTES = 64 * KIB;

/** Reads bytes that hold one JSON-RPC message, even a flawed one, and nothing else. */
export function readMessage(bytes: Buffer): Message | undefined {
  const start = skipSpace(bytes);
  if (bytes[start] !== OPEN_BRACE || bytes[contentEnd(bytes) - 1] !== CLOSE_BRACE) return undefined;
  const shallow = bytes.length > MAX_PARSED_BYTES;
  const body = shallow ? parseOutline(bytes, start) : parseWhole(bytes.toString());
  if (!body || !claimsToBeMessage(body)) return undefined;
  const kind = kindOf(body);
  const method = typeof body.method === 'string' ? body.method : undefined;
  return { kind, id: idOf(body, bytes), method, body, shallow, flaw: flawOf(body, kind) };
}

/** Whether the text is one flawless result. It runs before each reply is forwarded, so it does the least it can. */
export function isPlainResult(text: string): boolean {
  const body = parseWhole(text);
  return body?.jsonrpc === '2.0' && body.id !== undefined && isObject(body.result) && Object.keys(body).length === 3;
}

export function isReply({ kind }: { kind: MessageKind }): boolean {
  return kind === 'result' || kind === 'error';
}

/** An error reply, or a tool's result that is marked as one. */
export function reportsFailure({ kind, body }: Message): boolean {
  return kind === 'error' || valueAt(body, 'result', 'isError') === true;
}

/** The text blocks of a tool's result, with the type of each other block. */
export function contentText({ body }: Message): string {
  const content = valueAt(body, 'result', 'content');
  const blocks = Array.isArray(content) ? content : [];
  return blocks.map((block) => textAt(block, 'text') ?? `[${textAt(block, 'type')}]`).join(' ') || 'no content';
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value at a path of keys, if there is one. */
export function valueAt(value: unknown, ...path: string[]): unknown {
  let current = value;
  for (const key of path) current = isObject(current) ? current[key] : undefined;
  return current;
}

export function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = valueAt(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

export function asId(value: unknown): Id | undefined {
  return typeof value === 'string' || typeof value === 'number' ? value : undefined;
}

/** The id as it stood on the wire. */
export function idToJson(id: Id): string {
  return typeof id === 'string' && /^-?\d{16,}n$/.test(id) ? id.slice(0, -1) : JSON.stringify(id);
}

export function idFromJson(json: string): Id {
  const id: Id = JSON.parse(json);
  return /^-?\d+$/.test(json) && !Number.isSafeInteger(id) ? `${json}n` : id;
}

function parseWhole(text: string): JsonObject | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function parseOutline(bytes: Buffer, start: number): JsonObject | undefined {
  const scanner = new JsonScanner();
  if (scanner.scan(bytes, start) !== 'complete' || scanner.position !== contentEnd(bytes)) return undefined;
  const valueIn = (from: number, to: number): unknown => {
    if (to - from <= MAX_MEMBER_BYTES) return JSON.parse(bytes.toString('utf8', from, to));
    return bytes[from] === OPEN_BRACE ? {} : [];
  };
  return Object.fromEntries(scanner.members.map((member) => [member.key, valueIn(member.start, member.end)]));
}

/** A log record may have an `id`, an `error` or even a `jsonrpc`, but it has other keys too. */
function claimsToBeMessage(body: JsonObject): boolean {
  const hasPayload = 'result' in body || 'error' in body || 'method' in body;
  if ('jsonrpc' in body && hasPayload) return !('level' in body || 'severity' in body || 'msg' in body);
  return 'id' in body && (hasPayload || 'jsonrpc' in body) && unknownKey(body) === undefined;
}

function kindOf(body: JsonObject): MessageKind {
  if ('result' in body || 'error' in body || !('method' in body)) return body.error == null ? 'result' : 'error';
  return 'id' in body ? 'request' : 'notification';
}

function idOf(body: JsonObject, bytes: Buffer): Id | undefined {
  if (typeof body.id !== 'number' || Number.isSafeInteger(body.id)) return asId(body.id);
  const scanner = new JsonScanner();
  scanner.scan(bytes);
  const member = scanner.members.findLast(({ key }) => key === 'id');
  return member ? idFromJson(bytes.toString('latin1', member.start, member.end)) : body.id;
}

function flawOf(body: JsonObject, kind: MessageKind): EnvelopeFlaw | undefined {
  const fatal = fatalProblem(body, kind);
  if (fatal) return { problem: fatal, tolerated: false };
  if ('result' in body && 'error' in body) return { problem: 'it has both "result" and "error"', tolerated: true };
  if (kind === 'request' && asId(body.id) === undefined) {
    return { problem: 'its "id" is neither a string nor a number', tolerated: true };
  }
  if ('params' in body && !isObject(body.params)) return { problem: 'its "params" is not an object', tolerated: true };
  if (
    kind === 'request' &&
    !isObject(valueAt(body, 'params', '_meta') === undefined ? {} : valueAt(body, 'params', '_meta'))
  )
    return { problem: 'its "params._meta" is not an object', tolerated: true };
  const misplaced = isReply({ kind }) ? ['method', 'params'].find((key) => key in body) : undefined;
  const extra = unknownKey(body) ?? misplaced;
  return extra === undefined ? undefined : { problem: `it has the extra member "${extra}"`, tolerated: true };
}

function fatalProblem(body: JsonObject, kind: MessageKind): string | undefined {
  if (body.jsonrpc !== '2.0') return 'it lacks "jsonrpc":"2.0"';
  if (kind === 'result') {
    if (!('result' in body)) return 'it has neither "result" nor "error"';
    return isObject(body.result) ? undefined : 'its "result" is not an object';
  }
  if (kind === 'error') {
    const wellFormed =
      Number.isInteger(valueAt(body, 'error', 'code')) && textAt(body, 'error', 'message') !== undefined;
    return wellFormed ? undefined : 'its "error" lacks an integer "code" or a string "message"';
  }
  return typeof body.method === 'string' ? undefined : 'its "method" is not a string';
}

function unknownKey(body: JsonObject): string | undefined {
  for (const key in body) if (!ENVELOPE_KEYS.has(key)) return key;
  return undefined;
}

export function entriesIn(value: unknown): [string, unknown][] {
  return isObject(value) ? Object.entries(value) : [];
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

// Over HTTP, protocol 2026-07-28 has a client copy each parameter that is marked x-mcp-header into a header.

import type { JsonObject } from '../wire/message.js';
import { entriesIn, isObject, textAt, valueAt } from '../wire/message.js';
import { subschemas } from './subschemas.js';

const MARK = 'x-mcp-header';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PLAIN_VALUE = /^[!-~](?:[ -~]*[!-~])?$/;

/** The headers for a call with these arguments. */
export function mirroredHeaders(schema: unknown, values: unknown): Record<string, string> {
  const headers = entriesIn(valueAt(schema, 'properties')).flatMap(([key, property]) => {
    const [name, value] = [textAt(property, MARK), valueAt(values, key)];
    if (isObject(value)) return Object.entries(mirroredHeaders(property, value));
    const isSent = name !== undefined && HEADER_NAME.test(name) && value !== undefined && value !== null;
    return isSent ? [[`Mcp-Param-${name}`, encoded(String(value))]] : [];
  });
  return Object.fromEntries(headers);
}

/** Why a client has to leave a tool with this schema out, if it has to. */
export function whyNotMirrored(inputSchema: JsonObject): string | undefined {
  const names: string[] = [];
  for (const [path, { [MARK]: name, type }] of subschemas(inputSchema)) {
    if (name === undefined) continue;
    const where = `${MARK} at inputSchema${path}`;
    if (typeof name !== 'string' || !HEADER_NAME.test(name)) return `${where} is no valid header name`;
    if (!['string', 'integer', 'boolean'].includes(String(type))) return `${where} marks no string, integer or boolean`;
    if (!path.startsWith('.properties.')) return `${where} marks no plain property`;
    if (names.includes(name.toLowerCase())) return `${where} repeats the name ${name}`;
    names.push(name.toLowerCase());
  }
  return undefined;
}

function encoded(value: string): string {
  const isPlain = PLAIN_VALUE.test(value) && !value.startsWith('=?base64?');
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

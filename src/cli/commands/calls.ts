import { type ParseError, parse } from 'jsonc-parser';
import { callStep, type Step } from '../../check/steps.js';
import { readInput } from '../../platform/read-input.js';
import { decodeText } from '../../text/decode.js';
import { MIB } from '../../text/format.js';
import { UsageError } from '../../text/usage-error.js';
import { isObject, type JsonObject } from '../../wire/message.js';

export interface CallOptions {
  call?: { name: string; arguments?: JsonObject }[];
  calls?: string;
  exercise?: boolean;
  scan?: boolean;
}

const MAX_CALLS_BYTES = 8 * MIB;

/** The calls that the user asked for, those of --call first. */
export function askedSteps({ call = [], calls }: CallOptions): Step[] {
  return [...call, ...(calls === undefined ? [] : readCalls(calls))].map(({ name, arguments: values }) =>
    callStep(name, values ?? {}),
  );
}

function readCalls(path: string): NonNullable<CallOptions['call']> {
  const bytes = readInput(path, 'list of calls', MAX_CALLS_BYTES);
  const text = decodeText(bytes);
  const errors: ParseError[] = [];
  const calls: unknown = parse(text, errors, { allowTrailingComma: true });
  const shape = 'It should be a list such as [{"name": "add", "arguments": {"a": 2}}].';
  if (errors[0])
    throw new UsageError(`${path}:${text.slice(0, errors[0].offset).split('\n').length}: not valid JSON. ${shape}`);
  if (!Array.isArray(calls)) throw new UsageError(`${path} is not a list. ${shape}`);
  const isCall = (one: unknown): boolean =>
    isObject(one) &&
    typeof one.name === 'string' &&
    isObject(one.arguments ?? {}) &&
    Object.keys(one).every((key) => /^(?:name|arguments)$/.test(key));
  const bad = calls.findIndex((one) => !isCall(one));
  if (bad !== -1) throw new UsageError(`item ${bad + 1} of ${path} is not a call. ${shape}`);
  return calls;
}

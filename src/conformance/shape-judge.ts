import * as v from 'valibot';
import type { Oddity } from '../model/events.js';
import { isObject, type JsonObject, textAt } from '../wire/message.js';
import { CALL_TOOL, DISCOVER } from '../wire/methods.js';
import { EVERY_SDK, illegal, type Objection, PY2, PYTHON, TS2, TYPESCRIPT } from './objection.js';
import { QUIRKS, shapeOf } from './shapes.js';

const MAX_ISSUES = 1000;
const NEVER_NULL =
  /^result\.(?!_meta|nextCursor|instructions|description|structuredContent)\w+$|\.(?:\d+|name|version|text|data|blob|uri|uriTemplate|src|type|role|content|resource|values|inputSchema)$/;
const PYTHON_BOOLEAN = /^(?:[01tfyn]|true|false|yes|no|on|off)$/i;
const UNREAD_BY_PY1 = /putSchema\.|\.(?:theme|lastModified|extensions|serverInfo\.description)/;

/** What clients have against a result's shape: the first fault, or else the first thing that only some refuse. */
export function judgeShape(method: string, result: JsonObject, isModern: boolean): Objection | undefined {
  const shape = shapeOf(method, isModern);
  const issues = (shape && v.safeParse(shape, result, { abortPipeEarly: true }).issues) ?? [];
  const objections = issues.slice(0, MAX_ISSUES).map(objectionTo);
  if (method === CALL_TOOL && !('content' in result)) objections.push(illegal('result.content is missing', PYTHON));
  // A check calls a tool in one era only, but the tool returns the same legal result in both.
  const isForAll = !isModern || (method === CALL_TOOL && objections.every(({ isLegal }) => isLegal));
  // The Python SDK 2.x speaks the modern era by default, and the TypeScript one only when it is told to.
  const clients = isForAll ? EVERY_SDK : [objections.some(({ fails }) => fails.includes(PY2)) ? PY2 : TS2];
  const heard = objections.filter(({ fails }) => fails.some((id) => clients.includes(id)));
  const first = heard.find(({ isLegal }) => !isLegal) ?? heard[0];
  // Only one problem is reported, but a client that refuses another fails on the reply all the same.
  return first && { ...first, fails: clients.filter((id) => heard.some(({ fails }) => fails.includes(id))) };
}

/** A task, or a request for more input, stands in for the result. So does an extension's own type, in a call. */
export function isOtherThanResult(method: string, result: JsonObject, isModern: boolean): boolean {
  // An older server may answer any method that it does not know with {}, and clients then send initialize.
  if (method === DISCOVER) return !('supportedVersions' in result);
  const type = (isModern && textAt(result, 'resultType')) || 'complete';
  if (method !== CALL_TOOL) return type === 'input_required';
  return type !== 'complete' || (!('content' in result) && textAt(result, 'task', 'taskId') !== undefined);
}

function objectionTo(issue: v.BaseIssue<unknown>): Objection {
  const { input, requirement } = issue;
  const path = `result.${v.getDotPath(issue)}`;
  const expected = issue.type === 'custom' ? issue.message : (issue.expected ?? issue.message);
  const came = isObject(input) ? 'an object' : Array.isArray(input) ? 'a list' : JSON.stringify(input)?.slice(0, 40);
  const isEmpty = input === undefined && isEmptySchema(issue.path?.at(-1)?.input);
  const problem =
    input === undefined
      ? `${path} is missing${isEmpty ? ', and the schema is empty' : ''}`
      : `${path} should be ${expected}, not ${came}`;
  const objection = QUIRKS.get(requirement)?.(problem) ?? illegal(problem, whoFails(path, issue));
  const oddity = isEmpty ? 'empty inputSchema' : oddityOf(issue.path?.at(-1)?.key, input);
  return oddity ? { ...objection, oddity } : objection;
}

function oddityOf(key: unknown, input: unknown): Oddity | undefined {
  if (input === null && (key === 'description' || key === 'nextCursor')) return `null ${key}`;
  return input === undefined && (key === 'inputSchema' || key === 'serverInfo') ? `no ${key}` : undefined;
}

function isEmptySchema(value: unknown): boolean {
  return isObject(value) && Object.keys(value).join() === '$schema';
}

/** Python clients take null for an absent field, and convert a text or a number where they can. */
function whoFails(path: string, { input, expected }: v.BaseIssue<unknown>): string[] {
  const isScalar = typeof input !== 'object';
  const isConverted =
    (input === null && !NEVER_NULL.test(path)) ||
    (expected === 'boolean' && isScalar && PYTHON_BOOLEAN.test(String(input))) ||
    (expected === 'number' && isScalar && input !== '' && !Number.isNaN(Number(input)));
  return isConverted ? TYPESCRIPT : UNREAD_BY_PY1.test(path) ? [...TYPESCRIPT, PY2] : EVERY_SDK;
}

import { closest } from 'fastest-levenshtein';
import { compile, draftOf } from '../conformance/json-schema.js';
import { listAt } from '../hosts/common.js';
import type { TrialTool } from '../model/events.js';
import { clip } from '../text/format.js';
import { isObject, type JsonObject, textAt, valueAt } from '../wire/message.js';
import { CALL_TOOL } from '../wire/methods.js';
import { sampleArguments } from './sample-arguments.js';

/** One request that a check makes after the list requests. */
export interface Step {
  method: string;
  params: JsonObject;
  /** `asked` is the user's own call, which has to fit the tool. `recorded` is sent as it was. */
  source: 'asked' | 'recorded' | 'made-up';
}

/** What a server has listed, by the key of each list. */
export type Offers = Partial<Record<string, JsonObject[]>>;

const MAX_TOOLS = 200;
const MAX_OTHERS = 20;
const MAX_TRIAL_TOOLS = 9;

export function callStep(name: string, values: JsonObject = {}): Step {
  return { method: CALL_TOOL, params: { name, arguments: values }, source: 'asked' };
}

export function subjectOf({ params, method }: Step): string {
  return textAt(params, 'name') ?? textAt(params, 'uri') ?? method;
}

/** Why the user's call is wrong, if it is. */
export function whyWrong(step: Step, { tools }: Offers): string | undefined {
  if (step.source !== 'asked' || !tools) return undefined;
  const name = subjectOf(step);
  const names = tools.map((tool) => String(tool.name));
  const schema = tools.find((tool) => tool.name === name)?.inputSchema;
  if (names.length === 0) return `the server lists no tools, so ${name} cannot be called`;
  if (!names.includes(name))
    return `the server has no tool "${name}". The nearest is ${closest(name, names)}. Its tools are: ${clip(names.join(', '), 600)}`;
  const validate = isObject(schema) ? compile(schema, draftOf(schema), { validateFormats: false }) : '';
  const problem = typeof validate === 'string' ? undefined : validate(step.params.arguments, 'arguments');
  return (
    problem &&
    `the call does not fit ${name}: ${problem}. For example: --args '${clip(JSON.stringify(sampleArguments(schema)), 300)}'`
  );
}

/** The steps of --exercise. A tool is called only if it is marked read-only and the user did not call it already. */
export function exerciseSteps(
  { tools = [], resources = [], resourceTemplates = [], prompts = [] }: Offers,
  asked: Step[],
): Step[] {
  const step = (method: string, params: JsonObject): Step => ({ method, params, source: 'made-up' });
  const isSafe = (tool: JsonObject): boolean =>
    onlyReads(tool, tools) && !asked.some((one) => subjectOf(one) === tool.name);
  const promptValues = (list: unknown): JsonObject =>
    Object.fromEntries(
      (Array.isArray(list) ? list : []).filter((one) => valueAt(one, 'required')).map((one) => [one.name, '1']),
    );
  return [
    ...tools
      .filter(isSafe)
      .slice(0, MAX_TOOLS)
      .map(({ name, inputSchema }) => step(CALL_TOOL, { name, arguments: sampleArguments(inputSchema) })),
    ...resources.slice(0, MAX_OTHERS).map(({ uri }) => step('resources/read', { uri })),
    ...resourceTemplates
      .slice(0, MAX_OTHERS)
      .map(({ uriTemplate }) => step('resources/read', { uri: filledIn(String(uriTemplate)) })),
    ...prompts
      .slice(0, MAX_OTHERS)
      .map((prompt) => step('prompts/get', { name: prompt.name, arguments: promptValues(prompt.arguments) })),
  ];
}

/** A template's query is optional, and its other variables get a made-up value. */
function filledIn(template: string): string {
  return template.replace(/\{[?&#][^{}]*\}/g, '').replace(/\{([/.]?)[^{}]*\}/g, (_, lead) => `${lead}1`);
}

/** A few tools that can test a key. Read-only tools come first, and closed-world ones last, as they may not use it. */
export function trialTools(tools: JsonObject[]): TrialTool[] {
  const rank = (tool: JsonObject): number =>
    2 * Number(!onlyReads(tool, tools)) + Number(valueAt(tool, 'annotations', 'openWorldHint') === false);
  return tools
    .slice(0, MAX_TOOLS)
    .filter((tool) => listAt(tool, 'inputSchema', 'required').length === 0)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_TRIAL_TOOLS)
    .map((tool) => ({ name: String(tool.name), onlyReads: onlyReads(tool, tools) }));
}

/** A tool that is listed twice has to be read-only both times. */
function onlyReads(tool: JsonObject, all: JsonObject[]): boolean {
  return (
    all.every((other) => other.name !== tool.name || valueAt(other, 'annotations', 'readOnlyHint') === true) &&
    valueAt(tool, 'execution', 'taskSupport') !== 'required'
  );
}

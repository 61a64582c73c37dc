import * as v from 'valibot';
import { isObject, type JsonObject } from './message.js';
import { CALL_TOOL, DISCOVER, INITIALIZE } from './methods.js';

// The parts of each result that the official TypeScript client refuses to do without.
const record = v.custom<JsonObject>(isObject, 'should be an object');
const optionalText = v.optional(v.string());
const objectSchema = v.object({
  type: v.literal('object'),
  properties: v.optional(v.pipe(record, v.record(v.string(), record))),
  required: v.optional(v.array(v.string())),
});
const capabilities = v.pipe(
  record,
  v.object({
    tools: v.optional(record),
    resources: v.optional(record),
    prompts: v.optional(record),
    logging: v.optional(record),
    experimental: v.optional(record),
  }),
);
const named = { name: v.string(), title: optionalText, description: optionalText };
const resourceContents = v.union([
  v.object({ uri: v.string(), text: v.string() }),
  v.object({ uri: v.string(), blob: v.string() }),
]);
const contentBlock = v.variant('type', [
  v.object({ type: v.literal('text'), text: v.string() }),
  v.object({ type: v.picklist(['image', 'audio']), data: v.string(), mimeType: v.string() }),
  v.object({ type: v.literal('resource'), resource: resourceContents }),
  v.object({ type: v.literal('resource_link'), uri: v.string(), name: v.string() }),
]);
const page = (key: string, item: v.ObjectEntries): v.GenericSchema =>
  v.object({ [key]: v.array(v.object(item)), nextCursor: optionalText });

const RESULT_SHAPES = new Map<string, v.GenericSchema>([
  [
    INITIALIZE,
    v.object({
      protocolVersion: v.string(),
      capabilities,
      serverInfo: v.object({ name: v.string(), version: v.string() }),
      instructions: optionalText,
    }),
  ],
  ['tools/list', page('tools', { ...named, inputSchema: objectSchema, outputSchema: v.optional(objectSchema) })],
  ['resources/list', page('resources', { ...named, uri: v.string(), mimeType: optionalText })],
  ['resources/templates/list', page('resourceTemplates', { ...named, uriTemplate: v.string() })],
  ['prompts/list', page('prompts', { ...named, arguments: v.optional(v.array(v.object(named))) })],
  ['resources/read', v.object({ contents: v.array(resourceContents) })],
  [
    'prompts/get',
    v.object({ messages: v.array(v.object({ role: v.picklist(['user', 'assistant']), content: contentBlock })) }),
  ],
  [CALL_TOOL, v.object({ content: v.optional(v.array(contentBlock)), isError: v.optional(v.boolean()) })],
]);

/** The later protocol era lets a tool's structured output be any JSON value. */
const MODERN_SHAPES = new Map<string, v.GenericSchema>([
  [DISCOVER, v.object({ supportedVersions: v.array(v.string()), capabilities })],
  ['tools/list', page('tools', { ...named, inputSchema: v.object({ type: v.literal('object') }) })],
]);
const LEGACY_CALL = v.object({ structuredContent: v.optional(record) });

/** Why a client would reject this result, if it would. */
export function resultProblem(method: string, result: JsonObject): string | undefined {
  const isModern = result.resultType !== undefined;
  if (isModern && result.resultType !== 'complete') return undefined;
  const shape = (isModern ? MODERN_SHAPES.get(method) : undefined) ?? RESULT_SHAPES.get(method);
  const problem = shape && firstProblem(shape, result);
  return problem ?? (method === CALL_TOOL && !isModern ? firstProblem(LEGACY_CALL, result) : undefined);
}

function firstProblem(shape: v.GenericSchema, result: JsonObject): string | undefined {
  const issue = v.safeParse(shape, result, { abortEarly: true }).issues?.[0];
  if (!issue) return undefined;
  const path = `result.${v.getDotPath(issue)}`;
  if (issue.input === undefined) return `${path} is missing`;
  if (issue.type === 'custom') return `${path} ${issue.message}`;
  return `${path} should be ${issue.expected}, not ${issue.received.slice(0, 40)}`;
}

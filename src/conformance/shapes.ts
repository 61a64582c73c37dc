import * as v from 'valibot';
import { isObject, type JsonObject, textAt } from '../wire/message.js';
import { CALL_TOOL, DISCOVER, INITIALIZE, META_PREFIX } from '../wire/methods.js';
import { illegal, type Objection, PY1, PY2, PYTHON, refused, TS1, TS2, TYPESCRIPT } from './objection.js';

// The SDK's own schemas would add a third to the proxy's memory, and miss what only other clients refuse.
// Tests compare these shapes with the validators of all four clients.

const ZONED_TIME = /^(\d{4}-\d\d-\d\d)T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;

/** The objection for each requirement that only some clients have, keyed by the function that tests it. */
export const QUIRKS = new Map<unknown, (problem: string) => Objection>();

function only<Input>(fails: string[], kind: typeof illegal, expected: string, holds: (input: Input) => boolean) {
  QUIRKS.set(holds, (problem) => kind(problem, fails));
  return v.check(holds, expected);
}

const record = v.custom<JsonObject>(isObject, 'an object');
const object = (entries: v.ObjectEntries): v.GenericSchema<JsonObject, JsonObject> =>
  v.pipe(record, v.looseObject(entries));
const mapOf = (value: v.GenericSchema): v.GenericSchema => v.pipe(record, v.record(v.string(), value));
const text = v.optional(v.string());
const flag = v.optional(v.boolean());
const _meta = v.optional(record);
const uri = v.pipe(
  v.string(),
  only<string>([PY1], refused, 'a URI with a scheme', (value) => URL.canParse(value)),
);
const base64 = v.pipe(v.string(), only(TYPESCRIPT, illegal, 'bare base64', isBase64));
const time = v.pipe(
  v.string(),
  only<string>(TYPESCRIPT, illegal, 'an ISO 8601 time', (value) => /^\d{4}-?\d\d-?\d\d/.test(value)),
  only(TYPESCRIPT, refused, 'a real time with a zone', isZonedTime),
);
/** A field that only the Python SDK 2.x reads. */
const textForPy2 = v.optional(
  v.pipe(
    v.unknown(),
    only<unknown>([PY2], illegal, 'string', (value) => value === null || typeof value === 'string'),
  ),
);
const role = v.picklist(['user', 'assistant']);
const icon = object({
  src: v.string(),
  mimeType: text,
  sizes: v.optional(v.array(v.string())),
  theme: v.optional(v.picklist(['light', 'dark'])),
});
const named = { name: v.string(), title: text, description: text, icons: v.optional(v.array(icon)) };
const annotations = v.optional(
  object({
    audience: v.optional(v.array(role)),
    priority: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1))),
    lastModified: v.optional(time),
  }),
);
const size = v.pipe(
  v.number(),
  only<number>(PYTHON, illegal, 'a whole number', (value) => Number.isInteger(value)),
);
const resource = { ...named, uri, mimeType: text, size: v.optional(size), annotations, _meta };
const contents = v.lazy((input) =>
  object({
    uri,
    mimeType: text,
    _meta,
    ...(isObject(input) && 'blob' in input && typeof input.text !== 'string' ? { blob: base64 } : { text: v.string() }),
  }),
);
const block = v.variant('type', [
  v.object({ type: v.literal('text'), text: v.string(), annotations, _meta }),
  v.object({ type: v.picklist(['image', 'audio']), data: base64, mimeType: v.string(), annotations, _meta }),
  v.object({ type: v.literal('resource'), resource: contents, annotations, _meta }),
  v.object({ type: v.literal('resource_link'), ...resource }),
]);

/** PHP writes an empty map as [], which only one client lets pass. */
const capability = v.pipe(
  v.custom<object>((value) => typeof value === 'object' && value !== null, 'an object'),
  only<object>([TS2, ...PYTHON], illegal, 'an object', isObject),
);
const capabilities = object({
  tools: v.optional(object({ listChanged: flag })),
  resources: v.optional(object({ listChanged: flag, subscribe: flag })),
  prompts: v.optional(object({ listChanged: flag })),
  logging: v.optional(capability),
  completions: v.optional(capability),
  tasks: v.optional(
    object({
      list: v.optional(capability),
      cancel: v.optional(capability),
      requests: v.optional(object({ tools: v.optional(object({ call: v.optional(capability) })) })),
    }),
  ),
  experimental: v.optional(mapOf(capability)),
  extensions: v.optional(mapOf(capability)),
});

const property = v.pipe(
  v.unknown(),
  only<unknown>(
    [TS1, PY2],
    illegal,
    'a schema',
    (value) => typeof value === 'boolean' || (typeof value === 'object' && value !== null),
  ),
  only<unknown>([PY2], illegal, 'a schema', (value) => !Array.isArray(value)),
  only<unknown>([TS1], refused, 'an object, such as {}', (value) => typeof value !== 'boolean'),
);
const objectSchema = object({
  $schema: textForPy2,
  type: v.literal('object'),
  properties: v.optional(mapOf(property)),
  required: v.optional(v.array(v.string())),
});
const tool = {
  ...named,
  annotations: v.optional(
    object({ title: text, readOnlyHint: flag, destructiveHint: flag, idempotentHint: flag, openWorldHint: flag }),
  ),
  execution: v.optional(object({ taskSupport: v.optional(v.picklist(['required', 'optional', 'forbidden'])) })),
  _meta,
};
const page = (key: string, item: v.ObjectEntries): v.ObjectEntries => ({
  [key]: v.array(object(item)),
  nextCursor: text,
});

const LEGACY: Record<string, v.ObjectEntries> = {
  [INITIALIZE]: {
    protocolVersion: v.string(),
    capabilities,
    serverInfo: object({ ...named, version: v.string(), websiteUrl: text }),
    instructions: text,
  },
  'tools/list': page('tools', {
    ...tool,
    inputSchema: objectSchema,
    outputSchema: v.optional(objectSchema),
  }),
  'resources/list': page('resources', resource),
  'resources/templates/list': page('resourceTemplates', {
    ...named,
    uriTemplate: v.string(),
    mimeType: text,
    annotations,
    _meta,
  }),
  'prompts/list': page('prompts', {
    ...named,
    arguments: v.optional(v.array(object({ name: v.string(), title: textForPy2, description: text, required: flag }))),
    _meta,
  }),
  'resources/read': { contents: v.array(contents) },
  'prompts/get': { description: text, messages: v.array(object({ role, content: block })) },
  'completion/complete': {
    completion: object({
      values: v.pipe(
        v.array(v.string()),
        only<string[]>(TYPESCRIPT, illegal, 'at most 100 values', ({ length }) => length <= 100),
      ),
      total: v.optional(v.pipe(v.number(), v.integer('a whole number'))),
      hasMore: flag,
    }),
  },
  [CALL_TOOL]: { content: v.optional(v.array(block)), isError: flag, structuredContent: v.optional(record) },
};

/** The modern era lets structured output be any JSON value, and adds a result's type and how long to cache it. */
const typed = {
  resultType: v.pipe(
    v.string(),
    only<string>([TS2], illegal, '"complete"', (value) => value === 'complete'),
  ),
};
const cached = {
  ...typed,
  ttlMs: v.pipe(
    v.number(),
    v.integer('a whole number'),
    only<number>([TS2], illegal, 'at least 0', (value) => value >= 0),
  ),
  cacheScope: v.picklist(['public', 'private']),
};
const MODERN: Record<string, v.ObjectEntries> = {
  ...Object.fromEntries(
    Object.entries(LEGACY).map(([method, entries]) => [
      method,
      { ...entries, ...(/\/(?:list|read)$/.test(method) ? cached : typed) },
    ]),
  ),
  [DISCOVER]: {
    supportedVersions: v.array(v.string()),
    capabilities,
    instructions: text,
    ttlMs: v.optional(cached.ttlMs),
    cacheScope: v.optional(cached.cacheScope),
  },
  'tools/list': {
    ...page('tools', {
      ...tool,
      inputSchema: object({ $schema: textForPy2, type: v.literal('object') }),
      outputSchema: v.optional(object({ $schema: textForPy2 })),
    }),
    ...cached,
  },
  [CALL_TOOL]: { content: v.optional(v.array(block)), isError: flag, ...typed },
};

const resultMeta = v.optional(
  object({
    [`${META_PREFIX}related-task`]: v.optional(
      v.pipe(
        v.unknown(),
        only<unknown>(TYPESCRIPT, illegal, 'an object with a taskId', (value) => textAt(value, 'taskId') !== undefined),
      ),
    ),
    progressToken: v.optional(
      v.pipe(
        v.unknown(),
        only<unknown>(
          TYPESCRIPT,
          refused,
          'a string or an integer',
          (value) => typeof value === 'string' || Number.isInteger(value),
        ),
      ),
    ),
  }),
);

const [LEGACY_SHAPES, MODERN_SHAPES] = [LEGACY, MODERN].map(
  (era) =>
    new Map(
      Object.entries(era).map(([method, entries]) => [
        method,
        v.object({ ...entries, _meta: era === LEGACY ? resultMeta : _meta }),
      ]),
    ),
);

export function shapeOf(method: string, isModern: boolean): v.GenericSchema | undefined {
  return (isModern ? MODERN_SHAPES : LEGACY_SHAPES)?.get(method);
}

/** Date rolls 30 February over into March, so the day must survive a round trip. */
function isZonedTime(value: string): boolean {
  const day = ZONED_TIME.exec(value)?.[1];
  return day !== undefined && new Date(day).toJSON()?.startsWith(day) === true;
}

function isBase64(value: string): boolean {
  try {
    return atob(value) !== undefined;
  } catch {
    return false;
  }
}

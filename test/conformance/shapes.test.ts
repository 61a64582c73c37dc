import * as sdk from '@modelcontextprotocol/sdk/types.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TS1 } from '../../src/conformance/objection.js';
import { judgeShape } from '../../src/conformance/shape-judge.js';
import { seeded } from '../support/pipeline.js';

const _meta = { trace: 'a1' };
const icons = [{ src: 'file:///pen.png', mimeType: 'image/png', sizes: ['16x16'], theme: 'dark' }];
const named = { name: 'pen', title: 'Pen', description: 'Writes.', icons };
const annotations = { audience: ['user'], priority: 0.5, lastModified: '2026-03-04T05:06:07Z' };
const resource = { ...named, uri: 'file:///pen', mimeType: 'text/plain', size: 3, annotations, _meta };
const contents = [
  { uri: 'file:///a', mimeType: 'text/plain', text: 'ink', _meta },
  { uri: 'file:///b', mimeType: 'image/png', blob: 'aW5r', _meta },
];
const blocks = [
  { type: 'text', text: 'ink', annotations, _meta },
  ...['image', 'audio'].map((type) => ({ type, data: 'aW5r', mimeType: `${type}/x`, annotations, _meta })),
  ...contents.map((one) => ({ type: 'resource', resource: one, annotations, _meta })),
  { type: 'resource_link', ...resource },
];
const schema = { type: 'object', properties: { a: { type: 'number' } }, required: ['a'] };
const hints = { title: 'Pen', readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const page = (key, item) => ({ [key]: [item], nextCursor: 'two' });

const RESULTS = {
  initialize: [
    sdk.InitializeResultSchema,
    {
      protocolVersion: '2025-11-25',
      capabilities: {
        tools: { listChanged: true },
        resources: { listChanged: true, subscribe: true },
        prompts: { listChanged: true },
        logging: {},
        completions: {},
        tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } },
        experimental: { ink: {} },
        extensions: { ink: {} },
      },
      serverInfo: { ...named, version: '1', websiteUrl: 'https://pen.example' },
      instructions: 'Write.',
    },
  ],
  'tools/list': [
    sdk.ListToolsResultSchema,
    page('tools', {
      ...named,
      inputSchema: schema,
      outputSchema: schema,
      annotations: hints,
      execution: { taskSupport: 'optional' },
      _meta,
    }),
  ],
  'resources/list': [sdk.ListResourcesResultSchema, page('resources', resource)],
  'resources/templates/list': [
    sdk.ListResourceTemplatesResultSchema,
    page('resourceTemplates', { ...named, uriTemplate: 'file:///{a}', mimeType: 'text/plain', annotations, _meta }),
  ],
  'prompts/list': [
    sdk.ListPromptsResultSchema,
    page('prompts', { ...named, arguments: [{ name: 'a', description: 'A.', required: true }], _meta }),
  ],
  'resources/read': [sdk.ReadResourceResultSchema, { contents }],
  'prompts/get': [
    sdk.GetPromptResultSchema,
    { description: 'Writes.', messages: blocks.map((content) => ({ role: 'user', content })) },
  ],
  'completion/complete': [sdk.CompleteResultSchema, { completion: { values: ['ink'], total: 1, hasMore: false } }],
  'tools/call': [sdk.CallToolResultSchema, { content: blocks, isError: false, structuredContent: { a: 1 } }],
};

const ODD_VALUES = [
  ...[undefined, null, true, 0, -1, 1.5, [], {}, [1], ['ink'], [{}], { a: 1 }, Array(101).fill('a')],
  ...['', 'two words!', 'text', 'image', 'resource', 'object', 'aW5', 'aW\n5r'],
  ...['2026-03-04', '2026-03-04T05:06:07', '2026-03-04T05:06Z', '2026-03-04T05:06:07.8+01:00'],
  ...['2026-13-04T05:06:07Z', '2026-02-30T05:06:07Z', '2026-03-04T24:06:07Z', '2026-03-04T05:06:07+0100'],
];

function pathsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, part]) => [[key], ...pathsIn(part).map((path) => [key, ...path])]);
}

/** Through JSON, as on the wire: that parts shared objects, and drops what is undefined. */
function mutated(result, mutations) {
  const copy = JSON.parse(JSON.stringify(result));
  for (const [path, value] of mutations) {
    const owner = path.slice(0, -1).reduce((part, key) => part?.[key], copy);
    if (typeof owner === 'object' && owner !== null) owner[path.at(-1)] = structuredClone(value);
  }
  return JSON.parse(JSON.stringify(copy));
}

describe.for(Object.entries(RESULTS))('%s', ([method, [oracle, fields]]) => {
  const valid = { ...fields, _meta: { ..._meta, progressToken: 1 } };
  const paths = pathsIn(valid);
  const disagreement = (mutations) => {
    const result = mutated(valid, mutations);
    const objection = judgeShape(method, result, false);
    const isRefused = !oracle.safeParse(result).success;
    return isRefused === (objection?.fails.includes(TS1) ?? false)
      ? []
      : [`${JSON.stringify(mutations).slice(0, 200)}: the SDK ${isRefused ? 'refuses' : 'accepts'}`];
  };

  test('a full result passes', () => {
    expect(oracle.safeParse(valid).error).toBeUndefined();
    expect(judgeShape(method, valid, false)).toBeUndefined();
  });

  test('after any one change, we name the SDK exactly when it refuses', () => {
    expect(paths.flatMap((path) => ODD_VALUES.flatMap((value) => disagreement([[path, value]])))).toEqual([]);
  });

  test('and after several', () => {
    const mutation = fc.tuple(fc.constantFrom(...paths), fc.constantFrom(...ODD_VALUES));
    fc.assert(
      fc.property(fc.array(mutation, { minLength: 2, maxLength: 3 }), (mutations) => {
        expect(disagreement(mutations)).toEqual([]);
      }),
      seeded(300),
    );
  });
});

test('an objection gives the path, what was expected and what came', () => {
  expect(judgeShape('tools/call', { content: [{ type: 'text', text: 5 }] }, false)?.problem).toBe(
    'result.content.0.text should be string, not 5',
  );
});

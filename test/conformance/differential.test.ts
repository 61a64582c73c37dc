import { join, resolve } from 'node:path';
import { Client as Client2 } from '@modelcontextprotocol/client';
import { StdioClientTransport as Transport2 } from '@modelcontextprotocol/client/stdio';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as Transport1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, test } from 'vitest';
import { EVERY_SDK, PY1, PY2, TS1, TS2 } from '../../src/conformance/objection.js';
import { labelOf } from '../../src/hosts/index.js';
import { bareEnvironment, json, NODE, pythonOf, scratch, start } from '../support/run.js';

const INFO = { name: 'odd', version: '1' };
const TEXT = { type: 'text', text: '5' };
const CACHED = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };

function server({ hello = {}, tool = {}, list = {}, call = {}, replies = {} }) {
  return {
    initialize: { result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: INFO, ...hello } },
    ping: { result: {} },
    'tools/list': { result: { tools: [{ name: 'add', inputSchema: { type: 'object' }, ...tool }], ...list } },
    'tools/call': { result: { content: [TEXT], ...call } },
    ...replies,
  };
}

const block = (fields) => ({ call: { content: [fields] } });
const input = (fields) => ({ tool: { inputSchema: { type: 'object', ...fields } } });
const output = (schema, sum, call = {}) => ({
  tool: { outputSchema: { type: 'object', properties: { sum: schema } } },
  call: { structuredContent: sum === undefined ? undefined : { sum }, ...call },
});
const modern = (list, replies = {}) => ({
  list: { ...CACHED, ...list },
  call: { resultType: 'complete' },
  replies: {
    'server/discover': { result: { supportedVersions: ['2026-07-28'], capabilities: { tools: {} }, ...CACHED } },
    ...replies,
  },
});

const VARIANTS = Object.entries({
  'unknown keys and no content blocks': { hello: { mood: 'fine' }, call: { content: [], mood: 'fine' } },
  'output that fits its schema': output({ type: 'number', 'x-unit': 'kg' }, 5),
  'a version from the future': { hello: { protocolVersion: '2031-01-01' } },
  'a version that was never published': { hello: { protocolVersion: '2024-10-07' } },
  'a list for a capability': { hello: { capabilities: { tools: {}, logging: [] } } },
  'null for a description': { tool: { description: null } },
  'a fraction for a size': block({ type: 'resource_link', name: 'sum', uri: 'file:///sum', size: 1.5 }),
  'a word for a hint': { tool: { annotations: { readOnlyHint: 'yes' } } },
  'an inputSchema with no type': input({ type: undefined }),
  'true for a property': input({ properties: { a: true } }),
  'a text for a property': input({ properties: { a: 'number' } }),
  'a list for a property': input({ properties: { a: [] } }),
  'a result with no content': { call: { content: undefined } },
  'null for isError': { call: { isError: null } },
  'null for a text': block({ type: 'text', text: null }),
  'a data URL for an image': block({ type: 'image', mimeType: 'image/png', data: 'data:image/png;base64,AAAA' }),
  'a time with no seconds': block({ ...TEXT, annotations: { lastModified: '2026-03-04T05:06Z' } }),
  'a link with no scheme': block({ type: 'resource_link', name: 'sum', uri: 'sum.txt' }),
  'text cut inside an emoji': block({ type: 'text', text: '🧮'.slice(0, 1) }),
  'no output despite a schema': output({ type: 'number' }),
  'output against a format': output({ type: 'string', format: 'date' }, 'soon'),
  'output against a newer keyword': output({ type: 'array', prefixItems: [{ type: 'number' }] }, ['five']),
  'output against its schema in an error': output({ type: 'number' }, 'five', { isError: true }),
  'an outputSchema with an unknown type': output({ type: 'float' }, 5),
  'null under nullable': output({ type: 'string', nullable: true }, null),
  'a tuple of draft-07, undeclared': output({ type: 'array', items: [{ type: 'number' }] }, [5]),
  'a tuple of 2020-12, closed': output({ type: 'array', prefixItems: [{ type: 'number' }], items: false }, [5]),
  'null for a description in an outputSchema': output({ type: 'number', description: null }, 5),
  'a pattern with a Unicode class': output({ type: 'string', pattern: '^\\p{L}+$' }, 'five'),
  'a pattern that nothing can compile': output({ type: 'string', pattern: '[a-' }, 'a'),
  'an outputSchema that refers to itself': output({ anyOf: [{ type: 'number' }, { $ref: '#' }] }, { sum: 5 }),
  'a number for $schema': input({ $schema: 7 }),
  "a task of the tool's own": { call: { content: undefined, task: 'sum' } },
  'an empty result for the probe': { replies: { 'server/discover': { result: {} } } },
  'both eras, with no resultType in a call': { ...modern({}), call: {} },
  'an error with a text for its code': { replies: { 'tools/call': { error: { code: 'E_SUM', message: 'no' } } } },
  'both eras': modern({}),
  'both eras, with no ttlMs': modern({ ttlMs: undefined }),
  'only the later era': modern({}, { initialize: undefined }),
}).map(([title, parts], at) => ({ title, at, replies: server(parts) }));

const cwd = scratch(Object.fromEntries(VARIANTS.map(({ at, replies }) => [`${at}.json`, JSON.stringify(replies)])));
const commandOf = (at) => [NODE, resolve('test/fixtures/scripted-server.cjs'), join(cwd, `${at}.json`)];

async function typescriptError(Client, Transport, at) {
  const [command, ...args] = [...commandOf(at), 'leave'];
  const client = new Client(INFO);
  try {
    await client.connect(new Transport({ command, args, cwd, env: bareEnvironment(cwd) }));
    await client.listTools();
    await client.callTool({ name: 'add', arguments: {} });
    return null;
  } catch (error) {
    return String(error);
  } finally {
    await client.close();
  }
}

const pythonRuns = {};

/** Importing the SDK is slow, so one process visits every variant. */
async function pythonError(python, at) {
  const commands = VARIANTS.map((variant) => [...commandOf(variant.at), 'leave']);
  pythonRuns[python] ??= start([python, resolve('test/fixtures/sdk_oracle.py')], { cwd }).end(JSON.stringify(commands));
  const { stdout, stderr, status } = await pythonRuns[python];
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout)[at];
}

test.concurrent.for(VARIANTS)('we agree with four real clients on $title', async ({ at }, context) => {
  const pythons = [pythonOf(context, 'sdk1'), pythonOf(context, 'sdk2')];
  const [ours, ts1, ts2, py1, py2] = await Promise.all([
    json(['check', '--no-locate', '--call', 'add', '--', ...commandOf(at)], { cwd }),
    typescriptError(Client1, Transport1, at),
    typescriptError(Client2, Transport2, at),
    ...pythons.map((python) => pythonError(python, at)),
  ]);
  const errors = { [TS1]: ts1, [TS2]: ts2, [PY1]: py1, [PY2]: py2 };
  const failing = EVERY_SDK.filter((id) => errors[id] !== null);
  const clients = ours.findings.flatMap((finding) => finding.clients.map(({ name }) => name));
  const named = EVERY_SDK.filter((id) => clients.includes(labelOf(id)));
  const story = `${ours.summary}; we name [${named}]; these fail: [${failing}]`;

  expect(ours.findings.length > 0, story).toBe(failing.length > 0);
  expect(failing, story).toEqual(expect.arrayContaining(named));
  if (failing.length === 0) expect(ours.verdict, story).toBe('healthy');
  if (failing.length === EVERY_SDK.length) expect(ours.verdict, story).toBe('protocol-error');
});

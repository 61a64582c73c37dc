import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connect } from '../support/clients.js';
import { json, line, NOTES, pythonOf, read, scratch, start } from '../support/run.js';
import { INITIALIZE } from '../support/servers.js';

const SERVERS = {
  'the dispatch loop': () => NOTES,
  'the TypeScript SDK': () => [...NOTES, '--sdk'],
  FastMCP: (context) => [pythonOf(context, 'sdk1'), resolve('scenarios/notes_fastmcp.py')],
};

/** Speaks to a server on the wire. Every line that comes back must be JSON. */
async function open(command, env) {
  const server = start(command, { env });
  let lastId = 0;
  const ask = async (method, params) => {
    const id = ++lastId;
    const find = () => server.messages().find((message) => message.id === id && !message.method);
    server.send({ id, method, params });
    await expect.poll(find, { interval: 5 }).toBeDefined();
    return find();
  };
  const { result } = await ask('initialize', INITIALIZE.params);
  server.send({ method: 'notifications/initialized' });
  const call = async (name, args) => (await ask('tools/call', { name, arguments: args })).result;
  return { ...server, ask, call, opening: result };
}

describe.concurrent.for(Object.keys(SERVERS))('%s', (name) => {
  const isOurs = name !== 'FastMCP';

  test('keeps notes through its tools', async (context) => {
    const { ask, call, end } = await open(SERVERS[name](context));
    const { tools } = (await ask('tools/list')).result;
    const hints = tools.map(({ name, title, outputSchema, annotations: a }) => [
      name,
      !!title,
      !!outputSchema,
      a.readOnlyHint,
      a.destructiveHint,
      a.idempotentHint,
      a.openWorldHint,
    ]);
    expect(hints).toEqual([
      ['notes_list', true, true, true, false, true, false],
      ['notes_search', true, true, true, false, true, false],
      ['notes_create', true, true, false, false, false, false],
      ['notes_delete', true, false, false, true, true, false],
    ]);
    const note = { id: '4', title: '차', body: 'Green TEA\u2028', tags: [] };
    const created = await call('notes_create', { title: note.title, body: note.body });
    expect(created.structuredContent).toEqual(note);
    expect(created.content.map(({ type }) => type)).toEqual(isOurs ? ['text', 'resource'] : ['text']);
    expect((await call('notes_search', { query: 'tea' })).structuredContent.notes.map(({ id }) => id)).toEqual([
      '3',
      '4',
    ]);
    expect((await call('notes_search', { query: 'tea', limit: 1 })).structuredContent.notes).toHaveLength(1);
    expect((await call('notes_delete', { id: '4' })).isError).toBeFalsy();
    expect((await call('notes_list', {})).structuredContent.notes).toHaveLength(3);
    for (const [tool, args] of [
      ['notes_delete', { id: '4' }],
      ['notes_create', { title: 1 }],
      ['notes_search', { query: '', limit: 0 }],
    ]) {
      expect((await call(tool, args)).isError).toBe(true);
    }
    expect((await end()).status).toBe(0);
  });

  test('serves resources and a prompt, and answers each request once', async (context) => {
    const { ask, end, send, messages, opening } = await open(SERVERS[name](context));
    expect(opening).toMatchObject({
      protocolVersion: '2025-11-25',
      capabilities: { resources: { subscribe: isOurs } },
    });
    send({ method: 'notifications/cancelled', params: { requestId: 99 } });
    expect((await ask('ping')).result).toEqual({});
    expect((await ask('resources/list')).result.resources.map(({ uri }) => uri)).toEqual([
      'notes://1',
      'notes://2',
      'notes://3',
    ]);
    expect((await ask('resources/read', { uri: 'notes://3' })).result.contents[0].text).toBe(
      '# Groceries\n\nRice, tofu and green tea.',
    );
    const prompt = await ask('prompts/get', { name: 'review_note', arguments: { note_id: '3' } });
    expect(prompt.result.messages.map(({ role }) => role)).toEqual(['user', 'user', 'assistant']);
    const faults = [
      await ask('resources/read', { uri: 'notes://9' }),
      await ask('prompts/get', { name: 'review_note' }),
      await ask('no/such'),
      await ask('tools/call', { name: 'none' }),
    ];
    expect(faults.map(({ error }) => error?.code)).toEqual(
      isOurs ? [name.includes('SDK') ? -32602 : -32002, -32602, -32601, -32602] : [0, 0, -32602, undefined],
    );
    await end();
    expect(messages().map(({ id }) => id)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
  });

  if (!isOurs) return;

  test('notifies and pings a subscriber', async (context) => {
    const { ask, call, end, messages } = await open(SERVERS[name](context), { NOTES_KEEPALIVE_MS: '20' });
    const sent = () =>
      messages().flatMap(({ method, params }) => (method ? [`${method} ${params?.uri ?? ''}`.trim()] : []));
    await call('notes_delete', { id: '1' });
    for (const uri of ['notes://2', 'notes://3']) await ask('resources/subscribe', { uri });
    await ask('resources/unsubscribe', { uri: 'notes://2' });
    await expect.poll(sent).toContain('ping');
    for (const id of ['2', '3']) await call('notes_delete', { id });
    expect((await end()).status).toBe(0);
    const changed = 'notifications/resources/list_changed';
    expect(sent()[0]).toBe(changed);
    expect(sent().filter((method) => method !== 'ping')).toEqual([
      changed,
      changed,
      'notifications/resources/updated notes://3',
      changed,
    ]);
  });
});

test('the FastMCP port is under 80 lines', () => {
  expect(read('scenarios/notes_fastmcp.py').split('\n').length).toBeLessThan(80);
});

test("an SDK client accepts each tool's output against its schema", async () => {
  const client = await connect(NOTES, scratch());
  await client.listTools();
  const { structuredContent } = await client.callTool({
    name: 'notes_create',
    arguments: { title: 'a', body: 'b', tags: ['c'] },
  });
  expect((await client.callTool({ name: 'notes_list' })).structuredContent.notes).toContainEqual(structuredContent);
  await client.close();
});

test('the dispatch loop answers bad lines with the codes of the spec, and a bare initialize with no newline', async () => {
  const server = start(NOTES);
  await server.end(
    `nonsense\n[]\n\n{"id":7}\n${line({ id: 8, method: 'ping', params: 1 })}${line({ method: 'no/such' })}${line({ id: 9, method: 'initialize', params: {} }).trim()}`,
  );
  expect(server.messages().map(({ id, error }) => [id, error?.code])).toEqual([
    [null, -32700],
    [null, -32600],
    [7, -32600],
    [8, -32602],
    [9, undefined],
  ]);
});

test('it logs and exits on a broken pipe', async () => {
  const server = start(NOTES);
  server.child.stdout.destroy();
  server.send(INITIALIZE);
  expect(await server.done).toMatchObject({ status: 0, stderr: expect.stringContaining('broken pipe') });
});

test.concurrent.for([
  ['stderr', 'healthy'],
  ['flush', 'stray-output'],
  ['noeol', 'line-merge'],
  ['crash', 'server-exited'],
  ['hang', 'no-response'],
])('MODE=%s gives %s', async ([mode, verdict]) => {
  const flags = mode === 'hang' ? ['--timeout', '1s'] : [];
  expect((await json(['check', ...flags, '--env', `MODE=${mode}`, '--', ...NOTES])).verdict).toBe(verdict);
});

test('an unknown mode is a clear error', async () => {
  expect(await start(NOTES, { env: { MODE: 'toString' } }).end()).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('unknown MODE "toString". Use flush, noeol'),
  });
});

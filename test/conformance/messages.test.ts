import { describe, expect, test } from 'vitest';
import { EVERY_SDK, PY1, PYTHON, TS1, TYPESCRIPT } from '../../src/conformance/objection.js';
import { pipeline } from '../support/pipeline.js';
import { CALL, INITIALIZE } from '../support/servers.js';

const HALF = '🧮'.slice(0, 1);
const LIST = { id: 2, method: 'tools/list' };

function opened(capabilities = { tools: {} }, settings = {}) {
  const result = { protocolVersion: '2025-11-25', capabilities, serverInfo: { name: 'a', version: '1' } };
  return pipeline(settings).client(INITIALIZE).server({ id: 0, result });
}

const breaches = ({ events }) =>
  events.flatMap(({ type, violation, fatal, fails }) => (type === 'violation' ? [[violation, fatal, fails]] : []));

test.for([
  [{ id: 1.5, method: 'ping' }, 'malformed-message', true, EVERY_SDK],
  [{ id: 'a', method: 'ping', params: null }, 'malformed-message', true, TYPESCRIPT],
  [{ id: 'a', method: 'ping', params: { _meta: { progressToken: null } } }, 'malformed-message', true, TYPESCRIPT],
  [{ id: 'a', method: 'ping', params: { note: HALF } }, 'refused-by-some', false, PYTHON],
  [{ id: 1, error: { code: 1, message: HALF } }, 'refused-by-some', false, PYTHON],
  [{ id: 1, result: { content: [], structuredContent: { [HALF]: 1 } } }, 'refused-by-some', false, PYTHON],
  [{ id: 1, result: { content: 'um', task: { taskId: 'a' } } }, 'malformed-result', true, EVERY_SDK],
])('%j is a breach', ([message, ...breach]) => {
  expect(breaches(opened().client(CALL).server(message))).toEqual([breach]);
});

test.for([
  { id: '', method: 'ping', params: { _meta: { progressToken: 0 } } },
  { method: 'notifications/tools/list_changed', params: [] },
  { method: 'notifications/tools/list_changed', params: null },
  { method: 'notifications/message', params: { level: 'info', data: HALF } },
  { id: 1, result: { task: { taskId: 'a', status: 'working' } } },
])('%j is none', (message) => {
  expect(breaches(opened().client(CALL).server(message))).toEqual([]);
});

test('a refused list of tools is a fault, if they were declared and the request was right', () => {
  const verdict = (code, capabilities) =>
    opened(capabilities)
      .client(LIST)
      .server({ id: 2, error: { code, message: 'no' } })
      .diagnosis().verdict;
  expect([verdict(-32603), verdict(-32602), verdict(-32601, {})]).toEqual(['protocol-error', 'healthy', 'healthy']);
});

test('a fault in the second era does not name the client that never goes there', () => {
  const run = opened(undefined, { isSecondEra: true }).client(LIST);
  expect(breaches(run.server({ id: 2, result: {} }))).toEqual([['malformed-result', true, [...TYPESCRIPT, PY1]]]);
});

describe('an outputSchema', () => {
  function listed(...schemas) {
    const tools = schemas.map((schema, at) => ({
      name: at === 0 ? 'add' : `tool${at}`,
      inputSchema: { type: 'object' },
      outputSchema: { type: 'object', ...schema },
    }));
    return opened().client(LIST).server({ id: 2, result: { tools } });
  }
  const giving = (sum) => ({ properties: { sum } });

  test.for([
    [giving({ $ref: '#' }), { sum: {} }, []],
    [{ $id: 'https://sums.example/a', ...giving({ $ref: 'https://sums.example/a#' }) }, { sum: {} }, []],
    [giving({ type: 'string', nullable: true }), { sum: null }, [['malformed-result', true, PYTHON]]],
    [giving({ prefixItems: [{}], items: false }), { sum: [5] }, [['refused-by-some', false, [TS1]]]],
    [giving({ dependencies: { a: ['b'] } }), { sum: { a: 1 } }, [['refused-by-some', false, TYPESCRIPT]]],
    [giving({ id: 'sum' }), {}, [['refused-by-some', false, TYPESCRIPT]]],
    [giving({ pattern: '\\p{L}' }), {}, [['refused-by-some', false, PYTHON]]],
    [giving({ pattern: '[a-' }), {}, [['malformed-result', true, EVERY_SDK]]],
    [{ required: ['sum', 'sum'] }, { sum: 5 }, [['malformed-result', true, PYTHON]]],
  ])('%j with %j', ([schema, structuredContent, expected]) => {
    const run = listed(schema).client(CALL);
    expect(breaches(run.server({ id: 1, result: { content: [], structuredContent } }))).toEqual(expected);
  });

  test('may share its $id only with its like', () => {
    expect(breaches(listed({ $id: 'out' }, { $id: 'out' }))).toEqual([]);
    expect(breaches(listed({ $id: 'out' }, { $id: 'out', required: ['a'] }))).toEqual([
      ['refused-by-some', false, TYPESCRIPT],
    ]);
  });
});

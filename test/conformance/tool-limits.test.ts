import { expect, test } from 'vitest';
import { ResultJudge } from '../../src/conformance/result-judge.js';
import { TOOL_LIMITS } from '../../src/conformance/tool-limits.js';

const tool = (name, schema = {}) => ({ name, inputSchema: { type: 'object', ...schema } });
const taking = (properties) => [tool('add', { properties })];
const marked = (name, type) => taking({ region: { type, 'x-mcp-header': name } });
const many = (count) => Array.from({ length: count }, (_, at) => tool(`tool${at}`));
const CHOICE = { anyOf: [{ required: ['a'] }, { required: ['b'] }] };

function connection(capabilities = { tools: {} }) {
  const judge = new ResultJudge('demo', true);
  const answer = (method, params, result) => {
    judge.noteRequest({ method, body: { params } });
    return judge.judge(method, undefined, result);
  };
  const protocolVersion = '2025-11-25';
  answer('initialize', { protocolVersion }, { protocolVersion, capabilities, serverInfo: { name: 'a', version: '1' } });
  return (tools, cursor) => answer('tools/list', { cursor }, { tools });
}

/** The code, one who fails, a list that raises it, a near miss, and the capabilities for the first list. */
const CASES = [
  ['tool-name-characters', 'openai-api', [tool('sum.add')], [tool('Sum-add_2')]],
  ['tool-name-length', 'cursor', [tool('a'.repeat(56))], [tool('a'.repeat(55))]],
  ['tool-name-repeated', 'claude-api', [tool('add'), tool('add')], [tool('add'), tool('Add')]],
  ['parameter-name', 'claude-code', taking({ 'ids[]': {} }), taking({ 'page.size-2': {} })],
  ['parameter-name', 'claude-api', taking({ ['a'.repeat(65)]: {} }), taking({ ['a'.repeat(64)]: {} })],
  ['bad-mirrored-header', 'typescript-sdk-2', marked('a b', 'string'), marked('A-b', 'string')],
  ['bad-mirrored-header', 'typescript-sdk-2', marked('Size', 'number'), marked('Size', 'integer')],
  ['top-level-choice', 'claude-api', [tool('add', CHOICE)], taking({ anyOf: CHOICE })],
  [
    'array-without-items',
    'vscode',
    taking({ rows: { type: 'array', items: { anyOf: [{ type: 'array' }] } } }),
    taking({ rows: { type: 'array', items: {}, default: { type: 'array' } } }),
  ],
  [
    'invalid-input-schema',
    'vscode',
    taking({ a: { type: 'number', required: true } }),
    taking({ a: { type: ['number', 'null'], minimum: 0, 'x-unit': 'kg' } }),
  ],
  [
    'array-without-items',
    'vscode',
    [tool('add', { $defs: { Rows: { type: 'array' } } })],
    taking({ type: { const: 'array' } }),
  ],
  ['too-many-tools', 'windsurf', many(101), many(100)],
  ['tools-not-declared', 'gemini', [tool('add')], [tool('add')], {}],
];

test.for(CASES)('%s names %s, and spares a near miss', ([violation, who, raising, nearMiss, capabilities]) => {
  expect(connection(capabilities)(raising)).toMatchObject([
    { violation, fails: expect.arrayContaining([who]), isLegal: true },
  ]);
  expect(connection()(nearMiss)).toEqual([]);
});

test('every limit has a case', () => {
  expect(new Set(CASES.map(([code]) => code))).toEqual(new Set(TOOL_LIMITS.map(({ code }) => code)));
});

test('a name repeats across pages, but not across listings', () => {
  const list = connection();
  expect([list([tool('add')]), list([tool('add')])]).toEqual([[], []]);
  expect(list([tool('add')], 'page 2')).toMatchObject([{ violation: 'tool-name-repeated' }]);
});

import { asked, closed, HELLO, opened } from '../runs.js';

const tool = (name, schema) => ({ name, inputSchema: { type: 'object', ...schema } });
const listing = (tools, hello) =>
  closed(opened({}, hello).client({ id: 1, method: 'tools/list' }).server({ id: 1, result: { tools } }));
const named = (names) => listing([names].flat().map((name) => tool(name)));
const withSchema = (schema) => listing([tool('find', schema)]);
const withParameter = (tags) => withSchema({ properties: { tags } });
const many = (length) => named(Array.from({ length }, (_, at) => `tool_${at}`));
const olderOpening = (reply) => closed(asked({ client: 'check', isSecondEra: true }).server({ id: 0, ...reply }));
const CHOICE = { anyOf: [{ type: 'object' }] };

export default {
  'refused-by-some': [withParameter, true, {}],
  'modern-only': [olderOpening, { error: { code: -32022, message: 'Unsupported version' } }, { result: HELLO }],
  'tool-name-characters': [named, 'orders.find', 'orders-find'],
  // The server's name, "server", counts towards the 60.
  'tool-name-length': [named, 'a'.repeat(56), 'a'.repeat(53)],
  'tool-name-repeated': [named, ['find', 'find'], ['find', 'Find']],
  'parameter-name': [(name) => withSchema({ properties: { [name]: {} } }), 'filter[id]', 'filter.id'],
  'bad-mirrored-header': [
    (name) =>
      closed(
        opened({ remote: 'http' })
          .client({ id: 1, method: 'tools/list' })
          .server({
            id: 1,
            result: { tools: [tool('find', { properties: { region: { type: 'string', 'x-mcp-header': name } } })] },
          }),
      ),
    'a region',
    'Region',
  ],
  'top-level-choice': [withSchema, CHOICE, { properties: { query: CHOICE } }],
  'array-without-items': [withParameter, { type: 'array' }, { type: 'array', items: {} }],
  'invalid-input-schema': [withParameter, { type: 'int' }, { type: 'integer' }],
  'too-many-tools': [many, 101, 100],
  'tools-not-declared': [(capabilities) => listing([tool('find')], { capabilities }), {}, { tools: {} }],
};

import { ANSWER, asked, called, closed, opened, printed, replied } from '../runs.js';

const REFUSAL = { code: -32603, message: 'not today' };
const text = (value) => ({ id: 1, result: { content: [{ type: 'text', text: value }] } });
const encoded = (encoding) => replied(Buffer.from(`${JSON.stringify({ jsonrpc: '2.0', ...text('é') })}\n`, encoding));
const offering = (protocolVersion) => closed(opened({}, { protocolVersion }));
const refusing = (run) => closed(run().server({ id: run === asked ? 0 : 1, error: REFUSAL }));
const afterAnswer = (message) => closed(called().server(ANSWER).server(message));
const acknowledging = (id) =>
  closed(
    opened()
      .client({ id, method: 'notifications/initialized' })
      .server({ id: id ?? null, result: {} }),
  );

// Only a check follows pages, and it records how that ended.
const paging = (event) => closed(opened({ client: 'check' }).event(event));
const LOOP = {
  type: 'violation',
  violation: 'endless-pages',
  problem: 'a cursor came back',
  evidence: 'page-2',
  request: { id: 1, method: 'tools/list' },
  fatal: true,
};

export default {
  'malformed-message': [replied, { ...ANSWER, error: REFUSAL }, { id: 1, error: REFUSAL }],
  'malformed-result': [replied, text(5), text('5')],
  'unknown-id': [printed, { id: 7, result: {} }, { id: 7, method: 'ping' }],
  'changed-id': [replied, { ...ANSWER, id: '1' }, ANSWER],
  'repeated-id': [afterAnswer, ANSWER, { id: 1, method: 'ping' }],
  'reply-to-notification': [acknowledging, undefined, 5],
  'unsupported-version': [offering, '1.0', '2024-11-05'],
  'request-refused': [refusing, asked, called],
  'endless-pages': [paging, LOOP, { type: 'remark', remark: 'not-inspected', detail: 'tools/list has many pages' }],
  'not-utf8': [encoded, 'latin1', 'utf8'],
};

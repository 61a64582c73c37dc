import { REPLY, replied } from '../runs.js';

const NOTICE = '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}';
const indented = (spaces) => replied(`${JSON.stringify(JSON.parse(REPLY), null, spaces)}\n`);
const encoded = (encoding) => replied(Buffer.from(`${REPLY}\n`, encoding));
const withValue = (value) =>
  replied(`{"jsonrpc":"2.0","id":1,"result":{"content":[],"structuredContent":{"mean":${value}}}}\n`);

export default {
  'glued-messages': [replied, `${NOTICE}${REPLY}\n`, `${NOTICE}\n${REPLY}\n`],
  'multi-line-json': [indented, 2, 0],
  'missing-newline': [replied, REPLY, `${REPLY}\r\n`],
  'content-length-framing': [
    replied,
    `Content-Length: ${REPLY.length}\r\n\r\n${REPLY}`,
    `Length: 48\r\n\r\n${REPLY}\n`,
  ],
  'sse-framing': [replied, `event: message\ndata: ${REPLY}\n\n`, `data: loaded\n${REPLY}\n`],
  'double-encoded': [replied, `${JSON.stringify(REPLY)}\n`, `"a quoted remark"\n${REPLY}\n`],
  'byte-order-mark': [replied, `\ufeff${REPLY}\n`, ` ${REPLY}\n`],
  'utf16-output': [encoded, 'utf16le', 'utf8'],
  'non-finite-number': [withValue, 'NaN', '"NaN"'],
  'invalid-json': [withValue, '[1,]', '[1]'],
  'truncated-message': [replied, `${REPLY.slice(0, -1)}\n`, `${REPLY}\n`],
  'batch-reply': [replied, `[${REPLY}]\n`, `[1, 2]\n${REPLY}\n`],
};

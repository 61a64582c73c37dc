import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Framer } from '../../src/wire/framer.js';
import { JsonScanner } from '../../src/wire/json-scanner.js';
import { chunked, pipeline, seeded } from '../support/pipeline.js';
import { CALL, INITIALIZE } from '../support/servers.js';

const fragment = fc.oneof(
  fc.uint8Array({ maxLength: 12 }),
  fc.json({ maxDepth: 2 }),
  fc.constantFrom(
    '\n',
    '\n',
    '\r\n',
    '{',
    '}',
    '[',
    '"',
    '\\',
    ',',
    '\ufeff',
    '한글',
    'NaN',
    'Content-Length: 9\r\n',
    '{"jsonrpc":"2.0",',
    '"id":1,',
    '"result":{}}',
    '{"jsonrpc":"2.0","id":0,"result":{}}',
    '{"jsonrpc":"2.0","method":"a"}',
  ),
);
const stream = fc
  .array(fragment, { maxLength: 25, size: 'max' })
  .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

test('frames hold every byte, in order', () => {
  fc.assert(
    fc.property(stream, sizes, (bytes, cuts) => {
      const frames = [];
      const framer = new Framer((frame) => frames.push(frame.bytes));
      for (const chunk of chunked(bytes, cuts)) framer.push(chunk);
      framer.flush();
      expect(Buffer.concat(frames).equals(bytes)).toBe(true);
    }),
    seeded(500),
  );
});

test('events and findings do not depend on chunking', () => {
  const observe = (chunks) => {
    const run = pipeline().client(INITIALIZE).client(CALL);
    for (const chunk of chunks) run.server(chunk);
    return [run.exit().diagnosis(), run.events];
  };
  fc.assert(
    fc.property(stream, sizes, (bytes, cuts) => {
      expect(observe(chunked(bytes, cuts))).toEqual(observe([bytes]));
    }),
    seeded(400),
  );
});

test('the scanner accepts exactly what JSON.parse accepts', () => {
  const edit = fc.constantFrom('', '"', '\\', '\\u12', ',', '}', ']', ':', '0', '-', 'e', '.', '\t', '\x01', 'tru');
  fc.assert(
    fc.property(fc.json({ maxDepth: 3 }), fc.nat(), fc.nat(2), edit, (json, place, dropped, inserted) => {
      const at = place % json.length;
      const bytes = Buffer.from(`{"a":${json.slice(0, at)}${inserted}${json.slice(at + dropped)}}`);
      const scanner = new JsonScanner();
      const isValid = scanner.scan(bytes) === 'complete' && scanner.position === bytes.length;
      if (isValid) expect(() => JSON.parse(bytes.toString())).not.toThrow();
      else expect(() => JSON.parse(bytes.toString())).toThrow();
    }),
    seeded(2000),
  );
});

test.for([
  ['unclosed openings', '{"jsonrpc":'.repeat(300_000)],
  ['deep nesting', `{"jsonrpc":"2.0","id":1,"result":{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}}`],
  ['braces', '{'.repeat(3e6)],
])('a line of %s leaves the next message readable', ([, text]) => {
  const run = pipeline({ repair: true }).client(CALL).server(`${text}\n`).server({ method: 'notifications/message' });
  expect(run.exit().delivered()).toMatch(/\{"jsonrpc":"2.0","method":"notifications\/message"\}\n$/);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Framer } from '../../src/wire/framer.js';
import { JsonScanner } from '../../src/wire/json-scanner.js';
import { isPlainResult, readMessage } from '../../src/wire/message.js';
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

test('a long line reuses the memory of one that was recycled, and never of one that was kept', () => {
  const lines = [3, 2, 2, 4, 1.5, 1.5].map((size, id) =>
    Buffer.from(`${JSON.stringify({ jsonrpc: '2.0', id, result: { text: String(id).repeat(size * 2 ** 20) } })}\n`),
  );
  const frames = [];
  const framer = new Framer((frame) => {
    expect(frame.bytes.equals(lines[frames.length])).toBe(true);
    frames.push(frame);
    if (frame.message.id % 2 === 0) framer.recycle(frame.bytes);
  });
  for (const chunk of chunked(Buffer.concat(lines), [65536])) framer.push(chunk);
  const firstUserOfMemory = frames.map((frame) => frames.findIndex(({ bytes }) => bytes.buffer === frame.bytes.buffer));
  expect(firstUserOfMemory).toEqual([0, 0, 2, 3, 4, 4]);
  for (const id of [1, 3, 5]) expect(frames[id].bytes.equals(lines[id])).toBe(true);
});

test('a line that lay within one chunk is never overwritten, since the chunk may be on its way to the client', () => {
  const line = (letter) => Buffer.from(`${letter.repeat(2 ** 21)}\n`);
  const whole = line('a');
  const framer = new Framer((frame) => framer.recycle(frame.bytes));
  for (const chunk of [whole, ...chunked(line('b'), [65536])]) framer.push(chunk);
  expect(whole.equals(line('a'))).toBe(true);
});

test('the quick test for a plain result clears only what the full reading finds flawless', () => {
  const value = fc.constantFrom('2.0', '1.0', 1, null, {}, [], { a: 1 });
  const odd = fc.dictionary(fc.constantFrom('jsonrpc', 'id', 'result', 'error', 'method', 'level'), value, {
    maxKeys: 2,
  });
  const dropped = fc.constantFrom('jsonrpc', 'id', 'result', 'none', 'none');
  let cleared = 0;
  fc.assert(
    fc.property(odd, dropped, (members, key) => {
      const bytes = Buffer.from(JSON.stringify({ jsonrpc: '2.0', id: 1, result: {}, [key]: undefined, ...members }));
      if (!isPlainResult(bytes.toString())) return;
      cleared++;
      expect(readMessage(bytes)).toMatchObject({ kind: 'result', flaw: undefined });
    }),
    seeded(500),
  );
  expect(cleared).toBeGreaterThan(20);
});

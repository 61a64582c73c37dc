import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWordedLabel } from '../../src/record/echoes.js';
import { chunked, pipeline, seeded } from '../support/pipeline.js';
import { json, line, NODE, scratch, startCli } from '../support/run.js';
import { CALL, INITIALIZE, nodeServer } from '../support/servers.js';

const REPLY = '{"jsonrpc":"2.0","id":1,"result":{"z":12345678901234567890,"a":1.0}}';
const NOTICE = '{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"hi"}}';
const repaired = (output) => pipeline({ repair: true }).client(CALL).server(output).exit().delivered();

test.for([
  ['text before', `loading${REPLY}\n`],
  ['text after', `${REPLY}done\n`],
  ['text on both sides', `{ "${REPLY}" }\n`],
  ['a BOM', `\ufeff${REPLY}\n`],
  ['headers', `Content-Length: 68\r\n\r\n${REPLY}`],
  ['no newline', REPLY],
  ['blank lines', `\n\r\n${REPLY}\n\n`],
  ['an open brace on the line above', `config: {\n${REPLY}\n`],
  ['an open member on the line above', `{"sent":\n${REPLY}\n`],
  ['an open member before', `{"progress":${REPLY}\n`],
  ['a quote before', `sending ${REPLY}\n${REPLY}\n`],
  ['a quote after', `${REPLY}\nsent ${REPLY}\n`],
  ['a quote of the request', `got ${line(CALL)}${line(CALL)}${REPLY}\n`],
  ['a nested quote', `{"level":20,"out":${REPLY}}\n${REPLY}\n`],
  ['a nested notification', `{"level":20,"example":${NOTICE}}\n${REPLY}\n`],
  ['a reply that nobody waits for', `x${REPLY.replace('1', '9')}\n${REPLY}\n`],
])("the client gets the message's own bytes, once: %s", ([, output]) => {
  expect(repaired(output)).toBe(`${REPLY}\n`);
});

test('a notification is withheld after a label in words, and delivered after a prompt', () => {
  expect(repaired(`for example: ${NOTICE}\n`)).toBe('');
  expect(repaired(`>>${NOTICE}\n`)).toBe(`${NOTICE}\n`);
  expect(repaired(`>> ${NOTICE}\n${NOTICE}\n`)).toBe(`${NOTICE}\n`);
});

test('glued and multi-line messages are re-framed', () => {
  expect(repaired(`${NOTICE}${REPLY}\n`)).toBe(`${NOTICE}\n${REPLY}\n`);
  expect(repaired(`${REPLY.replaceAll(',', ',\r\n')}\n`)).toBe(`${REPLY}\n`);
});

test('what cannot be recovered with certainty is not delivered', () => {
  expect(repaired(`${REPLY.slice(0, 30)}tick\n${REPLY.slice(30)}\n`)).toBe('');
  expect(repaired(`${REPLY.replace('1.0', 'NaN')}\n`)).toBe('');
});

test('messages among arbitrary noise, in arbitrary chunks, come back exactly and in order', () => {
  const noise = fc.array(
    fc.oneof(
      fc.uint8Array({ maxLength: 10 }),
      fc.string(),
      fc.constantFrom('\n', '\r\n', '{', '}', '"', '[', '{"a":1}', '\x1b[2K', 'ok: '),
    ),
    { maxLength: 5 },
  );
  const part = fc.record({ noise, value: fc.jsonValue({ maxDepth: 2 }), isReply: fc.boolean() });
  fc.assert(
    fc.property(
      fc.array(part, { maxLength: 8 }),
      fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 }),
      (parts, cuts) => {
        // Noise that closes around a message, as in `{ok: MESSAGE}`, makes it the content of a log object.
        const gaps = parts.map(({ noise }) => Buffer.concat(noise.map((data) => Buffer.from(data))).toString());
        fc.pre(!gaps.some((gap, at) => /[:[]\s*$/.test(gap) && /^\s*[,}\]]/.test(gaps[at + 1] ?? '')));
        fc.pre(!gaps.some(isWordedLabel));
        const run = pipeline({ repair: true });
        const messages = parts.map(({ value, isReply }, id) => {
          run.client({ id, method: 'demo' });
          return line(
            isReply ? { id, result: { value } } : { method: 'notifications/demo', params: { id, value } },
          ).trimEnd();
        });
        const output = parts.flatMap(({ noise }, at) => [...noise, messages[at]]).map((data) => Buffer.from(data));
        for (const chunk of chunked(Buffer.concat(output), cuts)) run.server(chunk);
        expect(
          run
            .exit()
            .delivered()
            .split('\n')
            .slice(0, -1)
            .map((text) => text.trim()),
        ).toEqual(messages);
      },
    ),
    seeded(1000),
  );
});

test('through a real proxy, stray text moves to stderr and the finding is marked as repaired', async () => {
  const cwd = scratch({
    'server.js': nodeServer({ top: 'console.log("banner");', call: 'process.stdout.write("adding");' }),
  });
  const proxy = startCli(['--repair', '--', NODE, 'server.js'], { cwd });
  const { stderr } = await proxy.end(line(INITIALIZE) + line(CALL));
  expect(proxy.messages().map(({ id }) => id)).toEqual([0, 1]);
  expect(stderr).toMatch(/^banner\n(?:.*\n)*adding\n/);
  expect(await json(['report'], { cwd })).toMatchObject({
    verdict: 'line-merge',
    repairWouldHelp: false,
    findings: [{ repaired: true }, { repaired: true }],
  });
});

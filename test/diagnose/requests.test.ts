import { expect, test } from 'vitest';
import { pipeline } from '../support/pipeline.js';
import { CALL, INITIALIZE } from '../support/servers.js';

const MINUTE = 60_000;
const OPENED = {
  id: 0,
  result: { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 's', version: '1' } },
};
const opened = () => pipeline().client(INITIALIZE).server(OPENED);
const cancel = (reason) => ({ method: 'notifications/cancelled', params: { requestId: 1, reason } });

test.for([
  [
    'subscriptions/listen',
    () =>
      opened()
        .client({ id: 'listen:0', method: 'subscriptions/listen' })
        .wait(60 * MINUTE),
  ],
  [
    'a call that reports progress',
    () =>
      opened()
        .client({ ...CALL, params: { _meta: { progressToken: 'p' } } })
        .wait(2 * MINUTE)
        .server({ method: 'notifications/progress', params: { progressToken: 'p' } })
        .wait(1000),
  ],
  [
    'a call that waits for the user',
    () =>
      opened()
        .client(CALL)
        .server({ id: 1, method: 'elicitation/create' })
        .wait(9 * MINUTE),
  ],
  [
    'a call that the user cancelled',
    () =>
      opened()
        .client(CALL)
        .wait(2 * MINUTE)
        .client(cancel('User pressed Escape')),
  ],
  ["a client's throwaway probe", () => pipeline().client({ id: 'p', method: 'server/discover' }).wait(MINUTE)],
])('%s is not a hang', ([, begin]) => {
  expect(begin().diagnosis().verdict).toBe('healthy');
  expect(begin().hangUp().exit().diagnosis().verdict).toBe('healthy');
});

test('a call that the client timed out is a hang, with its wait and the last sign of life', () => {
  const { verdict, summary, findings, clientError } = opened()
    .client(CALL)
    .stderr('querying\n')
    .wait(MINUTE)
    .client(cancel('McpError: MCP error -32001: Request timed out'))
    .diagnosis();
  expect([verdict, summary, clientError.code]).toEqual([
    'no-response',
    'No reply to tools/call (add) in 60 s.',
    -32001,
  ]);
  expect(findings[0]).toMatchObject({ evidence: 'querying', request: { id: 1, method: 'tools/call' } });
});

test('a reply after the timeout shows that the server is only slow', () => {
  const run = opened()
    .client(CALL)
    .wait(MINUTE)
    .client(cancel('timed out'))
    .wait(5000)
    .server({ id: 1, result: { content: [] } });
  expect(run.diagnosis().findings[0]).toMatchObject({ code: 'slow-reply', evidence: 'The reply came after 65 s.' });
});

test('a print before a crash is a bystander, and --repair is not suggested', () => {
  const diagnosis = pipeline()
    .client(INITIALIZE)
    .server('loading config...\n')
    .stderr('Error: boom\n')
    .exit(1)
    .diagnosis();
  expect(diagnosis).toMatchObject({ verdict: 'server-exited', clientError: { code: -32000 }, repairWouldHelp: false });
  expect(diagnosis.findings.map(({ role }) => role)).toEqual(['cause', 'bystander']);
});

test('a merge names the lost request, and outranks the timeout and the exit that follow', () => {
  const diagnosis = opened()
    .client(CALL)
    .server('x')
    .server({ id: 1, result: {} })
    .wait(MINUTE)
    .client(cancel('timed out'))
    .exit(1)
    .diagnosis();
  expect(diagnosis).toMatchObject({ verdict: 'line-merge', clientError: { code: -32001 } });
  expect(diagnosis.findings[0].request).toEqual({ id: 1, method: 'tools/call' });
});

test('an error status after the client hung up is only a warning', () => {
  const { verdict, findings } = opened().wait(1000).hangUp().stderr('Error: stream closed\n').exit(1).diagnosis();
  expect([verdict, findings[0].code]).toEqual(['healthy', 'error-at-shutdown']);
});

test('a slow modern server may refuse the initialize that follows a probe', () => {
  const discovered = { result: { resultType: 'complete', supportedVersions: ['2026-07-28'], capabilities: {} } };
  const run = pipeline().client({ id: 'a', method: 'server/discover' }).wait(3000).client(INITIALIZE);
  run.server({ id: 'a', ...discovered }).server({ id: 0, error: { code: -32022, message: 'modern' } });
  run.client({ id: 'b', method: 'server/discover' }).server({ id: 'b', ...discovered });
  expect(run.hangUp().exit().diagnosis()).toMatchObject({ verdict: 'healthy', findings: [] });
});

test('past the limit on open requests, the report says what it did not track', () => {
  const run = opened();
  for (let id = 1; id <= 10_050; id++) run.client({ id, method: 'ping' });
  const { findings } = run.server({ id: 10_050, result: {} }).diagnosis();
  expect(findings.map(({ code }) => code)).toEqual(['not-inspected', 'still-waiting']);
});

test('wherever a merged notification is cut off, no reply is said to be lost', () => {
  const merged = 'tick{"jsonrpc":"2.0","method":"notifications/message","params":{}}';
  for (let length = 1; length <= merged.length; length++) {
    const run = opened().client(CALL).server(merged.slice(0, length)).wait(MINUTE).hangUp().exit();
    expect(run.diagnosis().verdict, merged.slice(0, length)).toBe('no-response');
  }
});

test('a merged reply that is cut off once it shows its kind is lost', () => {
  const run = opened().client(CALL).server('tick{"jsonrpc":"2.0","id":1,"result":{"con').wait(MINUTE).hangUp().exit();
  expect(run.diagnosis().verdict).toBe('line-merge');
});

test('a silent server whose only output was broken is not said to have written nothing', () => {
  const run = pipeline().client(INITIALIZE).server('tick{"jsonrpc":"2.0","method":"notifications/message"}\n');
  const [cause] = run.wait(MINUTE).hangUp().exit().diagnosis().findings;
  expect([cause.code, cause.evidence]).toEqual(['no-reply', expect.stringContaining('an unreadable message')]);
});

test('the end of a long banner still explains a silence', () => {
  const run = pipeline().client(INITIALIZE).server('= banner =\n'.repeat(200));
  const { findings } = run.server('Listening on http://127.0.0.1:8000\n').wait(MINUTE).hangUp().exit().diagnosis();
  expect(findings[0].code).toBe('serving-http');
});

test('in a flood of text, an early line is not called the last sign of life', () => {
  const run = pipeline().client(INITIALIZE).server('early\n'.repeat(2000)).wait(MINUTE).server('late\n').stderr('');
  expect(run.wait(1000).hangUp().exit().diagnosis().findings[0].evidence).toMatch(/a flood of text on stdout, 1 s/);
});

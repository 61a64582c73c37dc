import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { json, pythonOf } from '../support/run.js';

test.concurrent.for([
  ['sdk1', '2025-11-25', 0],
  ['sdk2', '2026-07-28', 0],
  ['sdk2', '2026-07-28', 3.2],
])('a Python server on %s is healthy at %s after %s s', async ([name, protocolVersion, delay], context) => {
  const command = [
    'sh',
    '-c',
    `sleep ${delay}; exec "$@"`,
    'sh',
    pythonOf(context, name),
    resolve('scenarios/hello.py'),
  ];
  const server = await json(['check', '--call', 'add', '--args', '{"a":2,"b":3}', '--', ...command]);
  expect(server).toMatchObject({ verdict: 'healthy', findings: [], protocolVersion, call: { text: '5' } });
  expect(server.stderrTail.join('\n')).not.toContain('validation error');
});

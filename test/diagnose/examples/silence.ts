import { pipeline } from '../../support/pipeline.js';
import { INITIALIZE } from '../../support/servers.js';
import { ANSWER, asked, called, closed, gaveUp, HELLO, MINUTE, nodeError, PROBE, REPLY, tried } from '../runs.js';

const saidAtStart = (text) => gaveUp(asked().stderr(`${text}\n`));
const saidInCall = (text) => gaveUp(called().stderr(`${text}\n`));
const noted = (event) => gaveUp(called().event(event));
const experiment = (name) => (answered) =>
  tried(gaveUp(asked({ client: 'check', command: ['python', 'server.py'] })), name, answered);
const child = (sharesStdin) => noted({ type: 'origin', via: 'child process', sharesStdin, hasSdk: true });

function afterTimeout(message) {
  const cancel = { method: 'notifications/cancelled', params: { requestId: 1, reason: 'timed out' } };
  return called().wait(MINUTE).client(cancel).wait(1000).server(message);
}

function probed(isAnswered) {
  const run = pipeline({ client: 'check' }).client(PROBE);
  if (isAnswered) run.server({ id: PROBE.id, error: { code: -32601, message: 'Method not found' } });
  return closed(run.wait(3000).client(INITIALIZE).server({ id: 0, result: HELLO }));
}

export default {
  'waiting-for-debugger': [
    (option) =>
      gaveUp(asked({ command: ['node', option, 'server.js'] }).stderr('Debugger listening on ws://127.0.0.1:9229/1\n')),
    '--inspect-brk',
    '--inspect',
  ],
  'serving-http': [saidAtStart, 'Listening on http://localhost:8000', 'Running on stdio, see http://localhost:8000'],
  'waiting-at-prompt': [saidAtStart, 'Create the index? [y/N]', 'Created the index [new]'],
  'error-without-reply': [saidInCall, nodeError('TypeError: rows is not iterable'), 'rows read, with 0 errors'],
  'still-starting': [(said) => said('Downloading the catalogue'), saidAtStart, saidInCall],
  'slow-reply': [afterTimeout, ANSWER, { method: 'notifications/tools/list_changed' }],
  'no-reply': [(ms) => called().wait(ms), MINUTE, MINUTE - 1],
  'stdout-closed': [(remark) => noted({ type: 'remark', remark }), 'stdout-closed', 'stderr-unread'],
  'reply-on-stderr': [saidInCall, REPLY, '{"jsonrpc":"2.0","id":1,"method":"tools/call"}'],
  'reply-not-flushed': [experiment('unbuffered'), true, false],
  'child-took-stdin': [child, true, false],
  'stdin-paused': [(isStdinPaused) => noted({ type: 'stacks', stacks: [], isStdinPaused }), true, false],
  'expects-content-length': [experiment('content-length'), true, false],
  'stalls-on-probe': [experiment('no-probe'), true, false],
  'first-request-lost': [(answered) => tried(probed(false), 'initialize-first', answered), false, true],
  'id-zero-ignored': [(answered) => tried(probed(false), 'id-zero', answered), false, true],
  'probe-ignored': [probed, false, true],
};

import { diagnose } from '../../../src/diagnose/diagnose.js';
import { pipeline } from '../../support/pipeline.js';
import { called, closed, opened, replied } from '../runs.js';

const result = (isError) => replied({ id: 1, result: { content: [{ type: 'text', text: 'no such order' }], isError } });
const waiting = (method) => opened().client({ id: 1, method }).wait(1000);
const sent = (data) => closed(opened().client(data));
const unfinishedLog = (now) => diagnose(called().history, { now });

function pinged(count) {
  const run = opened();
  for (let id = 1; id <= count; id++) run.client({ id, method: 'ping' });
  return run;
}

// A process or a log file shows these, so here the near miss is the remark most easily taken for it.
const remarked = (remark) => closed(opened().event({ type: 'remark', remark }));

function raisedInMadeUpCall(errorType) {
  const origin = {
    type: 'origin',
    via: 'raise',
    runtime: 'python',
    errorType,
    text: 'no such order',
    file: '/project/server.py',
    line: 3,
  };
  return result(true)
    .event(origin)
    .event({ type: 'tool-outcome', tool: 'add', isMadeUp: true, hasArguments: true, isError: true, text: '' });
}

export default {
  'tool-bug': [raisedInMadeUpCall, 'TypeError', 'KeyError'],
  'no-outcome': [(begin) => closed(begin()), pipeline, opened],
  'stderr-blocks': [remarked, 'stderr-blocks', 'stderr-unread'],
  'second-copy': [
    (subject) => closed(opened({ host: 'claude-desktop' }).event({ type: 'attempt', kind: 'listen', subject })),
    '127.0.0.1:8080',
    '127.0.0.1:41234',
  ],
  'tool-error': [result, true, false],
  'still-waiting': [waiting, 'tools/list', 'subscriptions/listen'],
  'error-at-shutdown': [(status) => opened().wait(1000).hangUp().stderr('Error: closed\n').exit(status), 1, 0],
  'stderr-unread': [remarked, 'stderr-unread', 'stdout-closed'],
  'list-refused': [remarked, 'list-refused', 'not-inspected'],
  'ignores-eof': [remarked, 'ignores-eof', 'slow-exit'],
  'slow-exit': [remarked, 'slow-exit', 'ignores-eof'],
  'left-running': [remarked, 'left-running', 'ignores-eof'],
  'client-not-json': [sent, 'hello\n', ' \n'],
  'log-damaged': [remarked, 'log-damaged', 'not-inspected'],
  'not-inspected': [pinged, 10_000, 9999],
  'log-cut-off': [unfinishedLog, undefined, 1000],
};

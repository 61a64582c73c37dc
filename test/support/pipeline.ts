import { diagnose } from '../../src/diagnose/diagnose.js';
import { Observer } from '../../src/observe/observer.js';
import { Gate } from '../../src/proxy/gate.js';
import { startEvent } from '../../src/run/start-event.js';
import { createMask } from '../../src/text/secrets.js';
import { line } from './run.js';

/** Property tests are quick by default. FUZZ_RUNS and FUZZ_SEED make a long run of them. */
export function seeded(numRuns) {
  return { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? numRuns) };
}

export function chunked(bytes, sizes) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
    chunks.push(bytes.subarray(at, at + (sizes[chunks.length % sizes.length] ?? bytes.length)));
  }
  return chunks;
}

/** The pure pipeline, with a clock that the test moves. */
export function pipeline({ command = ['server'], env = {}, ...settings } = {}) {
  const mask = createMask(env, command);
  const start = startEvent({ command, cwd: '/project', env }, { client: 'proxy', startedAt: 0, ...settings }, mask);
  const events = [];
  const delivered = [];
  const observer = new Observer(start, {
    mask,
    onEvent: (event) => events.push(event),
    onReading: (reading) => gate.take(reading),
  });
  const gate = new Gate(observer.history, {
    toClient: (bytes) => delivered.push(bytes),
    toStderr: () => {},
    explain: ({ id }) => Buffer.from(line({ id, error: {} })),
  });
  const bytesOf = (data) => (Buffer.isBuffer(data) ? data : Buffer.from(typeof data === 'string' ? data : line(data)));
  let t = 0;
  const steps = {
    events,
    client: (data) => observer.clientOutput(bytesOf(data), t) ?? steps,
    server: (data) => observer.serverOutput(bytesOf(data), t) ?? steps,
    stderr: (data) => observer.serverErrors(bytesOf(data), t) ?? observer.catchUp() ?? steps,
    event: (event) => observer.record({ ...event, t }) ?? steps,
    wait(ms) {
      t += ms;
      return steps;
    },
    exit(code = 0) {
      observer.flushStdout();
      gate.release(Infinity);
      return steps.event({ type: 'exit', code, signal: null, stdoutHeld: false }).event({ type: 'end' });
    },
    hangUp: () => steps.event({ type: 'hang-up', how: 'eof' }),
    diagnosis: () => diagnose(observer.history, observer.history.ended ? undefined : t),
    delivered: () => Buffer.concat(delivered).toString(),
  };
  return steps;
}

import { diagnose } from '../../src/diagnose/diagnose.js';
import { ClientFeed } from '../../src/proxy/client-feed.js';
import { Repairing } from '../../src/proxy/repairing.js';
import { StdoutFilter } from '../../src/proxy/stdout-filter.js';
import { startEvent } from '../../src/record/files/start-event.js';
import { Observer } from '../../src/record/observer.js';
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
export function pipeline({ command = ['server'], env = {}, onEvent, remote, ...settings } = {}) {
  const mask = createMask(env, command);
  const launch = {
    command,
    cwd: '/project',
    env,
    remote: remote && { url: command[0], transport: remote, headers: {} },
  };
  const start = startEvent(launch, { client: 'proxy', startedAt: 0, ...settings }, mask);
  const events = [];
  const delivered = [];
  const observer = new Observer(start, {
    mask,
    onEvent: (event) => events.push(event) && onEvent?.(event),
    onReading: (reading) => filter.take(reading),
  });
  const client = { write: (bytes) => delivered.push(bytes), isMidLine: false };
  const feed = new ClientFeed({ client, stderr: { write: () => {}, isFull: false } }, mask);
  const filter = new StdoutFilter(observer.history, [new Repairing(observer.history, feed)], feed);
  const bytesOf = (data) => (Buffer.isBuffer(data) ? data : Buffer.from(typeof data === 'string' ? data : line(data)));
  let t = 0;
  const steps = {
    events,
    history: observer.history,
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
      filter.release(Infinity);
      feed.close();
      return steps.event({ type: 'exit', code, signal: null, stdoutHeld: false }).event({ type: 'end' });
    },
    hangUp: () => steps.event({ type: 'hang-up', how: 'eof' }),
    diagnosis: () => diagnose(observer.history, { now: observer.history.latest('end') ? undefined : t }),
    delivered: () => Buffer.concat(delivered).toString(),
  };
  return steps;
}

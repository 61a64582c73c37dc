import type { Origin } from '../../model/events.js';
import type { Observer } from '../../record/observer.js';
import { readStacks } from '../../runtimes/python/errors.js';
import { python } from '../../runtimes/python/index.js';
import { NO_DISK } from '../../runtimes/runtime.js';
import type { Trace } from './trace.js';

const MAX_ORIGINS = 2000;

/** Turns what the hooks have reported into events. */
export function recordOrigins(trace: Trace, observer: Observer, t: number): void {
  const { history, quoter } = observer;
  const crash = history.life.exit ? crashIn(trace.crashReport()) : [];
  for (const origin of [...crash, ...trace.takeOrigins()]) {
    if (history.all('origin').length >= MAX_ORIGINS) break;
    const text = typeof origin.text === 'string' ? quoter.text(origin.text, 1000) : undefined;
    observer.record({ ...origin, type: 'origin', t, text });
  }
}

function crashIn(report: string[]): Origin[] {
  const [frames = []] = readStacks(report);
  const ownerOf = (at: number): unknown => frames[at] && python.language?.ownerOf?.(frames[at], NO_DISK);
  const frame = frames.find((_, at) => !ownerOf(at)) ?? frames.find((_, at) => ownerOf(at) !== 'runtime');
  return frame ? [{ via: 'crash', runtime: python.id, file: frame.file, line: frame.line, inner: frames[0] }] : [];
}

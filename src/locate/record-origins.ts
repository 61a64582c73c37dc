import { userFrame } from '../diagnose/stack-frames.js';
import type { Observer } from '../observe/observer.js';
import type { Trace } from './trace.js';

const MAX_ORIGINS = 2000;

/** Turns what the hooks have reported into events. */
export function recordOrigins(trace: Trace, observer: Observer, t: number): void {
  for (const origin of trace.takeOrigins()) {
    if (observer.history.origins.length >= MAX_ORIGINS) break;
    const text = typeof origin.text === 'string' ? observer.quoter.text(origin.text, 1000) : undefined;
    observer.record({ ...origin, type: 'origin', t, text });
  }
  const frame = observer.history.exit && userFrame(trace.crashReport());
  if (frame)
    observer.record({ type: 'origin', t, via: 'crash', file: frame.file, line: frame.line, package: frame.package });
}

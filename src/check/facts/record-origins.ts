import type { Attempt, Origin } from '../../model/events.js';
import type { Observer } from '../../record/observer.js';
import { isLaunchersOwn } from '../../runtimes/npm.js';
import { readStacks } from '../../runtimes/python/errors.js';
import { python } from '../../runtimes/python/index.js';
import { NO_DISK } from '../../runtimes/runtime.js';
import type { Trace } from './trace.js';

const MAX_ORIGINS = 2000;

/** Turns what the hooks have reported into events. */
export function recordOrigins(trace: Trace, observer: Observer, t: number): void {
  const { history, quoter } = observer;
  const crash = history.life.exit ? crashIn(trace.crashReport()) : [];
  const reports = trace.takeOrigins();
  for (const origin of [...crash, ...reports.filter(({ via }) => via !== 'attempt')]) {
    if (history.all('origin').length >= MAX_ORIGINS) break;
    const text = typeof origin.text === 'string' ? quoter.text(origin.text, 1000) : undefined;
    observer.record({ ...origin, type: 'origin', t, text });
  }
  const attempts = reports.filter(({ via }) => via === 'attempt') as unknown as (Attempt & { at?: number })[];
  // A package manager is a Node program too, and what it tries is not the server's doing.
  const launchers = attempts.flatMap(({ kind, subject, pid }) =>
    kind === 'hook' && isLaunchersOwn(subject ?? '') ? [pid] : [],
  );
  for (const { kind, subject = '', outcome, isWrite, carried, sinceSuccess, at, file, line, runtime, pid } of attempts)
    if (!launchers.includes(pid))
      observer.record({
        type: 'attempt',
        t: at === undefined ? t : Math.min(t, at - history.start.startedAt),
        carried,
        sinceSuccess,
        kind,
        subject: quoter.text(String(subject)),
        outcome,
        isWrite,
        file,
        line,
        runtime,
        pid,
      });
}

function crashIn(report: string[]): Origin[] {
  const [frames = []] = readStacks(report);
  const ownerOf = (at: number): unknown => frames[at] && python.language?.ownerOf?.(frames[at], NO_DISK);
  const frame = frames.find((_, at) => !ownerOf(at)) ?? frames.find((_, at) => ownerOf(at) !== 'runtime');
  return frame ? [{ via: 'crash', runtime: python.id, file: frame.file, line: frame.line, inner: frames[0] }] : [];
}

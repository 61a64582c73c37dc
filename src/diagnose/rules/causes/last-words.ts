import { TOGETHER } from '../../../model/timing.js';
import type { History } from '../../../record/history.js';
import type { TimedLine } from '../../../record/stderr-record.js';
import { findFatalError } from '../../../runtimes/fatal-error.js';
import type { StreamError } from './cause.js';

/** What a server said as it ended. An error from before its last reply is one that it survived. */
export function lastWords({ stderr, stdout, exchange, life }: History): StreamError | undefined {
  if (life.exit?.signal === 'SIGKILL') return undefined;
  const hasFailed = Boolean(life.exit?.code);
  const logged = stderr.lines();
  const printed = [...stdout.strays.all(), ...stdout.lateStrays.all()].sort((a, b) => a.line - b.line);
  const lastReplyAt = exchange.lastReplyAt ?? -Infinity;
  const find = (lines: TimedLine[], stream: StreamError['stream'], t: number): StreamError | undefined => {
    const error = findFatalError(textsSince(lines, t));
    return error && { ...error, stream };
  };
  const onStderr =
    find(logged, 'stderr', lastReplyAt) ??
    (hasFailed ? find(logged, 'stderr', lastReplyAt - TOGETHER.streams) : undefined);
  const onStdout = find(printed, 'stdout', lastReplyAt);
  // A launcher's report of a failure says less than the error that it follows.
  const errors = [onStderr, onStdout].filter((words) => words?.isError);
  const error = errors.find((words) => words?.fate !== 'aftermath') ?? errors[0];
  // After a failure, a print may be the reason though it does not read like one.
  const isPrintLast = hasFailed && (!onStderr || (printed.at(-1)?.t ?? 0) > (logged.at(-1)?.t ?? 0));
  return error ?? (isPrintLast ? onStdout : undefined) ?? onStderr;
}

function textsSince(lines: TimedLine[], t: number): string[] {
  return lines.filter((line) => line.t > t).map(({ text }) => text);
}

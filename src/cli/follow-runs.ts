import { setTimeout as sleep } from 'node:timers/promises';
import { detect } from '../diagnose/diagnose.js';
import { isOwedReply } from '../diagnose/rules/silence/waits.js';
import { currentPlace } from '../hosts/config/discover.js';
import type { Entry } from '../hosts/config/entries.js';
import { targetOfEntry } from '../hosts/config/target.js';
import { logsOf } from '../logs/files/entry-runs.js';
import { readRecord } from '../logs/files/host-run.js';
import { isFailure } from '../model/answer.js';
import type { RunEvent } from '../model/events.js';
import { PATIENCE, POLL, PROXY } from '../model/timing.js';
import { isCall } from '../record/calls.js';
import type { RecordedRun } from '../record/files/log-reader.js';
import { clip, localTime } from '../text/format.js';
import { DISCOVER } from '../wire/methods.js';

/** A failure's last lines and the hooks' reports arrive within this many milliseconds of the failure. */
const SETTLE_MS = 600;

/** Shows each run of an entry that starts from now on. Ends at the first failure, or on the signal with the newest run. */
export async function followRuns(
  entry: Entry,
  since: number,
  signal: AbortSignal,
  say: (text: string) => void,
): Promise<RecordedRun | undefined> {
  const target = targetOfEntry(entry, currentPlace(), {});
  const runs = new Map<string, RecordedRun>();
  const show = (run: RecordedRun, events: RunEvent[]): void => {
    for (const event of events) {
      const line = lineFor(event, entry);
      if (line) say(`${localTime(run.history.start.startedAt + event.t).slice(11)}  ${line}`);
    }
  };

  for (let isLast = false; !isLast; await sleep(POLL.file)) {
    isLast = signal.aborted;
    for (const run of runs.values()) show(run, run.catchUp());
    for (const { path } of logsOf(entry, target)
      .filter((log) => log.startedAt >= since && !runs.has(log.path))
      .reverse()) {
      const run = readRecord(path, target);
      runs.set(path, run);
      show(run, [run.history.start, ...run.events.filter(({ type }) => type !== 'start')]);
    }
    const failed = [...runs.values()].find((run) => hasFailed(run, entry));
    if (!failed) continue;
    await sleep(SETTLE_MS);
    show(failed, failed.catchUp());
    if (hasFailed(failed, entry)) return failed;
  }
  return endedByUser([...runs.values()]);
}

function hasFailed({ history, now }: RecordedRun, { file: { host } }: Entry): boolean {
  const [cause] = detect(history, { now });
  const wasOnlyProbed = host.restartsAfterProbe && history.exchange.lastRequest?.method === DISCOVER;
  // A host that is still waiting may yet get its reply.
  const isStillWaiting =
    cause?.verdict === 'no-response' &&
    now !== undefined &&
    history.exchange.timedOut.length === 0 &&
    now - (history.exchange.openRequests()[0]?.at ?? now) < PATIENCE.call;
  return isFailure(cause?.verdict) && !cause?.repaired && !wasOnlyProbed && !isStillWaiting;
}

/** A request that has hung for long enough to give its stacks is why the user ended the recording. */
function endedByUser(runs: RecordedRun[]): RecordedRun | undefined {
  const hangs = ({ history, now }: RecordedRun): boolean =>
    now !== undefined &&
    history.exchange
      .openRequests()
      .some((request) => isOwedReply(history, request) && now - request.at >= PROXY.stacks);
  const hung = runs.find(hangs);
  hung?.history.apply({ type: 'hang-up', how: 'interrupt', t: hung.now ?? 0 });
  return hung ?? runs.toSorted((a, b) => a.history.exchange.calls.count - b.history.exchange.calls.count).at(-1);
}

function lineFor(event: RunEvent, { file }: Entry): string | undefined {
  if (event.type === 'start') return `started by ${file.host.label}`;
  if (event.type === 'exit') return `ended (${event.signal ?? event.code})`;
  if (event.type !== 'message') return undefined;
  if (event.protocol) return `opened${event.peer ? `: ${event.peer.name}` : ''}`;
  if (!isCall(event.method)) return undefined;
  if (event.kind === 'request') return `${event.tool ?? event.method} …`;
  const error = event.toolError ?? event.error?.message;
  return error === undefined ? undefined : `  failed: ${clip(error.replace(/\s+/g, ' '), 55)}`;
}

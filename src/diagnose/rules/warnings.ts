import type { Code } from '../../model/codes.js';
import type { Remark, TrackedRequest } from '../../model/events.js';
import type { History } from '../../record/history.js';
import { MAX_OPEN_REQUESTS } from '../../record/ledger.js';
import { findFatalError } from '../../runtimes/fatal-error.js';
import { formatDuration, plural } from '../../text/format.js';
import { type Candidate, type Rule, type RuleGroup, raise } from './rule.js';
import { isOwedReply } from './silence/waits.js';
import { failedCalls, toolBug, toolError } from './tool-errors.js';
import { requestName, requestOf } from './wording.js';

/** Makes a warning rule whose only fact is the text of its evidence. */
function warning(code: Code, meaning: string, remedy: string, needsAuthor = false): Rule<string | undefined> {
  return { code, meaning, remedy, needsAuthor, word: (evidence) => ({ evidence }) };
}

const notInspected = warning(
  'not-inspected',
  'Part of the run was past a limit. It was forwarded, but not inspected or not logged.',
  'See the limits in docs/performance.md.',
);
const REMARKED = [
  warning(
    'stderr-unread',
    'The client does not read stderr. Without the proxy, the server would block once that pipe is full.',
    'Log less, or log to a file.',
  ),
  warning(
    'list-refused',
    'The server declares resources or prompts, and answers the request to list them with an error.',
    "Start from the server's error. If it has no such list, it should leave the capability out of the handshake.",
  ),
  warning(
    'ignores-eof',
    'The server keeps running after its stdin closes, so clients have to kill it.',
    'Exit when stdin ends.',
    true,
  ),
  warning(
    'slow-exit',
    'The server takes more than 2 s to exit once its stdin closes, and by then most clients send SIGTERM.',
    'Save state sooner, or finish saving on SIGTERM too.',
    true,
  ),
  warning('left-running', 'The server started a process that the check could not end.', 'End that process yourself.'),
  warning(
    'client-not-json',
    'The client sent a line that is not a JSON-RPC message.',
    'Send one JSON-RPC message per line.',
  ),
  warning(
    'log-damaged',
    'Some lines of the log could not be read, so the diagnosis may miss something.',
    'Record the run again.',
  ),
  notInspected,
];
const errorAtShutdown = warning(
  'error-at-shutdown',
  'The server ended with an error after the client had hung up.',
  'Treat the end of stdin as a normal shutdown.',
  true,
);
const logCutOff = warning(
  'log-cut-off',
  'The log stops before the run does: the proxy was killed, or could not write.',
  'None is needed if the client ends its servers by force.',
);

const stillWaiting: Rule<{ request: TrackedRequest; ms: number }> = {
  code: 'still-waiting',
  meaning: 'A request has no reply, but has not waited long enough to call that a fault.',
  remedy: 'Run the report again later, or keep stdin open until the reply comes.',
  word: ({ request, ms }, { run }) => ({
    message: run.life.hangUp
      ? `The client hung up ${formatDuration(ms)} after ${requestName(request)}, without its reply.`
      : `${requestName(request)} has had no reply for ${formatDuration(ms)}.`,
  }),
};

export const warnings: RuleGroup = {
  title: 'Warnings',
  rules: [toolError, toolBug, stillWaiting, errorAtShutdown, ...REMARKED, logCutOff],
  detect: (run, now, isLive) => [...failedCalls(run), ...looseEnds(run, now), ...remarks(run, isLive)],
};

function looseEnds(run: History, now: number): Candidate[] {
  const { exchange, life, stderr } = run;
  const { exit, hangUp } = life;
  const found: Candidate[] = [];
  const request = exchange.openRequests().find((open) => isOwedReply(run, open) && open.progressAt === undefined);
  if (request && !exchange.isWaitingOnClient() && run.start.client !== 'text')
    found.push(
      raise(stillWaiting, run, { request, ms: (hangUp?.t ?? now) - request.at }, request, {
        request: requestOf(request),
      }),
    );
  if (exit && hangUp && life.failedAfterEof) {
    const error = findFatalError(stderr.lines().flatMap(({ t, text }) => (t >= hangUp.t ? [text] : [])));
    found.push(raise(errorAtShutdown, run, error?.line ?? `status ${exit.code}`, exit));
  }
  return found.map((candidate) => ({ ...candidate, isLooseEnd: true }));
}

function remarks(run: History, isLive: boolean): Candidate[] {
  const found = REMARKED.flatMap((rule) => {
    const remark = run.remark(rule.code as Remark);
    return remark ? [raise(rule, run, remark.detail, remark)] : [];
  });
  if (run.latest('capped'))
    found.push(
      raise(notInspected, run, 'The log reached its cap, and routine events after that are left out.', run.start),
    );
  if (run.exchange.requests.client.open.size >= MAX_OPEN_REQUESTS)
    found.push(
      raise(notInspected, run, `Only the first ${plural(MAX_OPEN_REQUESTS, 'open request')} are tracked.`, run.start),
    );
  if (!isLive && !run.latest('end') && !run.life.hangUp) found.push(raise(logCutOff, run, undefined, run.start));
  return found;
}

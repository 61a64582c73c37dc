import { isDeepStrictEqual } from 'node:util';
import { type Step, subjectOf } from '../../check/steps.js';
import type { CheckTarget } from '../../check/target.js';
import { currentPlace, findEntries } from '../../hosts/config/discover.js';
import { targetOfCommand, targetOfEntry } from '../../hosts/config/target.js';
import type { EventOf } from '../../model/events.js';
import { ask, canAsk } from '../../platform/terminal.js';
import { findLog } from '../../record/files/find-log.js';
import { defaultLogFolder } from '../../record/files/log-folder.js';
import { RecordedRun } from '../../record/files/log-reader.js';
import { clip, plural } from '../../text/format.js';
import { createMask, MASKED, maskCommand } from '../../text/secrets.js';
import { shellLine } from '../../text/shell.js';
import { UsageError } from '../../text/usage-error.js';
import { visible } from '../../text/visible.js';
import { isObject } from '../../wire/message.js';
import type { CheckFlags } from './selection.js';

/** Only these requests are sent again, since the check makes its own handshake and list requests. */
const REPEATED = /^(?:tools\/call|resources\/read|prompts\/get|completion\/complete)$/;
const LISTED_STEPS = 30;

/** The server and the requests of a recorded run, once the user has agreed to send them again. */
export async function prepareRerun(
  run: string | undefined,
  server: string[] | undefined,
  options: CheckFlags,
): Promise<{ target: CheckTarget; steps: Step[] }> {
  const { logDir = defaultLogFolder(), yes } = options;
  const recorded = new RecordedRun(findLog(logDir, run));
  const messages = recorded.events.filter((event) => event.type === 'message');
  if (!messages.some(({ payload }) => payload))
    throw new UsageError(
      `${recorded.path} has no message bodies. Record the run with --log-payloads, as in: mcp-doctor wrap NAME --log-payloads`,
    );
  const steps = messages
    .filter(({ from, kind, method = '' }) => from === 'client' && kind === 'request' && REPEATED.test(method))
    .map(stepOf);
  const target = targetOf(recorded, server, options);
  const masked = steps.filter(({ params }) => JSON.stringify(params).includes(MASKED)).map(subjectOf);
  const lines = [
    `This starts ${shellLine(maskCommand(target.launch.command, createMask(target.launch.env, target.launch.command)))} and sends ${plural(steps.length, 'request')} again:`,
    ...steps
      .slice(0, LISTED_STEPS)
      .map((step) => `  ${step.method} ${subjectOf(step)} ${clip(JSON.stringify(step.params.arguments ?? {}), 200)}`),
    ...(steps.length > LISTED_STEPS
      ? [`  and more, to: ${[...new Set(steps.slice(LISTED_STEPS).map(subjectOf))].join(', ')}`]
      : []),
    ...(masked.length > 0
      ? [`A secret was masked in the log, so ${[...new Set(masked)].join(', ')} gets ${MASKED} in its place.`]
      : []),
    ...(recorded.history.latest('capped') ? ['The log reached its cap, so later requests are missing.'] : []),
  ];
  process.stderr.write(`${lines.map(visible).join('\n')}\n`);
  if (!yes && !(canAsk() && (await ask('Send them?'))))
    throw new UsageError('nothing was sent. To send them without a question, add --yes.');
  return { target, steps };
}

function stepOf({ payload = '', method = '', tool }: EventOf<'message'>): Step {
  try {
    const { _meta, task: _task, ...params } = JSON.parse(payload).params;
    if (isObject(params)) return { method, params, source: 'recorded' };
  } catch {
    // Reported below.
  }
  throw new UsageError(
    `the log has only part of a request for ${tool ?? method}: it was too long, or masking broke it. Use --calls FILE instead.`,
  );
}

/** A log has no variable's value, and may have a masked argument, so the config entry is the better source. */
function targetOf({ history: { start } }: RecordedRun, server: string[] | undefined, options: CheckFlags): CheckTarget {
  const place = currentPlace();
  if (server) return targetOfCommand(server, options.host, place, options);
  const { entries } = findEntries({ config: options.config, host: options.host, withUserFiles: true }, place);
  const targets = entries
    .filter(({ name }) => name === start.name)
    .map((entry) => targetOfEntry(entry, place, options));
  const known = targets.find(({ launch }) =>
    isDeepStrictEqual(maskCommand(launch.command, createMask(launch.env, launch.command)), start.command),
  );
  if (known) return known;
  if (start.command.some((word) => word.includes(MASKED)))
    throw new UsageError(
      'a secret in the recorded command was masked, and no config here has that server. Give the command after --.',
    );
  return {
    ...targetOfCommand(start.command, options.host, place, { ...options, cwd: options.cwd ?? start.cwd }),
    name: start.name,
  };
}

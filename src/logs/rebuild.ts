import { CUT_NAME } from '../hosts/log.js';
import { LOG_FORMAT, type RunStart } from '../model/events.js';
import { History } from '../record/history.js';
import { type Mask, maskCommand } from '../text/secrets.js';
import { splitWords } from '../text/shell.js';
import type { HostAttempt } from './attempts.js';
import type { ExplainSpawn } from './run-builder.js';
import { type RebuiltRun, RunBuilder, UNNAMED_PROGRAM } from './run-builder.js';

/** Stands for the name of a server that the text does not name. */
const UNNAMED = 'the server';

/** Whether a command would find the server by this name. */
export function isWholeName(name: string): boolean {
  return name !== UNNAMED && !name.startsWith(CUT_NAME);
}

const STDERR_LINES = 2000;

/** Turns an attempt into the events that the proxy would have recorded. `known` is what a config entry adds. */
export function rebuildRun(
  attempt: HostAttempt,
  mask: Mask,
  known: Partial<Pick<RunStart, 'name' | 'command' | 'cwd' | 'plugin'>> & { explainSpawn?: ExplainSpawn } = {},
): RebuiltRun {
  const { host, server, notes } = attempt;
  const startedAt = notes.find(({ at }) => at)?.at ?? 0;
  const named = notes.find(({ details }) => details.command);
  const line =
    named?.details.command ?? (notes.some(({ sign }) => sign === 'no-program') ? UNNAMED_PROGRAM : 'COMMAND');
  const logged = !named || named.sign === 'no-program' ? [line] : (splitWords(line) ?? line.split(' '));
  const history = new History({
    type: 'start',
    t: 0,
    format: LOG_FORMAT,
    name: known.name ?? server ?? UNNAMED,
    command: maskCommand(logged.length > 1 ? logged : (known.command ?? logged), mask),
    cwd: known.cwd ?? '',
    client: 'text',
    plugin: known.plugin,
    isSpeakerUnknown: attempt.isSpeakerUnknown,
    host: host?.id,
    startedAt,
    pid: 0,
    versions: { mcpDoctor: '', node: '', platform: '' },
    repair: false,
    tellClient: false,
  });
  const builder = new RunBuilder(history, mask, known.explainSpawn);
  // The reason for an ending is near the end, and reading all of a flood would take minutes.
  const surplus = new Set(notes.filter(({ sign }) => sign === 'stderr').slice(0, -STDERR_LINES));
  for (const note of notes) if (!surplus.has(note)) builder.take(note);
  return builder.finish({ isFollowed: attempt.isFollowed, isOwnNode: notes.some(({ sign }) => sign === 'own-node') });
}

import { detect, diagnoseWithSyntax } from '../diagnose/diagnose.js';
import { scan } from '../diagnose/locate/scan.js';
import type { EventBody, RunEvent } from '../model/events.js';
import { CHECK } from '../model/timing.js';
import { REAL_DISK } from '../platform/disk.js';
import type { RunSettings } from '../record/files/start-event.js';
import { History } from '../record/history.js';
import type { DiagnosedRun } from '../render/report.js';
import { NO_DISK } from '../runtimes/runtime.js';
import type { Mask } from '../text/secrets.js';
import { tryHandshake } from './experiments.js';
import { settingsOf } from './facts/settings.js';
import { investigate } from './investigate.js';
import { isOffline } from './reach.js';
import { Session } from './session.js';
import type { Step } from './steps.js';
import { type CallPlan, talk } from './talk.js';
import type { CheckTarget } from './target.js';
import { targetMask } from './target.js';

export interface ExamineOptions extends CallPlan {
  scan?: boolean;
  locate: boolean;
  signal: AbortSignal;
  onProgress(text: string): void;
}

const MAX_RESTARTS = 10;

/** The starts that a check made of one server. */
export interface Examination {
  main: History;
  events: RunEvent[];
  further: History[];
  /** A flood is not kept event by event, so it cannot be retold for another entry. */
  isWhole: boolean;
}

export async function examine(target: CheckTarget, options: ExamineOptions): Promise<DiagnosedRun> {
  return diagnoseExamination(await observe(target, options), target, options);
}

/** Starts a server and talks to it. Each further start waits for the last to end, as they may share a port. */
export async function observe(target: CheckTarget, options: ExamineOptions): Promise<Examination> {
  const { launch } = target;
  const { locate, signal } = options;
  const mask = targetMask(target);
  const settings = { start: startOf(target), mask, locate, signal };
  const deadline = Date.now() + CHECK.exerciseBudget;
  const session = new Session(launch, settings);
  const { history } = session;
  const onProgress = (text: string): void => options.onProgress(`${history.start.name}: ${text}`);
  for (const event of entryEvents(target, mask)) session.record(event);
  if (target.isUnstartable) await session.close('eof', 0);
  let steps = target.isUnstartable ? [] : await talk(session, target, { ...options, deadline }, onProgress);
  if (locate && (await diedOfHooks(session, target, signal))) return observe(target, { ...options, locate: false });
  const { exit, failedAfterEof } = history.life;
  const diedAfterwards = session.hasOpened && exit && failedAfterEof;
  // Only a start whose stdin stays open shows whether it dies anyway. The user's own calls are never repeated.
  if (diedAfterwards && !options.holdUntil && options.steps.length === 0 && !signal.aborted)
    return observe(target, { ...options, holdUntil: 1.5 * exit.t + CHECK.shortWait });
  await investigate(session, target, { signal, locate }, onProgress);
  const further: History[] = [];
  const startAgain = async (plan: CallPlan, isSecondEra?: boolean): Promise<Step[]> => {
    const next = new Session(launch, { ...settings, start: { ...settings.start, isSecondEra } });
    further.push(next.history);
    return talk(next, target, plan, onProgress);
  };
  // The user's own calls may depend on each other, so only those that we made up go on after a failure.
  steps = steps.filter(({ source }) => source === 'made-up');
  while (steps.length > 0 && further.length < MAX_RESTARTS && !signal.aborted)
    steps = await startAgain({ steps, deadline });
  if (session.hasOpened && session.isModern && !signal.aborted) await startAgain({ steps: [] }, true);
  return { main: history, events: session.events, further, isWhole: session.keptAllEvents };
}

export async function diagnoseExamination(
  { main, events, further }: Examination,
  target: CheckTarget,
  options: Pick<ExamineOptions, 'locate' | 'scan' | 'exercise'>,
): Promise<DiagnosedRun> {
  const source = {
    disk: options.locate ? REAL_DISK : NO_DISK,
    mask: targetMask(target),
    search: options.locate,
  };
  const diagnosis = await diagnoseWithSyntax(
    main,
    { source, further },
    options.scan && !main.start.remote ? (locator) => scan(main, locator) : undefined,
  );
  return { diagnosis, events, isExercised: options.exercise };
}

/** What an identical launch showed, as if it had been made for this entry. */
export function sharedWith(target: CheckTarget, examination: Examination): Examination {
  const main = new History({ ...examination.main.start, ...startOf(target) });
  const own = entryEvents(target, targetMask(target)).map((event) => ({ ...event, t: 0 }));
  const seen = examination.events.filter(({ type }) => type !== 'entry-mistake' && type !== 'settings');
  const events = [
    ...own,
    ...seen.map((event) =>
      event.type === 'environment-gap' ? { ...event, host: target.host?.label ?? event.host } : event,
    ),
  ];
  for (const event of events) main.apply(event);
  return { ...examination, main, events };
}

function startOf({ name, host, plugin, isFromEntry, isEntryRepaired }: CheckTarget): Partial<RunSettings> {
  return { ...(name !== undefined && { name }), host: host?.id, plugin, isFromEntry, isEntryRepaired };
}

function entryEvents({ mistakes = [], launch, entryEnv = {} }: CheckTarget, mask: Mask): EventBody[] {
  return [
    ...mistakes.map((mistake): EventBody => ({ type: 'entry-mistake', ...mistake, problem: mask(mistake.problem) })),
    { type: 'settings', settings: settingsOf(launch, entryEnv, mask), isOffline: isOffline() },
  ];
}

/** Our presence must not change the result. A runtime that refuses a hook says so, by its path or its variable. */
async function diedOfHooks(
  { history, hasOpened }: Session,
  { launch, timeout }: CheckTarget,
  signal: AbortSignal,
): Promise<boolean> {
  const namesHook = history.stderr
    .lines()
    .some(({ text }) => /hook\.(?:cjs|rb)|sitecustomize|NODE_OPTIONS|RUBYOPT|PYTHONPATH|MCP_DOCTOR/.test(text));
  if (hasOpened || !namesHook || detect(history)[0]?.verdict !== 'server-exited') return false;
  return (await tryHandshake(launch, timeout, { signal })) === 'answered';
}

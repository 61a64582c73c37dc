import { detect, diagnoseWithSyntax } from '../diagnose/diagnose.js';
import { scan } from '../diagnose/locate/scan.js';
import { helped } from '../diagnose/rules/experiments.js';
import { withCoverage } from '../diagnose/summarise.js';
import { answerFor } from '../model/answer.js';
import type { EventBody, RunEvent } from '../model/events.js';
import { CHECK } from '../model/timing.js';
import { REAL_DISK } from '../platform/disk.js';
import type { RunSettings } from '../record/files/start-event.js';
import { History } from '../record/history.js';
import type { DiagnosedRun } from '../render/report.js';
import { NO_DISK } from '../runtimes/runtime.js';
import type { Mask } from '../text/secrets.js';
import type { Conditions } from './experiments.js';
import { tryHandshake } from './experiments.js';
import { isOffline } from './facts/addresses.js';
import { settingsOf } from './facts/settings.js';
import { followUp } from './follow-up.js';
import { type CallPlan, runInFull } from './full-run.js';
import type { Session, SessionOptions } from './session.js';
import { Starts } from './starts.js';
import type { Step } from './steps.js';
import type { CheckTarget } from './target.js';
import { targetMask } from './target.js';

export interface CheckSettings extends CallPlan {
  scan?: boolean;
  locate: boolean;
  signal: AbortSignal;
  onProgress(text: string): void;
}

const MAX_RESTARTS = 10;
const NAMES_A_HOOK = /hook\.(?:cjs|rb)|sitecustomize|NODE_OPTIONS|RUBYOPT|PYTHONPATH|MCP_DOCTOR/;

/** The starts that a check made of one server. */
export interface Observations {
  main: History;
  events: RunEvent[];
  further: History[];
  /** Whether every event was kept. If a flood dropped some, the run cannot be reused for another entry. */
  isWhole: boolean;
  starts: Starts;
}

export async function checkServer(target: CheckTarget, options: CheckSettings): Promise<DiagnosedRun> {
  return diagnoseObservations(await observe(target, options), target, options);
}

/** Runs the steps of a check. Each further start waits for the last to end, as the two may share a port. */
export async function observe(given: CheckTarget, options: CheckSettings): Promise<Observations> {
  const target = given.launch.remote
    ? await (await import('./remote/headers-helper.js')).withHelpersHeaders(given)
    : given;
  const starts = new Starts();
  const plan = { ...options, deadline: Date.now() + CHECK.exerciseBudget };
  const first = starts.first(target.launch, sessionOptions(target, options));
  return observeFrom(first, target, plan, starts);
}

/** Checks a server once more, within the budget of its first check. */
export async function observeAgain(
  target: CheckTarget,
  options: CheckSettings,
  starts: Starts,
): Promise<Observations | undefined> {
  const session = starts.further(target.launch, sessionOptions(target, options));
  return session && observeFrom(session, target, options, starts);
}

async function observeFrom(
  session: Session,
  target: CheckTarget,
  options: CheckSettings,
  starts: Starts,
): Promise<Observations> {
  const { locate, signal } = options;
  const onProgress = (text: string): void => options.onProgress(`${session.history.start.name}: ${text}`);
  for (const event of entryEvents(target, session.mask)) session.record(event);
  if (target.isUnstartable) await session.close('eof', 0);
  const stepsLeft = target.isUnstartable ? [] : await runInFull(session, target, options, onProgress);

  const change = await changeForRepeat(session, target, options, starts);
  const repeated = change && (await observeAgain(target, { ...options, ...change }, starts));
  if (repeated) return repeated;

  await followUp(session, target, { signal, locate, starts }, onProgress);
  const further = helped(session.history, 'no-probe')
    ? await runWithoutProbe(target, options, starts)
    : await runFurther(session, target, { ...options, steps: stepsLeft }, starts);
  return { main: session.history, events: session.events, further, isWhole: session.keptAllEvents, starts };
}

/** What to change for a second run, where the first one may show our own doing and not the server's. */
async function changeForRepeat(
  session: Session,
  target: CheckTarget,
  options: CheckSettings,
  starts: Starts,
): Promise<Partial<CheckSettings> | undefined> {
  if (options.locate && (await diedOfHooks(session, target, { signal: options.signal, starts })))
    return { locate: false };
  const { exit, failedAfterEof } = session.history.life;
  const diedAfterwards = session.hasOpened && exit !== undefined && failedAfterEof;
  // Only a start whose stdin stays open shows whether the server dies anyway. The user's own calls are never repeated.
  const mayRepeat = !options.holdUntil && options.steps.length === 0;
  return diedAfterwards && mayRepeat ? { holdUntil: 1.5 * exit.t + CHECK.shortWait } : undefined;
}

/** Makes the calls that a crash left over, and opens a modern server once more with `initialize`. */
async function runFurther(
  main: Session,
  target: CheckTarget,
  options: CheckSettings,
  starts: Starts,
): Promise<History[]> {
  const further: History[] = [];
  const run = async (session: Session | undefined, steps: Step[]): Promise<Step[]> => {
    if (!session) return [];
    further.push(session.history);
    const onProgress = (text: string): void => options.onProgress(`${main.history.start.name}: ${text}`);
    return runInFull(session, target, { steps, deadline: options.deadline }, onProgress);
  };
  // The user's own calls may depend on each other, so only those that we made up go on after a failure.
  let steps = options.steps.filter(({ source }) => source === 'made-up');
  while (steps.length > 0 && further.length < MAX_RESTARTS)
    steps = await run(starts.forCalls(target.launch, sessionOptions(target, options)), steps);
  if (main.hasOpened && main.isModern) {
    const start = further.length > 0 ? 'forCalls' : 'further';
    await run(starts[start](target.launch, sessionOptions(target, options, { isSecondEra: true })), []);
  }
  return further;
}

/** A server that only the probe stops still serves most hosts, so its calls are made as they would make them. */
async function runWithoutProbe(target: CheckTarget, options: CheckSettings, starts: Starts): Promise<History[]> {
  const session =
    options.steps.length > 0 || options.exercise
      ? starts.forCalls(target.launch, sessionOptions(target, options))
      : undefined;
  if (session) await runInFull(session, { ...target, opensWithInitialize: true }, options, options.onProgress);
  return session ? [session.history] : [];
}

function sessionOptions(
  target: CheckTarget,
  { locate, signal }: CheckSettings,
  more?: Partial<RunSettings>,
): SessionOptions {
  return { start: { ...startOf(target), ...more }, mask: targetMask(target), locate, signal };
}

export async function diagnoseObservations(
  { main, events, further }: Observations,
  target: CheckTarget,
  options: Pick<CheckSettings, 'locate' | 'scan' | 'exercise'>,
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
  const { hostRun, seenParts, host } = target;
  const inHost =
    host && target.isFromEntry
      ? { host: host.label, run: hostRun, seenParts, answer: answerFor(hostRun, diagnosis.verdict) }
      : undefined;
  return {
    diagnosis: options.exercise || diagnosis.outcomes.length > 0 ? withCoverage(diagnosis) : diagnosis,
    events,
    inHost,
    isExercised: options.exercise,
  };
}

/** Reuses the observations of an identical launch, as if it had been made for this entry. */
export function sharedWith(target: CheckTarget, observations: Observations): Observations {
  const main = new History({ ...observations.main.start, ...startOf(target) });
  const own = entryEvents(target, targetMask(target)).map((event) => ({ ...event, t: 0 }));
  const seen = observations.events.filter(({ type }) => !['entry-mistake', 'settings', 'host-failure'].includes(type));
  const events = [
    ...own,
    ...seen.map((event) =>
      event.type === 'environment-gap' ? { ...event, host: target.host?.label ?? event.host } : event,
    ),
  ];
  for (const event of events) main.apply(event);
  return { ...observations, main, events };
}

function startOf({ name, host, plugin, isFromEntry, isEntryRepaired, givenFix }: CheckTarget): Partial<RunSettings> {
  return { ...(name !== undefined && { name }), host: host?.id, plugin, isFromEntry, isEntryRepaired, givenFix };
}

function entryEvents({ mistakes = [], launch, entryEnv = {}, hostFailure }: CheckTarget, mask: Mask): EventBody[] {
  return [
    ...(hostFailure ? [{ type: 'host-failure' as const, ...hostFailure }] : []),
    ...mistakes.map((mistake): EventBody => ({ type: 'entry-mistake', ...mistake, problem: mask(mistake.problem) })),
    { type: 'settings', settings: settingsOf(launch, entryEnv, mask), isOffline: isOffline() },
  ];
}

/** Our hooks must not change the result. A runtime that refuses a hook names its path or its variable. */
async function diedOfHooks(
  { history, hasOpened }: Session,
  { launch, timeout }: CheckTarget,
  conditions: Conditions,
): Promise<boolean> {
  // A frame only shows that a call passed through the hook.
  const said = history.stderr.lines().filter(({ text }) => !/^\s+at /.test(text));
  const namesHook = said.some(({ text }) => NAMES_A_HOOK.test(text));
  if (hasOpened || !namesHook || detect(history)[0]?.verdict !== 'server-exited') return false;
  return (await tryHandshake(launch, timeout, conditions)) === 'answered';
}

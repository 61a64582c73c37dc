import pLimit from 'p-limit';
import { detect } from '../diagnose/diagnose.js';
import type { Code } from '../model/codes.js';
import type { DiagnosedRun } from '../render/report.js';
import type { CheckSettings, Observations } from './check-server.js';
import { checkServer, diagnoseObservations, observe, observeAgain, sharedWith } from './check-server.js';
import type { CheckTarget } from './target.js';

const AT_A_TIME = 3;

export interface CheckAllSettings extends CheckSettings {
  /** Receives each server's diagnosis as soon as it is known, and again after a second run. */
  onAnswer?(run: DiagnosedRun): void;
  /** Receives a function that stops the wait for the server that has run longest. */
  offerSkip?(skip: () => void): void;
}

/**
 * Checks several servers without letting our own copies collide. An identical launch is made once, launches of one
 * command take turns, and a failure that a neighbour could have caused is repeated alone. Ctrl-C leaves gaps.
 */
export async function checkAll(
  targets: CheckTarget[],
  options: CheckAllSettings,
): Promise<(DiagnosedRun | undefined)[]> {
  const { signal } = options;
  const found = new Map<string, { first: CheckTarget; observations: Observations }>();
  const answers = new Map<CheckTarget, DiagnosedRun>();
  const running = new Map<CheckTarget, AbortController>();
  const suspects = new Set<CheckTarget>();
  const crowded = new Set<CheckTarget>();
  const longestRunning = (): CheckTarget => [...running.keys()][0] as CheckTarget;
  options.offerSkip?.(() => running.get(longestRunning())?.abort());

  const run = async (target: CheckTarget, earlier?: Observations): Promise<void> => {
    const skip = new AbortController();
    running.set(target, skip);
    if (running.size > 1) for (const one of running.keys()) crowded.add(one);
    const count = (): string =>
      targets.length > 1
        ? `${targets.filter((one) => found.has(launchKey(one))).length}/${targets.length} done · `
        : '';
    const onProgress = (text: string): void => void (longestRunning() === target && options.onProgress(count() + text));
    const settings = { ...options, onProgress, signal: AbortSignal.any([signal, skip.signal]) };
    const observations = earlier
      ? await observeAgain(target, settings, earlier.starts)
      : await observe(target, settings);
    running.delete(target);
    if (!observations) return;
    found.set(launchKey(target), { first: target, observations });
    const isSuspect = !earlier && !skip.signal.aborted && crowded.has(target) && mayBeCollision(observations);
    if (isSuspect) suspects.add(target);
    // A second run seldom changes the answer, and may have to wait for a silent neighbour.
    if (isSuspect && options.onAnswer) options.onAnswer(await diagnoseObservations(observations, target, options));
    else if (options.onAnswer) await answer(target);
  };
  const answer = async (target: CheckTarget): Promise<void> => {
    const { first, observations } = found.get(launchKey(target)) ?? {};
    if (!observations || answers.has(target)) return;
    const own = first === target ? observations : observations.isWhole && sharedWith(target, observations);
    if (!own && signal.aborted) return;
    const diagnosed = await (own ? diagnoseObservations(own, target, options) : checkServer(target, options));
    answers.set(target, diagnosed);
    options.onAnswer?.(diagnosed);
  };
  const takeTurns = async (group: CheckTarget[]): Promise<void> => {
    for (const target of group) if (!signal.aborted && !found.has(launchKey(target))) await run(target);
  };

  const limit = pLimit(AT_A_TIME);
  const commands = [...new Set(targets.map(commandKey))];
  await Promise.all(
    commands.map((key) =>
      limit(
        takeTurns,
        targets.filter((one) => commandKey(one) === key),
      ),
    ),
  );
  for (const target of suspects) if (!signal.aborted) await run(target, found.get(launchKey(target))?.observations);
  for (const target of targets) await answer(target);
  return targets.map((target) => answers.get(target));
}

/** A parallel check may have held the lock or port, and a failure with no known cause may hide such a clash. */
function mayBeCollision({ main, further }: Observations): boolean {
  const [cause] = detect(main, { further });
  if (main.start.remote || (cause?.verdict !== 'server-exited' && cause?.verdict !== 'no-response')) return false;
  const codes: Code[] = [
    'lock-held',
    'address-in-use',
    'damaged-cache',
    'no-reply',
    'still-starting',
    'slow-reply',
    'dies-on-probe',
  ];
  return cause.isFallback === true || cause.basis === 'phrase' || codes.includes(cause.rule.code);
}

function commandKey({ launch }: CheckTarget): string {
  return JSON.stringify(launch.command);
}

function launchKey({
  launch: { command, cwd, env, remote },
  timeout,
  callTimeout,
  isUnstartable,
  host,
  opensWithInitialize,
}: CheckTarget): string {
  return JSON.stringify([
    command,
    remote,
    cwd,
    Object.entries(env).sort(),
    timeout,
    callTimeout,
    isUnstartable,
    opensWithInitialize,
    host?.quirks?.includes('never-reads-stderr'),
  ]);
}

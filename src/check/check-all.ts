import pLimit from 'p-limit';
import { detect } from '../diagnose/diagnose.js';
import type { Code } from '../model/codes.js';
import type { DiagnosedRun } from '../render/report.js';
import type { CheckSettings, Observations } from './check-server.js';
import { checkServer, diagnoseObservations, observe, observeAgain, sharedWith } from './check-server.js';
import type { CheckTarget } from './target.js';

const AT_A_TIME = 3;

/**
 * Checks several servers without letting our own copies collide. An identical launch is made once, launches of one
 * command take turns, and a failure that a neighbour could have caused is repeated alone. Ctrl-C leaves gaps.
 */
export async function checkAll(targets: CheckTarget[], options: CheckSettings): Promise<(DiagnosedRun | undefined)[]> {
  const { signal } = options;
  const found = new Map<string, { first: CheckTarget; observations: Observations }>();
  const running: CheckTarget[] = [];
  const crowded = new Set<CheckTarget>();
  const byCommand = new Map<string, CheckTarget[]>();
  for (const target of targets)
    byCommand.set(commandKey(target), [...(byCommand.get(commandKey(target)) ?? []), target]);
  const run = async (target: CheckTarget, earlier?: Observations): Promise<void> => {
    running.push(target);
    if (running.length > 1) for (const one of running) crowded.add(one);
    const count = (): string =>
      targets.length > 1
        ? `${targets.filter((one) => found.has(launchKey(one))).length}/${targets.length} done · `
        : '';
    const onProgress = (text: string): void => void (running[0] === target && options.onProgress(count() + text));
    const settings = { ...options, onProgress };
    const observations = earlier
      ? await observeAgain(target, settings, earlier.starts)
      : await observe(target, settings);
    if (observations) found.set(launchKey(target), { first: target, observations });
    running.splice(running.indexOf(target), 1);
  };
  const takeTurns = async (group: CheckTarget[]): Promise<void> => {
    for (const target of group) if (!signal.aborted && !found.has(launchKey(target))) await run(target);
  };
  const limit = pLimit(AT_A_TIME);
  await Promise.all([...byCommand.values()].map((group) => limit(takeTurns, group)));
  for (const { first, observations } of [...found.values()])
    if (!signal.aborted && crowded.has(first) && mayBeCollision(observations)) await run(first, observations);
  const diagnose = (target: CheckTarget): Promise<DiagnosedRun> | undefined => {
    const { first, observations } = found.get(launchKey(target)) ?? {};
    if (!observations) return undefined;
    if (first === target || observations.isWhole)
      return diagnoseObservations(first === target ? observations : sharedWith(target, observations), target, options);
    return signal.aborted ? undefined : checkServer(target, options);
  };
  const runs: (DiagnosedRun | undefined)[] = [];
  for (const target of targets) runs.push(await diagnose(target));
  return runs;
}

/** A lock or a port may have been ours, and a failure with no known cause may be one of those. */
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

import pLimit from 'p-limit';
import { detect } from '../diagnose/diagnose.js';
import type { Code } from '../model/codes.js';
import type { DiagnosedRun } from '../render/report.js';
import type { Examination, ExamineOptions } from './examine.js';
import { diagnoseExamination, examine, observe, sharedWith } from './examine.js';
import type { CheckTarget } from './target.js';

const AT_A_TIME = 3;

/**
 * Checks several servers without letting our own copies collide. An identical launch is made once, launches of one
 * command take turns, and a failure that a neighbour could have caused is repeated alone. Ctrl-C leaves gaps.
 */
export async function examineAll(
  targets: CheckTarget[],
  options: ExamineOptions,
): Promise<(DiagnosedRun | undefined)[]> {
  const { signal } = options;
  const found = new Map<string, { first: CheckTarget; examination: Examination }>();
  const running: CheckTarget[] = [];
  const crowded = new Set<CheckTarget>();
  const byCommand = new Map<string, CheckTarget[]>();
  for (const target of targets)
    byCommand.set(commandKey(target), [...(byCommand.get(commandKey(target)) ?? []), target]);
  const run = async (target: CheckTarget): Promise<void> => {
    running.push(target);
    if (running.length > 1) for (const one of running) crowded.add(one);
    const count = (): string =>
      targets.length > 1
        ? `${targets.filter((one) => found.has(launchKey(one))).length}/${targets.length} done · `
        : '';
    const onProgress = (text: string): void => void (running[0] === target && options.onProgress(count() + text));
    found.set(launchKey(target), { first: target, examination: await observe(target, { ...options, onProgress }) });
    running.splice(running.indexOf(target), 1);
  };
  const takeTurns = async (group: CheckTarget[]): Promise<void> => {
    for (const target of group) if (!signal.aborted && !found.has(launchKey(target))) await run(target);
  };
  const limit = pLimit(AT_A_TIME);
  await Promise.all([...byCommand.values()].map((group) => limit(takeTurns, group)));
  for (const { first, examination } of [...found.values()])
    if (!signal.aborted && crowded.has(first) && mayBeCollision(examination)) await run(first);
  const diagnose = (target: CheckTarget): Promise<DiagnosedRun> | undefined => {
    const { first, examination } = found.get(launchKey(target)) ?? {};
    if (!examination) return undefined;
    if (first === target || examination.isWhole)
      return diagnoseExamination(first === target ? examination : sharedWith(target, examination), target, options);
    return signal.aborted ? undefined : examine(target, options);
  };
  const runs: (DiagnosedRun | undefined)[] = [];
  for (const target of targets) runs.push(await diagnose(target));
  return runs;
}

/** A lock or a port may have been ours, and a failure with no known cause may be one of those. */
function mayBeCollision({ main, further }: Examination): boolean {
  const [cause] = detect(main, { further });
  if (main.start.remote || (cause?.verdict !== 'server-exited' && cause?.verdict !== 'no-response')) return false;
  const codes: Code[] = ['lock-held', 'address-in-use', 'damaged-cache', 'no-reply', 'still-starting', 'slow-reply'];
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
}: CheckTarget): string {
  return JSON.stringify([
    command,
    remote,
    cwd,
    Object.entries(env).sort(),
    timeout,
    callTimeout,
    isUnstartable,
    host?.quirks?.includes('never-reads-stderr'),
  ]);
}

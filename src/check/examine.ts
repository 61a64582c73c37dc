import { detect, diagnoseWithSyntax } from '../diagnose/diagnose.js';
import { scan } from '../diagnose/locate/scan.js';
import { REAL_DISK } from '../platform/disk.js';
import { launchMask } from '../platform/launch-mask.js';
import type { History } from '../record/history.js';
import type { DiagnosedRun } from '../render/report.js';
import { NO_DISK } from '../runtimes/runtime.js';
import { tryHandshake } from './experiments.js';
import { investigate } from './investigate.js';
import { Session } from './session.js';
import type { Step } from './steps.js';
import { type CallPlan, talk } from './talk.js';
import type { CheckTarget } from './target.js';

export interface ExamineOptions extends CallPlan {
  scan?: boolean;
  locate: boolean;
  signal: AbortSignal;
  onProgress(text: string): void;
}

const MAX_RESTARTS = 10;

/** Starts a server, talks to it and diagnoses it. Each further start waits for the last to end, as they may share a port. */
export async function examine(target: CheckTarget, options: ExamineOptions): Promise<DiagnosedRun> {
  const { name, launch, host, mistakes = [] } = target;
  const { locate, signal } = options;
  const mask = launchMask(launch, target.secrets);
  const settings = { name, mask, locate, signal, host: host?.id };
  const session = new Session(launch, settings);
  const { history } = session;
  const onProgress = (text: string): void => options.onProgress(`${history.start.name}: ${text}`);
  for (const mistake of mistakes) session.record({ type: 'entry-mistake', ...mistake, problem: mask(mistake.problem) });
  if (target.isUnstartable) await session.close('eof', 0);
  let steps = target.isUnstartable ? [] : await talk(session, target, options, onProgress);
  if (locate && (await diedOfHooks(session, target, signal))) return examine(target, { ...options, locate: false });
  await investigate(session, target, { signal, locate }, onProgress);

  const further: History[] = [];
  const startAgain = async (plan: CallPlan, isSecondEra?: boolean): Promise<Step[]> => {
    const next = new Session(launch, { ...settings, isSecondEra });
    further.push(next.history);
    return talk(next, target, plan, onProgress);
  };
  // The user's own calls may depend on each other, so only those that we made up go on after a failure.
  steps = steps.filter(({ source }) => source === 'made-up');
  while (steps.length > 0 && further.length < MAX_RESTARTS && !signal.aborted) steps = await startAgain({ steps });
  if (session.hasOpened && session.isModern && !signal.aborted) await startAgain({ steps: [] }, true);

  const source = { disk: locate ? REAL_DISK : NO_DISK, mask, search: locate };
  const diagnosis = await diagnoseWithSyntax(
    history,
    { source, further },
    options.scan ? (locator) => scan(history, locator) : undefined,
  );
  return { diagnosis, events: session.events };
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

import { detect } from '../diagnose/diagnose.js';
import type { Experiment } from '../model/events.js';
import { DISCOVER, INITIALIZE } from '../wire/methods.js';
import { findEnvironmentGap } from './environment-gap.js';
import { type Conditions, type Outcomes, openWithoutProbe, runExperiments } from './experiments.js';
import { survey } from './facts/survey.js';
import type { Session } from './session.js';
import type { CheckTarget } from './target.js';

/** Follows a run up, on the disk and with further starts, to prove or rule out a suspicion. */
export async function investigate(
  session: Session,
  target: CheckTarget,
  conditions: Conditions,
  onProgress: (text: string) => void,
): Promise<void> {
  const { launch, timeout, host, terminalEnv } = target;
  const { history, mask } = session;
  const record = (outcomes: Outcomes): void => {
    for (const [experiment, answered] of Object.entries(outcomes))
      session.record({ type: 'experiment', experiment: experiment as Experiment, answered });
  };
  if (detect(history).length === 0) return;
  session.record({ type: 'installation', ...survey(history, launch, mask, target.home) });
  const [cause] = detect(history);
  if (conditions.signal.aborted || target.isUnstartable || !cause) return;

  const [probe, initialize] = [DISCOVER, INITIALIZE].map((method) => history.exchange.opening(method));
  if (session.hasOpened) {
    const wasIgnored = probe && !probe.outcome && initialize?.answeredAt !== undefined;
    if (wasIgnored) record(await openWithoutProbe(launch, initialize.answeredAt ?? 0, conditions));
    return;
  }
  if (!['spawn-failed', 'server-exited', 'no-response'].includes(cause.verdict)) return;
  if (host && terminalEnv) {
    onProgress("trying this terminal's environment");
    const gap = await findEnvironmentGap(target, conditions);
    if (gap) return session.record({ type: 'environment-gap', host: host.label, ...gap });
  }
  onProgress('starting it again with one thing changed');
  record(await runExperiments(cause.rule.code, launch, timeout, conditions));
}

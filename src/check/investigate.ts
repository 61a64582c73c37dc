import { detect } from '../diagnose/diagnose.js';
import { failureOf } from '../diagnose/rules/causes/cause.js';
import { lastWords } from '../diagnose/rules/causes/last-words.js';
import type { Candidate } from '../diagnose/rules/rule.js';
import type { Code } from '../model/codes.js';
import type { Experiment } from '../model/events.js';
import { CHECK } from '../model/timing.js';
import { REAL_DISK } from '../platform/disk.js';
import { docker } from '../runtimes/docker.js';
import { languageOf, runtimesOf } from '../runtimes/index.js';
import { wsl } from '../runtimes/windows-shells.js';
import { DISCOVER, INITIALIZE } from '../wire/methods.js';
import { findEnvironmentGap } from './environment-gap.js';
import type { Conditions, Outcomes } from './experiments.js';
import { openWithoutProbe, runExperiments } from './experiments.js';
import { surveyInstallation } from './facts/survey.js';
import { tryMadeUpValues } from './made-up-values.js';
import { tryEntryAddresses } from './reach.js';
import type { Session } from './session.js';
import type { CheckTarget } from './target.js';

/** A fact may show one of these, and leave open whether the host's environment is why. */
const MAY_BE_ENVIRONMENT: Code[] = [
  'command-not-found',
  'inner-command-not-found',
  'missing-module',
  'missing-variable',
  'runtime-too-old',
  'syntax-error',
  'native-addon',
  'encoding-error',
];

/** Follows a run up, on the disk and then with further starts, one at a time, for as long as no fact explains it. */
export async function investigate(
  session: Session,
  target: CheckTarget,
  shared: Conditions,
  onProgress: (text: string) => void,
): Promise<void> {
  const { launch, timeout, host } = target;
  const { history, mask } = session;
  const record = (outcomes: Outcomes): void => {
    for (const [experiment, answered] of Object.entries(outcomes))
      session.record({ type: 'experiment', experiment: experiment as Experiment, answered });
  };
  const causeNow = (): Candidate | undefined =>
    detect(history, { source: { disk: REAL_DISK, mask, search: false } })[0];
  if (!causeNow()) return;
  if (launch.remote) return (await import('./remote/investigate.js')).investigateRemote(session, target, shared.signal);
  session.record({ type: 'installation', ...surveyInstallation(history, launch, mask, target.home) });
  if (shared.signal.aborted || target.isUnstartable) return;
  const [probe, initialize] = [DISCOVER, INITIALIZE].map((method) => history.exchange.opening(method));
  if (session.hasOpened && probe && !probe.outcome && initialize?.answeredAt !== undefined)
    record(await openWithoutProbe(launch, initialize.answeredAt, shared));

  const { exit, hangUp } = history.life;
  const failure = failureOf(history, lastWords(history), { exit });
  const isFailure = (one: Candidate | undefined): one is Candidate =>
    one !== undefined && ['spawn-failed', 'server-exited', 'no-response'].includes(one.verdict);
  const first = causeNow();
  if (!isFailure(first) || first.tool !== undefined) return;
  const mayBridge = first.verdict !== 'spawn-failed' && launch.command.some((word) => word.startsWith('http'));
  if (mayBridge && (!isExplained(first) || first.stage === 'resources')) {
    await (await import('./remote/investigate.js')).checkBridgedAddress(session, target, shared.signal);
    if (history.latest('http-fault')) return;
  }
  if (
    !isExplained(first) &&
    !failure.attempts.isWatched &&
    !runtimesOf(launch.command).some((one) => one === docker || one === wsl)
  )
    for (const attempt of await tryEntryAddresses(failure.settings)) session.record({ type: 'attempt', ...attempt });
  const cause = causeNow() ?? first;
  if (session.hasOpened && cause.verdict !== 'server-exited') return;

  const conditions = { ...shared, outlive: hangUp ? undefined : exit?.t };
  const limit = cause.verdict === 'no-response' ? Math.min(timeout, CHECK.longestTrial) : timeout;
  if (host && !cause.needsLine && (!isExplained(cause) || MAY_BE_ENVIRONMENT.includes(cause.rule.code))) {
    onProgress("trying this terminal's environment");
    const gap = await findEnvironmentGap({ ...target, timeout: limit }, failure, conditions);
    if (gap) return session.record({ type: 'environment-gap', host: host.label, ...gap });
  }
  if (isExplained(cause) && !cause.needsLine && cause.rule.code !== 'reply-not-flushed') return;
  onProgress('starting it again with one thing changed');
  const fields =
    cause.verdict === 'server-exited' ? await tryMadeUpValues(failure, launch, limit, conditions) : undefined;
  if (fields) return session.record({ type: 'experiment', experiment: 'made-up-values', answered: true, fields });
  if (!session.hasOpened) record(await runExperiments(experimentsFor(cause), launch, limit, conditions));
}

function isExplained({ basis, isFallback, rule }: Candidate): boolean {
  return basis !== 'phrase' && !isFallback && rule.code !== 'error-without-reply';
}

function experimentsFor({ verdict, rule, run, needsLine }: Candidate): Experiment[] {
  const mayBePython =
    run.all('attempt').some(({ runtime }) => runtime === 'python') || languageOf(run.start.command)?.id === 'python';
  const unbuffered: Experiment[] = mayBePython ? ['unbuffered'] : [];
  if (rule.code === 'reply-not-flushed') return unbuffered;
  if (verdict === 'server-exited') return ['no-probe'];
  if (rule.code === 'waiting-at-prompt' || verdict !== 'no-response') return [];
  return needsLine ? ['no-probe'] : ['no-probe', ...unbuffered, 'content-length'];
}

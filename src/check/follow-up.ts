import { detect } from '../diagnose/diagnose.js';
import type { Failure } from '../diagnose/rules/causes/cause.js';
import { failureOf } from '../diagnose/rules/causes/cause.js';
import { lastWords } from '../diagnose/rules/causes/last-words.js';
import type { Candidate } from '../diagnose/rules/rule.js';
import type { Code } from '../model/codes.js';
import type { EnvironmentGap, Experiment } from '../model/events.js';
import type { Verdict } from '../model/finding.js';
import { CHECK } from '../model/timing.js';
import type { Launch } from '../platform/child.js';
import { REAL_DISK } from '../platform/disk.js';
import { docker } from '../runtimes/docker.js';
import { isBug } from '../runtimes/fatal-error.js';
import { languageOf, runtimesOf } from '../runtimes/index.js';
import { wsl } from '../runtimes/windows-shells.js';
import { DISCOVER, INITIALIZE } from '../wire/methods.js';
import { findToolchainGap, findWithheld } from './environment-gap.js';
import type { Conditions, Outcomes } from './experiments.js';
import { openWithoutProbe, runExperiments } from './experiments.js';
import { tryEntryAddresses } from './facts/addresses.js';
import { surveyInstallation } from './facts/survey.js';
import type { Session } from './session.js';
import type { CheckTarget } from './target.js';

/** Even where a fact shows one of these causes, the host's environment may be behind it. */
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

const FAILED_STARTS: Verdict[] = ['spawn-failed', 'server-exited', 'no-response'];

/** Investigates a run, on the disk and then with further starts, for as long as no fact explains it. */
export async function followUp(
  session: Session,
  target: CheckTarget,
  conditions: Conditions,
  onProgress: (text: string) => void,
): Promise<void> {
  const { launch } = target;
  if (!causeOf(session)) return;
  if (launch.remote) return (await import('./remote/follow-up.js')).followUpRemote(session, target, conditions.signal);

  session.record({ type: 'installation', ...surveyInstallation(session.history, launch, session.mask, target.home) });
  if (conditions.signal.aborted || target.isUnstartable) return;
  await testIgnoredProbe(session, launch, conditions);

  const cause = causeOf(session);
  if (!cause || !FAILED_STARTS.includes(cause.verdict) || cause.tool !== undefined) return;
  await testAddresses(session, target, cause, conditions.signal);
  if (session.history.latest('http-fault')) return;
  onProgress('starting it again with one thing changed');
  await testChanges(session, target, conditions);
}

function causeOf({ history, mask }: Session): Candidate | undefined {
  return detect(history, { source: { disk: REAL_DISK, mask, search: false } })[0];
}

function failureIn({ history }: Session): Failure {
  return failureOf(history, lastWords(history), { exit: history.life.exit });
}

function record(session: Session, outcomes: Outcomes): void {
  for (const [experiment, answered] of Object.entries(outcomes))
    session.record({ type: 'experiment', experiment: experiment as Experiment, answered });
}

async function testIgnoredProbe(session: Session, launch: Launch, conditions: Conditions): Promise<void> {
  const [probe, initialize] = [DISCOVER, INITIALIZE].map((method) => session.history.exchange.opening(method));
  const wasIgnored = session.hasOpened && probe !== undefined && !probe.outcome;
  if (wasIgnored && initialize?.answeredAt !== undefined)
    record(session, await openWithoutProbe(launch, initialize.answeredAt, conditions));
}

/** Tries the address that a bridge relays to, or else those of the entry where no hook saw the server's connections. */
async function testAddresses(
  session: Session,
  target: CheckTarget,
  cause: Candidate,
  signal: AbortSignal,
): Promise<void> {
  const { command } = target.launch;
  const mayBridge = cause.verdict !== 'spawn-failed' && command.some((word) => word.startsWith('http'));
  if (mayBridge && (!isExplained(cause) || cause.stage === 'resources'))
    await (await import('./remote/follow-up.js')).checkBridgedAddress(session, target, signal);

  const { attempts, settings } = failureIn(session);
  const hasOwnNetwork = runtimesOf(command).some((one) => one === docker || one === wsl);
  if (isExplained(cause) || attempts.isWatched || hasOwnNetwork || session.history.latest('http-fault')) return;
  for (const attempt of await tryEntryAddresses(settings)) session.record({ type: 'attempt', ...attempt });
}

async function testChanges(session: Session, target: CheckTarget, shared: Conditions): Promise<void> {
  const cause = causeOf(session);
  if (!cause || (session.hasOpened && cause.verdict !== 'server-exited')) return;
  const { exit, hangUp } = session.history.life;
  const conditions = {
    ...shared,
    opensWithInitialize: target.opensWithInitialize,
    outlive: hangUp ? undefined : exit?.t,
  };
  const isSilent = cause.verdict === 'no-response';

  const gap = isSilent ? undefined : await environmentGap(session, target, cause, conditions);
  if (gap && target.host) session.record({ type: 'environment-gap', host: target.host.label, ...gap });
  const needsExperiment = !isExplained(cause) || cause.needsLine || cause.rule.code === 'reply-not-flushed';
  const isExplainedByGap = gap && !gap.isUntried;
  if (!needsExperiment || session.hasOpened || isExplainedByGap) return;
  const timeout = isSilent ? Math.min(target.timeout, CHECK.longestTrial) : target.timeout;
  const experiments = experimentsFor(cause).filter((one) => one !== 'no-probe' || !target.opensWithInitialize);
  record(session, await runExperiments(experiments, target.launch, timeout, conditions));
}

async function environmentGap(
  session: Session,
  target: CheckTarget,
  cause: Candidate,
  conditions: Conditions,
): Promise<Omit<EnvironmentGap, 'host'> | undefined> {
  if (!target.host || (isExplained(cause) && !MAY_BE_ENVIRONMENT.includes(cause.rule.code))) return undefined;
  const failure = failureIn(session);
  const lacksValue = cause.rule.code === 'missing-variable' || (cause.isFallback === true && !isBug(failure.error));
  return (
    (await findToolchainGap(target, failure, conditions)) ?? (lacksValue ? findWithheld(target, failure) : undefined)
  );
}

/** Whether the cause needs no experiment. Even a phrase is enough when it comes from a launcher or a loader. */
function isExplained({ basis, isFallback, rule, stage }: Candidate): boolean {
  const isFirm = basis !== 'phrase' || stage === 'command' || stage === 'loading';
  return isFirm && !isFallback && rule.code !== 'error-without-reply';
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

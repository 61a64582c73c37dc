import { resolve } from 'node:path';
import { checkAll } from '../../check/check-all.js';
import type { Step } from '../../check/steps.js';
import type { CheckTarget } from '../../check/target.js';
import { fixForInjectedFault } from '../../demo/notes/faults.js';
import { currentPlace } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { isReadOnly, isRemoteEntry } from '../../hosts/config/entries.js';
import type { EntryState } from '../../hosts/config/entry-state.js';
import { placed } from '../../hosts/config/mistakes.js';
import { entryNamer } from '../../hosts/config/naming.js';
import { repositoryOf } from '../../hosts/config/repository.js';
import { targetOfCommand, targetOfUrl } from '../../hosts/config/target.js';
import { targetAsSeen } from '../../logs/files/as-seen.js';
import type { Finding } from '../../model/finding.js';
import { canAsk, currentView, interruptible, startProgress } from '../../platform/terminal.js';
import { type DiagnosedRun, exitStatusOf, type Report } from '../../render/report.js';
import { capitalize } from '../../text/format.js';
import { UsageError } from '../../text/usage-error.js';
import { liveAnswers } from '../live-answers.js';
import { askedSteps } from './calls.js';
import { flagsOf, withFixCommand } from './next-command.js';
import { prepareRerun } from './rerun.js';
import { type CheckFlags, chooseEntries, isBundle, rememberCheck, requireLoneCommand } from './selection.js';

/** The servers of one check, and how to report on them. */
export interface Selection {
  targets: CheckTarget[];
  steps: Step[];
  entries?: Entry[];
  rest?: Omit<Report, 'runs'>;
}

export async function check(names: string[], server: string[] | undefined, options: CheckFlags): Promise<number> {
  const selection = await select(names, server, options);
  return showReport(await interruptible((signal) => reportOn(selection, options, signal)), options);
}

export async function select(names: string[], server: string[] | undefined, options: CheckFlags): Promise<Selection> {
  if (server) requireLoneCommand('check', names, server, options);
  const steps = askedSteps(options);
  if (options.url !== undefined && (server || names.length > 0))
    throw new UsageError('--url takes no NAME and no command');
  if (options.url === undefined && options.header) throw new UsageError('--header goes with --url');
  if (options.url !== undefined)
    return { targets: [targetOfUrl(options.url, options.header ?? {}, currentPlace(), options)], steps };
  if (options.rerun) {
    const [run, another] = typeof options.rerun === 'string' ? [options.rerun, ...names] : names;
    if (another !== undefined) throw new UsageError('--rerun takes one run, by its name or its log file');
    const recorded = await prepareRerun(run, server, options);
    return { targets: [recorded.target], steps: [...recorded.steps, ...steps] };
  }
  if (server) {
    const target = targetOfCommand(server, options.host, currentPlace(), options);
    return { targets: [{ ...target, givenFix: fixForInjectedFault(target.launch) }], steps };
  }
  const { entries, states, ...rest } = await chooseEntries('check', names, options);
  const missesNamed = options.strict && names.some((name) => !entries.some((entry) => entry.name === name));
  return { targets: states.map((state) => targetOf(state, options)), steps, entries, rest: { ...rest, missesNamed } };
}

export async function reportOn(
  { targets, steps, entries, rest }: Selection,
  options: CheckFlags,
  signal: AbortSignal,
): Promise<Report> {
  const { locate, exercise, scan, strict: isStrict } = options;
  const progress = startProgress();
  const wasListed =
    targets.length > 1 && options.format === 'text' && currentView().isTerminal && canAsk() && !options.watch;
  const live = wasListed ? liveAnswers(targets, progress) : undefined;
  const found = await checkAll(targets, {
    steps,
    exercise,
    scan,
    locate,
    signal,
    onProgress: progress.show,
    ...live,
  }).finally(() => {
    live?.stop();
    progress.stop();
  });
  let namer: ReturnType<typeof entryNamer> | undefined;
  const runs = targets.flatMap((target, at) => {
    const checkFlags = flagsOf({ ...options, host: target.host, env: target.entryEnv }, target);
    const run = found[at] && { ...waiving(found[at], options.ignore), isStrict, showsTools: options.tools, checkFlags };
    if (!run || options.rerun || options.url) return run ?? [];
    const entry = entries?.[at];
    if (entry) rememberCheck(entry, run, options);
    if (entry) namer ??= entryNamer(currentPlace());
    return entry
      ? forEntry(run, entry, namer?.(entry), options)
      : withFixCommand(run, [...checkFlags, '--', ...run.diagnosis.command], run.diagnosis.cwd);
  });
  return { ...rest, runs, wasListed, repository: repositoryOf(process.cwd()) };
}

export async function showReport(report: Report, { format }: CheckFlags): Promise<number> {
  const { render } = await import('../../render/render.js');
  process.stdout.write(render(report, format, currentView()));
  return exitStatusOf(report);
}

function waiving(run: DiagnosedRun, codes: string[] = []): DiagnosedRun {
  const waive = (finding: Finding): Finding =>
    finding.role === 'warning' && codes.includes(finding.code) ? { ...finding, isWaived: true } : finding;
  return { ...run, diagnosis: { ...run.diagnosis, findings: run.diagnosis.findings.map(waive) } };
}

function targetOf({ entry, waitsFor }: EntryState, options: CheckFlags): CheckTarget {
  const target = targetAsSeen(entry, currentPlace(), options);
  const waiting =
    waitsFor &&
    placed(entry, {
      code: 'not-approved',
      fatal: false,
      problem: `${entry.file.host.label} will not start it yet (${waitsFor.problem})`,
      fix: `${capitalize(waitsFor.fix)}.`,
    });
  return waiting ? { ...target, mistakes: [...(target.mistakes ?? []), waiting] } : target;
}

function forEntry(
  run: DiagnosedRun,
  entry: Entry,
  entryWords: string[] | undefined,
  options: CheckFlags,
): DiagnosedRun {
  const { document, host } = entry.file;
  const file = isBundle(options.config) ? resolve(options.config ?? '') : document.path;
  const seen = {
    ...run,
    config: { file, host: host.id },
    entryWords,
    isReadOnly: isReadOnly(entry),
    isRemote: isRemoteEntry(entry),
  };
  const isWorkedAround = run.diagnosis.isMendedByEntry && run.diagnosis.findings[0]?.fix.changes[0]?.kind === 'repair';
  return !entryWords || isWorkedAround || entry.isManifest
    ? seen
    : withFixCommand(seen, [...entryWords, ...flagsOf(options, {})], entry.project);
}

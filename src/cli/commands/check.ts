import { resolve } from 'node:path';
import { examineAll } from '../../check/examine-all.js';
import type { Step } from '../../check/steps.js';
import type { CheckTarget } from '../../check/target.js';
import { currentPlace } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import type { EntryState } from '../../hosts/config/entry-state.js';
import { placed } from '../../hosts/config/mistakes.js';
import { repositoryOf } from '../../hosts/config/repository.js';
import { targetOfCommand, targetOfEntry } from '../../hosts/config/target.js';
import { render } from '../../render/render.js';
import { type DiagnosedRun, exitStatusOf, type Report } from '../../render/report.js';
import { currentView, interruptible, startProgress } from '../../terminal.js';
import { capitalize } from '../../text/format.js';
import { nameWord } from '../../text/shell.js';
import { UsageError } from '../../usage-error.js';
import { askedSteps } from './calls.js';
import { flagsOf, withFixCommand } from './next-command.js';
import { prepareRerun } from './rerun.js';
import { type CheckFlags, chooseEntries, requireLoneCommand } from './selection.js';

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
  if (options.rerun) {
    const [run, another] = typeof options.rerun === 'string' ? [options.rerun, ...names] : names;
    if (another !== undefined) throw new UsageError('--rerun takes one run, by its name or its log file');
    const recorded = await prepareRerun(run, server, options);
    return { targets: [recorded.target], steps: [...recorded.steps, ...steps] };
  }
  if (server) return { targets: [targetOfCommand(server, options.host, currentPlace(), options)], steps };
  const { entries, states, ...rest } = await chooseEntries('check', names, options);
  return { targets: states.map((state) => targetOf(state, options)), steps, entries, rest };
}

export async function reportOn(
  { targets, steps, entries, rest }: Selection,
  options: CheckFlags,
  signal: AbortSignal,
): Promise<Report> {
  const { locate, exercise, scan, strict: isStrict } = options;
  const progress = startProgress();
  const found = await examineAll(targets, { steps, exercise, scan, locate, signal, onProgress: progress.show }).finally(
    progress.stop,
  );
  const runs = targets.flatMap((target, at) => {
    const checkFlags = flagsOf({ ...options, host: target.host, env: target.entryEnv }, target);
    const run = found[at] && { ...found[at], isStrict, checkFlags };
    if (!run || options.rerun) return run ?? [];
    const entry = entries?.[at];
    return entry
      ? forEntry(run, entry, options)
      : withFixCommand(run, [...checkFlags, '--', ...run.diagnosis.command], run.diagnosis.cwd);
  });
  return { ...rest, runs, repository: repositoryOf(process.cwd()) };
}

export function showReport(report: Report, { format }: CheckFlags): number {
  process.stdout.write(render(report, format, currentView()));
  return exitStatusOf(report);
}

function targetOf({ entry, waitsFor }: EntryState, options: CheckFlags): CheckTarget {
  const target = targetOfEntry(entry, currentPlace(), options);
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

function forEntry(run: DiagnosedRun, entry: Entry, options: CheckFlags): DiagnosedRun {
  const { document, host } = entry.file;
  const seen = { ...run, config: { file: document.path, host: host.id } };
  const words = [nameWord(entry.name), '--config', document.path, ...flagsOf(options, {})];
  if (/\.(?:mcpb|dxt)$/i.test(options.config ?? ''))
    return { ...seen, config: { file: resolve(options.config ?? ''), host: host.id } };
  return run.diagnosis.isMendedByEntry && run.diagnosis.findings[0]?.fix.changes[0]?.kind === 'repair'
    ? seen
    : withFixCommand(seen, words, entry.project);
}

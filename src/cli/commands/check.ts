import pLimit from 'p-limit';
import { examine } from '../../check/examine.js';
import type { Step } from '../../check/steps.js';
import type { CheckTarget } from '../../check/target.js';
import { currentPlace } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import type { EntryState } from '../../hosts/config/entry-state.js';
import { placed } from '../../hosts/config/mistakes.js';
import { repositoryOf } from '../../hosts/config/repository.js';
import { targetOfCommand, targetOfEntry } from '../../hosts/config/target.js';
import { hasRepair } from '../../hosts/config/wrapper.js';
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

const AT_A_TIME = 3;

export async function check(names: string[], server: string[] | undefined, options: CheckFlags): Promise<number> {
  if (server) requireLoneCommand('check', names, server, options);
  const steps = askedSteps(options);
  const found = await (options.rerun
    ? checkAgain(names, server, steps, options)
    : server
      ? checkCommand(server, steps, options)
      : checkConfigs(names, steps, options));
  const report = { ...found, repository: repositoryOf(process.cwd()) };
  process.stdout.write(render(report, options.format, currentView()));
  return exitStatusOf(report);
}

async function checkAgain(
  names: string[],
  server: string[] | undefined,
  asked: Step[],
  options: CheckFlags,
): Promise<Report> {
  const [run, another] = typeof options.rerun === 'string' ? [options.rerun, ...names] : names;
  if (another !== undefined) throw new UsageError('--rerun takes one run, by its name or its log file');
  const { target, steps } = await prepareRerun(run, server, options);
  return { runs: await examineAll([target], [...steps, ...asked], options) };
}

async function checkCommand(command: string[], steps: Step[], options: CheckFlags): Promise<Report> {
  const runs = await examineAll([targetOfCommand(command, options.host, currentPlace(), options)], steps, options);
  return {
    runs: runs.map((run) =>
      withFixCommand(run, [...(run.checkFlags ?? []), '--', ...run.diagnosis.command], run.diagnosis.cwd),
    ),
  };
}

async function checkConfigs(names: string[], steps: Step[], options: CheckFlags): Promise<Report> {
  const { entries, states, ...rest } = await chooseEntries('check', names, options);
  const runs = await examineAll(
    states.map((state) => targetOf(state, options)),
    steps,
    options,
  );
  return { ...rest, runs: entries.flatMap((entry, at) => (runs[at] ? [forEntry(runs[at], entry, options)] : [])) };
}

function targetOf({ entry, waitsFor }: EntryState, options: CheckFlags): CheckTarget {
  const target = targetOfEntry(entry, currentPlace(), options);
  const [problem, fix] = waitsFor?.split(': ') ?? [];
  const waiting =
    problem &&
    placed(entry, {
      code: 'not-approved',
      fatal: false,
      problem: `${entry.file.host.label} will not start it yet (${problem})`,
      fix: `${capitalize(fix ?? '')}.`,
    });
  return waiting ? { ...target, mistakes: [...(target.mistakes ?? []), waiting] } : target;
}

function forEntry(run: DiagnosedRun, entry: Entry, options: CheckFlags): DiagnosedRun {
  const { document, host } = entry.file;
  const isMended = hasRepair(entry) && run.diagnosis.repairWouldHelp;
  const mended = isMended && {
    repairWouldHelp: false,
    clientSees: 'Nothing wrong: the entry has --repair, which mends this.',
  };
  const seen = { ...run, diagnosis: { ...run.diagnosis, ...mended }, config: { file: document.path, host: host.id } };
  const words = [nameWord(entry.name), '--config', document.path, ...flagsOf(options, {})];
  return isMended && run.diagnosis.findings[0]?.fix.changes[0]?.kind === 'repair'
    ? seen
    : withFixCommand(seen, words, entry.project);
}

/** After Ctrl-C, gives the runs that had begun, which are the first ones. */
async function examineAll(targets: CheckTarget[], steps: Step[], options: CheckFlags): Promise<DiagnosedRun[]> {
  const { locate, exercise, scan, strict: isStrict } = options;
  const progress = startProgress();
  const running: CheckTarget[] = [];
  let done = 0;
  const examineOne = async (target: CheckTarget, signal: AbortSignal): Promise<DiagnosedRun[]> => {
    if (signal.aborted) return [];
    running.push(target);
    const onProgress = (text: string): void => {
      if (running[0] === target) progress.show(targets.length > 1 ? `${done}/${targets.length} done · ${text}` : text);
    };
    const run = await examine(target, { steps, exercise, scan, locate, signal, onProgress });
    running.splice(running.indexOf(target), 1);
    done++;
    return [
      {
        ...run,
        isStrict,
        checkFlags: flagsOf({ ...options, host: target.host, env: { ...target.entryEnv, ...options.env } }, target),
      },
    ];
  };
  try {
    const limit = pLimit(AT_A_TIME);
    const runs = await interruptible((signal) =>
      Promise.all(targets.map((target) => limit(examineOne, target, signal))),
    );
    return runs.flat();
  } finally {
    progress.stop();
  }
}

import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { diagnose } from '../../diagnose/diagnose.js';
import { currentPlace } from '../../hosts/config/discover.js';
import { repositoryOf } from '../../hosts/config/repository.js';
import { targetOfEntry } from '../../hosts/config/target.js';
import type { FoundRun } from '../../logs/files/entry-runs.js';
import { entryOfLog, findLastRun, logFolders } from '../../logs/files/entry-runs.js';
import { diagnoseRecord, readRecord } from '../../logs/files/host-run.js';
import { attemptInFile, diagnoseAttempt, whyNoLog } from '../../logs/files/host-runs.js';
import { POLL, TOGETHER } from '../../model/timing.js';
import { currentView, interruptible } from '../../platform/terminal.js';
import { findLog, findRun, logsNamed, namesFile, startOfLog } from '../../record/files/find-log.js';
import { defaultLogFolder, type LogFile, runIdOf } from '../../record/files/log-folder.js';
import { concludedVerdict } from '../../record/files/log-pruning.js';
import { RecordedRun } from '../../record/files/log-reader.js';
import { toJson } from '../../render/json.js';
import { render } from '../../render/render.js';
import { type DiagnosedRun, type EarlierFailure, exitStatusOf, type Format, type View } from '../../render/report.js';
import { type ListedRun, renderRunList } from '../../render/run-list.js';
import { Sequencer, stepsOf, type TimelineStep } from '../../render/steps.js';
import { timelineHeading, timelineLines } from '../../render/timeline.js';
import { shellLine } from '../../text/shell.js';
import { messageOf, UsageError } from '../../text/usage-error.js';

export interface ReportOptions {
  logDir?: string;
  run?: string;
  list?: boolean;
  timeline?: boolean;
  follow?: boolean;
  format: Format;
}

export async function report(target: string | undefined, options: ReportOptions): Promise<number> {
  const { format, logDir: folder = defaultLogFolder() } = options;
  const view = currentView();
  if (options.list) return list(logsNamed(folder, target), folder, format, view);
  if (options.timeline && format !== 'text' && format !== 'html') {
    throw new UsageError('--timeline is for the text format. The html format always has one.');
  }
  if (options.follow) await waitForFirstRun(folder, target);
  const isNamed =
    target !== undefined &&
    !options.run &&
    !options.follow &&
    !(options.logDir && logsNamed(folder, target).length > 0);
  const found = isNamed ? findByName(target) : undefined;
  if (found && 'attempt' in found)
    return show(await diagnoseAttempt(found.attempt, found.name, found.entry), options, view);
  const folders = options.logDir || !options.run ? [folder] : logFolders(currentPlace());
  const path = found?.log.path ?? (options.run ? findRun(folders, options.run) : findLog(folder, target));
  const entry = found?.entry ?? entryOfLog(path, currentPlace());
  const recorded = readRecord(path, entry && targetOfEntry(entry, currentPlace(), {}));
  if (options.follow) await interruptible((signal) => follow(recorded, format === 'text' ? view : undefined, signal));
  const run = diagnoseLog(recorded);
  run.diagnosis = await diagnoseRecord(recorded);
  if (!options.run && recorded.path !== target) run.earlierFailure = earlierFailure(run, recorded, options.logDir);
  return show(run, options, view);
}

function show(run: DiagnosedRun, options: ReportOptions, view: View): number {
  const { format } = options;
  process.stdout.write(render({ runs: [run], repository: repositoryOf(process.cwd()) }, format, view));
  if (options.timeline && !options.follow && format === 'text') {
    process.stdout.write(`\n${timelineHeading()}\n`);
    printSteps(stepsOf(run.events, run.diagnosis.isRepairing), view);
  }
  return exitStatusOf({ runs: [run] });
}

/** A server's last run, by the proxy's log or its host's, or the attempt in a host's log file. */
function findByName(target: string): (FoundRun & { name?: string }) | undefined {
  const found = findLastRun(target, currentPlace());
  if (found) return { ...found, name: target };
  const isFile = statSync(target, { throwIfNoEntry: false })?.isFile() === true;
  const attempt = isFile && !target.endsWith('.ndjson') ? attemptInFile(target) : undefined;
  const reason = isFile ? undefined : whyNoLog(target);
  if (reason) throw new UsageError(reason);
  return attempt && { attempt, startedAt: attempt.startedAt };
}

/** Hosts restart a server at once, so the run that the user is asking about is often not the newest. */
function earlierFailure(
  { diagnosis }: DiagnosedRun,
  { history, path }: RecordedRun,
  logDir?: string,
): EarlierFailure | undefined {
  const isMild = (verdict: string | null | undefined): boolean =>
    verdict === 'healthy' || verdict === 'stray-output' || verdict === 'inconclusive';
  const { name, startedAt } = history.start;
  // Nothing earlier is worse than this run's own death.
  if (diagnosis.verdict === 'server-exited' || diagnosis.verdict === 'spawn-failed') return undefined;
  for (const log of logsNamed(dirname(path), name)) {
    const start = startOfLog(log);
    if (start?.cwd !== history.start.cwd && !isDeepStrictEqual(start?.command, history.start.command)) continue;
    const endedAt = statSync(log.path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const noted = concludedVerdict(log);
    if (log.startedAt >= startedAt || startedAt - endedAt > TOGETHER.runs || isMild(noted)) continue;
    const { name: its, verdict, summary } = listedRun(log);
    if (its !== name || !verdict || isMild(verdict) || verdict === diagnosis.verdict) continue;
    const command = shellLine([
      'mcp-doctor',
      'report',
      '--run',
      runIdOf(log),
      ...(logDir ? ['--log-dir', logDir] : []),
    ]);
    return { verdict, summary, endedAt: new Date(endedAt).toISOString(), file: log.path, command };
  }
  return undefined;
}

function diagnoseLog({ path, history, events, now }: RecordedRun): DiagnosedRun {
  try {
    const diagnosis = diagnose(history, { now });
    const tool = diagnosis.findings[0]?.tool;
    return { diagnosis, events, checkFlags: tool ? ['--call', tool] : [] };
  } catch (error) {
    throw new UsageError(`${path} is too damaged to diagnose (${messageOf(error)})`);
  }
}

function list(logs: LogFile[], folder: string, format: Format, view: View): number {
  if (format !== 'text' && format !== 'json') throw new UsageError('--list takes --format text or json');
  const runs = logs.map(listedRun);
  process.stdout.write(format === 'json' ? toJson({ schemaVersion: 1, runs }) : renderRunList(runs, folder, view));
  return 0;
}

function listedRun({ path: file, slug }: LogFile): ListedRun {
  try {
    const recorded = new RecordedRun(file);
    const { name, verdict, summary } = diagnoseLog(recorded).diagnosis;
    const startedAt = new Date(recorded.history.start.startedAt).toISOString();
    return { name, startedAt, running: recorded.now !== undefined, verdict, summary, file };
  } catch (error) {
    return { name: slug, startedAt: null, running: false, verdict: null, summary: messageOf(error), file };
  }
}

async function waitForFirstRun(folder: string, target: string | undefined): Promise<void> {
  const isThere = (): boolean => logsNamed(folder, target).length > 0 || (target !== undefined && namesFile(target));
  if (isThere()) return;
  process.stderr.write('mcp-doctor: waiting for a run to start. Ctrl-C stops.\n');
  while (!isThere()) await sleep(POLL.file);
  // The file is created just before its first line is written.
  await sleep(POLL.file);
}

/** Reads on until the run ends, and shows each step if there is a view to show it in. */
async function follow(recorded: RecordedRun, view: View | undefined, signal: AbortSignal): Promise<void> {
  const sequencer = new Sequencer(recorded.history.start.repair);
  if (view) process.stdout.write(`${timelineHeading()}\n`);
  for (let events = recorded.events; ; events = recorded.catchUp()) {
    if (view)
      printSteps(
        events.flatMap((event) => sequencer.add(event)),
        view,
      );
    if (recorded.now === undefined || signal.aborted) break;
    await sleep(POLL.file);
  }
  if (view) process.stdout.write('\n');
}

function printSteps(steps: TimelineStep[], { width }: View): void {
  process.stdout.write(steps.map((step) => `${timelineLines(step, width).join('\n')}\n`).join(''));
}

import type { CheckTarget } from '../../check/target.js';
import { SaveWatcher } from '../../check/watch.js';
import type { Entry } from '../../hosts/config/entries.js';
import { currentView, interruptible } from '../../platform/terminal.js';
import { fit } from '../../render/layout.js';
import { markOf } from '../../render/overview.js';
import { titleOf } from '../../render/phrases.js';
import type { DiagnosedRun } from '../../render/report.js';
import { UsageError } from '../../text/usage-error.js';
import { visible } from '../../text/visible.js';
import type { Selection } from './check.js';
import { reportOn, select, showReport } from './check.js';
import type { CheckFlags } from './selection.js';

/** Checks after each save until Ctrl-C, and gives the status of the last whole check. */
export async function watchAndCheck(
  names: string[],
  server: string[] | undefined,
  options: CheckFlags,
): Promise<number> {
  const first = await select(names, server, options);
  const watcher = new SaveWatcher(first.targets, first.entries?.map(({ file }) => file.document.path) ?? []);
  await watcher.ready();
  let status = 0;
  await interruptible(async (signal) => {
    for (let selection = first; !signal.aborted; ) {
      const report = await reportOn(notingReads(selection), options, signal).catch(sayProblem);
      if (signal.aborted) break;
      status = report ? await showReport(report, options) : 2;
      await watcher.afterCheck(report?.runs.flatMap(filesRead) ?? []);
      // A long report pushes its own first line off the screen.
      const verdicts =
        report?.runs.map((run) => `${markOf(run)} ${fit(visible(titleOf(run)), currentView().width - 2)}\n`) ?? [];
      process.stderr.write(`\n${verdicts.join('')}Waiting for the source or the entry to be saved. Ctrl-C stops.\n\n`);

      selection = await nextChange(selection, signal);
    }
  });
  await watcher.close();
  return status;

  /** Hosts rewrite their own files all the time, so a config file only counts if an entry has changed. */
  async function nextChange(last: Selection, signal: AbortSignal): Promise<Selection> {
    const launchesOf = ({ targets }: Selection): string =>
      JSON.stringify(targets.map(({ launch, mistakes }) => [launch, mistakes?.length]));
    for (;;) {
      const { isConfigOnly } = await watcher.next(signal);
      if (signal.aborted) return last;
      try {
        const next = onlyThoseOf(first, await select(names, server, { ...options, yes: true }));
        if (!isConfigOnly || launchesOf(next) !== launchesOf(last)) return next;
      } catch (error) {
        sayProblem(error);
      }
    }
  }
}

/** The next save may mend a call that no longer fits, or a file that does not parse. */
function sayProblem(error: unknown): undefined {
  if (!(error instanceof UsageError)) throw error;
  process.stderr.write(`mcp-doctor: ${visible(error.message)}\n`);
}

function notingReads(selection: Selection): Selection {
  const noting = ({ launch, ...target }: CheckTarget): CheckTarget => ({
    ...target,
    launch: { ...launch, env: { ...launch.env, MCP_DOCTOR_WATCH: '1' } },
  });
  return { ...selection, targets: selection.targets.map(noting) };
}

function filesRead({ events }: DiagnosedRun): string[] {
  return events.flatMap((event) => (event.type === 'attempt' && event.kind === 'read' ? [event.subject] : []));
}

/** Drops entries that appeared after the watch began, since the user never agreed to start them. */
function onlyThoseOf(first: Selection, next: Selection): Selection {
  const isAgreed = (entry: Entry): boolean =>
    first.entries?.some(({ name, file }) => name === entry.name && file.document.path === entry.file.document.path) ===
    true;
  const { entries, targets } = next;
  return entries
    ? { ...next, entries: entries.filter(isAgreed), targets: targets.filter((_, at) => isAgreed(entries[at] as Entry)) }
    : next;
}

import { renameSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { checkServer } from '../../check/check-server.js';
import type { Step } from '../../check/steps.js';
import { runBuild } from '../../fix/build.js';
import type { Questions } from '../../fix/interview.js';
import { abandonedFixes } from '../../fix/journal.js';
import { exclusively } from '../../fix/lock.js';
import { type FixDriver, type FixResult, fixServer } from '../../fix/loop.js';
import type { Patch } from '../../fix/patch.js';
import { patchOf } from '../../fix/patch.js';
import { maskOf, showPlan, showResult } from '../../fix/show.js';
import { entrySubject, type FixSubject, projectOf } from '../../fix/subject.js';
import { currentPlace, findEntries } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { amongFiles } from '../../hosts/config/entry-state.js';
import { targetAsSeen } from '../../logs/files/as-seen.js';
import {
  ask,
  askChoice,
  askValue,
  canAsk,
  currentView,
  interruptible,
  startProgress,
} from '../../platform/terminal.js';
import type { DiagnosedRun } from '../../render/report.js';
import { UsageError } from '../../text/usage-error.js';
import { visible, visibleLines } from '../../text/visible.js';
import type { FixOptions } from '../commands/fix.js';
import { rememberCheck } from '../commands/selection.js';

/** A server to fix. `subject` is rebuilt on each call, as an earlier fix may have changed the config file. */
export interface FixJob {
  subject(): FixSubject;
  steps: Step[];
  /** A check that has just been made, and that no other fix can have outdated. */
  checked?: DiagnosedRun;
}

/** Fixes one server after another, until Ctrl-C. `isBrief` leaves what remains to a closing list. */
export async function fixServers(jobs: FixJob[], options: FixOptions, isBrief = false): Promise<FixResult[]> {
  const out = outputOf(options);
  const results: FixResult[] = [];
  await interruptible(async (signal) => {
    for (const { subject, steps, checked } of jobs) {
      if (signal.aborted) break;
      if (results.length > 0) out.write('\n');
      const fixOne = async (): Promise<FixResult> => {
        if (!options.dryRun) await offerToRestore(subject(), options);
        const current = subject();
        return fixServer(current, driverFor(current, steps, signal, out, options), checked);
      };
      const result = await (options.dryRun ? fixOne() : exclusively(pathsOf(subject()), signal, sayWaiting, fixOne));
      if (!result) break;
      results.push(result);
      if (!options.dryRun) rememberResult(result, subject(), options);
      const shown = { ...result, wasShown: result.wasShown || isBrief };
      if (!options.dryRun || result.outcome !== 'declined') out.write(showResult(shown, currentView()));
      else if (options.format !== 'json')
        printPatches(result.files.map((file) => patchOf(file, process.cwd(), maskOf(result.subject))));
    }
  });
  return results;
}

/** The diff or the JSON has stdout to itself. */
export function outputOf({ dryRun, format }: FixOptions): NodeJS.WriteStream {
  return dryRun || format === 'json' ? process.stderr : process.stdout;
}

function driverFor(
  { root }: FixSubject,
  steps: Step[],
  signal: AbortSignal,
  out: NodeJS.WriteStream,
  options: FixOptions,
): FixDriver {
  const { exercise, scan, build, dryRun, yes } = options;
  const questions: Questions = {
    introduce: (run, fix) =>
      void out.write(showPlan(run, { steps: [fix?.text ?? run.diagnosis.fix ?? ''], files: [] }, currentView())),
    confirm: (question) => ask(`  ${visible(question)}`),
    choose: (question, choices) => askChoice(`  ${visible(question)}`, choices),
    value: (label, isSecret) =>
      askValue(`  ${visible(label)} (${isSecret ? 'not shown; ' : ''}Enter skips): `, isSecret),
  };
  return {
    signal,
    isScanning: scan,
    questions: canAsk() && !dryRun ? questions : undefined,
    keepsPartial: options.keepPartial,
    check: (target, calls) =>
      withProgress((onProgress) =>
        checkServer(target, { steps: [...steps, ...calls], exercise, scan, locate: true, signal, onProgress }),
      ),
    async approve(run, plan) {
      out.write(showPlan(run, plan, currentView()));
      return !dryRun && (yes || (canAsk() && (await ask('  Apply this change?'))));
    },
    build: build === undefined ? undefined : () => withProgress((show) => show('building') ?? runBuild(build, root)),
  };
}

async function withProgress<Result>(work: (show: (text: string) => undefined) => Promise<Result>): Promise<Result> {
  const progress = startProgress();
  try {
    return await work((text) => void progress.show(text));
  } finally {
    progress.stop();
  }
}

/** Blocked entries go last, since mending the entry that stops their host may be all that they need. */
export function blockedLast(a: Entry, b: Entry): number {
  return Number(a.blocker !== undefined) - Number(b.blocker !== undefined);
}

/** The files are read again, as an earlier server's fix may have changed them. Only the entry's own is edited. */
export function subjectOfEntry(chosen: Entry, options: FixOptions): FixSubject {
  const place = currentPlace();
  const { entries, files } = findEntries({ config: options.config, host: options.host, withUserFiles: true }, place);
  const namesakes = entries.filter(
    ({ name, file }) => name === chosen.name && file.document.path === chosen.file.document.path,
  );
  // An earlier fix may have renamed the key above the entry.
  const entry = namesakes.find(({ path }) => isDeepStrictEqual(path, chosen.path)) ?? namesakes[0] ?? chosen;
  return entrySubject(entry, (edited, env) =>
    targetAsSeen(amongFiles(edited, files, place), { ...place, env: { ...place.env, ...env } }, options, entry),
  );
}

export function printPatches(patches: Patch[]): void {
  if (patches.some(({ isMasked }) => isMasked))
    process.stderr.write(
      'A value in the changed lines is masked, so git will not apply this diff. Run fix without --dry-run.\n',
    );
  else if (patches.some(({ lacksContext }) => lacksContext))
    process.stderr.write(
      'A line next to the change may hold a secret, and is left out. Apply this with: git apply --unidiff-zero\n',
    );
  const patch = Buffer.concat(patches.map(({ bytes }) => bytes));
  process.stdout.write(process.stdout.isTTY ? visibleLines(patch.toString()) : patch);
}

function pathsOf(subject: FixSubject): string[] {
  return [projectOf(subject), ...(subject.entry ? [subject.entry.file.document.path] : [])];
}

function sayWaiting(pid: number): void {
  process.stderr.write(`Waiting for another fix of these files (process ${pid}) to end. Ctrl-C stops.\n`);
}

async function offerToRestore(subject: FixSubject, { yes }: FixOptions): Promise<void> {
  const sayDamaged = (file: string): void =>
    void process.stderr.write(
      `The undo record of an earlier fix cannot be read, so nothing was restored from it. It is kept as ${visible(file)}\n`,
    );
  for (const journal of abandonedFixes(projectOf(subject), sayDamaged)) {
    const files = visible(journal.paths.join(', '));
    process.stderr.write(`An earlier fix did not finish, and left unproven changes in ${files}.\n`);
    if (!yes && !canAsk()) throw new UsageError('nothing was changed. To restore those files and go on, add --yes.');
    const left = yes || (await ask('Restore them?')) ? journal.restore() : journal.paths;
    if (left.length > 0) renameSync(journal.file, `${journal.file}.kept`);
    else rmSync(journal.file);
    process.stderr.write(
      left.length === 0
        ? 'They are restored.\n'
        : `Left as they are: ${visible(left.join(', '))}. The originals are in ${journal.file}.kept\n`,
    );
  }
}

/** Only a check of the saved entry is remembered, so not one that used a value which the user has yet to set. */
function rememberResult({ outcome, subject, before, after }: FixResult, saved: FixSubject, options: FixOptions): void {
  if (!saved.entry || outcome === 'interrupted' || outcome === 'partial') return;
  if (outcome !== 'fixed') rememberCheck(saved.entry, outcome === 'works' ? after : before, options);
  else if (!subject.supplied) rememberCheck(saved.entry, after, options);
}

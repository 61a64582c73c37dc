import { renameSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { checkServer } from '../../check/check-server.js';
import { type Step, subjectOf } from '../../check/steps.js';
import { runBuild } from '../../fix/build.js';
import type { Questions } from '../../fix/interview.js';
import { abandonedFixes } from '../../fix/journal.js';
import { exclusively } from '../../fix/lock.js';
import { type FixDriver, type FixResult, fixServer } from '../../fix/loop.js';
import { patchOf } from '../../fix/patch.js';
import { maskOf, resultJson, showPlan, showResult, showTally } from '../../fix/show.js';
import { commandSubject, entrySubject, type FixSubject, projectOf } from '../../fix/subject.js';
import { currentPlace, findEntries } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { amongFiles } from '../../hosts/config/entry-state.js';
import { targetOfCommand } from '../../hosts/config/target.js';
import { targetAsSeen } from '../../logs/files/as-seen.js';
import { toJson } from '../../render/json.js';
import { notesOf } from '../../render/phrases.js';
import { ask, askChoice, askValue, canAsk, currentView, interruptible, startProgress } from '../../terminal.js';
import { visible, visibleLines } from '../../text/visible.js';
import { UsageError } from '../../usage-error.js';
import { askedSteps } from './calls.js';
import { type CheckFlags, chooseEntries, rememberCheck, requireLoneCommand } from './selection.js';

export interface FixOptions extends CheckFlags {
  build?: string;
  dryRun?: boolean;
  keepPartial?: boolean;
}

export async function fix(names: string[], server: string[] | undefined, options: FixOptions): Promise<number> {
  if (server) requireLoneCommand('fix', names, server, options);
  const steps = askedSteps(options);

  return fixChosen(server ? {} : await chooseEntries('fix', names, options), server, steps, options);
}

/** Fixes the entries that the user has agreed to start, or else a typed command. */
export async function fixChosen(
  { entries = [], skipped = [], problems = [] }: Partial<Awaited<ReturnType<typeof chooseEntries>>>,
  server: string[] | undefined,
  steps: Step[],
  options: FixOptions,
): Promise<number> {
  const subjects = server
    ? [(): FixSubject => commandSubject(targetOfCommand(server, options.host, currentPlace(), options))]
    : entries.toSorted(blockedLast).map((entry) => (): FixSubject => subjectOfEntry(entry, options));
  // The diff or the JSON has stdout to itself.
  const out = options.dryRun || options.format === 'json' ? process.stderr : process.stdout;
  if (steps.length > 0 && !options.dryRun)
    process.stderr.write(
      `${visible([...new Set(steps.map(subjectOf))].join(', '))} will be called once in each round of checking.\n`,
    );

  const results: FixResult[] = [];
  await interruptible(async (signal) => {
    for (const next of subjects) {
      if (signal.aborted) break;
      if (results.length > 0) out.write('\n');
      const fixOne = async (): Promise<FixResult> => {
        if (!options.dryRun) await offerToRestore(next(), options);
        const subject = next();
        return fixServer(subject, driverFor(subject, steps, signal, out, options));
      };
      const result = await (options.dryRun ? fixOne() : exclusively(pathsOf(next()), signal, sayWaiting, fixOne));
      if (!result) break;
      results.push(result);
      if (!options.dryRun) rememberResult(result, next(), options);
      if (!options.dryRun || result.outcome !== 'declined') out.write(showResult(result, currentView()));
      else if (options.format !== 'json') printPatch(result);
    }
  });
  if (results.length > 1 && !options.dryRun) out.write(showTally(results));
  for (const note of notesOf({ runs: [], skipped, problems })) out.write(`${visible(note)}\n`);
  if (options.format === 'json')
    process.stdout.write(toJson({ schemaVersion: 1, servers: results.map(resultJson), skipped, problems }));
  const isWell =
    results.length === subjects.length && results.every(({ outcome }) => outcome === 'works' || outcome === 'fixed');
  return !isWell ? 1 : problems.length > 0 ? 2 : 0;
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

/** Mending the entry that stops a host may be all that its others need. */
function blockedLast(a: Entry, b: Entry): number {
  return Number(a.blocker !== undefined) - Number(b.blocker !== undefined);
}

/** The files are read again, as an earlier server's fix may have changed them. Only the entry's own is edited. */
function subjectOfEntry(chosen: Entry, options: FixOptions): FixSubject {
  const place = currentPlace();
  const { entries, files } = findEntries({ config: options.config, host: options.host, withUserFiles: true }, place);
  const namesakes = entries.filter(
    ({ name, file }) => name === chosen.name && file.document.path === chosen.file.document.path,
  );
  // That fix may have renamed the key above it.
  const entry = namesakes.find(({ path }) => isDeepStrictEqual(path, chosen.path)) ?? namesakes[0] ?? chosen;
  return entrySubject(entry, (edited, env) =>
    targetAsSeen(amongFiles(edited, files, place), { ...place, env: { ...place.env, ...env } }, options, entry),
  );
}

function printPatch({ files, subject }: FixResult): void {
  const patches = files.map((file) => patchOf(file, process.cwd(), maskOf(subject)));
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

/** Only a check of the entry as it is saved counts, so none that had a value which is saved nowhere. */
function rememberResult({ outcome, subject, before, after }: FixResult, saved: FixSubject, options: FixOptions): void {
  if (!saved.entry || outcome === 'interrupted' || outcome === 'partial') return;
  if (outcome !== 'fixed') rememberCheck(saved.entry, outcome === 'works' ? after : before, options);
  else if (!subject.supplied) rememberCheck(saved.entry, after, options);
}

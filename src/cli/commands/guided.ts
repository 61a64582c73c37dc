import type { Step } from '../../check/steps.js';
import { callStep } from '../../check/steps.js';
import type { CheckTarget } from '../../check/target.js';
import { isWorking, needsWork, showClosing } from '../../fix/closing.js';
import type { FixResult } from '../../fix/loop.js';
import { currentPlace } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { findFileFaults } from '../../hosts/config/repair/faults.js';
import { ask, askChoice, currentView, interruptible } from '../../platform/terminal.js';
import { paragraphs, statusMark, wrapText } from '../../render/layout.js';
import { markOf, overview, resultOf } from '../../render/overview.js';
import type { DiagnosedRun } from '../../render/report.js';
import { failsAnywhere, hasFailed } from '../../render/report.js';
import { listed } from '../../text/format.js';
import { isSecretUnder } from '../../text/secret-names.js';
import { shellLine } from '../../text/shell.js';
import { visible } from '../../text/visible.js';
import { mendFiles } from '../fixing/files.js';
import { blockedLast, fixServers, subjectOfEntry } from '../fixing/servers.js';
import type { Selection } from './check.js';
import { reportOn, select } from './check.js';
import { recordEntry } from './record.js';
import type { CheckFlags } from './selection.js';

const OPTIONS: CheckFlags = { locate: true, format: 'text' };

/** A configured server, with its latest check and the calls that the user agreed to for it. */
interface Checked {
  entry: Entry;
  target: CheckTarget;
  run: DiagnosedRun;
  steps: Step[];
}

/** Plain `mcp-doctor` in a terminal: mends the files, checks the servers and offers the fixes, with a question before each step. */
export async function guided(): Promise<number> {
  const files = await mendFiles(findFileFaults({ withUserFiles: true }, currentPlace()), OPTIONS);
  const selection = await select([], undefined, OPTIONS);
  const report = await interruptible((signal) => reportOn(selection, OPTIONS, signal));
  const unmended = files.filter(({ isMended }) => !isMended);
  const problems = report.problems?.filter((problem) => !unmended.some(({ fault }) => problem.includes(fault.path)));
  process.stdout.write(`${overview({ ...report, problems: [] }, currentView())}\n`);

  const servers = pairedWithEntries(report.runs, selection);
  await offerKeyTrial(servers);
  const results = await offerFixes(servers.filter(({ run }) => isFixable(run)));
  const untouched = servers.filter((server) => !results.has(server));
  const others = untouched.map(({ run }) => run);
  const retry = (result: FixResult): string | undefined => {
    const [server] = [...results].find(([, one]) => one === result) ?? [];
    return isFixable(server?.run) && wantsValue(result.after) ? commandFor('fix', server?.run) : undefined;
  };
  process.stdout.write(showClosing({ files, results: [...results.values()], others, problems, retry }, currentView()));

  const isFailing = others.some(failsAnywhere) || ![...results.values()].every(isWorking);
  const recorded = await offerRecording(untouched, isFailing || results.size + files.length > 0);
  return Math.max(recorded, isFailing ? 1 : unmended.length + (problems?.length ?? 0) > 0 ? 2 : 0);
}

function pairedWithEntries(runs: DiagnosedRun[], { entries = [], targets }: Selection): Checked[] {
  const left = new Set(runs);
  return entries.flatMap((entry, at) => {
    const run = [...left].find(
      ({ diagnosis, config }) => diagnosis.name === entry.name && config?.file === entry.file.document.path,
    );
    return run && left.delete(run) ? [{ entry, target: targets[at] as CheckTarget, run, steps: [] }] : [];
  });
}

/** Many servers open with any key, so a passed check does not show that the key works. */
async function offerKeyTrial(servers: Checked[]): Promise<void> {
  const trials = servers.flatMap((server) => {
    const tool = server.run.diagnosis.trialTools.find(({ onlyReads }) => onlyReads)?.name;
    const hasKey = Object.entries(server.target.entryEnv ?? {}).some(([name, value = '']) =>
      isSecretUnder(name, value),
    );
    return tool && hasKey && !needsWork(server.run) ? [{ server, tool }] : [];
  });
  const calls = listed(trials.map(({ server, tool }) => `${tool} of ${server.entry.name}`));
  const question = `A server may open with any key. Try the keys by calling ${calls}? Each says that it only reads.`;
  if (trials.length === 0 || !(await ask(visible(question)))) return;
  for (const { server, tool } of trials) {
    server.steps = [callStep(tool)];
    const selection = { targets: [server.target], entries: [server.entry], steps: server.steps };
    server.run = (await interruptible((signal) => reportOn(selection, OPTIONS, signal))).runs[0] ?? server.run;
    const isError = !hasFailed(server.run) && server.run.diagnosis.outcomes.some((one) => one.isError);
    const answer = hasFailed(server.run)
      ? resultOf(server.run)
      : `${tool} ${isError ? 'gave an error that is not about the key' : 'answered'}`;
    const line = `${isError ? statusMark(undefined) : markOf(server.run)} ${visible(`${server.entry.name}: ${answer}`)}`;
    process.stdout.write(paragraphs(wrapText(line, currentView().width)));
  }
  process.stdout.write('\n');
}

async function offerFixes(servers: Checked[]): Promise<Map<Checked, FixResult>> {
  const names = visible(listed([...new Set(servers.map(({ entry }) => entry.name))]));
  if (servers.length === 0 || !(await ask(`I can try to fix ${names}. Go on?`))) return new Map();
  const sorted = servers.toSorted((a, b) => blockedLast(a.entry, b.entry));
  const jobs = sorted.map(({ entry, run, steps }) => ({
    subject: () => subjectOfEntry(entry, OPTIONS),
    steps,
    // A second start would only offer the refused key again.
    checked: wantsValue(run) ? run : undefined,
  }));
  process.stdout.write('\n');
  const results = await fixServers(jobs, OPTIONS, true);
  process.stdout.write('\n');
  return new Map(results.map((result, at) => [sorted[at] as Checked, result]));
}

/** Only the host's own run can show a fault that no check reproduces. Returns the recording's exit status. */
async function offerRecording(servers: Checked[], wasAnythingFound: boolean): Promise<number> {
  const passing = servers.filter(({ run }) => !hasFailed(run) && run.entryWords && !run.isReadOnly && !run.isRemote);
  const labelOf = ({ entry }: Checked): string => `${entry.name}, in ${entry.file.host.label}`;
  let chosen = passing.find(({ run }) => failsAnywhere(run));
  if (chosen && !(await ask(visible(`\nRecord the next run of ${labelOf(chosen)}, to see why it fails there?`))))
    return 0;
  if (!chosen && passing.length > 0 && !wasAnythingFound) {
    const question = 'If one still fails in its host, I can record its next run there (mcp-doctor record NAME)';
    const label = await askChoice(question, passing.map(labelOf));
    chosen = passing.find((server) => labelOf(server) === label);
  }
  const entry = chosen && subjectOfEntry(chosen.entry, OPTIONS).entry;
  return entry ? recordEntry(entry, 'text') : 0;
}

function isFixable(run: DiagnosedRun | undefined): boolean {
  const hasPlaceholder = run?.diagnosis.findings.some(({ code }) => code === 'placeholder') && !hasFailed(run);
  return run !== undefined && !run.isReadOnly && (run.fixCommand !== undefined || hasPlaceholder === true);
}

function wantsValue({ diagnosis }: DiagnosedRun): boolean {
  const changes = diagnosis.findings[0]?.fix.changes ?? [];
  return changes.length > 0 && changes.every(({ kind }) => kind === 'value');
}

function commandFor(verb: string, run: DiagnosedRun | undefined): string | undefined {
  return run?.entryWords && shellLine(['mcp-doctor', verb, ...run.entryWords]);
}

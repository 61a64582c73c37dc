import { projectAround } from '../check/facts/survey.js';
import type { CheckTarget } from '../check/target.js';
import type { Diagnosis, Fix, SetUpStep } from '../model/finding.js';
import { isAutomatic } from '../model/finding.js';
import type { DiagnosedRun } from '../render/report.js';
import { hasFailed } from '../render/report.js';
import { isBuiltFirst } from '../runtimes/index.js';
import { shellLine } from '../text/shell.js';
import { runBuild } from './build.js';
import { BuildOutput } from './build-output.js';
import type { Questions } from './interview.js';
import { describeStep, isSoundStep, planValues, takeStep } from './interview.js';
import { type FileChange, Journal } from './journal.js';
import { type Limits, type Plan, planRound } from './plan.js';
import { behindRepair, type FixSubject, projectOf } from './subject.js';
import { isQuieter } from './suspects.js';

/** What the loop needs from its command. */
export interface FixDriver {
  check(target: CheckTarget): Promise<DiagnosedRun>;
  /** Shows a round's changes, and says whether to make them. */
  approve(run: DiagnosedRun, plan: Plan): Promise<boolean>;
  /** Gives the output of a build that failed. */
  build?: () => Promise<string | undefined>;
  /** Absent where nobody is there to ask. */
  questions?: Questions;
  isScanning?: boolean;
  signal: AbortSignal;
}

export interface FixResult {
  outcome: 'works' | 'fixed' | 'declined' | 'failed' | 'interrupted';
  before: DiagnosedRun;
  /** The check that passed, or the furthest that the changes got. */
  after: DiagnosedRun;
  subject: FixSubject;
  /** The changes that stay or, if it was declined, those that were offered. */
  files: FileChange[];
  steps: string[];
  notes: string[];
  /** What is left on the disk of a fix that did not stay. */
  leftBehind?: 'edits' | 'build' | 'failed-build' | 'set-up';
  isScanning?: boolean;
}

const MAX_ROUNDS = 10;

/** Ends with the server working, or with every file as it was. */
export async function fixServer(subject: FixSubject, driver: FixDriver): Promise<FixResult> {
  return new FixLoop(subject, await driver.check(subject.target), driver).run();
}

class FixLoop {
  private readonly journal: Journal;
  private readonly notes = new Set<string>();
  private readonly steps: string[] = [];
  private readonly asked = new Set<string>();
  private readonly tools = new Set<string>();
  private readonly limits: Limits;
  private current: DiagnosedRun;
  private runBuild: FixDriver['build'];
  private buildOutput: BuildOutput | undefined;
  private leftBehind: FixResult['leftBehind'];

  constructor(
    private subject: FixSubject,
    private readonly before: DiagnosedRun,
    private readonly driver: FixDriver,
  ) {
    this.current = before;
    this.runBuild = driver.build;
    this.journal = new Journal(projectOf(subject));
    this.limits = {
      tried: new Set(),
      canBuild: driver.build !== undefined,
      isScanning: driver.isScanning ?? false,
      onObstacle: (reason) => this.notes.add(reason),
    };
  }

  async run(): Promise<FixResult> {
    const { signal } = this.driver;
    const restore = (): void => this.undo(0);
    signal.addEventListener('abort', restore);
    let result: FixResult | undefined;
    try {
      result = await this.fixOne();
      return result;
    } finally {
      signal.removeEventListener('abort', restore);
      if (result?.outcome === 'fixed') this.journal.forget();
      else restore();
      if (result?.outcome !== 'fixed') await this.rebuild();
      this.buildOutput?.discard();
      if (result) Object.assign(result, { notes: [...this.notes], leftBehind: this.leftBehind });
    }
  }

  private async rebuild(): Promise<void> {
    if (!this.buildOutput) return;
    const hasFailed = await this.runBuild?.();
    this.leftBehind ??= hasFailed ? 'failed-build' : 'build';
    if (!hasFailed) return;
    this.buildOutput.restoreMissing();
    this.notes.add(
      'The build failed after the undo too. What it had deleted of the files that the server runs from was put back.',
    );
  }

  private async fixOne(): Promise<FixResult> {
    const { driver } = this;
    for (let round = 0; round < MAX_ROUNDS && !driver.signal.aborted; round++) {
      for (const tool of this.current.diagnosis.tools ?? []) this.tools.add(tool);
      await this.offerBuild();
      const plan = await planRound(this.current.diagnosis, this.subject, this.limits);
      if (!plan && (await this.askForHelp())) continue;
      if (!plan) break;
      this.limits.tried.add(plan.key);
      if (!(await driver.approve(this.current, plan))) return this.ending('declined', plan);
      if (!driver.signal.aborted) await this.attempt(plan);
    }
    if (
      this.subject.hasRepair &&
      (this.current.diagnosis.repairWouldHelp || this.current.diagnosis.isMendedByEntry) &&
      !driver.signal.aborted
    )
      this.current = await driver.check(behindRepair(this.subject.target));
    if (driver.signal.aborted) return this.ending('interrupted');
    const { verdict, tools = [] } = this.current.diagnosis;
    const lost = [...this.tools].filter((tool) => !tools.includes(tool));
    if (verdict === 'healthy' && lost.length > 0)
      this.notes.add(`With the changes it no longer listed ${lost.join(', ')}.`);
    if (hasFailed(this.current) || lost.length > 0) return this.ending('failed');
    return this.ending(this.journal.changes.length > 0 || this.steps.length > 0 ? 'fixed' : 'works');
  }

  /** Whether this question is still open. None is asked twice. */
  private isNew(question: unknown): boolean {
    const key = JSON.stringify(question);
    return !this.asked.has(key) && this.asked.add(key).size > 0;
  }

  private async offerBuild(): Promise<void> {
    const { questions } = this.driver;
    const edit = this.current.diagnosis.findings[0]?.fix.changes.find((change) => change.kind === 'source');
    const { build, folder = '' } =
      (edit && isBuiltFirst(edit.file, this.subject.target.launch.command) && projectAround(edit.file)) || {};
    if (this.runBuild || !questions || !build || !this.isNew(build)) return;
    questions.introduce(this.current);
    if (
      !(await questions.confirm(`An edit only counts after a build. Run ${shellLine(build)} in ${folder} after each?`))
    )
      return;
    this.runBuild = () => runBuild(shellLine(build), folder);
    this.limits.canBuild = true;
  }

  /** Offers what only a person can allow or supply. Returns whether anything was done. */
  private async askForHelp(): Promise<boolean> {
    const { questions } = this.driver;
    const wanted = this.current.diagnosis.findings.filter(
      ({ role, code }) => role === 'cause' || code === 'placeholder',
    );
    const fix = wanted.map((one) => one.fix).find(({ changes }) => !changes.every(isAutomatic) && this.isNew(changes));
    if (fix && !questions) this.notes.add('In a terminal, fix can ask you for what this needs.');
    if (!fix || !questions) return false;
    questions.introduce(this.current);
    if (await this.setUp(fix, questions)) return true;
    const plan = await planValues(fix, this.subject, questions, (note) => this.notes.add(note));
    if (plan) await this.attempt(plan);
    return plan !== undefined;
  }

  private async setUp({ changes }: Fix, questions: Questions): Promise<boolean> {
    const steps = changes
      .filter((change): change is SetUpStep => !isAutomatic(change) && change.kind !== 'value')
      .filter(isSoundStep);
    let isDone = false;
    for (const step of steps) {
      if (!(await questions.confirm(`${describeStep(step)}? That cannot be undone.`))) break;
      isDone = true;
      this.leftBehind ??= 'set-up';
      const problem = await takeStep(step);
      if (problem) this.notes.add(`${describeStep(step)}: that failed. ${problem}`);
      if (problem) break;
      this.steps.push(`${describeStep(step)}.`);
    }
    if (isDone) this.current = await this.driver.check(this.subject.target);
    return isDone;
  }

  /** A round that changes nothing for the server was a wrong guess, and is taken back. */
  private async attempt(plan: Plan): Promise<void> {
    const { journal, driver } = this;
    const mark = journal.changes.length;
    const isWorkaround = plan.subject.hasRepair && !this.subject.hasRepair;
    const problem = this.write(plan) ?? (plan.editsSource ? await this.build() : undefined);
    const next =
      problem || isWorkaround || driver.signal.aborted ? this.current : await driver.check(plan.subject.target);
    const helps = plan.isTrial ? isQuieter : isProgress;
    if (!problem && (isWorkaround || helps(this.current.diagnosis, next.diagnosis))) {
      [this.current, this.subject] = [next, plan.subject];
      this.steps.push(...plan.steps);
      return;
    }
    if (driver.signal.aborted) return;
    const hint = plan.editsSource && !this.runBuild ? ' If the server is built from that file, give --build.' : '';
    if (problem || !plan.isTrial) this.notes.add(problem ?? `This made no difference: ${plan.steps.join(' ')}${hint}`);
    this.undo(mark);
    if (plan.editsSource && (await this.build())) this.buildOutput?.restoreMissing();
  }

  private write({ files }: Plan): string | undefined {
    return files.reduce<string | undefined>((obstacle, file) => obstacle ?? this.journal.apply(file), undefined);
  }

  private async build(): Promise<string | undefined> {
    if (!this.runBuild) return undefined;
    this.buildOutput ??= new BuildOutput(this.subject.target.launch, this.subject.root);
    const output = await this.runBuild();
    return output && `The build failed: ${output}`;
  }

  private undo(kept: number): void {
    for (const path of this.journal.undo(kept)) {
      this.leftBehind = 'edits';
      this.notes.add(
        `${path} was not restored: it has changed meanwhile, or cannot be written. Its original is in ${this.journal.file}.`,
      );
    }
  }

  private ending(outcome: FixResult['outcome'], offered?: Plan): FixResult {
    const { before, current: after, subject, steps } = this;
    const files = outcome === 'fixed' ? this.journal.net : (offered?.files ?? []);
    return {
      outcome,
      before,
      after,
      subject: offered?.subject ?? subject,
      files,
      steps: offered?.steps ?? steps,
      notes: [],
      isScanning: this.driver.isScanning,
    };
  }
}

/** Line numbers move with an edit, so findings are compared by their words. A server that no longer starts is no progress. */
function isProgress(before: Diagnosis, after: Diagnosis): boolean {
  const marks = ({ findings }: Diagnosis): string[] =>
    findings.map(
      ({ code, evidence, count, location }) => `${code} ${evidence.replace(/\d+/g, '0')} ${count} ${location?.source}`,
    );
  const isBroken =
    (after.findings[0]?.code === 'syntax-error' || after.findings[0]?.code === 'compile-error') &&
    before.findings[0]?.code !== after.findings[0]?.code;
  return !isBroken && marks(before).some((mark) => !marks(after).includes(mark));
}

import type { CheckTarget } from '../check/target.js';
import type { Diagnosis } from '../model/finding.js';
import type { DiagnosedRun } from '../render/report.js';
import { BuildOutput } from './build-output.js';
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
  leftBehind?: 'edits' | 'build' | 'failed-build';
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
  private readonly tools = new Set<string>();
  private readonly limits: Limits;
  private current: DiagnosedRun;
  private buildOutput: BuildOutput | undefined;
  private leftBehind: FixResult['leftBehind'];

  constructor(
    private subject: FixSubject,
    private readonly before: DiagnosedRun,
    private readonly driver: FixDriver,
  ) {
    this.current = before;
    this.journal = new Journal(projectOf(subject));
    this.limits = {
      tried: new Set(),
      canBuild: driver.build !== undefined,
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
    const hasFailed = await this.driver.build?.();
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
      const plan = await planRound(this.current.diagnosis, this.subject, this.limits);
      if (!plan) break;
      this.limits.tried.add(plan.key);
      if (!(await driver.approve(this.current, plan))) return this.ending('declined', plan);
      if (!driver.signal.aborted) await this.attempt(plan);
    }
    if (this.subject.hasRepair && this.current.diagnosis.repairWouldHelp && !driver.signal.aborted)
      this.current = await driver.check(behindRepair(this.subject.target));
    if (driver.signal.aborted) return this.ending('interrupted');
    const { verdict, tools = [] } = this.current.diagnosis;
    const lost = [...this.tools].filter((tool) => !tools.includes(tool));
    if (verdict === 'healthy' && lost.length > 0)
      this.notes.add(`With the changes it no longer listed ${lost.join(', ')}.`);
    if (verdict !== 'healthy' || lost.length > 0) return this.ending('failed');
    return this.ending(this.journal.changes.length > 0 || this.steps.length > 0 ? 'fixed' : 'works');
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
    const hint = plan.editsSource && !driver.build ? ' If the server is built from that file, give --build.' : '';
    if (problem || !plan.isTrial) this.notes.add(problem ?? `This made no difference: ${plan.steps.join(' ')}${hint}`);
    this.undo(mark);
    if (plan.editsSource && (await this.build())) this.buildOutput?.restoreMissing();
  }

  private write({ files }: Plan): string | undefined {
    return files.reduce<string | undefined>((obstacle, file) => obstacle ?? this.journal.apply(file), undefined);
  }

  private async build(): Promise<string | undefined> {
    if (!this.driver.build) return undefined;
    this.buildOutput ??= new BuildOutput(this.subject.target.launch, this.subject.root);
    const output = await this.driver.build();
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
    /^(?:syntax|compile)-error$/.test(after.findings[0]?.code ?? '') &&
    before.findings[0]?.code !== after.findings[0]?.code;
  return !isBroken && marks(before).some((mark) => !marks(after).includes(mark));
}

import type { CheckTarget } from '../check/target.js';
import type { Diagnosis } from '../model/finding.js';
import type { DiagnosedRun } from '../render/report.js';
import { BuildOutput } from './build-output.js';
import { type FileChange, Journal } from './journal.js';
import { type Limits, type Plan, planRound } from './plan.js';
import { behindRepair, type Patient, projectOf } from './subject.js';
import { isQuieter } from './suspects.js';

/** What the loop needs from its command. */
export interface Clinic {
  check(target: CheckTarget): Promise<DiagnosedRun>;
  /** Shows a round's changes, and says whether to make them. */
  approve(run: DiagnosedRun, plan: Plan): Promise<boolean>;
  /** Gives the output of a build that failed. */
  build?: () => Promise<string | undefined>;
  signal: AbortSignal;
}

export interface Cure {
  outcome: 'works' | 'fixed' | 'declined' | 'failed' | 'interrupted';
  before: DiagnosedRun;
  /** The check that passed, or the furthest that the changes got. */
  after: DiagnosedRun;
  patient: Patient;
  /** The changes that stay or, if it was declined, those that were offered. */
  files: FileChange[];
  steps: string[];
  notes: string[];
  /** What is left on the disk of a fix that did not stay. */
  leftBehind?: 'edits' | 'build' | 'failed-build';
}

const MAX_ROUNDS = 10;

/** Ends with the server working, or with every file as it was. */
export async function cure(patient: Patient, clinic: Clinic): Promise<Cure> {
  return new Treatment(patient, await clinic.check(patient.target), clinic).run();
}

class Treatment {
  private readonly journal: Journal;
  private readonly notes = new Set<string>();
  private readonly steps: string[] = [];
  private readonly tools = new Set<string>();
  private readonly limits: Limits;
  private current: DiagnosedRun;
  private buildOutput: BuildOutput | undefined;
  private leftBehind: Cure['leftBehind'];

  constructor(
    private patient: Patient,
    private readonly before: DiagnosedRun,
    private readonly clinic: Clinic,
  ) {
    this.current = before;
    this.journal = new Journal(projectOf(patient));
    this.limits = {
      tried: new Set(),
      canBuild: clinic.build !== undefined,
      onObstacle: (reason) => this.notes.add(reason),
    };
  }

  async run(): Promise<Cure> {
    const { signal } = this.clinic;
    const restore = (): void => this.undo(0);
    signal.addEventListener('abort', restore);
    let result: Cure | undefined;
    try {
      result = await this.treat();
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
    const hasFailed = await this.clinic.build?.();
    this.leftBehind ??= hasFailed ? 'failed-build' : 'build';
    if (!hasFailed) return;
    this.buildOutput.restoreMissing();
    this.notes.add(
      'The build failed after the undo too. What it had deleted of the files that the server runs from was put back.',
    );
  }

  private async treat(): Promise<Cure> {
    const { clinic } = this;
    for (let round = 0; round < MAX_ROUNDS && !clinic.signal.aborted; round++) {
      for (const tool of this.current.diagnosis.tools ?? []) this.tools.add(tool);
      const plan = await planRound(this.current.diagnosis, this.patient, this.limits);
      if (!plan) break;
      this.limits.tried.add(plan.key);
      if (!(await clinic.approve(this.current, plan))) return this.ending('declined', plan);
      if (!clinic.signal.aborted) await this.attempt(plan);
    }
    if (this.patient.hasRepair && this.current.diagnosis.repairWouldHelp && !clinic.signal.aborted)
      this.current = await clinic.check(behindRepair(this.patient.target));
    if (clinic.signal.aborted) return this.ending('interrupted');
    const { verdict, tools = [] } = this.current.diagnosis;
    const lost = [...this.tools].filter((tool) => !tools.includes(tool));
    if (verdict === 'healthy' && lost.length > 0)
      this.notes.add(`With the changes it no longer listed ${lost.join(', ')}.`);
    if (verdict !== 'healthy' || lost.length > 0) return this.ending('failed');
    return this.ending(this.journal.changes.length > 0 || this.steps.length > 0 ? 'fixed' : 'works');
  }

  /** A round that changes nothing for the server was a wrong guess, and is taken back. */
  private async attempt(plan: Plan): Promise<void> {
    const { journal, clinic } = this;
    const mark = journal.changes.length;
    const isBandage = plan.patient.hasRepair && !this.patient.hasRepair;
    const problem = this.write(plan) ?? (plan.editsSource ? await this.build() : undefined);
    const next = problem || isBandage || clinic.signal.aborted ? this.current : await clinic.check(plan.patient.target);
    const helps = plan.isTrial ? isQuieter : isProgress;
    if (!problem && (isBandage || helps(this.current.diagnosis, next.diagnosis))) {
      [this.current, this.patient] = [next, plan.patient];
      this.steps.push(...plan.steps);
      return;
    }
    if (clinic.signal.aborted) return;
    const hint = plan.editsSource && !clinic.build ? ' If the server is built from that file, give --build.' : '';
    if (problem || !plan.isTrial) this.notes.add(problem ?? `This made no difference: ${plan.steps.join(' ')}${hint}`);
    this.undo(mark);
    if (plan.editsSource && (await this.build())) this.buildOutput?.restoreMissing();
  }

  private write({ files }: Plan): string | undefined {
    return files.reduce<string | undefined>((obstacle, file) => obstacle ?? this.journal.apply(file), undefined);
  }

  private async build(): Promise<string | undefined> {
    if (!this.clinic.build) return undefined;
    this.buildOutput ??= new BuildOutput(this.patient.target.launch, this.patient.root);
    const output = await this.clinic.build();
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

  private ending(outcome: Cure['outcome'], offered?: Plan): Cure {
    const { before, current: after, patient, steps } = this;
    const files = outcome === 'fixed' ? this.journal.net : (offered?.files ?? []);
    return {
      outcome,
      before,
      after,
      patient: offered?.patient ?? patient,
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

import { isDeepStrictEqual } from 'node:util';
import { projectAround } from '../check/facts/survey.js';
import type { Step } from '../check/steps.js';
import type { CheckTarget } from '../check/target.js';
import type { Field } from '../model/events.js';
import { fieldName, isSameField } from '../model/fields.js';
import type { Diagnosis, Fix, SetUpStep } from '../model/finding.js';
import { isAutomatic } from '../model/finding.js';
import type { DiagnosedRun } from '../render/report.js';
import { hasFailed } from '../render/report.js';
import { isBuiltFirst } from '../runtimes/index.js';
import { isPlaceholder } from '../text/placeholders.js';
import { shellLine } from '../text/shell.js';
import { Builds, runBuild } from './build.js';
import type { Answer, Questions } from './interview.js';
import { chooseTrialCall, describeStep, isSoundStep, planValues, takeStep } from './interview.js';
import type { FileChange } from './journal.js';
import { Journal } from './journal.js';
import type { Limits, Plan } from './plan.js';
import { configChange, planRound } from './plan.js';
import { isProgress, persists, wantedFields } from './progress.js';
import { putValue, slotOf } from './put-value.js';
import type { FixSubject } from './subject.js';
import { behindRepair, projectOf } from './subject.js';
import { isQuieter } from './suspects.js';

/** What the loop needs from its command. */
export interface FixDriver {
  /** `calls` are those that the user agreed to on the way, besides any on the command line. */
  check(target: CheckTarget, calls: Step[]): Promise<DiagnosedRun>;
  /** Shows a round's changes, and says whether to make them. `run` is absent where its fault was just shown. */
  approve(run: DiagnosedRun | undefined, plan: Plan): Promise<boolean>;
  /** Gives the output of a build that failed. */
  build?: () => Promise<string | undefined>;
  /** Absent where nobody is there to ask. */
  questions?: Questions;
  isScanning?: boolean;
  keepsPartial?: boolean;
  signal: AbortSignal;
}

export interface FixResult {
  /** After `partial`, some changes stay and the server still fails. */
  outcome: 'works' | 'fixed' | 'partial' | 'declined' | 'failed' | 'interrupted';
  before: DiagnosedRun;
  /** The check that passed, or the furthest that the changes got. */
  after: DiagnosedRun;
  subject: FixSubject;
  /** The changes that stay or, if the fix was declined, those that were offered. */
  files: FileChange[];
  steps: string[];
  notes: string[];
  /** Why a change that would likely work was not ours to make. */
  obstacle?: string;
  /** What is left on the disk of a fix that did not stay. */
  leftBehind?: 'edits' | 'build' | 'failed-build' | 'set-up';
  isScanning?: boolean;
  /** A key was typed, and no call has tried it. */
  isKeyUntried?: boolean;
  /** The fault that is left has been shown already, above a question. */
  wasShown?: boolean;
}

const MAX_ROUNDS = 12;
/** Each wrong key is a failed sign-in. */
const TRIES_OF_A_VALUE = 3;

/** Ends with the server working, or with every file as it was, except for what the user chose to keep. */
export async function fixServer(subject: FixSubject, driver: FixDriver, checked?: DiagnosedRun): Promise<FixResult> {
  return new FixLoop(subject, checked ?? (await driver.check(subject.target, [])), driver).run();
}

class FixLoop {
  private readonly journal: Journal;
  private readonly builds: Builds;
  private readonly first: FixSubject;
  private readonly notes = new Set<string>();
  private readonly steps: string[] = [];
  private readonly asked = new Set<string>();
  private readonly tools = new Set<string>();
  private readonly answers: Answer[] = [];
  private readonly calls: Step[] = [];
  private readonly limits: Limits;
  private current: DiagnosedRun;
  private shown: DiagnosedRun | undefined;
  private leftBehind: FixResult['leftBehind'];
  private obstacle: string | undefined;

  constructor(
    private subject: FixSubject,
    private readonly before: DiagnosedRun,
    private readonly driver: FixDriver,
  ) {
    this.first = subject;
    this.current = before;
    this.builds = new Builds(driver.build);
    this.journal = new Journal(projectOf(subject));
    this.limits = {
      tried: new Set(),
      useless: new Set(),
      canBuild: driver.build !== undefined,
      canAsk: driver.questions !== undefined,
      mayKeepPartial: driver.keepsPartial === true || driver.questions !== undefined,
      isScanning: driver.isScanning ?? false,
      onObstacle: (reason) => {
        this.obstacle ??= reason;
        this.notes.add(reason);
      },
    };
  }

  async run(): Promise<FixResult> {
    const { signal } = this.driver;
    const restore = (): void => this.undo(0);
    signal.addEventListener('abort', restore);
    let result: FixResult | undefined;
    try {
      result = (await this.rounds()) ?? (await this.conclude());
      return result;
    } finally {
      signal.removeEventListener('abort', restore);
      if (result?.outcome === 'fixed' || result?.outcome === 'partial') this.journal.forget();
      else restore();
      const isSourceKept = this.journal.changes.some(({ path }) => path !== this.subject.entry?.file.document.path);
      if (!isSourceKept) await this.rebuild();
      this.builds.discard();
      if (result) Object.assign(result, { notes: [...this.notes], leftBehind: this.leftBehind });
    }
  }

  /** Gives a result only where the user declined a change. */
  private async rounds(): Promise<FixResult | undefined> {
    const { driver } = this;
    for (let round = 0; round < MAX_ROUNDS && !driver.signal.aborted; round++) {
      for (const tool of this.current.diagnosis.tools ?? []) this.tools.add(tool);
      await this.offerBuild();
      const plan = await planRound(this.current.diagnosis, this.subject, this.limits);
      if (!plan && ((await this.askForHelp()) || (await this.tryKey()))) continue;
      if (!plan) break;

      this.limits.tried.add(plan.key);
      const isApproved = await driver.approve(this.current, plan);
      if (driver.signal.aborted) break;
      if (!isApproved) return this.keepAnswers() ?? this.ending('declined', plan);
      await this.attempt(plan);
    }
    return undefined;
  }

  private async conclude(): Promise<FixResult> {
    const { driver, subject } = this;
    const { repairWouldHelp, isMendedByEntry } = this.current.diagnosis;
    if (subject.hasRepair && (repairWouldHelp || isMendedByEntry) && !driver.signal.aborted)
      this.current = await driver.check(behindRepair(subject.target), this.calls);
    if (driver.signal.aborted) return this.ending('interrupted');

    const { verdict, tools = [] } = this.current.diagnosis;
    const lost = [...this.tools].filter((tool) => !tools.includes(tool));
    if (verdict === 'healthy' && lost.length > 0) {
      this.notes.add(`With the changes it no longer listed ${lost.join(', ')}.`);
      return this.ending('failed');
    }
    if (this.steps.length === 0 && this.current.inHost?.answer === 'fails-in-host') return this.ending('failed');
    if (!hasFailed(this.current)) return this.ending(this.steps.length > 0 ? 'fixed' : 'works');
    const keepsAll = await this.askToKeep();
    if (driver.signal.aborted) return this.ending('interrupted');
    return keepsAll ? this.ending('partial') : (this.keepAnswers() ?? this.ending('failed'));
  }

  /** Each change that is still there has removed a fault of its own, though another remains. */
  private async askToKeep(): Promise<boolean> {
    const { questions, keepsPartial } = this.driver;
    const hasOwnEdits = this.journal.changes.length > 0 && this.steps.length > this.answers.length;
    if (!hasOwnEdits || this.subject.hasRepair !== this.first.hasRepair) return false;
    if (keepsPartial) return true;
    if (!questions) this.notes.add('To keep the changes that removed a fault of their own, add --keep-partial.');
    if (questions) this.introduce(questions);
    return (
      (await questions?.confirm('The changes so far removed a fault of their own, and this one is left. Keep them?')) ??
      false
    );
  }

  /** A typed value that nothing refutes stays, whatever else is still wrong. */
  private keepAnswers(): FixResult | undefined {
    const refuted = wantedFields(this.current.diagnosis);
    const isSound = ({ slot }: Answer): boolean =>
      !refuted.some((field) => isSameField(field, slot.field)) ||
      isPlaceholder(this.subject.textOf(slot.field), fieldName(slot.field));
    // An edit in between may have moved an argument.
    const replay = (subject: FixSubject, { slot, text }: Answer): FixSubject =>
      (isDeepStrictEqual(slotOf(subject, slot.field), slot) && putValue(subject, slot, text).subject) || subject;
    const subject = this.answers.filter(isSound).reduce(replay, this.first);
    const files = configChange(this.first, subject);
    if (files.length === 0) return undefined;

    this.undo(0);
    if (this.write(files)) return undefined;
    this.subject = subject;
    this.steps.splice(0, this.steps.length, 'Keep the values that you gave.');
    return this.ending('partial');
  }

  private async rebuild(): Promise<void> {
    const outcome = await this.builds.afterUndo();
    this.leftBehind ??= outcome;
    if (outcome === 'failed-build')
      this.notes.add(
        'The build failed after the undo too. What it had deleted of the files that the server runs from was put back.',
      );
  }

  /** Whether this question is still open. None is asked twice. */
  private isNew(question: unknown): boolean {
    const key = JSON.stringify(question);
    return !this.asked.has(key) && this.asked.add(key).size > 0;
  }

  private introduce(questions: Questions, fix?: Fix): void {
    if (this.shown !== this.current) questions.introduce(this.current, fix);
    this.shown = this.current;
  }

  private async offerBuild(): Promise<void> {
    const { questions } = this.driver;
    const edit = this.current.diagnosis.findings[0]?.fix.changes.find((change) => change.kind === 'source');
    const needsBuild = edit !== undefined && isBuiltFirst(edit.file, this.subject.target.launch.command);
    const { build, folder = '' } = (needsBuild && projectAround(edit.file)) || {};
    if (this.limits.canBuild || !questions || !build || !this.isNew(build)) return;
    this.introduce(questions);
    const question = `An edit only counts after a build. Run ${shellLine(build)} in ${folder} after each?`;
    this.limits.canBuild = await questions.confirm(question);
    if (this.limits.canBuild) this.builds.use(() => runBuild(shellLine(build), folder));
  }

  /** Offers what only a person can allow or supply. Returns whether anything was done. */
  private async askForHelp(): Promise<boolean> {
    const { questions } = this.driver;
    const { findings, verdict } = this.current.diagnosis;
    // A key that a call has just refused is asked for again.
    const tries = verdict === 'tool-failed' ? Math.min(this.answers.length, TRIES_OF_A_VALUE - 1) : 0;
    const fix = findings
      .flatMap(({ role, code, fix: one }) => (role === 'cause' || code === 'placeholder' ? [one] : []))
      .find(({ changes }) => !changes.every(isAutomatic) && this.isNew([changes, tries]));
    if (fix && !questions) this.notes.add('In a terminal, fix can ask you for what this needs.');
    if (!fix || !questions) return false;

    this.introduce(questions, fix);
    if (await this.setUp(fix, questions)) return true;
    const plan = await planValues(fix, this.subject, questions, (note) => this.notes.add(note));
    if (!plan || this.driver.signal.aborted || !(await this.driver.approve(undefined, plan))) return false;
    // What the user has just skipped is not asked for again.
    const skipped = fix.changes.filter(
      (change) => change.kind === 'value' && !plan.answers.some(({ slot }) => isSameField(slot.field, change.field)),
    );
    this.isNew([skipped, 0]);
    if (await this.attempt(plan, (after) => this.needsMore(plan.answers, after))) this.answers.push(...plan.answers);
    return true;
  }

  /** Whether a typed value stays without progress: another value is still missing, or only a call fails. */
  private needsMore(answers: Answer[], after: Diagnosis): boolean {
    const isOther = (field: Field): boolean => !answers.some(({ slot }) => isSameField(slot.field, field));
    return after.verdict === 'tool-failed' || wantedFields(after).some(isOther);
  }

  /** Many servers open with any key. Returns whether a call was made. */
  private async tryKey(): Promise<boolean> {
    const { questions } = this.driver;
    if (!questions || !this.isKeyUntried || hasFailed(this.current) || !this.isNew('a call')) return false;
    const call = await chooseTrialCall(this.current.diagnosis, questions);
    if (!call) return false;
    this.calls.push(call);
    this.current = await this.driver.check(this.subject.target, this.calls);
    return true;
  }

  private get isKeyUntried(): boolean {
    const { outcomes, tools = [] } = this.current.diagnosis;
    const { typedSecrets = [], launch } = this.subject.target;
    return typedSecrets.length > 0 && tools.length > 0 && !launch.remote && outcomes.every(({ isError }) => isError);
  }

  private async setUp({ changes }: Fix, questions: Questions): Promise<boolean> {
    const steps = changes.filter((change): change is SetUpStep => !isAutomatic(change) && change.kind !== 'value');
    let isDone = false;
    for (const step of steps.filter(isSoundStep)) {
      if (!(await questions.confirm(`${describeStep(step)}? That cannot be undone.`))) break;
      isDone = true;
      this.leftBehind ??= 'set-up';
      const problem = await takeStep(step);
      if (problem) this.notes.add(`${describeStep(step)}: that failed. ${problem}`);
      if (problem) break;
      this.steps.push(`${describeStep(step)}.`);
    }
    if (isDone) this.current = await this.driver.check(this.subject.target, this.calls);
    return isDone;
  }

  /** Makes a round's changes, and takes them back unless each did something for the server. Returns whether they stay. */
  private async attempt(plan: Plan, isExcused?: (after: Diagnosis) => boolean): Promise<boolean> {
    const { driver } = this;
    const mark = this.journal.changes.length;
    const isWorkaround = plan.subject.hasRepair && !this.subject.hasRepair;
    const problem = this.write(plan.files) ?? (plan.editsSource ? await this.builds.run(this.subject) : undefined);
    const isChecked = !problem && !isWorkaround && !driver.signal.aborted;
    // After an edit, the host's last failure is no longer one of this server.
    const next = isChecked
      ? await driver.check({ ...plan.subject.target, hostFailure: undefined }, this.calls)
      : this.current;
    if (driver.signal.aborted) return false;

    const helps = (plan.isTrial ? isQuieter : isProgress)(this.current.diagnosis, next.diagnosis);
    const needless = plan.edited?.filter((finding) => persists(finding, next.diagnosis)) ?? [];
    if (!problem && (isWorkaround || isExcused?.(next.diagnosis) || (helps && needless.length === 0))) {
      [this.current, this.subject] = [next, plan.subject];
      this.steps.push(...plan.steps);
      return true;
    }
    for (const { fix } of needless) this.limits.useless.add(JSON.stringify(fix.changes));
    const hint =
      plan.editsSource && !this.limits.canBuild ? ' If the server is built from that file, give --build.' : '';
    if (problem || !(plan.isTrial || helps))
      this.notes.add(problem ?? `This made no difference: ${plan.steps.join(' ')}${hint}`);
    this.undo(mark);
    if (plan.editsSource) await this.builds.runOrRestore(this.subject);
    return false;
  }

  private write(files: FileChange[]): string | undefined {
    return files.reduce<string | undefined>((obstacle, file) => obstacle ?? this.journal.apply(file), undefined);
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
    const { before, current: after, subject, steps, isKeyUntried } = this;
    return {
      outcome,
      before,
      after,
      subject: offered?.subject ?? subject,
      files: outcome === 'fixed' || outcome === 'partial' ? this.journal.net : (offered?.files ?? []),
      steps: offered?.steps ?? steps,
      notes: [],
      obstacle: this.obstacle,
      isScanning: this.driver.isScanning,
      isKeyUntried,
      wasShown: this.shown === after,
    };
  }
}

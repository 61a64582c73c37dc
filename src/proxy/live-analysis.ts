import { readDumps } from '../check/facts/dumps.js';
import { recordOrigins } from '../check/facts/record-origins.js';
import { surveyInstallation } from '../check/facts/survey.js';
import { type DiagnoseOptions, describe, detect, diagnose } from '../diagnose/diagnose.js';
import type { Candidate } from '../diagnose/rules/rule.js';
import type { Worded } from '../diagnose/word.js';
import type { RunEvent, TrackedRequest } from '../model/events.js';
import { CHECK, PROXY } from '../model/timing.js';
import { REAL_DISK } from '../platform/disk.js';
import { platform, useUsersShell } from '../platform/index.js';
import { launchMask } from '../platform/launch-mask.js';
import { isCall } from '../record/calls.js';
import { quoteGraceMs } from '../record/echoes.js';
import { spawnErrorEvent, startEvent } from '../record/files/start-event.js';
import { Observer } from '../record/observer.js';
import type { Mask } from '../text/secrets.js';
import type { Message } from '../wire/message.js';
import { isReply } from '../wire/message.js';
import { isOpenEnded } from '../wire/methods.js';
import type { Clock, Happening, ProxyRun } from './context.js';
import { errorReply } from './error-reply.js';
import { Intervention } from './intervention.js';
import { Notices } from './notices.js';
import { RunRecord } from './run-record.js';

const NOTEWORTHY = new Set<RunEvent['type']>(['stray', 'broken', 'violation', 'remark']);

/** The proxy's analysis feeds the observer, and keeps the log and the notices up to date. */
export class LiveAnalysis {
  private readonly observer: Observer;
  private readonly notices: Notices;
  private readonly record: RunRecord;
  private readonly intervention: Intervention | undefined;
  private readonly mask: Mask;
  private readonly explained = new WeakMap<Candidate, Worded>();
  private idleTimer: NodeJS.Timeout | undefined;
  private noticeTimer: NodeJS.Timeout | undefined;
  private noticeAt = 0;
  private askedAbout: TrackedRequest | undefined;
  private hasServerEnded = false;
  /** Whether the client has the latest output already, so that the filter must leave it alone. */
  private wasSent = true;

  constructor(
    private readonly run: ProxyRun,
    private readonly clock: Clock,
  ) {
    useUsersShell();
    const { launch, options, stderr } = run;
    const mask = launchMask(launch);
    const { name, repair, tellClient } = options;
    const start = startEvent(launch, { client: 'proxy', startedAt: clock.startedAt, name, repair, tellClient }, mask);
    this.mask = mask;
    this.notices = new Notices((line) => stderr.say(line));
    this.observer = new Observer(start, {
      mask,
      keepPayloads: options.logPayloads,
      onEvent: (event) => this.onEvent(event),
      onReading: (reading) => (this.wasSent ? this.observer.recycle(reading) : this.intervention?.take(reading)),
    });
    this.record = new RunRecord(run, this.observer.history);
    if (repair || tellClient) this.intervention = new Intervention(run, clock, this.observer, mask, this.explain);
    this.keepTicking();
  }

  get isFilterIdle(): boolean {
    return (this.wasSent || !this.observer.hasUnfinishedOutput) && (this.intervention?.isIdle ?? true);
  }

  take(happening: Happening): void {
    const { observer } = this;
    const { t } = happening;
    if (happening.source === 'spawn') observer.record(spawnErrorEvent(this.run.launch, happening.errno, this.mask));
    else if (happening.source === 'relay') this.takeEvent({ ...happening.event, t });
    else if (happening.source === 'client') observer.clientOutput(happening.chunk, t);
    else if (happening.source === 'stderr') observer.serverErrors(happening.chunk, t);
    else this.takeStdout(happening.chunk, t, happening.source === 'stdout');
  }

  caughtUp(): void {
    this.intervention?.flush();
    this.observer.catchUp();
    this.record.flush();
  }

  stdoutEnded(): void {
    this.observer.flushStdout();
    this.intervention?.stdoutEnded();
  }

  /** Gives the client all that is held back, even a line with no newline. */
  releaseStdout(): void {
    this.stdoutEnded();
    this.intervention?.passUnendedText();
  }

  /** Whether the server has answered before, and has yet to answer a request. */
  get isReplyDue(): boolean {
    const { exchange } = this.observer.history;
    return exchange.lastReplyAt !== undefined && exchange.openRequests().some(({ method }) => !isOpenEnded(method));
  }

  async serverEnded(): Promise<void> {
    this.hasServerEnded = true;
    this.recordOrigins();
    const { history } = this.observer;
    // What is installed may have changed by the time of the report.
    if (detect(history)[0]?.verdict === 'server-exited')
      this.observer.record({
        type: 'installation',
        t: this.clock.now(),
        ...surveyInstallation(history, this.run.launch, this.mask),
      });
    const diagnosis = diagnose(history, this.diagnoseOptions());
    this.observer.record({ type: 'concluded', t: this.clock.now(), verdict: diagnosis.verdict });
    this.record.flush();
    // The client may kill us as soon as it has its answer, so the diagnosis goes out first.
    this.notices.conclude(diagnosis, this.record.reportCommand);
    await this.intervention?.serverEnded();
  }

  close(): void {
    this.observer.record({ type: 'end', t: this.clock.now() });
    this.record.flush();
  }

  private takeEvent(event: RunEvent): void {
    if (event.type === 'exit') this.observer.flushStdout();
    if (event.type === 'hang-up' || event.type === 'signal') this.intervention?.noteDeparture(event.type === 'hang-up');
    this.observer.record(event);
  }

  private takeStdout(chunk: Buffer, t: number, wasSent: boolean): void {
    // A line that the client has must not come back out of the framer as part of a later one.
    if (this.wasSent && !wasSent && this.observer.hasUnfinishedOutput) this.observer.flushStdout();
    this.wasSent = wasSent;
    this.intervention?.noteStdout();
    this.observer.serverOutput(chunk, t);
    if (!this.observer.hasUnfinishedOutput) return;
    this.idleTimer ??= this.clock.after(PROXY.idleLine, () => this.lookAtUnfinished());
    this.idleTimer.refresh();
  }

  private lookAtUnfinished(): void {
    const seen = this.observer.noteUnfinished(this.clock.now() - PROXY.idleLine / 2);
    if (seen) this.intervention?.noteUnfinished(seen);
    this.caughtUp();
  }

  private onEvent(event: RunEvent): void {
    this.record.write(event);
    if (event.type === 'broken') this.noticeAt = Math.max(this.noticeAt, event.t + quoteGraceMs(event));
    // What the hooks saw during a call has to be in the log beside its reply.
    const endsCall = this.run.options.record && event.type === 'message' && isReply(event) && isCall(event.method);
    const isTimeoutOrLargest =
      event.type === 'message' && (event.timedOut || event === this.observer.history.exchange.largest);
    const needsNotice = endsCall || NOTEWORTHY.has(event.type) || isTimeoutOrLargest;
    if (!needsNotice || this.noticeTimer) return;
    this.noticeTimer = this.clock.after(Math.max(PROXY.notice, this.noticeAt - this.clock.now()), () => this.notify());
  }

  private notify(): void {
    clearTimeout(this.noticeTimer);
    this.noticeTimer = undefined;
    if (this.hasServerEnded) return;
    this.recordOrigins();
    this.notices.update(diagnose(this.observer.history, this.diagnoseOptions(false)));
    this.record.flush();
  }

  private keepTicking(): void {
    this.clock.after(PROXY.tick, () => this.keepTicking()).unref();
    const { history } = this.observer;
    const now = this.clock.now();
    const oldest = history.exchange.openRequests().find(({ method }) => !isOpenEnded(method));
    const waited = oldest ? now - oldest.at : 0;
    if (oldest && waited >= PROXY.stacks) this.recordStacks(oldest);
    if (waited < PROXY.tick / 2) return;
    // The gap between `waiting` events is a tenth of the wait so far, so a day-long wait costs a hundred lines.
    if (now - history.lastEventAt >= waited / 10) this.observer.record({ type: 'waiting', t: now });
    if (!this.noticeTimer) this.notify();
  }

  /** Asks the hooks for the server's stacks, once for each request that hangs. */
  private recordStacks(request: TrackedRequest): void {
    const { trace, options } = this.run;
    if (!trace || !options.record || !platform.isPosix || this.askedAbout === request) return;
    this.askedAbout = request;
    trace.askForStacks();
    if (!trace.signalListeners()) return;
    this.clock
      .after(CHECK.dump, () => {
        const stacks = readDumps(trace.answers('stacks'));
        this.observer.record({
          type: 'stacks',
          t: this.clock.now(),
          stacks: [],
          ...stacks,
          waitingOn: stacks?.waitingOn?.map(this.mask),
        });
        this.record.flush();
      })
      .unref();
  }

  private readonly explain = (request: TrackedRequest, fault: Candidate, lostReply: Message | undefined): Buffer => {
    this.recordOrigins();
    const worded = this.explained.get(fault) ?? describe(fault, this.diagnoseOptions());
    this.explained.set(fault, worded);
    this.observer.record({ type: 'told-client', t: this.clock.now(), id: request.id });
    // The user may follow the suggested command at once.
    this.record.flush();
    const reachedServer = fault.verdict !== 'spawn-failed' && request.at <= fault.at;
    return errorReply(request, { ...worded, more: this.record.reportCommand, reachedServer, lostReply });
  };

  private diagnoseOptions(search = this.run.trace !== undefined): DiagnoseOptions {
    return { now: this.clock.now(), source: { disk: REAL_DISK, mask: this.mask, search } };
  }

  private recordOrigins(): void {
    if (this.run.trace) recordOrigins(this.run.trace, this.observer, this.clock.now());
  }
}

import { resolve } from 'node:path';
import { diagnose } from '../diagnose/diagnose.js';
import type { Diagnosis } from '../diagnose/types.js';
import { type LocateOptions, locate, locateFindings } from '../locate/locate.js';
import { recordOrigins } from '../locate/record-origins.js';
import { quoteGraceMs } from '../observe/echoes.js';
import type { RunEvent } from '../observe/events.js';
import { Observer } from '../observe/observer.js';
import { defaultLogFolder } from '../run/log-folder.js';
import { LogWriter } from '../run/log-writer.js';
import { spawnErrorEvent, startEvent } from '../run/start-event.js';
import { createMask } from '../text/secrets.js';
import { shellLine } from '../text/shell.js';
import { visible } from '../text/visible.js';
import { messageOf } from '../usage-error.js';
import { isOpenEnded } from '../wire/methods.js';
import type { Happening, WatchContext } from './context.js';
import { GoBetween } from './go-between.js';
import { Notices } from './notices.js';

/** A pause this long in the middle of a line is worth a look. */
const IDLE_MS = 50;
const NOTICE_DELAY_MS = 50;
const TICK_MS = 1000;
const NOTEWORTHY = new Set<RunEvent['type']>(['stray', 'broken', 'violation', 'remark']);

/** The proxy's analysis: it feeds the observer, and keeps the log and the notices up to date. */
export class Watch {
  private readonly observer: Observer;
  private readonly notices: Notices;
  private readonly goBetween: GoBetween | undefined;
  private readonly locateOptions: LocateOptions;
  private log: LogWriter | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private noticeTimer: NodeJS.Timeout | undefined;
  private noticeAt = 0;
  private hasServerEnded = false;

  constructor(private readonly context: WatchContext) {
    const { launch, options, startedAt, stderr } = context;
    const mask = createMask(launch.env, launch.command);
    const { name, repair, tellClient } = options;
    this.locateOptions = { search: options.locate ?? false, mask };
    this.notices = new Notices((line) => stderr.say(line));
    this.observer = new Observer(startEvent(launch, { client: 'proxy', startedAt, name, repair, tellClient }, mask), {
      mask,
      keepPayloads: options.logPayloads,
      onEvent: (event) => this.onEvent(event),
      onReading: (reading) => this.goBetween?.take(reading),
    });
    const { observer } = this;
    if (repair || tellClient) {
      this.goBetween = new GoBetween(context, {
        observer,
        mask,
        more: () => this.reportCommand(),
        locate: (finding) => locateFindings([finding], observer.history.start, this.locateOptions)[0] ?? finding,
        catchUp: () => this.recordOrigins(),
      });
    }
    if (options.log !== false) this.openLog();
    setInterval(() => context.guard(() => this.tick()), TICK_MS).unref();
  }

  take(happening: Happening): void {
    const { observer } = this;
    const { t } = happening;
    if (happening.source === 'spawn')
      observer.record(spawnErrorEvent(this.context.launch, happening.errno, this.locateOptions.mask));
    else if (happening.source === 'relay') this.takeEvent({ ...happening.event, t });
    else if (happening.source === 'client') observer.clientOutput(happening.chunk, t);
    else if (happening.source === 'stderr') observer.serverErrors(happening.chunk, t);
    else this.takeStdout(happening.chunk, t);
  }

  caughtUp(): void {
    this.goBetween?.flush();
    this.observer.catchUp();
    this.useLog((log) => log.flush());
  }

  stdoutEnded(): void {
    this.observer.flushStdout();
    this.goBetween?.stdoutEnded();
  }

  async serverEnded(): Promise<void> {
    this.hasServerEnded = true;
    this.recordOrigins();
    this.useLog((log) => log.flush());
    // The client may kill us as soon as it has its answer, so the diagnosis goes out first.
    this.notices.conclude(locate(this.diagnosis(), this.locateOptions), this.reportCommand());
    await this.goBetween?.serverEnded();
  }

  close(): void {
    this.observer.record({ type: 'end', t: this.context.now() });
    this.useLog((log) => log.flush());
  }

  private takeEvent(event: RunEvent): void {
    if (event.type === 'exit') this.observer.flushStdout();
    this.observer.record(event);
  }

  private takeStdout(chunk: Buffer, t: number): void {
    this.goBetween?.noteStdout();
    this.observer.serverOutput(chunk, t);
    if (!this.observer.hasUnfinishedOutput) return;
    this.idleTimer ??= setTimeout(() => this.context.guard(() => this.lookAtUnfinished()), IDLE_MS);
    this.idleTimer.refresh();
  }

  private lookAtUnfinished(): void {
    const seen = this.observer.noteUnfinished(this.context.now() - IDLE_MS / 2);
    if (seen) this.goBetween?.noteUnfinished(seen);
    this.caughtUp();
  }

  private onEvent(event: RunEvent): void {
    this.useLog((log) => log.write(event));
    this.goBetween?.noteEvent(event);
    if (event.type === 'broken') this.noticeAt = Math.max(this.noticeAt, event.t + quoteGraceMs(event));
    const isNews =
      NOTEWORTHY.has(event.type) ||
      (event.type === 'message' && (event.timedOut || event === this.observer.history.largest));
    if (!isNews || this.noticeTimer) return;
    this.noticeTimer = setTimeout(
      () => this.context.guard(() => this.notify()),
      Math.max(NOTICE_DELAY_MS, this.noticeAt - this.context.now()),
    );
  }

  private notify(): void {
    clearTimeout(this.noticeTimer);
    this.noticeTimer = undefined;
    if (this.hasServerEnded) return;
    this.recordOrigins();
    this.notices.update(locate(this.diagnosis(), { ...this.locateOptions, search: false }));
    this.useLog((log) => log.flush());
  }

  private tick(): void {
    const { history } = this.observer;
    const now = this.context.now();
    const oldest = history.requests.client.oldest(5).find(({ method }) => !isOpenEnded(method));
    const waited = oldest ? now - oldest.at : 0;
    if (waited < TICK_MS / 2) return;
    // Each mark is a tenth of the wait after the last, so a day-long wait costs a hundred lines.
    if (now - history.lastEventAt >= waited / 10) this.observer.record({ type: 'waiting', t: now });
    if (!this.noticeTimer) this.notify();
  }

  private diagnosis(): Diagnosis {
    return diagnose(this.observer.history, this.context.now());
  }

  private recordOrigins(): void {
    if (this.context.trace) recordOrigins(this.context.trace, this.observer, this.context.now());
  }

  private reportCommand(): string | undefined {
    const { logDir } = this.context.options;
    const folder = logDir === undefined ? [] : ['--log-dir', resolve(logDir)];
    const { name } = this.observer.history.start;
    return this.log && shellLine(['mcp-doctor', 'report', ...(name.startsWith('-') ? [] : [name]), ...folder]);
  }

  private openLog(): void {
    try {
      this.log = new LogWriter(this.context.options.logDir ?? defaultLogFolder(), this.observer.history);
    } catch (error) {
      this.loseLog(error);
    }
  }

  private useLog(step: (log: LogWriter) => void): void {
    try {
      if (this.log) step(this.log);
    } catch (error) {
      this.loseLog(error);
    }
  }

  private loseLog(error: unknown): void {
    this.log = undefined;
    this.context.stderr.say(`cannot write the run log (${visible(messageOf(error))}). The connection goes on.`);
  }
}

import type { Checkpoint, RunEvent } from '../model/events.js';
import { lastLines } from './stack-folding.js';
import { STDERR_LINES_KEPT } from './stderr-capture.js';

export interface TimedLine {
  t: number;
  text: string;
}

/** The end of the server's stderr. */
export class StderrRecord {
  private finished: TimedLine[] = [];
  private unfinished: TimedLine | undefined;

  /** Also a line that has not ended yet. */
  lines(): TimedLine[] {
    return this.unfinished ? [...this.finished, this.unfinished] : this.finished;
  }

  save(count: number): Pick<Checkpoint, 'stderr' | 'stderrAt'> {
    const lines = lastLines(this.lines(), count, ({ text }) => text);
    return { stderr: lines.map(({ text }) => text), stderrAt: lines.map(({ t }) => t) };
  }

  apply(event: RunEvent): void {
    const { t } = event;
    if (event.type === 'checkpoint') {
      this.finished = event.stderr.map((text, at) => ({ t: event.stderrAt?.[at] ?? t, text }));
      this.unfinished = undefined;
    } else if (event.type === 'stderr') {
      for (const text of event.lines) this.finished.push({ t, text });
      this.finished = lastLines(this.finished, STDERR_LINES_KEPT, ({ text }) => text);
      this.unfinished = event.unfinished === undefined ? undefined : { t, text: event.unfinished };
    }
  }
}

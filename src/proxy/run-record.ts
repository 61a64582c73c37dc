import { resolve } from 'node:path';
import type { RunEvent } from '../model/events.js';
import { defaultLogFolder, runIdOf } from '../record/files/log-folder.js';
import { LogWriter } from '../record/files/log-writer.js';
import type { History } from '../record/history.js';
import { shellLine } from '../text/shell.js';
import { messageOf } from '../text/usage-error.js';
import { visible } from '../text/visible.js';
import type { ProxyRun } from './context.js';

/** The run's log, if it has one. A failed write costs one warning, and never the connection. */
export class RunRecord {
  private log: LogWriter | undefined;

  constructor(
    private readonly run: ProxyRun,
    private readonly history: History,
  ) {
    const { log, logDir = defaultLogFolder() } = run.options;
    this.attempt(() => {
      if (log !== false) this.log = new LogWriter(logDir, history);
    });
  }

  /** The command that shows this very run, however many have followed it. */
  get reportCommand(): string | undefined {
    if (!this.log) return undefined;
    const { logDir } = this.run.options;
    const { start } = this.history;
    const name = /^\w.{0,39}$/.test(start.name) ? [start.name] : [];
    const folder = logDir === undefined ? [] : ['--log-dir', resolve(logDir)];
    return shellLine(['mcp-doctor', 'report', ...name, '--run', runIdOf(start), ...folder]);
  }

  write(event: RunEvent): void {
    this.attempt(() => this.log?.write(event));
  }

  flush(): void {
    this.attempt(() => this.log?.flush());
  }

  private attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.log = undefined;
      this.run.stderr.say(`cannot write the run log (${visible(messageOf(error))}). The connection goes on.`);
    }
  }
}

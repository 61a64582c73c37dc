import { openSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Logger, pino } from 'pino';
import type { RunEvent } from '../../model/events.js';
import type { History } from '../history.js';
import { logFileName, makeLogFolder } from './log-folder.js';
import { pruneLogs } from './log-pruning.js';

const LOG_CAP_BYTES = 16_000_000;
/** Routine events stop first and faults next, so that there is always room for how the run ended. */
const ROUTINE_BYTES = 13_000_000;
const FAULT_BYTES = 13_700_000;
const SIGNAL_BYTES = 14_700_000;
/** Even if each character needs six bytes, these fit in the room that is left. */
const LAST_STDERR_LINES = 180;
const INTERIM_STDERR_LINES = 10;
const FLUSH_BYTES = 64_000;
const ROUTINE = new Set<RunEvent['type']>(['message', 'stderr', 'told-client', 'waiting']);
const TURNS = new Set<RunEvent['type']>(['hang-up', 'signal', 'exiting', 'handed-over']);
const ENDINGS = new Set<RunEvent['type']>(['exit', 'installation', 'concluded', 'end']);

/** One run's NDJSON file. Its methods throw if a write fails. */
export class LogWriter {
  private readonly path: string;
  private readonly descriptor: number;
  private readonly logger: Logger;
  private unwritten = '';
  private size = 0;
  private isCapped = false;
  private isInterimStale = false;
  /** Where the interim checkpoint starts, if the file ends with one. */
  private interimAt: number | undefined;

  constructor(
    folder: string,
    private readonly history: History,
  ) {
    makeLogFolder(folder);
    this.path = join(folder, logFileName(history.start));
    this.descriptor = openSync(this.path, 'ax', 0o600);
    this.logger = pino({ base: null, timestamp: false }, { write: (line) => this.append(line) });
    this.logger.info(history.start);
    this.flush();
    try {
      pruneLogs(folder);
    } catch {
      // An old log that cannot be removed is no reason to lose the new one.
    }
  }

  write(event: RunEvent): void {
    if (this.isCapped) this.writePastCap(event);
    else this.logger.info(event);
    if (!this.isCapped && this.size >= ROUTINE_BYTES) {
      this.isCapped = true;
      this.logger.info({ type: 'capped', t: event.t });
    }
    if (this.unwritten.length >= FLUSH_BYTES) this.flush();
  }

  flush(): void {
    const text = this.unwritten + this.interimCheckpoint();
    this.unwritten = '';
    if (text === '') return;
    if (this.interimAt !== undefined) truncateSync(this.path, this.interimAt);
    this.interimAt = text.endsWith('\n') ? undefined : this.size;
    writeFileSync(this.descriptor, text);
  }

  /** A full log's last line has no newline, and is replaced as the run goes on, so it is true even if we are killed. */
  private interimCheckpoint(): string {
    const isWanted = this.isInterimStale && !this.history.life.exit;
    this.isInterimStale = false;
    return isWanted ? JSON.stringify(this.history.checkpoint(INTERIM_STDERR_LINES)) : '';
  }

  /** A checkpoint stands in for the routine events that are left out. */
  private writePastCap(event: RunEvent): void {
    this.isInterimStale = true;
    if (TURNS.has(event.type)) {
      if (event.type === 'signal' && this.size >= SIGNAL_BYTES) return;
      this.logger.info(this.history.checkpoint(0));
      this.logger.info(event);
    } else if (ENDINGS.has(event.type)) {
      if (event.type === 'exit') this.logger.info(this.history.checkpoint(LAST_STDERR_LINES));
      this.logger.info(event);
    } else if (!ROUTINE.has(event.type) && this.size < FAULT_BYTES) {
      this.logger.info(event);
    }
  }

  private append(line: string): void {
    const size = this.size + Buffer.byteLength(line);
    if (size > LOG_CAP_BYTES) return;
    this.size = size;
    this.unwritten += line;
  }
}

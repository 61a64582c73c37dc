import { mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Logger, pino } from 'pino';
import type { RunEvent } from '../observe/events.js';
import type { History } from '../observe/history.js';
import { logFileName, pruneLogs } from './log-folder.js';

const LOG_CAP_BYTES = 16_000_000;
/** Routine events stop first and faults next, so that there is always room for how the run ended. */
const ROUTINE_BYTES = 14_000_000;
const FAULT_BYTES = 14_700_000;
const FLUSH_BYTES = 64_000;
const ROUTINE = new Set<RunEvent['type']>(['message', 'stderr', 'waiting', 'told-client']);
const ENDINGS = new Set<RunEvent['type']>(['hang-up', 'signal', 'exiting', 'exit', 'end']);

/** One run's NDJSON file. Its methods throw if the disk refuses. */
export class LogWriter {
  private readonly descriptor: number;
  private readonly logger: Logger;
  private readonly endingsWritten = new Set<string>();
  private unwritten = '';
  private size = 0;
  private isCapped = false;

  constructor(
    folder: string,
    private readonly history: History,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.descriptor = openSync(join(folder, logFileName(history.start)), 'wx', 0o600);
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
    if (ENDINGS.has(event.type)) this.writeEnding(event);
    else if (!this.isCapped || (!ROUTINE.has(event.type) && this.size < FAULT_BYTES)) this.logger.info(event);
    if (!this.isCapped && this.size >= ROUTINE_BYTES) {
      this.isCapped = true;
      this.logger.info({ type: 'capped', t: event.t });
    }
    if (this.unwritten.length >= FLUSH_BYTES) this.flush();
  }

  flush(): void {
    const text = this.unwritten;
    this.unwritten = '';
    if (text !== '') writeFileSync(this.descriptor, text);
  }

  private writeEnding(event: RunEvent): void {
    if (this.isCapped && this.endingsWritten.has(event.type)) return;
    this.endingsWritten.add(event.type);
    if (this.isCapped && event.type !== 'end' && event.type !== 'exiting') this.logger.info(this.history.checkpoint());
    this.logger.info(event);
  }

  private append(line: string): void {
    const size = this.size + Buffer.byteLength(line);
    if (size > LOG_CAP_BYTES) return;
    this.size = size;
    this.unwritten += line;
  }
}

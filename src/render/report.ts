import type { Diagnosis } from '../diagnose/types.js';
import type { RunEvent } from '../observe/events.js';

export interface DiagnosedRun {
  diagnosis: Diagnosis;
  events: RunEvent[];
  /** The entry that the server came from, for a check of config files. */
  config?: { file: string; host: string };
}

/** What every format is drawn from. */
export interface Report {
  runs: DiagnosedRun[];
  skipped?: { name: string; file: string; reason: string }[];
  /** Config files that could not be read. */
  problems?: string[];
}

import type { Trace } from '../check/facts/trace.js';
import type { EventBody } from '../model/events.js';
import type { Launch } from '../platform/child.js';
import type { ClientOutlet } from './client-outlet.js';
import type { ProxyOptions } from './options.js';
import type { StderrOutlet } from './stderr-outlet.js';

/** `stdout` is output that the client has been given already. For `unsent` output, the filter decides. */
export type ByteSource = 'client' | 'stdout' | 'unsent' | 'stderr';

/** What the relay tells the analysis. */
export type Happening =
  | { source: ByteSource; chunk: Buffer; t: number }
  | { source: 'relay'; event: EventBody; t: number }
  | { source: 'spawn'; errno: string; t: number };

/** What every part of one proxy run shares. */
export interface ProxyRun {
  launch: Launch;
  options: ProxyOptions;
  trace: Trace | undefined;
  client: ClientOutlet;
  stderr: StderrOutlet;
}

export interface Clock {
  startedAt: number;
  now(): number;
  /** Runs a step of the analysis later, once that has caught up. Its failure does not harm the connection. */
  after(ms: number, step: () => void): NodeJS.Timeout;
}

import type { Trace } from '../locate/trace.js';
import type { EventBody } from '../observe/events.js';
import type { Launch } from '../run/server.js';
import type { ProxyOptions } from './options.js';
import type { StderrOutlet } from './stderr-outlet.js';

/** What the relay tells the analysis. */
export type Happening =
  | { source: 'client' | 'stdout' | 'stderr'; chunk: Buffer; t: number }
  | { source: 'relay'; event: EventBody; t: number }
  | { source: 'spawn'; errno: string; t: number };

/** What the relay lends the analysis. */
export interface RelayContext {
  launch: Launch;
  options: ProxyOptions;
  trace: Trace | undefined;
  stderr: StderrOutlet;
  toClient(bytes: Buffer): void;
  /** The client is not keeping up, so the server's silence means nothing. */
  isBackedUp(): boolean;
}

export interface WatchContext extends RelayContext {
  startedAt: number;
  now(): number;
  /** Catches up with the relay, then runs a step whose failure must not harm the connection. */
  guard(step: () => void): void;
}

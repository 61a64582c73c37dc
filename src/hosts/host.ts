import type { Environment } from '../text/secrets.js';
import type { JsonObject } from '../wire/message.js';

/** Where the user stands. Everything about a host is worked out from this, so any platform can be tested. */
export interface Place {
  home: string;
  cwd: string;
  platform: NodeJS.Platform;
  env: Environment;
}

/** `shell` is `${X}` and `${X:-default}`, `bare` is `$X`, `editor` is `${workspaceFolder}`, `braces` is `{env:X}`. */
export type VariableSyntax = 'shell' | 'bare' | 'env' | 'editor' | 'file' | 'braces';

/** How a file is read. */
export interface Dialect {
  /** The paths of keys under which servers stand. */
  keys: string[][];
  variables: VariableSyntax[];
  /** An unset variable stays as written. Otherwise it becomes empty. */
  keepsUnset?: boolean;
}

export interface Timeouts {
  start?: number;
  call?: number;
}

export interface Host extends Dialect {
  label: string;
  /** Relative to the project, the winning file first. */
  projectFiles: string[];
  userFiles(place: Place): string[];
  /** File names that this host reads in another's dialect. */
  borrows?: { name: RegExp; dialect: Dialect };
  /** Tells its `mcpServers` files from other hosts', by file name or by content. */
  signs?: { name: RegExp; content?: RegExp };
  /** What it passes on of its own environment. */
  passes?(place: Place): Environment;
  adds?(project: string): Environment;
  /** The optional fields of an entry that it reads. */
  reads: ('cwd' | 'envFile' | 'env_vars')[];
  quirks?: ('no-cwd' | 'expands-tilde' | 'appends-path' | 'splits-command' | 'probes')[];
  /** In milliseconds. */
  timeouts(entry: JsonObject, env: Environment): Timeouts;
  /** The size of message at which it hangs up, where that is known. */
  cap?: number;
  /** Its own words for each failure, and what it does about a stray line. */
  says: { closed: string; timeout: string; spawn: string; stray: string };
  restart: string;
}

import type { Disk } from '../runtimes/runtime.js';
import type { Place } from './client.js';

/** What one record of a host's log says. The named groups of its pattern carry the details. */
export type Sign =
  /** A new attempt. `command` gives the server's command line. */
  | 'start'
  | 'command'
  | 'connected'
  | 'waiting'
  /** With `text`. A stray line may be cut, or be written as a JSON string. */
  | 'stderr'
  | 'stray'
  /** With a `message` from that side: its JSON, or a summary of it. */
  | 'client'
  | 'server'
  /** With `tool`. */
  | 'call'
  | 'called'
  /** The host gave up on the tool list, for the reason in `text`. */
  | 'bad-list'
  /** The host logged an error of no kind that we know, in `text`. With `isFinal`, no other sign is looked for in it. */
  | 'complaint'
  /** The host runs the server on a Node of its own. */
  | 'own-node'
  /** The server is a URL, so nothing that follows is about a process. */
  | 'remote'
  /**
   * The ways in which an attempt ends, with a `code`, a `command`, a `text` or the `seconds` waited if the host gives
   * one.
   */
  | 'refused'
  | 'bad-opening'
  | 'bad-version'
  | 'no-env-file'
  | 'bad-entry'
  | 'timeout'
  | 'closed'
  | 'no-program'
  | 'quit';

export interface LogRecord {
  time?: string;
  server?: string;
  text: string;
  /** A record at error level that matches none of the host's phrases is taken for the server's stderr. */
  isError?: boolean;
  /** An error in the host's own words. */
  isComplaint?: boolean;
}

/** The folders of an entry, since other projects may log a server of the same name. A user-wide entry has none. */
export interface LogOwner {
  folders: string[];
}

/** How a host logs a server. */
export interface HostLog {
  /** The files that may hold this server's attempts. */
  files?(place: Place, name: string, disk: Disk, owner?: LogOwner): string[];
  /** Finds the server's name in a file's path. */
  nameInPath?: RegExp;
  /** Rewrites a text so that each record can be read from one line alone. */
  rejoin?(text: string): string;
  /** Gives nothing for a line that is not the host's own, and so is the server's stderr. */
  read(line: string): LogRecord[] | undefined;
  phrases: [Sign, RegExp][];
  /** The log has no line for a start, so an attempt's time is that of its failure. */
  logsOnlyFailures?: boolean;
  /** The PATH in the details that follow a record of the server's command. */
  pathIn?(details: string, platform: NodeJS.Platform): string | undefined;
  /** What such a log cannot show. */
  blindSpots: string;
}

/** Begins a name of which the log has only the end. */
export const CUT_NAME = '…';

/** For lines that one pattern takes apart, with the groups `time`, `server`, `text`, and `error` or `complaint`. */
export function recordsLike(...patterns: RegExp[]): HostLog['read'] {
  return (line) => {
    for (const pattern of patterns) {
      const groups = pattern.exec(line)?.groups;
      if (!groups) continue;
      const { time, server, text = '', error, complaint } = groups;
      return [{ time, server, text, isError: error !== undefined, isComplaint: complaint !== undefined }];
    }
    return undefined;
  };
}

/**
 * The paths that fit, where each step is a name or a pattern for one. Folders that are named by time come newest first.
 */
export function findPaths(disk: Disk, root: string, ...steps: (string | RegExp)[]): string[] {
  return steps.reduce<string[]>(
    (folders, step) =>
      folders.flatMap((folder) => {
        const names = disk.list(folder).filter((name) => (typeof step === 'string' ? name === step : step.test(name)));
        return names
          .sort()
          .reverse()
          .map((name) => `${folder}/${name}`);
      }),
    [root],
  );
}

/** What the TypeScript SDK's errors say, in any host that is built on it. */
export const SDK_PHRASES: HostLog['phrases'] = [
  ['stray', /Unexpected token '.{1,2}', (?:\.\.\.)?"(?<text>.{0,60}?)"(?<cut>\.\.\.)? is not valid JSON/],
  // These errors quote nothing of the line. Unanchored, they would match a server's own trouble with JSON.
  ['stray', /^(?:Client error(?: for command|:) )?Unexpected end of JSON input(?<text>)/],
  ['stray', /^(?:Client error(?: for command|:) )?Unexpected non-whitespace character after JSON(?<cut>)/],
  ['stray', /^(?:Client error(?: for command|:) )?(?:\[$|[A-Z][^:]{1,60} in JSON at position \d)/],
  ['bad-opening', /^Connection failed.{0,100}Invalid result for initialize: (?<text>.*)/s],
  ['bad-opening', /^Connection failed.{0,100}-32070\W+(?<text>.*)/],
  ['bad-version', /Server's protocol \S+ is not supported: (?<text>.*)/],
  ['refused', /^Connection failed.{0,80}?(?<code>-32(?!00[01])\d{3})\)?: (?<text>.*)/s],
  ['no-program', /spawn (?:(?<command>\S{1,300}) )?(?<code>Unknown system error -\d+)/],
  ['no-program', /spawn (?<command>\S[^\n]{0,300}?) (?<code>ENOENT|EACCES)/],
  ['timeout', /-32001|Request timed out/],
  ['closed', /-32000: Connection closed|^Connection failed/],
];

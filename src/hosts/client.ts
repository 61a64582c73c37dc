import type { Breakage } from '../model/events.js';
import type { Environment } from '../text/secrets.js';
import type { JsonObject } from '../wire/message.js';
import type { HostLog } from './log.js';

/** What a client's error is about. `rules/client-errors.ts` explains each. */
export type ErrorKind =
  | 'too-large'
  | 'config'
  | 'env-file'
  | 'no-command'
  | 'unset-variable'
  | 'spawn'
  | 'spawn-line'
  | 'spawn-batch'
  | 'spawn-in-folder'
  | 'not-connected'
  | 'not-utf8'
  | 'trailing-text'
  | 'not-json'
  | 'not-mcp'
  | 'closed'
  | 'timeout'
  | 'version'
  | 'tool-list'
  | 'remote'
  | 'sign-in'
  | 'not-approved'
  | 'dropped-variable'
  | 'output-schema'
  | 'too-many-tokens'
  | 'endless-pages'
  | 'log-level'
  | 'extension-setting'
  | 'nested-key'
  | 'second-copy'
  | 'arguments-as-text'
  | 'answer'
  | 'vague';

/** All that we know of one SDK's client, or of one host as a client. */
export interface Client {
  id: string;
  label: string;
  /** Matches the `clientInfo.name` that it sends. Programs built on an SDK choose their own, so most are unknown. */
  name?: RegExp;
  /** The id of the SDK whose checks it makes, where that is known. */
  builtOn?: string;
  /** The size of message at which it hangs up, where that is known, and from a server of the later protocol. */
  cap?: number;
  modernCap?: number;
  /** Faults of framing that it reads through. */
  reads?: Breakage[];
  /** It opens with server/discover, and perhaps starts the server again if that kills it. */
  probes?: boolean;
  restartsAfterProbe?: boolean;
  /** Its own words for each kind of error. */
  errors: Partial<Record<ErrorKind, RegExp>>;
}

/** Where the user stands. Everything about a host is worked out from this, so any platform can be tested. */
export interface Place {
  home: string;
  cwd: string;
  platform: NodeJS.Platform;
  env: Environment;
}

/** `shell` is `${X}` and `${X:-default}`, `bare` is `$X`, `editor` is `${workspaceFolder}`, `braces` is `{env:X}`, `secrets` is `${{ secrets.X }}`. */
export type VariableSyntax = 'shell' | 'bare' | 'env' | 'editor' | 'file' | 'braces' | 'secrets';

/** How a file is read. */
export interface Dialect {
  /** The paths of keys under which servers stand. */
  keys: string[][];
  variables: VariableSyntax[];
  /** An unset variable stays as written. Otherwise it becomes empty. */
  keepsUnset?: boolean;
}

export type Quirk =
  | 'no-cwd'
  | 'expands-tilde'
  | 'appends-path'
  | 'splits-command'
  | 'needs-env-file'
  | 'empties-unset-in-env'
  /** The program and its arguments are one list. */
  | 'command-is-list'
  /** Its user-wide file has further servers and switches under `projects`. */
  | 'has-local-scope'
  /** Entries of one name in several files make one entry, key by key. */
  | 'merges-files'
  /** Its YAML has a list of servers, each with a `name`. */
  | 'lists-servers'
  /** A project's file may have its servers at the top, under no key. */
  | 'needs-no-key'
  /** Of the project files in one folder, it reads only the first that exists. */
  | 'reads-one-file'
  | 'starts-user-servers-at-home';

export type Scope = 'local' | 'project' | 'user';

/** What a host's own settings are asked about an entry. */
export interface GateQuestion {
  name: string;
  scope: Scope;
  /** Where the host starts, and the top of its Git repository if it has one. */
  folder: string;
  repository: string;
  place: Place;
  /** The content of a settings file, if it can be read. */
  read(path: string): unknown;
}

export type EntryObjection = [
  problem: string,
  fix: string,
  /** The one right value of a field, and whether the host's other servers start all the same. */
  more?: { set?: [field: string, value: unknown]; sparesOthers?: boolean },
];

/** What the user has yet to do in a host, before it starts a server. */
export interface Approval {
  problem: string;
  fix: string;
}

export interface Timeouts {
  start?: number;
  call?: number;
}

/** A client that starts servers from config files. */
export interface Host extends Client, Dialect {
  /** Relative to the project, the winning file first. */
  projectFiles: string[];
  /** Where else it looks for them, the nearest first. `in-repository-or-all` goes all the way up outside one. */
  searchesUp?: 'all' | 'in-repository' | 'in-repository-or-all';
  /** Places where people put its servers, and it never looks. */
  unreadFiles?: { project: string[]; user: string[] };
  /** Settings files that once held its servers, with the keys for that. Most have none. */
  olderFiles?: { project: string; user(place: Place): string; dialect: Dialect };
  userFiles(place: Place): string[];
  /** File names that this host reads in another's dialect. */
  borrows?: { name: RegExp; dialect: Dialect };
  /** Tells its files from those of other hosts that use the same key, by file name or by content. */
  signs?: { name: RegExp; content?: RegExp };
  /** What it passes on of its own environment, what it adds, and what it drops even from an entry. */
  passes?(place: Place): Environment;
  adds?(project: string): Environment;
  drops?: RegExp;
  /** The field that holds an entry's variables, if it is not `env`. */
  envField?: string;
  commandField?: string;
  cwdField?: string;
  /** The fields that switch an entry off. Unless this is given, both are taken to. */
  switches?: ('disabled' | 'enabled')[];
  refuses?: ('comment' | 'trailing comma' | 'byte order mark' | 'non-text variable' | 'file with a bad entry')[];
  /** The scopes in which a file that it refuses keeps it from running at all. */
  stopsFor?: Scope[];
  /** Anything else for which it skips an entry. */
  objects?(name: string, fields: JsonObject): EntryObjection | undefined;
  objectsToRemote?(fields: JsonObject): EntryObjection | undefined;
  /** Its switches and approvals. A host with no settings on this machine waits for nothing. */
  gate?(question: GateQuestion): {
    /** The setting that switches it off. */
    offBy?: string;
    isApproved?: boolean;
    waitsFor?: Approval;
  };
  log?: HostLog;
  /** The optional fields of an entry that it reads, and those of other hosts that people give it, with the fix. */
  fields: ('cwd' | 'envFile' | 'env_vars')[];
  ignores?: Record<string, string>;
  quirks?: Quirk[];
  /** In milliseconds. */
  timeouts(entry: JsonObject, env: Environment): Timeouts;
  /** Its own words for each failure, and what it does about a stray line. */
  says: { closed: string; timeout: string; spawn: string; stray: string };
  restart: string;
}

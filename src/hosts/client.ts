import type { Code } from '../model/codes.js';
import type { Breakage, Oddity, PluginAdvice } from '../model/events.js';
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
  | 'post-only'
  | 'no-such-tool'
  | 'answer'
  | 'vague';

/** All that we know of one SDK's client, or of one host as a client. */
export interface Client {
  id: string;
  label: string;
  /** Matches the client's `clientInfo.name`. Programs built on an SDK choose their own, so most are unknown. */
  name?: RegExp;
  /** The id of the SDK whose checks the client makes, where that is known. */
  builtOn?: string;
  /** The message size at which the client hangs up, if known. `modernCap` applies in the modern era. */
  cap?: number;
  modernCap?: number;
  /** The framing faults that the client tolerates. */
  reads?: Breakage[];
  /** The client opens with the probe, and may restart a server that dies on the probe. */
  probes?: boolean;
  restartsAfterProbe?: boolean;
  /** The client's own words for each kind of error. */
  errors: Partial<Record<ErrorKind, RegExp>>;
}

/** The user's folders, platform and variables. Hosts are described from these, so any platform can be tested. */
export interface Place {
  home: string;
  cwd: string;
  platform: NodeJS.Platform;
  env: Environment;
}

/**
 * `shell` is `${X}` and `${X:-default}`, `bare` is `$X`, `editor` is `${workspaceFolder}`, `braces` is `{env:X}`,
 * `secrets` is `${{ secrets.X }}`.
 */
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
  /** The host opens an `envFile` as written, so a relative path is not looked for in the project. */
  | 'opens-env-file-as-written'
  /** In an entry's variables, any reference that is left becomes empty, even one in another host's syntax. */
  | 'empties-unset-in-env'
  /** `${X:-default}` stays as written, or (the second quirk) gives the default for an empty variable too. */
  | 'has-no-defaults'
  | 'defaults-when-empty'
  /** A number or a boolean among the arguments is passed on as text. */
  | 'takes-bare-arguments'
  /** The host starts an entry whose variables are written as a list. */
  | 'starts-with-env-list'
  /** The program and its arguments are one list. */
  | 'command-is-list'
  /** The host's user-wide file has further servers and switches under `projects`. */
  | 'has-local-scope'
  /** Entries of one name in several files make one entry, key by key. */
  | 'merges-files'
  /** The host's YAML has a list of servers, each with a `name`. */
  | 'lists-servers'
  /** A project's file may have its servers at the top, under no key. */
  | 'needs-no-key'
  /** Of the project files in one folder, the host reads only the first that exists. */
  | 'reads-one-file'
  | 'starts-user-servers-at-home'
  | 'expands-tilde-in-cwd'
  | 'skips-empty-url'
  /** The host's user-wide files belong to separate profiles or programs, so none hides another's entry. */
  | 'separate-user-files'
  /** The host leaves a server's stderr in its pipe while connecting. */
  | 'never-reads-stderr'
  /** The host runs a second copy of each server beside the first. */
  | 'starts-two-copies'
  /** On a Mac, servers inherit none of the host's privacy permissions. */
  | 'lacks-mac-grants';

export type Scope = 'local' | 'project' | 'user';

/** A host's settings, as they apply in one folder. */
export interface HostSettings {
  /** Where the host starts, and the top of its Git repository if it has one. */
  folder: string;
  repository: string;
  /** For a linked worktree, the main checkout. Otherwise the repository. */
  checkout: string;
  place: Place;
  /** The content of a settings file or of an env file, if it can be read, and the names in a folder. */
  read(path: string): unknown;
  readEnv(path: string): Environment | undefined;
  list(folder: string): string[];
}

/** What a host's own settings are asked about an entry. */
export interface GateQuestion extends HostSettings {
  name: string;
  scope: Scope;
  fields: JsonObject;
}

/** A plugin or an extension that brings servers of its own. */
export interface Plugin {
  /** As in "the plugin shop@acme". */
  label: string;
  /** The files that list the plugin's servers. */
  files: string[];
  root: string;
  /** What `${NAME}` stands for in those files, and which of the names the servers also get as variables. */
  values: Environment;
  exported?: string[];
  /** What the host puts before a server's name. */
  prefix?: string;
  /** The setting that switches the plugin off. */
  offBy?: string;
  /** What the plugin's user can do. A plugin under development has no advice, and its files may be edited. */
  advice?: PluginAdvice;
}

/** How a host spells an entry with a URL. */
export interface RemoteSpelling {
  /** The values of "type". A transport with none needs no "type". */
  types?: { http?: string; sse?: string };
  /** The field for a Streamable HTTP address, where that differs from the one for SSE. */
  httpField?: string;
  /** The host tries the older SSE transport where Streamable HTTP is refused. */
  fallsBack?: boolean;
  hasNoSse?: boolean;
  /** The field that holds an entry's headers, if it is not `headers`. */
  headersField?: string;
  /** The only field in which the host reads an address, where that is known. */
  urlField?: string;
  /** The field that names a program which gives the headers. */
  headersHelper?: string;
  /** The host trusts the system's certificates besides its runtime's. */
  trustsSystem?: boolean;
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
  /** The parent folders that the host also searches. Outside a repository, `in-repository-or-all` searches all. */
  searchesUp?: 'all' | 'in-repository' | 'in-repository-or-all';
  /** Files where people put servers by mistake, and which the host never reads. */
  unreadFiles?: { project: string[]; user: string[] };
  /** The settings files in which earlier versions of the host kept servers, and how to read them. */
  olderFiles?: { project: string; user(place: Place): string; dialect: Dialect };
  userFiles(place: Place): string[];
  /** File names that this host reads in another's dialect. */
  borrows?: { name: RegExp; dialect: Dialect };
  /** Tells this host's files from those of other hosts that use the same key, by file name or by content. */
  signs?: { name: RegExp; content?: RegExp };
  /** What the host passes on of its own environment, what it adds, and what it drops even from an entry. */
  passes?(place: Place): Environment;
  adds?(project: string): Environment;
  drops?: RegExp;
  /** The field that holds an entry's variables, if it is not `env`. */
  envField?: string;
  commandField?: string;
  cwdField?: string;
  /** The fields that switch an entry off. By default, both do. */
  switches?: ('disabled' | 'enabled')[];
  refuses?: ('comment' | 'trailing comma' | 'byte order mark' | 'non-text variable' | 'file with a bad entry')[];
  /** The scopes in which a refused file keeps the host from running at all. */
  stopsFor?: Scope[];
  /** Any other reason for which the host skips an entry. */
  objects?(name: string, fields: JsonObject): EntryObjection | undefined;
  objectsToRemote?(fields: JsonObject): EntryObjection | undefined;
  /** Reads the host's switches and approvals. A host with no settings on this machine needs no approval. */
  gate?(question: GateQuestion): {
    /** The setting that switches the entry off. */
    offBy?: string;
    isApproved?: boolean;
    waitsFor?: Approval;
  };
  /** The variables that the host loads itself. `own` also expand in entries, and `servers` only reach servers. */
  loads?(settings: HostSettings): { own?: Environment; servers?: Environment };
  /** The host's installed plugins, and the plugin that a file which the user named belongs to. */
  plugins?(settings: HostSettings): Plugin[];
  pluginAt?(file: string, settings: HostSettings): Plugin | undefined;
  /** An administrator's files of servers. While such a file exists, no other entry loads. */
  managedFiles?(place: Place): string[];
  /** The file that, if it exists, the host reads in place of the given user-wide file. */
  readsInstead?(path: string, place: Place): string | undefined;
  /** Another program of the same maker that starts the servers of this file in its own way. */
  variantFor?(path: string): Host | undefined;
  remote?: RemoteSpelling;
  /**
   * Whether the host was measured to accept or to refuse an odd reply, or to survive a server that dies on the probe.
   */
  measured?: Partial<Record<Oddity | Code, 'works' | 'fails'>>;
  log?: HostLog;
  /** The optional entry fields that the host reads. `ignores` has those that it does not, each with the fix. */
  fields: ('cwd' | 'envFile' | 'env_vars')[];
  ignores?: Record<string, string>;
  quirks?: Quirk[];
  /** In milliseconds. */
  timeouts(entry: JsonObject, env: Environment): Timeouts;
  /** The host's own words for each failure, and what it does about a stray line. */
  says: { closed: string; timeout: string; spawn: string; stray: string };
  restart: string;
}

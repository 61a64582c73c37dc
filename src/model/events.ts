import type { DamageKind } from '../wire/damage.js';
import type { Id, MessageKind } from '../wire/message.js';
import type { HttpFault, HttpTransport, Retrial } from './http.js';

/** Events are stored in run logs. Add to them freely; any other change needs a new format and a migration. */
export const LOG_FORMAT = 1;

export type Side = 'client' | 'server';

export interface RunStart {
  type: 'start';
  format: number;
  name: string;
  command: string[];
  cwd: string;
  /** `text` is a run that was read from a host's log or a pasted text. */
  client: 'proxy' | 'check' | 'text';
  /** For a check's further start that opens with initialize: the main start was in the modern era. */
  isSecondEra?: boolean;
  /** The host that a check imitates. */
  host?: string;
  /** For a paste: nothing shows that its lines are a server's, and not a host's. */
  isSpeakerUnknown?: boolean;
  plugin?: PluginAdvice;
  /** For a remote server, whose `command` is its address. */
  remote?: HttpTransport;
  /** The one fix for any fault of this run, where whoever started it knows better than the rules. */
  givenFix?: string;
  /** For a proxy's run: the PATH that the host gave the server. */
  path?: string;
  /** The name is that of a config entry. */
  isFromEntry?: boolean;
  /** The entry has --repair, but a check starts the server without the proxy. */
  isEntryRepaired?: boolean;
  /** The names of the variables that had a value. */
  variables?: string[];
  /** Milliseconds since 1970. Every `t` counts from here. */
  startedAt: number;
  pid: number;
  versions: { mcpDoctor: string; node: string; platform: string };
  repair: boolean;
  tellClient: boolean;
}

/** What the user of a plugin can do, since its host replaces its files. */
export interface PluginAdvice {
  label: string;
  update: string;
  /** Completes "Set NAME ...". */
  setVariable: string;
}

/** The unusual replies on which hosts are known to differ. */
export type Oddity = 'null description' | 'null nextCursor' | 'empty inputSchema' | 'no inputSchema' | 'no serverInfo';

export interface MessageRef {
  kind: MessageKind;
  id?: Id;
  /** For a reply, the method of the request that it answers. */
  method?: string;
}

export interface Peer {
  name: string;
  version?: string;
}

export interface MessageSeen extends MessageRef {
  type: 'message';
  from: Side;
  size: number;
  /** The tool that a `tools/call` names, and whether the call had no arguments. */
  tool?: string;
  isBare?: boolean;
  /** The request that a cancellation or a progress report is about. */
  about?: Id;
  /** A cancellation whose reason says that the sender ran out of patience. */
  timedOut?: boolean;
  error?: { code: number; message: string };
  /** The start of a tool's result that is marked as an error. */
  toolError?: string;
  peer?: Peer;
  protocol?: string;
  payload?: string;
}

/** A quote from a line, with the part at fault set apart. */
export interface Excerpt {
  before: string;
  marked: string;
  after: string;
}

export interface StraySeen {
  type: 'stray';
  line: number;
  text: string;
  size: number;
  notUtf8?: boolean;
}

export type Breakage =
  | 'merged-line'
  | 'glued-messages'
  | 'multi-line-json'
  | 'missing-newline'
  | 'content-length-framing'
  | 'sse-framing'
  | 'byte-order-mark'
  | 'batch-reply'
  | DamageKind;

/** Output that holds messages which a client cannot read. */
export interface BrokenSeen {
  type: 'broken';
  line: number;
  breakage: Breakage;
  lost: MessageRef[];
  excerpt: Excerpt;
  /** Where a merge's foreign text stands. */
  foreign?: 'before' | 'after' | 'within';
  foreignSize?: number;
  /** The messages are whole, so `--repair` can deliver them. */
  recoverable: boolean;
}

export type Violation =
  | 'malformed-message'
  | 'malformed-result'
  | 'unknown-id'
  | 'changed-id'
  | 'repeated-id'
  | 'reply-to-notification'
  | 'unsupported-version'
  | 'request-refused'
  | 'endless-pages'
  | 'not-utf8'
  | 'refused-by-some'
  | ToolLimitCode;

export type ToolLimitCode =
  | 'tool-name-characters'
  | 'tool-name-length'
  | 'tool-name-repeated'
  | 'parameter-name'
  | 'top-level-choice'
  | 'array-without-items'
  | 'invalid-input-schema'
  | 'too-many-tools'
  | 'bad-mirrored-header'
  | 'tools-not-declared';

export interface ViolationSeen {
  type: 'violation';
  violation: Violation;
  line?: number;
  problem: string;
  evidence: string;
  request?: { id: Id; method: string };
  tool?: string;
  /** No real client gets past the violation, or none of those in `fails`. */
  fatal: boolean;
  /** The ids of the clients that are known to fail on it, where they differ. */
  fails?: string[];
  oddity?: Oddity;
}

export type SpawnProblem =
  | { kind: 'command-not-found'; path: string; nearby?: string }
  | {
      kind: 'program-missing';
      resolved: string /** The same program in the version that is installed now. */;
      successor?: string;
    }
  | { kind: 'command-has-arguments' }
  | { kind: 'not-executable'; file: string; isFolder: boolean }
  | { kind: 'bad-shebang' | 'crlf-shebang'; file: string; shebang: string }
  | { kind: 'missing-cwd' }
  /** Only `status` reports a missing script. In a real start, the interpreter reports it. */
  | { kind: 'missing-script'; script: string }
  | { kind: 'spawn-error' };

export interface Frame {
  file: string;
  line: number;
  column?: number;
  /** The function, where the file alone does not say whose code it is. */
  name?: string;
}

/** What a preload hook saw: a write to stdout, a child that shares stdio, an exception, or a native crash. */
export interface Origin {
  via: string;
  text?: string;
  /** The type of an exception. */
  errorType?: string;
  /** The innermost line outside any package. */
  file?: string;
  line?: number;
  column?: number;
  /** The package whose code the hook saw, and the line in that package. */
  package?: string;
  inner?: Frame;
  /** The line outside any package that called `line`. */
  caller?: Frame;
  /** Where the logger was pointed at stdout. */
  setUp?: Frame;
  sharesStdout?: boolean;
  sharesStdin?: boolean;
  runtime?: string;
  pid?: number;
  /** That process had loaded an MCP SDK, so it is no mere launcher. */
  hasSdk?: boolean;
}

/** Something that the server tried. It holds a name or an address, and never a value. */
export interface Attempt {
  /**
   * `hook` says that a process is watched, `child` that it started another, and `all-variables` that it read them all.
   */
  kind:
    | 'variable'
    | 'all-variables'
    | 'file'
    | 'connection'
    | 'listen'
    | 'lock'
    | 'hook'
    | 'child'
    | 'killed-child'
    | 'read'
    | 'exit'
    | 'http';
  /** A variable that was unset, a path, `host:port` or an exit status. */
  subject: string;
  /** The name of the error, or for a connection also `pending` or `ok`. */
  outcome?: string;
  /** For an HTTP request: the names of the variables and options whose values it held. */
  carried?: string[];
  /** For a request that failed: how many milliseconds earlier one last got through. */
  sinceSuccess?: number;
  /** The server meant to write the file, and its folder is missing. */
  isWrite?: boolean;
  /** The line that read a variable, or that asked to exit. */
  file?: string;
  line?: number;
  runtime?: string;
  pid?: number;
  /** The check tried this address of the entry itself, as no hook could watch the server. */
  isOurs?: boolean;
}

/** A variable of an entry, or the argument at an index of its command, with the option that it belongs to. */
export type Field =
  | { name: string /** The key that holds it, for a part of a remote entry. */; under?: string }
  | { at: number; option?: string };

/** A value that the entry gives the server, with any secret masked. */
export interface Setting {
  field: Field;
  value: string;
  isPlaceholder?: boolean;
  /** The value is a real key, with a placeholder's < and > still around it. */
  isInBrackets?: boolean;
  /** The value is a path at which there is nothing. */
  isMissingPath?: boolean;
  /** The one place in the user's usual folders that has the same name as that path. */
  movedTo?: string;
}

/** What a server that does not answer was doing. */
export interface Stacks {
  /** The likeliest first. */
  stacks: Frame[][];
  runtime?: string;
  /** What an idle event loop has open. */
  waitingOn?: string[];
  isStdinPaused?: boolean;
  /** The server is waiting on a child process, or a connection. */
  hasChild?: boolean;
  hasConnection?: boolean;
}

/** What the disk said about a server that failed. */
export interface Installation {
  /** The file that the command runs, with links followed. */
  script?: string;
  /** The server's code is in a package, a launcher's cache, a bundle, or a binary with no source beside it. */
  isForeign?: boolean;
  package?: string;
  /** The runtime's version is outside what the package declares. */
  tooOld?: { runtime: string; needs: string; has: string; by?: string };
  /** The process that holds the port or the lock that the server wanted. */
  holder?: { pid: number; command: string; what: string };
  lacksShebang?: boolean;
  /** The script is a shell's, and has Windows line ends. */
  isCrlfScript?: boolean;
  /** A dependency whose installed version no longer fits the code that uses it. */
  moved?: { name: string; installed: string; pin: string; neededBy?: string };
  /** The package that lacks a name or a keyword which the server uses, where no version to pin is known. */
  lacking?: { name: string; installed: string };
  /** The words that install a package where the server finds it. */
  installer?: string[];
  /** The interpreter of a virtual environment beside the script, which the command does not use. */
  ownInterpreter?: string;
  /** What a settings class puts before its fields' names. */
  variablePrefix?: string;
  /** Words of the command that name no file as they stand, with what was likely meant. */
  badPaths?: {
    at: number;
    why?: 'tilde' | 'quotes' | 'variable' | 'relative';
    meant?: string;
    /** A file beside it whose name is nearly the same. */
    similar?: string;
  }[];
  /** The variables that the error points to and whose paths name no file, with what was likely meant. */
  badVariables?: { name: string; why: 'tilde' | 'quotes' | 'variable'; meant: string }[];
  /** The project's folder that holds the module which an import did not find. */
  moduleRoot?: string;
  /** Where the program is that the script, or its first line, did not find on the PATH. */
  interpreter?: string;
  /** What the package's own documents say of the variables in question. */
  described?: { name: string; text: string; file: string; isRequired?: boolean }[];
  /** The commands that install the project's declared dependencies into its own environment, and that build it. */
  project?: { folder: string } & ProjectCommands;
}

export interface ProjectCommands {
  build?: string[];
  install?: string[];
  /** The installed packages that the install would remove, since nothing declares them. */
  removes?: string[];
}

export type Experiment =
  | 'unchanged'
  | 'no-probe'
  | 'unbuffered'
  | 'content-length'

  /** Whether a server that left the probe unanswered answers a first `initialize`, the id 0, and a later probe. */
  | 'initialize-first'
  | 'id-zero'
  | 'later-probe';

export type Remark =
  | 'stderr-unread'
  | 'client-not-json'
  | 'not-inspected'
  | 'ignores-eof'
  | 'slow-exit'
  | 'left-running'
  | 'stderr-blocks'
  | 'out-of-time'
  | 'stdout-closed'
  | 'list-refused'
  | 'log-damaged';

export interface TrackedRequest {
  id: Id;
  method: string;
  tool?: string;
  isBare?: boolean;
  at: number;
  progressAt?: number;
  outcome?: 'answered' | 'cancelled' | 'lost';
  answeredAt?: number;
  timedOutAt?: number;
  /** The request reused the id of another that had no reply yet, so two replies may come. */
  sharesId?: boolean;
}

export interface ExitStatus {
  code: number | null;
  signal: string | null;
}

/** A tool that needs no arguments, and so can try the server's key. */
export interface TrialTool {
  name: string;
  onlyReads: boolean;
}

export interface ToolOutcome {
  /** A tool's name, a resource's address or a prompt's name. */
  tool: string;
  method?: string;
  isError: boolean;
  text: string;
  ms?: number;
  /** The arguments were generated from the tool's schema, so an error may only be a refusal of them. */
  isMadeUp?: boolean;
  hasArguments?: boolean;
  /** The result quotes one of the call's arguments, so an error is likely about that. */
  quotesArgument?: boolean;
  /** The hosts that the call's arguments may name. A failure to reach one is no fault of the set-up. */
  argumentHosts?: string[];
  /** The whole result of a call that the user asked for, with secrets masked. */
  result?: unknown;
  /** What the server wrote to stderr, and logged, during a call that the user asked for. */
  said?: string[];
  /** The call failed for lack of elicitation or sampling, which a check does not offer. */
  needsClient?: boolean;
  /** No reply that a client could read came. */
  isLost?: boolean;
}

export type MistakeCode =
  | 'invalid-entry'
  | 'wrong-key'
  | 'wrong-file'
  | 'refused-syntax'
  | 'misspelt-field'
  | 'duplicate-name'
  | 'not-approved'
  | 'unset-variable'
  | 'missing-env-file'
  | 'stale-wrapper'
  | 'helper-failed'
  | 'unreadable-setting';

/** Something wrong in the config entry that a checked server came from. */
export interface EntryMistake {
  code: MistakeCode;
  problem: string;
  fix?: string;
  file: string;
  line: number;
  /** The edits to its file, where there is one right answer. */
  edits?: { start: number; end: number; text: string }[];
  /** The host cannot start the server at all. */
  fatal: boolean;
}

/**
 * What a server that fails under a host's environment needs from the terminal's. Never a value, but for a PATH entry.
 */
export interface EnvironmentGap {
  host: string;
  variables: string[];
  pathEntry?: string;
  /** The server looked for these variables, but no start was tried with them, since they may be secrets. */
  isUntried?: boolean;
}

/** How the server last failed in its host, for a check to set beside its own result. */
export interface HostFailure {
  host: string;
  headline: string;
  evidence: string;
  fix: string;
  failedAt: string;
  /** What differs between the host's start and the check's, a clause for each. */
  differences: string[];
}

/** What a host's log or a paste shows of how a start went. */
export interface LogOutcome {
  hasConnected: boolean;
  /** The host itself ended the server, or says that the connection closed. */
  hasQuit: boolean;
  hasClosed: boolean;
  /** An error that no other event stands for. */
  complaint?: string;
  /** A later start follows, of which the text shows nothing more. */
  isFollowed?: boolean;
  /** The host ran the server on a Node of its own. */
  isOwnNode?: boolean;
}

export interface Checkpoint {
  type: 'checkpoint';
  open: TrackedRequest[];
  stderr: string[];
  messages: number;
  /** The fields below are missing from older logs. */
  stderrAt?: number[];
  timedOut?: TrackedRequest[];
  lastRequest?: TrackedRequest;
  lastReplyAt?: number;
  isConnected?: boolean;
}

export type EventBody =
  | RunStart
  | MessageSeen
  | StraySeen
  | BrokenSeen
  | ViolationSeen
  /** A broken line turned out to be a log line that quotes a message, or a message whose newline came late. */
  | { type: 'retraction'; line: number; was: 'quote' | 'whole'; text: string }
  /** Stdout has stopped in the middle of a line. Any later output replaces this event. */
  | { type: 'unfinished'; seen: StraySeen | BrokenSeen }
  | { type: 'strays-omitted'; count: number }
  | { type: 'stderr'; lines: string[]; unfinished?: string; skippedBytes?: number }
  | ({ type: 'origin' } & Origin)
  | { type: 'spawn-error'; errno: string; problem: SpawnProblem /** A host's own words for it. */; quote?: string }
  | { type: 'hang-up'; how: 'eof' | 'gone' | 'timeout' | 'interrupt' }
  | { type: 'signal'; signal: string }
  /** The process has ended. `exit` follows once its last output has been read. */
  | { type: 'exiting' }
  /** The process ended with 0 and left its pipes to a child, so the connection goes on. */
  | { type: 'handed-over' }
  | ({ type: 'exit'; stdoutHeld: boolean } & ExitStatus)
  | { type: 'remark'; remark: Remark; detail?: string }
  /** The proxy answered this request itself. */
  | { type: 'told-client'; id: Id }
  /** Shows how long a request had waited, should the log end abruptly. */
  | { type: 'waiting' }
  | { type: 'experiment'; experiment: Experiment; answered: boolean }
  | ({ type: 'attempt' } & Attempt)
  | { type: 'settings'; settings: Setting[]; isOffline?: boolean }
  | ({ type: 'tool-outcome' } & ToolOutcome)
  | { type: 'listed'; what: string; count: number; names?: string[]; trials?: TrialTool[]; definitions?: unknown[] }
  | ({ type: 'log-outcome' } & LogOutcome)
  | ({ type: 'http-fault' } & HttpFault)
  /** An address of the same origin, or of a server's own port, at which MCP was answered. */
  | { type: 'endpoint'; url: string; path: string; transport: HttpTransport }
  | ({ type: 'retrial' } & Retrial)
  /** The first step of an OAuth sign-in that is broken, or that only some clients refuse. */
  | { type: 'discovery'; problem?: string; refusedBy?: string[]; needsClientId?: boolean }
  | ({ type: 'stacks' } & Stacks)
  | ({ type: 'installation' } & Installation)
  | ({ type: 'entry-mistake' } & EntryMistake)
  | ({ type: 'environment-gap' } & EnvironmentGap)
  | ({ type: 'host-failure' } & HostFailure)
  /** From here on a full log omits routine events. A checkpoint stands in for those omitted before it. */
  | { type: 'capped' }
  | Checkpoint
  /** Spares pruning the reading of a whole log. */
  | { type: 'concluded'; verdict: string }
  | { type: 'end' };

export type Timed<Body> = Body & { t: number };
export type RunEvent = Timed<EventBody>;
export type EventOf<Type extends EventBody['type']> = Extract<RunEvent, { type: Type }>;

import type { Id } from '../wire/message.js';
import type { Code } from './codes.js';
import type { Excerpt, ExitStatus, Field, Frame, Origin, Peer, RunStart, ToolOutcome, TrialTool } from './events.js';
import type { Basis } from './evidence.js';
import type { AddressChange } from './http.js';

export const VERDICT_MEANINGS = {
  healthy: 'Nothing is wrong on the wire. There may be warnings.',
  'stray-output': 'Something other than a message is on stdout, and no message was lost.',
  'line-merge': 'Other text shares a line with a message, and that message was lost.',
  'bad-framing': "The server's own messages are wrongly delimited or encoded.",
  'protocol-error': 'Well-framed JSON breaks JSON-RPC or MCP.',
  'message-too-large': 'A message is past the size at which clients hang up.',
  'server-exited': 'The process ended while it was needed.',
  'no-response': 'The process is alive, and a request went unanswered.',
  'spawn-failed': 'The command could not be started.',
  'tool-failed':
    'The server opens, and a call failed on its set-up: a refused key, a service that is down, a missing program or a lost session.',
  unreachable: 'No connection to a remote server: refused, no such name, TLS, or no answer.',
  'http-error': 'The address answers, and not as an MCP server that accepts this entry.',
  'needs-sign-in': 'The server asks for OAuth, and its discovery documents are in order. The host does the sign-in.',
  inconclusive: 'A log shows neither a working server nor a fault.',
};

export type Verdict = keyof typeof VERDICT_MEANINGS;
export type Role = 'cause' | 'warning' | 'bystander';

/** How a fault shows in a TypeScript SDK 1.x client. */
export type Effect = 'closed' | 'timeout' | 'skipped-line' | 'rejected' | 'not-started' | 'none';

/** What a run shows of where something happened. `locate` makes a line of it. */
export interface Site {
  /** Stacks, each with its innermost frame first. Of several, any one may be the culprit. */
  stacks?: Frame[][];
  /** The id of the runtime that gave the stacks. */
  runtime?: string;
  /** The stacks are of a hang, so a stack that is reading stdin is passed over. */
  isHang?: boolean;
  /** The tool that hangs. A function of its name marks its stack. */
  tool?: string;
  /** The stacks show only that this code was involved. */
  isGuess?: boolean;
  /** The write that a hook saw. */
  writer?: Origin;
  /** Text to look for in the source, where nothing gives an exact line. */
  clue?: string;
  /** The clue is an error's message, which the code in the stacks wrote. The same words elsewhere are chance. */
  isThrown?: boolean;
  /** The tool whose definition is at fault. */
  definesTool?: string;
  /** What kind of code to look for. */
  seeks?: 'stray' | 'transport';
  /** A line of a config file or a script, known for certain. */
  line?: Frame;
}

export interface Location {
  file: string;
  line: number;
  certainty: 'exact' | 'likely';
  /** The dependency at fault, which this line calls or lies in. */
  package?: string;
  /** The text of that line. */
  source?: string;
}

/** What an edit to a use of stdout is to achieve. */
export type Goal = 'to-stderr' | 'own-stdin' | 'flush' | 'newline' | 'compact';

/** Offsets count UTF-16 units. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** One thing that `fix` can do. */
export type Change =
  | { kind: 'source'; file: string; edits: TextEdit[] }
  | { kind: 'line-ends' | 'executable'; file: string }
  /** Replaces `remove` words of the server's command, from this index. The program is word 0. */
  | {
      kind: 'words';
      at: number;
      remove: number;
      insert: string[];
      /** The change splits one word. `insert` only shows that, and the word as it is written is what gets split. */
      isSplit?: boolean;
    }
  | { kind: 'variable'; name: string; value: string }
  | { kind: 'path-entry'; folder: string }
  | { kind: 'entry-text'; edits: TextEdit[] }
  /** `at` is the word of a bridge's command that holds the address. */
  | ({ kind: 'endpoint'; at?: number } & AddressChange)
  | { kind: 'repair' }
  /** Replaces a part of a field as it is written. The rules see secrets masked, so they cannot give the whole text. */
  | { kind: 'in-field'; field: Field; replacements: [from: string, to: string][] }
  /** Only the user knows the value, so `fix` asks for it. */
  | { kind: 'value'; field: Field /** A guess, which takes a question of its own. */; suggestion?: string }
  | SetUpStep;

/** Something that cannot be undone, and so always takes a question of its own. */
export type SetUpStep =
  | {
      kind: 'run';
      command: string[];
      folder: string /** The installed packages that it would remove. */;
      removes?: string[];
    }
  | { kind: 'make-folder' | 'remove-folder'; folder: string };

export interface Fix {
  text: string;
  /** A fix with no changes is only advice. */
  changes: Change[];
  /** A reader who did not write the server can follow this fix, though the rule's usual fix needs the author. */
  isForUser?: boolean;
  /** Why the edit that would cure the fault is not safe to make. */
  obstacle?: string;
  /** A second run has shown that the fix works. */
  proven?: boolean;
}

/** Evidence laid out for a reader: where it was seen, and what to notice. */
export interface Exhibit extends Excerpt {
  label: string;
  note?: string;
}

export interface AffectedClient {
  name: string;
  effect: 'fails' | 'tolerates';
}

/** A finding in words, which is the last form that it takes. */
export interface Finding {
  /** --strict ignores the finding: the user has waived it, or nothing shows that the fault can happen. */
  isWaived?: boolean;
  code: Code;
  role: Role;
  basis: Basis;
  /** By itself the finding would fail a check, whatever its role beside the cause. */
  isFault: boolean;
  message: string;
  evidence: string;
  fix: Fix;
  location?: Location;
  request?: { id: Id; method: string };
  tool?: string;
  /** The code was inferred from the evidence, not observed. */
  likely?: boolean;
  count?: number;
  repaired?: boolean;
  exhibit?: Exhibit;
  clients?: AffectedClient[];
}

export interface ClientError {
  code: number | string;
  message: string;
}

export interface Diagnosis {
  readonly name: string;
  readonly command: string[];
  readonly cwd: string;
  readonly verdict: Verdict;
  readonly headline: string;
  readonly summary: string;
  readonly fix: string | undefined;
  readonly effect: Effect;
  readonly clientError: ClientError | undefined;
  /** The client's error in words, with what it hides. */
  readonly clientSees: string | undefined;
  /** `--repair` would keep this server usable, and is not on yet. */
  readonly repairWouldHelp: boolean;
  readonly isRepairing: boolean;
  /** The run passed, but other evidence suggests that the server does not work. */
  readonly isDoubtful: boolean;
  /** When the cause came: the time, the milliseconds since the start, and the calls that were answered before it. */
  readonly failure: { at: number; after: number; calls: number; lastCalls: string[]; isInHost: boolean } | undefined;
  /** The entry has --repair, which mends every fault that the check found. */
  readonly isMendedByEntry: boolean;
  readonly findings: Finding[];
  readonly exit: ExitStatus | undefined;
  readonly stderrTail: string[];
  readonly server: Peer | undefined;
  readonly protocol: string | undefined;
  /** What a check found listed, such as `4 tools, 1 prompt`. */
  readonly offers: string | undefined;
  /** The names of the tools that a check found listed. */
  readonly tools: string[] | undefined;
  /** The tools as the server listed them, with secrets masked. */
  readonly toolDefinitions?: unknown[];
  /** How many further findings there were, past the most that a report holds. */
  findingsNotShown?: number;
  trialTools: TrialTool[];
  /** The versions of MCP that a check opened in. */
  readonly eras: string[];
  /** The source file that the command runs. */
  readonly script: string | undefined;
  readonly versions: RunStart['versions'];
  /** --exercise used up its time. */
  readonly isOutOfTime: boolean;
  readonly outcomes: ToolOutcome[];
}

/** Whether `fix` can make this change with no help from a person, and take it back. */
export function isAutomatic(change: Change): change is Exclude<Change, SetUpStep | { kind: 'value' }> {
  return !['value', 'run', 'make-folder', 'remove-folder'].includes(change.kind);
}

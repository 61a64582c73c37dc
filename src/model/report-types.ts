// The library's public types. They describe the JSON report too, and depend on nothing.

export type Verdict =
  | 'healthy'
  | 'stray-output'
  | 'line-merge'
  | 'bad-framing'
  | 'protocol-error'
  | 'message-too-large'
  | 'server-exited'
  | 'no-response'
  | 'spawn-failed'
  | 'tool-failed'
  | 'unreachable'
  | 'http-error'
  | 'needs-sign-in'
  | 'inconclusive';

export interface CheckOptions {
  /** Tools to call, in this order. */
  calls?: { name: string; arguments?: Record<string, unknown> }[];
  /** Also calls read-only tools, reads resources and gets prompts. */
  exercise?: boolean;
  /** Also warns of writes to stdout in the source that the run did not reach. */
  scan?: boolean;
  /** Added to this process's environment. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** The wait for each reply, in milliseconds. */
  timeout?: number;
  signal?: AbortSignal;
}

export interface ReportedFinding {
  code: string;
  role: 'cause' | 'warning' | 'bystander';
  /** What the finding rests on: a second run with one thing changed, something observed, or only words. */
  basis: 'experiment' | 'fact' | 'phrase';
  message: string;
  evidence: string;
  fix: string;
  /** Whether `mcp-doctor fix` can try the fix, and whether a second run has shown that it works. */
  fixDetail: { applicability: 'automatic' | 'manual'; proven: boolean };
  clients: { name: string; effect: 'fails' | 'tolerates' }[];
  tool: string | null;
  location: { file: string; line: number; certainty: 'exact' | 'likely'; package?: string; source?: string } | null;
  request: { id: string | number; method: string } | null;
  likely: boolean;
  count: number;
  repaired: boolean;
  /** The finding does not count under --strict. */
  waived: boolean;
}

export interface ServerReport {
  name: string;
  command: string[];
  cwd: string;
  verdict: Verdict;
  summary: string;
  fix: string | null;
  clientError: { code: number | string; message: string } | null;
  clientSees: string | null;
  repairWouldHelp: boolean;
  findings: ReportedFinding[];
  exit: { code: number | null; signal: string | null } | null;
  stderrTail: string[];
  serverInfo: { name: string; version?: string } | null;
  protocolVersion: string | null;
  /** The last call that was asked for. */
  call: { tool: string; isError: boolean; text: string } | null;
  /** Every request that a check made after listing. */
  calls: {
    name: string;
    method: string;
    isError: boolean;
    text: string;
    result: unknown;
    ms: number;
    said: string[];
  }[];
  /** Null unless a check got as far as listing the tools. */
  exercised: { tools: string[]; toolsNotCalled: string[] } | null;
  /** The tools as the server listed them to a check, with their descriptions and schemas. */
  tools: unknown[] | null;
  /** How many further findings there were, past the most that a report holds. */
  findingsNotShown: number;
}

export interface Explanation {
  headline: string;
  meaning: string;
  fix: string | null;
  /** For a text that shows a server's own error. */
  finding: ReportedFinding | null;
}

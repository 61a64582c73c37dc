import type { Oddity, Violation } from '../model/events.js';

/** Something in a well-framed message that a real client, a host or a model's API refuses. */
export interface Objection {
  violation: Violation;
  problem: string;
  /** The ids of the clients, hosts and APIs that are known to fail on the message. */
  fails: string[];
  /** MCP allows the message, or does not clearly forbid it. */
  isLegal?: boolean;
  oddity?: Oddity;
  /** The listed tool whose schema is at fault. */
  tool?: string;
}

// The four SDK clients that these facts were measured on. test/conformance/differential.test.ts keeps them true.
export const TS1 = 'typescript-sdk';
export const TS2 = 'typescript-sdk-2';
export const PY1 = 'python-sdk';
export const PY2 = 'python-sdk-2';
export const TYPESCRIPT = [TS1, TS2];
export const PYTHON = [PY1, PY2];
export const EVERY_SDK = [...TYPESCRIPT, ...PYTHON];

export function illegal(problem: string, fails: string[]): Objection {
  return { violation: 'malformed-result', problem, fails };
}

export function refused(problem: string, fails: string[]): Objection {
  return { violation: 'refused-by-some', problem, fails, isLegal: true };
}

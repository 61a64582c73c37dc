/** A wrong call or unreadable input. It ends the program with status 2, one message and no stack trace. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The operands of a call are a server's command, which belongs after `--`. */
export class ForgottenDashes extends UsageError {}

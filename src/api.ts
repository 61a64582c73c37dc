import { checkServer } from './check/check-server.js';
import { callStep } from './check/steps.js';
import { currentPlace } from './hosts/config/discover.js';
import { targetOfCommand } from './hosts/config/target.js';
import { explanationOf } from './logs/explanation.js';
import { diagnoseRecord } from './logs/files/host-run.js';
import type { CheckOptions, Explanation, ServerReport } from './model/report-types.js';
import { useUsersShell } from './platform/index.js';
import { RecordedRun } from './record/files/log-reader.js';
import { findingJson, serverJson } from './render/json.js';
import { createMask } from './text/secrets.js';
import { UsageError } from './text/usage-error.js';

export type * from './model/report-types.js';

useUsersShell();

/** Starts a server, talks to it and diagnoses it, as `mcp-doctor check -- COMMAND` does. A failing server does not reject. */
export async function check(command: string[], options: CheckOptions = {}): Promise<ServerReport> {
  const { calls = [], exercise, scan, signal = new AbortController().signal } = options;
  if (!Array.isArray(command) || !command[0])
    throw new UsageError("check takes the server's command as a list of words");
  const target = targetOfCommand(command, undefined, currentPlace(), options);
  const steps = calls.map((call) => callStep(call.name, call.arguments));
  return serverJson(
    (await checkServer(target, { steps, exercise, scan, locate: true, signal, onProgress: () => {} })).diagnosis,
  );
}

/** Diagnoses a log that the proxy wrote, as `mcp-doctor report FILE` does. */
export async function readRun(file: string): Promise<ServerReport> {
  return serverJson(await diagnoseRecord(new RecordedRun(file)));
}

/** Explains a client's error, a pasted log or a code. Gives nothing for a text that shows none of these. */
export function explain(text: string): Explanation | undefined {
  const found = explanationOf(createMask(process.env)(text));
  if (found.kind === 'term')
    return { headline: found.term, meaning: found.meaning, fix: found.fix ?? null, finding: null };
  if (found.kind === 'client-error')
    return { headline: found.error.headline, meaning: found.error.means, fix: null, finding: null };
  if (found.kind === 'unknown') return undefined;
  return {
    headline: found.cause.headline,
    meaning: found.cause.message,
    fix: found.cause.fix.text,
    finding: findingJson(found.cause),
  };
}

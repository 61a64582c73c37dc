import type { McpServer, ToolCallback } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { examine } from '../../check/examine.js';
import type { CheckTarget } from '../../check/target.js';
import { fixServer } from '../../fix/loop.js';
import { patchOf } from '../../fix/patch.js';
import { maskOf } from '../../fix/show.js';
import { entrySubject } from '../../fix/subject.js';
import { currentPlace } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { targetOfEntry } from '../../hosts/config/target.js';
import { POLL } from '../../model/timing.js';
import { serverJson } from '../../render/json.js';
import type { DiagnosedRun } from '../../render/report.js';
import { clip } from '../../text/format.js';
import { DIAGNOSIS_SHAPE, diagnosisAnswer, result } from './answers.js';
import { startableEntry } from './permission.js';

type Extra = Parameters<ToolCallback>[0];

/** Starting a server runs its code. So these are not read-only, and a check of this very server never calls them. */
const STARTS_A_SERVER = { readOnlyHint: false, destructiveHint: false, openWorldHint: true };
const INPUT = {
  name: z.string().describe("The server's name, as status gives it"),
  host: z.string().optional().describe("The host's id, if several have a server of that name"),
  exercise: z
    .boolean()
    .optional()
    .describe('Also call the tools that declare themselves read-only, with made-up values'),
};

export function addStartingTools(server: McpServer, allowed: string[]): void {
  const targetOf = (entry: Entry): CheckTarget => targetOfEntry(entry, currentPlace(), {});
  server.registerTool(
    'check_server',
    {
      description:
        'Starts a configured server as its host would, and gives the cause of its failure, the line of code and the fix. Call it again after an edit, to prove that the edit worked.',
      inputSchema: INPUT,
      outputSchema: DIAGNOSIS_SHAPE,
      annotations: STARTS_A_SERVER,
    },
    async ({ name, host, exercise }, extra) => {
      const run = await check(targetOf(startableEntry(name, host, allowed, currentPlace())), exercise, extra);
      return result(diagnosisAnswer(serverJson(run.diagnosis)));
    },
  );

  server.registerTool(
    'propose_fix',
    {
      description:
        'Checks a configured server, and gives the edits that would mend its first fault, as diffs. Writes nothing: apply them yourself, then call check_server.',
      inputSchema: INPUT,
      outputSchema: { ...DIAGNOSIS_SHAPE, edits: z.array(z.object({ file: z.string(), untrustedDiff: z.string() })) },
      annotations: STARTS_A_SERVER,
    },
    async ({ name, host, exercise }, extra) => {
      const subject = entrySubject(startableEntry(name, host, allowed, currentPlace()), targetOf);
      // The agent does its own building, and no change is approved, so this one never runs.
      const driver = {
        check: (target: CheckTarget) => check(target, exercise, extra),
        approve: async () => false,
        build: async () => undefined,
        signal: extra.signal,
      };
      const { before, files } = await fixServer(subject, driver);
      const edits = files.map((file) => ({
        file: file.path,
        untrustedDiff: clip(patchOf(file, subject.root, maskOf(subject)).bytes.toString(), 8000),
      }));
      const more =
        edits.length > 0
          ? 'Apply these edits, then check again. In a diff, *** stands for a secret: keep the real one.'
          : 'There is no edit to propose.';
      return result({ ...diagnosisAnswer(serverJson(before.diagnosis), more), edits });
    },
  );
}

async function check(
  target: CheckTarget,
  exercise: boolean | undefined,
  { signal, _meta, sendNotification }: Extra,
): Promise<DiagnosedRun> {
  const progressToken = _meta?.progressToken;
  let progress = 0;
  const report = (): void => {
    if (progressToken !== undefined)
      sendNotification({
        method: 'notifications/progress',
        params: { progressToken, progress: ++progress, message: 'checking' },
      }).catch(() => {});
  };
  const ticker = setInterval(report, POLL.progress);
  try {
    return await examine(target, { steps: [], exercise, locate: true, signal, onProgress: () => {} });
  } finally {
    clearInterval(ticker);
  }
}

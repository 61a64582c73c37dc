import type { McpServer, ServerContext } from '@modelcontextprotocol/server';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { CheckSettings } from '../../check/check-server.js';
import { checkServer } from '../../check/check-server.js';
import type { Step } from '../../check/steps.js';
import { callStep } from '../../check/steps.js';
import type { CheckTarget } from '../../check/target.js';
import { fixServer } from '../../fix/loop.js';
import { patchOf } from '../../fix/patch.js';
import { maskOf } from '../../fix/show.js';
import { entrySubject } from '../../fix/subject.js';
import { currentPlace } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { targetAsSeen } from '../../logs/files/as-seen.js';
import { POLL } from '../../model/timing.js';
import { serverJson } from '../../render/json.js';
import type { DiagnosedRun } from '../../render/report.js';
import { clip } from '../../text/format.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { UsageError } from '../../text/usage-error.js';
import { rememberCheck } from '../commands/selection.js';
import { DIAGNOSIS_SHAPE, diagnosisAnswer, result } from './answers.js';
import { startableEntry } from './permission.js';

/** Starting a server runs its code, so these tools are not read-only, and --exercise never calls them. */
const STARTS_A_SERVER = { readOnlyHint: false, destructiveHint: false, openWorldHint: true };
/** Two checks at once could meet each other's lock or port. */
const inTurn = pLimit(1);

const CALLS_SHOWN = 20;
const INPUT = {
  name: z.string().describe("The server's name, as status gives it"),
  host: z.string().optional().describe("The host's id, if several have a server of that name"),
  exercise: z
    .boolean()
    .optional()
    .describe('Also call the tools that declare themselves read-only, with made-up values'),
  scan: z.boolean().optional().describe('Also find writes to stdout in the source that the run does not reach'),
  call: z
    .object({ tool: z.string(), arguments: z.record(z.string(), z.unknown()).optional() })
    .optional()
    .describe('Also call this tool. Only for a server that the user named in `mcp-doctor serve NAME`'),
};

export function addStartingTools(server: McpServer, allowed: string[]): void {
  const targetOf = (entry: Entry): CheckTarget => targetAsSeen(entry, currentPlace(), {});
  const stepsOf = (name: string, call: z.infer<typeof INPUT.call>): Step[] => {
    if (call && !allowed.includes(name))
      throw new UsageError(
        `No tool was called. To allow that, the user has to start this server as: ${shellLine(['mcp-doctor', 'serve', nameWord(name)])}`,
      );
    return call ? [callStep(call.tool, call.arguments)] : [];
  };
  server.registerTool(
    'check_server',
    {
      description:
        'Starts a configured server as its host would, and gives the cause of its failure, the line of code and the fix. Call it again after an edit, to prove that the edit worked.',
      inputSchema: z.object(INPUT),

      outputSchema: z.object({
        ...DIAGNOSIS_SHAPE,
        calls: z.array(z.object({ name: z.string(), isError: z.boolean(), untrustedText: z.string() })),
      }),
      annotations: STARTS_A_SERVER,
    },
    async ({ name, host, exercise, scan, call }, extra) => {
      const steps = stepsOf(name, call);

      const entry = startableEntry(name, host, allowed, currentPlace());
      const run = await check(targetOf(entry), { steps, exercise, scan }, extra);
      rememberCheck(entry, run, {});
      const shown = run.diagnosis.outcomes
        .filter(({ isError, isMadeUp }) => isError || !isMadeUp)
        .slice(0, CALLS_SHOWN);
      const calls = shown.map(({ tool, isError, text }) => ({
        name: clip(tool, 200),
        isError,
        untrustedText: clip(text, 8000),
      }));
      return result({ ...diagnosisAnswer(serverJson(run.diagnosis)), calls });
    },
  );
  server.registerTool(
    'propose_fix',
    {
      description:
        'Checks a configured server, and gives the edits that would mend its first fault, as diffs. Writes nothing: apply them yourself, then call check_server.',
      inputSchema: z.object(INPUT),
      outputSchema: z.object({
        ...DIAGNOSIS_SHAPE,
        edits: z.array(z.object({ file: z.string(), untrustedDiff: z.string() })),
        untrustedNotes: z.array(z.string()),
      }),
      annotations: STARTS_A_SERVER,
    },
    async ({ name, host, exercise, scan, call }, extra) => {
      const steps = stepsOf(name, call);
      const subject = entrySubject(startableEntry(name, host, allowed, currentPlace()), targetOf);
      // The agent does its own building. No change is approved, so this `build` never runs.
      const driver = {
        check: (target: CheckTarget) => check(target, { steps, exercise, scan }, extra),
        isScanning: scan,
        approve: async () => false,
        build: async () => undefined,
        signal: extra.mcpReq.signal,
      };
      const { before, files, notes, subject: changed } = await fixServer(subject, driver);
      const edits = files.map((file) => ({
        file: file.path,
        untrustedDiff: clip(patchOf(file, subject.root, maskOf(subject)).bytes.toString(), 8000),
      }));
      const more =
        edits.length > 0
          ? 'Apply these edits, then check again. In a diff, *** stands for a secret: keep the real one.'
          : 'There is no edit to propose.';
      const workaround =
        changed.hasRepair && !subject.hasRepair
          ? 'This is a workaround: with --repair the server still writes what it should not. '
          : '';
      return result({
        ...diagnosisAnswer(serverJson(before.diagnosis), workaround + more),
        edits,
        untrustedNotes: notes.map(maskOf(subject)),
      });
    },
  );
}

async function check(
  target: CheckTarget,
  plan: Pick<CheckSettings, 'steps' | 'exercise' | 'scan'>,
  { mcpReq: { signal, _meta, notify } }: ServerContext,
): Promise<DiagnosedRun> {
  const progressToken = _meta?.progressToken;
  let progress = 0;
  const report = (): void => {
    if (progressToken !== undefined)
      notify({
        method: 'notifications/progress',
        params: { progressToken, progress: ++progress, message: 'checking' },
      }).catch(() => {});
  };
  const ticker = setInterval(report, POLL.progress);
  try {
    return await inTurn(() => checkServer(target, { ...plan, locate: true, signal, onProgress: () => {} }));
  } finally {
    clearInterval(ticker);
  }
}

import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { currentPlace } from '../../hosts/config/discover.js';
import { targetOfEntry } from '../../hosts/config/target.js';
import { findLastRun } from '../../logs/files/entry-runs.js';
import { diagnoseRecord, readRecord } from '../../logs/files/host-run.js';
import { diagnoseAttempt } from '../../logs/files/host-runs.js';
import { explanationJson } from '../../render/explanation.js';
import { serverJson } from '../../render/json.js';
import { isFailing } from '../../render/status.js';
import { clip, plural } from '../../text/format.js';
import { UsageError } from '../../text/usage-error.js';
import { explainHere } from '../status/explain-here.js';
import { statusOf } from '../status/status.js';
import { DIAGNOSIS_SHAPE, diagnosisAnswer, findingAnswer, QUOTE_NOTICE, result } from './answers.js';

const READS_ONLY = { readOnlyHint: true, openWorldHint: false };
const SERVERS_SHOWN = 100;
const MAX_TEXT = 1_000_000;

/** The tools that start nothing. */
export function addReadingTools(server: McpServer): void {
  addStatus(server);
  addLastRun(server);
  addExplain(server);
}

function addStatus(server: McpServer): void {
  const row = z.object({
    name: z.string(),
    host: z.string(),
    scope: z.string(),
    at: z.string(),
    state: z.string(),
    untrustedDetail: z.string(),
  });
  server.registerTool(
    'status',
    {
      description:
        'Lists the MCP servers configured in every host, with mistakes in their entries and how each last ran. Starts nothing. Call this first.',
      outputSchema: z.object({
        answer: z.string(),
        servers: z.array(row),
        untrustedProblems: z.array(z.string()),
        notice: z.string(),
      }),
      annotations: READS_ONLY,
    },
    () => {
      const { servers, problems } = statusOf(currentPlace());
      const rows = servers
        .toSorted((a, b) => Number(isFailing(b)) - Number(isFailing(a)))
        .slice(0, SERVERS_SHOWN)
        .map((one) => ({
          name: clip(one.name, 100),
          host: one.host,
          scope: one.scope,
          at: `${one.file}:${one.line}`,
          state: isFailing(one)
            ? 'failing'
            : one.idle && one.idle !== 'remote'
              ? 'not started by its host'
              : ((one.lastCheck ?? one.lastRun)?.verdict ?? 'no run recorded'),
          untrustedDetail: clip(
            [
              one.idle,
              ...one.mistakes.flatMap(({ problem, fix }) => [problem, fix]),
              (one.answer === 'fails-in-host' ? one.lastRun : (one.lastCheck ?? one.lastRun))?.headline,
            ]
              .filter(Boolean)
              .join('; '),
            600,
          ),
        }));
      const unread = problems.length > 0 ? ` ${plural(problems.length, 'config file')} could not be read.` : '';
      const answer = `${servers.filter(isFailing).length} of ${plural(servers.length, 'server')} with a known problem.${unread}`;
      return result({ answer, servers: rows, untrustedProblems: problems, notice: QUOTE_NOTICE });
    },
  );
}

function addLastRun(server: McpServer): void {
  server.registerTool(
    'last_run',
    {
      description:
        "Diagnoses a server's latest run in its host, from the host's own log or mcp-doctor's. Starts nothing. Use it for a failure that check_server does not reproduce.",
      inputSchema: z.object({
        name: z
          .string()
          .regex(/^[^/\\]+$/)
          .describe("The server's name, as status gives it"),
      }),
      outputSchema: z.object(DIAGNOSIS_SHAPE),
      annotations: READS_ONLY,
    },
    async ({ name }) => {
      const found = findLastRun(name, currentPlace());
      if (!found) throw new UsageError('No run of that server is logged. Use check_server.');
      const time = `From a start at ${new Date(found.startedAt).toISOString()}.`;
      if ('log' in found)
        return result(
          diagnosisAnswer(
            serverJson(
              await diagnoseRecord(
                readRecord(found.log.path, found.entry && targetOfEntry(found.entry, currentPlace(), {})),
              ),
            ),
            time,
          ),
        );
      const { diagnosis } = await diagnoseAttempt(found.attempt, name, found.entry);
      return result(diagnosisAnswer(serverJson(diagnosis), `${time} ${found.attempt.host.log?.blindSpots}`));
    },
  );
}

function addExplain(server: McpServer): void {
  server.registerTool(
    'explain',
    {
      description:
        "Explains a client's error, a pasted log, a server's traceback or one of mcp-doctor's codes. Starts nothing.",
      inputSchema: z.object({ text: z.string().max(MAX_TEXT).describe('The error or the log, as it was shown') }),
      outputSchema: z.object({
        answer: z.string(),
        findings: DIAGNOSIS_SHAPE.findings,
        untrustedDetail: z.string(),
        notice: z.string(),
      }),
      annotations: READS_ONLY,
    },
    ({ text }) => {
      const { explanation, known } = explainHere(text, currentPlace());
      const found = explanationJson(explanation, known);
      const findings = found.finding ? [findingAnswer(found.finding)] : [];
      // A meaning may quote the text, unless the text was only one of our own terms.
      const isTerm = explanation.kind === 'term' && explanation.term === text.trim();
      const detail = found.finding
        ? ''
        : [known && found.headline, found.meaning, found.fix, found.quote].filter(Boolean).join(' ');
      const plain = {
        term: 'term' in explanation ? explanation.term : '',
        'client-error': 'error' in explanation ? explanation.error.headline : '',
        cause: findings[0]?.meaning ?? '',
        unknown: 'That text has no error that mcp-doctor knows. Use check_server.',
      };
      const answer = known
        ? "The text holds no cause, but that server's entry or last run does."
        : plain[explanation.kind];
      return result({
        answer: isTerm ? `${answer}: ${detail}` : answer,
        findings,
        untrustedDetail: isTerm ? '' : detail,
        notice: QUOTE_NOTICE,
      });
    },
  );
}

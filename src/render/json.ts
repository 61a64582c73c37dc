import type { Diagnosis, Finding } from '../model/finding.js';
import { isAutomatic } from '../model/finding.js';
import type { ReportedFinding, ServerReport } from '../model/report-types.js';
import { visibleLines } from '../text/visible.js';
import { CALL_TOOL } from '../wire/methods.js';
import { exercisedOf } from './calls.js';
import type { Report } from './report.js';

/** docs/report.schema.json describes this shape, and scripts rely on it. */
export function renderJson({ runs, skipped = [], problems = [] }: Report): string {
  const servers = runs.map(({ diagnosis, config, earlierFailure, hostLog, inHost }) => ({
    ...serverJson(diagnosis),
    config: config ?? null,
    earlierFailure: earlierFailure ?? null,
    hostLog: hostLog ?? null,
    answer: inHost?.answer ?? null,
  }));
  return toJson({ schemaVersion: 1, servers, skipped, problems });
}

/** JSON.stringify leaves some characters raw that a terminal would obey. */
export function toJson(value: unknown): string {
  const spell = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const text = JSON.stringify(value, null, 2).replace(/[^\n -~]/gu, (character) =>
    visibleLines(character) === character ? character : character.split('').map(spell).join(''),
  );
  return `${text}\n`;
}

export function serverJson(diagnosis: Diagnosis): ServerReport {
  const {
    name,
    command,
    cwd,
    verdict,
    summary,
    fix,
    clientError,
    clientSees,
    findings,
    exit,
    stderrTail,
    server,
    protocol,
    outcomes,
  } = diagnosis;
  const toolOutcome = outcomes.findLast(({ isMadeUp, isLost }) => !isMadeUp && !isLost);
  return {
    name,
    command,
    cwd,
    verdict,
    summary,
    fix: fix ?? null,
    clientError: clientError ?? null,
    clientSees: clientSees ?? null,
    repairWouldHelp: diagnosis.repairWouldHelp,
    findings: findings.map(findingJson),
    exit: exit ?? null,
    stderrTail,
    serverInfo: server ?? null,
    protocolVersion: protocol ?? null,
    call: toolOutcome ? { tool: toolOutcome.tool, isError: toolOutcome.isError, text: toolOutcome.text } : null,
    calls: outcomes.map(({ tool, method = CALL_TOOL, isError, text, result = null, ms = 0, said = [] }) => ({
      name: tool,
      method,
      isError,
      text,
      result,
      ms,
      said,
    })),
    exercised: exercisedOf(diagnosis) ?? null,
    tools: diagnosis.toolDefinitions ?? null,
    findingsNotShown: diagnosis.findingsNotShown ?? 0,
  };
}

export function findingJson({
  code,
  role,
  basis,
  message,
  evidence,
  fix,
  location,
  request,
  likely,
  count,
  repaired,
  clients = [],
  tool,
  isWaived,
}: Finding): ReportedFinding {
  return {
    code,
    role,
    basis,
    message,
    evidence,
    fix: fix.text,
    fixDetail: { applicability: fix.changes.some(isAutomatic) ? 'automatic' : 'manual', proven: fix.proven ?? false },
    clients,
    tool: tool ?? null,
    location: location ?? null,
    request: request ?? null,
    likely: likely ?? false,
    count: count ?? 1,
    repaired: repaired ?? false,
    waived: isWaived ?? false,
  };
}

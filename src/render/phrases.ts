import { isWholeName } from '../logs/retell.js';
import type { ToolOutcome } from '../model/events.js';
import type { Diagnosis, Finding, Location } from '../model/finding.js';
import { clip, formatDuration, plural } from '../text/format.js';
import { nameWord, shellLine } from '../text/shell.js';
import { CALL_TOOL } from '../wire/methods.js';
import { type DiagnosedRun, hasFailed, type Report } from './report.js';

// What the formats say in the same words.

/** The answer in one line. */
export function titleOf(run: DiagnosedRun): string {
  const { diagnosis, earlierFailure } = run;
  const { name, headline, verdict } = diagnosis;
  if (verdict === 'healthy' && hasFailed(run)) return `${name}: ${headline}, which --strict counts as a failure`;
  return `${name}: ${headline}${earlierFailure ? `, but an earlier run failed (${earlierFailure.verdict})` : ''}`;
}

/** For the formats that have no place of their own for it. */
export function earlierRunOf({ earlierFailure: earlier }: DiagnosedRun): string | undefined {
  return earlier && `An earlier run failed (${earlier.verdict}). ${earlier.summary} See it with: ${earlier.command}`;
}

export function localTime(time: string): string {
  // Swedish dates read as ISO 8601.
  return new Date(time).toLocaleString('sv');
}

export function causeOf({ findings }: Diagnosis): Finding | undefined {
  return findings.find(({ role }) => role === 'cause');
}

export function besideCause(diagnosis: Diagnosis): Finding[] {
  return diagnosis.findings.filter((finding) => finding !== causeOf(diagnosis));
}

export function placeOf({ file, line, certainty, package: name }: Location): string {
  const remarks = [certainty === 'likely' && 'likely', name && `in the package ${name}`].filter(Boolean);
  return `${file}:${line}${remarks.length > 0 ? ` (${remarks.join(', ')})` : ''}`;
}

export function roleLabel({ role }: Finding): string {
  return { cause: 'Cause', warning: 'Warning', bystander: 'Bystander' }[role];
}

/** The command that keeps this server usable until it is fixed, if there is one. */
export function repairCommand({ diagnosis, config, hostLog }: DiagnosedRun): string | undefined {
  const { name, command, repairWouldHelp } = diagnosis;
  if (!repairWouldHelp) return undefined;
  if (config) return shellLine(['mcp-doctor', 'wrap', nameWord(name), '--repair', '--config', config.file]);
  // A host's log seldom has the whole command.
  if (hostLog && isWholeName(name)) return shellLine(['mcp-doctor', 'wrap', nameWord(name), '--repair']);
  return hostLog && command.length < 2 ? undefined : shellLine(['mcp-doctor', 'proxy', '--repair', '--', ...command]);
}

export function serverLabel({ server, protocol }: Diagnosis): string | undefined {
  const parts = [server && `${server.name} ${server.version ?? ''}`.trim(), protocol && `MCP ${protocol}`];
  return parts.filter(Boolean).join(', ') || undefined;
}

function outcomeLabel({ tool, isError, isLost, isMadeUp, text, ms = 0 }: ToolOutcome): string {
  const error = isMadeUp
    ? 'refused made-up arguments, or failed'
    : 'returned an error, which is no fault of the connection';
  const result = isLost
    ? 'got no readable reply'
    : `${isError ? error : 'returned'}: ${clip(text.replace(/\s+/g, ' '), isMadeUp ? 80 : 500)}`;
  return `${tool} ${result} (${formatDuration(ms)})`;
}

export function exercisedOf({ tools, outcomes }: Diagnosis): { tools: string[]; toolsNotCalled: string[] } | undefined {
  const called = new Set(outcomes.flatMap(({ tool, method = CALL_TOOL }) => (method === CALL_TOOL ? [tool] : [])));
  return tools && { tools: [...called], toolsNotCalled: tools.filter((name) => !called.has(name)) };
}

/** A green tick only covers what was tried. */
function exercisedLabel(diagnosis: Diagnosis): string | undefined {
  const { tools: called = [], toolsNotCalled: left = [] } = exercisedOf(diagnosis) ?? {};
  const { verdict, eras, outcomes, tools } = diagnosis;
  if (verdict !== 'healthy' || !tools) return undefined;
  const opened = `The handshake${eras.length > 1 ? ' of both eras' : ''}${called.length > 0 ? `, the lists and ${plural(called.length, 'tool')}` : ' and the lists'}.`;
  const how = outcomes.some(({ isMadeUp }) => isMadeUp) ? '--call' : '--exercise or --call';
  return left.length === 0
    ? opened
    : `${opened} Not called: ${left.length > 3 ? plural(left.length, 'tool') : left.join(', ')} (use ${how}).`;
}

export function versionsLabel({ versions }: Diagnosis): string {
  return `mcp-doctor ${versions.mcpDoctor}, Node ${versions.node}, ${versions.platform}`;
}

/** What a report leaves unchecked, a line for each. */
export function notesOf({ skipped = [], problems = [] }: Report): string[] {
  return [...skipped.map(({ name, reason }) => `Skipped ${name}: ${reason}`), ...problems];
}

/** The labelled facts that end a report. Commands are not among them. */
export function factsOf({
  diagnosis,
  earlierFailure: earlier,
  hostLog,
}: DiagnosedRun): [label: string, text: string][] {
  const facts: [string, string | undefined][] = [
    ['Earlier run', earlier && `${earlier.verdict}, at ${localTime(earlier.endedAt)}. ${earlier.summary}`],
    ['Read from', hostLog && `${hostLog.host}'s log of a start at ${localTime(hostLog.startedAt)}: ${hostLog.file}`],
    ['Not in it', hostLog?.blindSpots],
    ['Server', diagnosis.verdict === 'healthy' ? serverLabel(diagnosis) : undefined],
    ['Offers', diagnosis.verdict === 'healthy' ? diagnosis.offers : undefined],
    ['Exercised', exercisedLabel(diagnosis)],
    ...diagnosis.outcomes.map((outcome, at): [string, string] => [
      at === 0 ? (diagnosis.outcomes.length > 1 ? 'Calls' : 'Tool') : '',
      outcomeLabel(outcome),
    ]),
    ['Client sees', diagnosis.clientSees],
    ['Fix', diagnosis.fix],
  ];
  return facts.filter((fact): fact is [string, string] => fact[1] !== undefined);
}

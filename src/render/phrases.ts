import { isWholeName } from '../logs/rebuild.js';
import type { Diagnosis, Finding, Location } from '../model/finding.js';
import { formatDuration, listed, localTime, plural } from '../text/format.js';
import { nameWord, shellLine } from '../text/shell.js';
import { exercisedLabel, outcomeLabels, toolLabels } from './calls.js';
import { type DiagnosedRun, hasFailed, type Report } from './report.js';

// What the formats say in the same words.

/** The answer in one line. */
export function titleOf(run: DiagnosedRun): string {
  const { diagnosis, earlierFailure } = run;
  const { name, headline, verdict } = diagnosis;
  if (verdict === 'healthy' && hasFailed(run)) return `${name}: ${headline}. --strict counts a warning as a failure`;
  return `${name}: ${headline}${earlierFailure ? `, but an earlier run failed (${earlierFailure.verdict})` : ''}`;
}

/** Describes an earlier failure, for the formats that have no place of their own for one. */
export function earlierRunOf({ earlierFailure: earlier }: DiagnosedRun): string | undefined {
  return earlier && `An earlier run failed (${earlier.verdict}). ${earlier.summary} See it with: ${earlier.command}`;
}

export function causeOf({ findings }: Diagnosis): Finding | undefined {
  return findings.find(({ role }) => role === 'cause');
}

export function besideCause(diagnosis: Diagnosis): Finding[] {
  return diagnosis.findings.filter((finding) => finding !== causeOf(diagnosis));
}

export function placeOf({ file, line, certainty, package: name }: Location): string {
  const remarks = [
    certainty === 'likely' && 'likely',
    name && `${certainty === 'exact' ? 'through' : 'in'} the package ${name}`,
  ].filter(Boolean);
  return `${file}:${line}${remarks.length > 0 ? ` (${remarks.join(', ')})` : ''}`;
}

export function roleLabel({ role, isWaived }: Finding): string {
  return isWaived ? 'Note' : { cause: 'Cause', warning: 'Warning', bystander: 'Bystander' }[role];
}

/** The command that keeps this server usable until it is fixed, if there is one. */
export function repairCommand({
  diagnosis,
  config,
  hostLog,
  entryWords,
  isReadOnly,
}: DiagnosedRun): string | undefined {
  const { name, command, repairWouldHelp } = diagnosis;
  if (!repairWouldHelp || isReadOnly) return undefined;
  if (entryWords) return shellLine(['mcp-doctor', 'wrap', ...entryWords, '--repair']);
  if (config) return shellLine(['mcp-doctor', 'wrap', nameWord(name), '--repair']);
  // A host's log seldom has the whole command.
  if (hostLog && isWholeName(name)) return shellLine(['mcp-doctor', 'wrap', nameWord(name), '--repair']);
  return hostLog && command.length < 2 ? undefined : shellLine(['mcp-doctor', 'proxy', '--repair', '--', ...command]);
}

export function serverLabel({ server, protocol }: Diagnosis): string | undefined {
  const parts = [server && `${server.name} ${server.version ?? ''}`.trim(), protocol && `MCP ${protocol}`];
  return parts.filter(Boolean).join(', ') || undefined;
}

function hostLabel({ host, run, answer }: NonNullable<DiagnosedRun['inHost']>): string | undefined {
  if (answer === 'healthy') return `It worked in ${host} at ${localTime(run?.startedAt ?? '')}.`;
  return answer === 'mended-here'
    ? `Mended here, and not yet seen in ${host}. Before its config file or source last changed: ${run?.headline}`
    : undefined;
}

/** Says when a failure came in the host, if calls came before it. */
export function whenLabel({ failure }: Diagnosis): string | undefined {
  if (!failure?.isInHost || failure.calls === 0) return undefined;
  const last = `The last ${failure.lastCalls.length > 1 ? 'were' : 'was'} ${failure.lastCalls.join(', ')}.`;
  return `At ${localTime(failure.at)}, after ${formatDuration(failure.after)} and ${plural(failure.calls, 'call')}. ${last}`;
}

/** Suggests `record`, since a check that passes has not seen the host's own run. */
export function recordCommand(run: DiagnosedRun): string | undefined {
  const canRecord = run.entryWords && !run.isReadOnly && run.diagnosis.verdict === 'healthy' && !run.isRemote;
  return canRecord && run.inHost?.answer !== 'fails-in-host'
    ? shellLine(['mcp-doctor', 'record', ...(run.entryWords ?? [])])
    : undefined;
}

export function versionsLabel({ versions }: Diagnosis): string {
  return `mcp-doctor ${versions.mcpDoctor}, Node ${versions.node}, ${versions.platform}`;
}

/** What a report leaves unchecked, a line for each. */
export function notesOf({ skipped = [], problems = [] }: Report): string[] {
  return [...skipped.map(({ name, reason }) => `Skipped ${name}: ${reason}`), ...problems];
}

/** The labelled facts that end a report. Commands are not among them. */
export function factsOf(run: DiagnosedRun): [label: string, text: string][] {
  const { diagnosis, earlierFailure: earlier, hostLog, inHost } = run;
  const facts: [string, string | undefined][] = [
    ['Not shown', diagnosis.findingsNotShown ? `${diagnosis.findingsNotShown} more like these.` : undefined],
    ['Earlier run', earlier && `${earlier.verdict}, at ${localTime(earlier.endedAt)}. ${earlier.summary}`],
    ['Read from', hostLog && `${hostLog.host}'s log of a start at ${localTime(hostLog.startedAt)}: ${hostLog.file}`],
    ['Not in it', hostLog?.blindSpots],
    ['Server', diagnosis.verdict === 'healthy' ? serverLabel(diagnosis) : undefined],
    ['Offers', diagnosis.verdict === 'healthy' ? diagnosis.offers : undefined],
    ['Exercised', exercisedLabel(run)],
    ...outcomeLabels(diagnosis).map((label, at): [string, string] => [
      at === 0 ? (diagnosis.outcomes.length > 1 ? 'Calls' : 'Tool') : '',
      label,
    ]),
    ...(run.showsTools ? toolLabels(diagnosis) : []).map((label, at): [string, string] => [
      at === 0 ? 'Tools' : '',
      label,
    ]),
    [
      'Started with',
      inHost?.seenParts?.length
        ? `The ${listed(inHost.seenParts)} that ${inHost.host} was last seen to give it.`
        : undefined,
    ],
    ['In the host', inHost && hostLabel(inHost)],
    ['When', whenLabel(diagnosis)],
    ['Client sees', diagnosis.clientSees],
    ['Fix', diagnosis.fix],
  ];
  return facts.filter((fact): fact is [string, string] => fact[1] !== undefined);
}

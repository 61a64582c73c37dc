import { parseJson } from '../hosts/log.js';
import { isWholeName } from '../logs/rebuild.js';
import type { ToolOutcome } from '../model/events.js';
import type { Diagnosis, Finding, Location } from '../model/finding.js';
import { CHECK } from '../model/timing.js';
import { clip, clipStart, formatDuration, listed, localTime, plural } from '../text/format.js';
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

const SUBJECTS: Record<string, string> = { 'resources/read': 'resource', 'prompts/get': 'prompt' };
const RESULT_LINES = 40;

/** A line for each call. Made-up calls that ended in the same error are one, and a result that was asked for keeps its lines. */
function outcomeLabels({ outcomes, verdict }: Diagnosis): string[] {
  const groups = new Map<unknown, ToolOutcome[]>();
  for (const outcome of outcomes) {
    const key = outcome.isMadeUp && outcome.isError && !outcome.isLost ? endOf(outcome).replace(/\d+/g, '0') : outcome;
    groups.set(key, [...(groups.get(key) ?? []), outcome]);
  }
  return [...groups.values()].flatMap((group) => {
    const { isError, isLost, isMadeUp, text, ms = 0 } = group[0] as ToolOutcome;
    const names = group.map(({ tool, method = '' }) => (SUBJECTS[method] ? `the ${SUBJECTS[method]} ${tool}` : tool));
    const who = names.length > 3 ? `${names.slice(0, 2).join(', ')} and ${names.length - 2} more` : listed(names);
    const time = group.length > 1 ? `${group.length} times` : formatDuration(ms);
    if (isLost) return `${who} got no readable reply (${time})`;
    if (isMadeUp)
      return `${who} ${isError ? `refused made-up arguments, or failed: ${endOf(group[0] as ToolOutcome)}` : `returned: ${clip(text.replace(/\s+/g, ' '), 80)}`} (${time})`;
    const verb = isError
      ? `returned an error${verdict === 'healthy' ? ', which is no fault of the connection' : ''}`
      : 'returned';
    const json = parseJson(text);
    const lines = (typeof json === 'object' && json && text.length > 60 ? JSON.stringify(json, null, 2) : text)
      .trimEnd()
      .split(/\r?\n/);
    if (lines.length === 1 && text.length <= 500) return `${who} ${verb}: ${text} (${time})`;
    const isCut = lines.length > RESULT_LINES || lines.some((line) => line.length > 2000);
    return [
      `${who} ${verb} (${time}):`,
      ...lines.slice(0, RESULT_LINES).map((line) => `│ ${clip(line, 2000)}`),
      ...(isCut ? ['For all of it, add --format json.'] : []),
    ];
  });
}

/** An SDK puts the tool's name before its error, and a library puts the reason last. */
function endOf({ text, tool }: ToolOutcome): string {
  return clipStart(text.replaceAll(tool, '…').replace(/\s+/g, ' ').trim(), 100);
}

export function exercisedOf({ tools, outcomes }: Diagnosis): { tools: string[]; toolsNotCalled: string[] } | undefined {
  const called = new Set(outcomes.flatMap(({ tool, method = CALL_TOOL }) => (method === CALL_TOOL ? [tool] : [])));
  return tools && { tools: [...called], toolsNotCalled: tools.filter((name) => !called.has(name)) };
}

/** A green tick only covers what was tried. */
function exercisedLabel({ diagnosis, isExercised }: DiagnosedRun): string | undefined {
  const { tools: called = [], toolsNotCalled: left = [] } = exercisedOf(diagnosis) ?? {};
  const { verdict, eras, outcomes, tools, isOutOfTime } = diagnosis;
  if (verdict !== 'healthy' || !tools) return undefined;
  const counts = [
    [called.length, 'tool'] as const,
    ...Object.entries(SUBJECTS).map(
      ([method, noun]) => [outcomes.filter((one) => one.method === method).length, noun] as const,
    ),
  ];
  const done = listed([
    `The handshake${eras.length > 1 ? ' of both eras' : ''}`,
    'the lists',
    ...counts.flatMap(([count, noun]) => (count > 0 ? [plural(count, noun)] : [])),
  ]);
  const why = isOutOfTime
    ? `its ${formatDuration(CHECK.exerciseBudget)} ran out; use --call`
    : isExercised
      ? 'not marked read-only; use --call'
      : 'use --exercise or --call';
  return left.length === 0
    ? `${done}.`
    : `${done}. Not called: ${left.length > 3 ? plural(left.length, 'tool') : left.join(', ')} (${why}).`;
}

function hostLabel({ host, run, answer }: NonNullable<DiagnosedRun['inHost']>): string | undefined {
  if (answer === 'healthy') return `It worked in ${host} at ${localTime(run?.startedAt ?? '')}.`;
  return answer === 'mended-here'
    ? `Mended here, and not yet seen in ${host}. Before its last change: ${run?.headline}`
    : undefined;
}

/** For a failure that came in the host, after calls that worked. */
export function whenLabel({ failure }: Diagnosis): string | undefined {
  if (!failure?.isInHost || failure.calls === 0) return undefined;
  const last = `The last ${failure.lastCalls.length > 1 ? 'were' : 'was'} ${failure.lastCalls.join(', ')}.`;
  return `At ${localTime(failure.at)}, after ${formatDuration(failure.after)} and ${plural(failure.calls, 'call')}. ${last}`;
}

/** A check that passes has not seen the host's own run. */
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

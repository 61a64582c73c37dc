// What a check called, and what came of it.

import type { ToolOutcome } from '../model/events.js';
import type { Diagnosis, Verdict } from '../model/finding.js';
import { CHECK } from '../model/timing.js';
import { clip, clipStart, formatDuration, listed, plural } from '../text/format.js';
import { parseJson, textAt, valueAt } from '../wire/message.js';
import { CALL_TOOL } from '../wire/methods.js';
import type { DiagnosedRun } from './report.js';

const SUBJECTS: Record<string, string> = { 'resources/read': 'resource', 'prompts/get': 'prompt' };
const RESULT_LINES = 40;

/** A line for each call. Made-up calls with the same error share a line, and a requested result keeps its lines. */
export function outcomeLabels({ outcomes, verdict }: Diagnosis): string[] {
  const groups = new Map<unknown, ToolOutcome[]>();
  for (const outcome of outcomes) {
    const key = outcome.isMadeUp && outcome.isError && !outcome.isLost ? endOf(outcome).replace(/\d+/g, '0') : outcome;
    groups.set(key, [...(groups.get(key) ?? []), outcome]);
  }
  return [...groups.values()].flatMap((group) => {
    const said = group[0]?.said ?? [];
    const lines = said.length > 0 ? ['Meanwhile, on stderr or in its log:', ...said.map((line) => `│ ${line}`)] : [];
    return [groupLabel(group, verdict), lines].flat();
  });
}

function groupLabel(group: ToolOutcome[], verdict: Verdict): string | string[] {
  const { isError, isLost, needsClient, isMadeUp, hasArguments, text, ms = 0 } = group[0] as ToolOutcome;
  const names = group.map(({ tool, method = '' }) => (SUBJECTS[method] ? `the ${SUBJECTS[method]} ${tool}` : tool));
  const who = names.length > 3 ? `${names.slice(0, 2).join(', ')} and ${names.length - 2} more` : listed(names);
  const time = group.length > 1 ? `${group.length} times` : formatDuration(ms);
  if (isLost) return `${who} got no readable reply (${time})`;
  if (needsClient) return `${who} needs elicitation or sampling, which a check does not offer: ${clip(text, 160)}`;
  const failed = hasArguments ? 'refused made-up arguments, or failed' : 'failed';
  if (isMadeUp)
    return `${who} ${isError ? `${failed}: ${endOf(group[0] as ToolOutcome)}` : `returned: ${clip(text.replace(/\s+/g, ' '), 80)}`} (${time})`;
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
export function exercisedLabel({ diagnosis, isExercised }: DiagnosedRun): string | undefined {
  const { tools: called = [], toolsNotCalled: left = [] } = exercisedOf(diagnosis) ?? {};
  const { verdict, eras, outcomes, tools, isOutOfTime } = diagnosis;
  const hasServed = verdict === 'healthy' || (verdict === 'tool-failed' && isExercised);
  if (!hasServed || !tools) return undefined;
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

/** Each tool's description and schemas, as its server listed them. */
export function toolLabels({ toolDefinitions = [] }: Diagnosis): string[] {
  return toolDefinitions.flatMap((tool) => [
    `${textAt(tool, 'name')}: ${textAt(tool, 'description')?.trim().replace(/\s+/g, ' ') ?? 'no description'}`,
    ...['inputSchema', 'outputSchema', 'annotations'].flatMap((key) =>
      valueAt(tool, key) ? [`│ ${key}: ${JSON.stringify(valueAt(tool, key))}`] : [],
    ),
  ]);
}

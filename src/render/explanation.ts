import chalk from 'chalk';
import { REMOTE } from '../diagnose/rules/client-errors.js';
import type { Explained } from '../logs/explanation.js';
import type { ReportedFinding } from '../model/report-types.js';
import { capitalize, clip, localTime } from '../text/format.js';
import { nameWord, shellLine } from '../text/shell.js';
import { visible } from '../text/visible.js';
import { findingJson } from './json.js';
import { LABEL_COLUMNS, labelled, labelledLines, paragraphs, wrapText } from './layout.js';
import type { View } from './report.js';
import { causeBlocks } from './text.js';

/** What is known here of the configured server that a text names. */
export interface KnownServer {
  name: string;
  host: string;
  problem: string;
  fix: string | null;
  /** When the server's last run began, if the problem comes from that run and not from the entry. */
  startedAt?: string;
  next: string;
}

export function renderExplanation(explanation: Explained, { width, isTerminal }: View, known?: KnownServer): string {
  const { headline, meaning, fix, quote, causes, next } = explanationJson(explanation, known);
  const title = isTerminal ? wrapText(chalk.bold(visible(headline)), width) : [visible(headline)];
  const line = (label: string, text: string | null | undefined): string[] => (text ? labelled(label, text, width) : []);
  const ending = [...line('Fix', fix), ...labelledLines('Run next', next)];
  if (known) return paragraphs(title, [...line('Known from', meaning), ...ending]);
  if (explanation.kind === 'cause') return paragraphs(title, ...causeBlocks(explanation.cause, width), ending);
  if (explanation.kind !== 'client-error') return paragraphs(title, [...line('Search for', quote), ...ending]);
  const bullets = causes.flatMap((cause) =>
    wrapText(cause, width - LABEL_COLUMNS - 4).map((text, at) => `${at === 0 ? '•' : ' '} ${text}`),
  );
  const { printed, error } = explanation;
  return paragraphs(
    title,
    [
      ...line('It means', meaning),
      ...line('In a call of', explanation.tool),
      ...line('Look for', printed && `Code that prints text starting with "${printed}"`),
      ...line('Search for', quote),
      ...line('Does not mean', error.doesNotMean),
    ],
    labelledLines('Which cause?', bullets),
    ending,
  );
}

export interface ExplanationJson {
  kind: Explained['kind'] | 'known-server';
  headline: string;
  meaning: string;
  fix: string | null;
  finding: ReportedFinding | null;
  server: string | null;
  tool: string | null;
  /** Words of the text that we cannot account for. */
  quote: string | null;
  causes: string[];
  next: string[];
}

export function explanationJson(found: Explained, known?: KnownServer): ExplanationJson {
  const { kind, server = null, tool = null } = found;
  const quote = ('quote' in found && found.quote) || null;
  const common = {
    kind,
    meaning: '',
    fix: null,
    finding: null,
    server,
    tool,
    quote,
    causes: [],
    next: nextCommands(found),
  };
  if (known) {
    const source = known.startedAt ? `Its last run or check, at ${localTime(known.startedAt)}` : 'Its entry';
    const meaning = `${source}, for ${known.host}. The text itself holds no cause.`;
    return {
      ...common,
      kind: 'known-server',
      server: known.name,
      headline: `${known.name}: ${known.problem}`,
      meaning,
      fix: known.fix,
      next: [known.next],
    };
  }
  if (found.kind === 'term')
    return { ...common, headline: `${found.term}: ${found.meaning}`, meaning: found.meaning, fix: found.fix ?? null };
  if (found.kind === 'cause') {
    const { cause } = found;
    return {
      ...common,
      headline: `${capitalize(cause.headline)} [${cause.code}]`,
      meaning: cause.message,
      fix: cause.fix.text,
      finding: findingJson(cause),
    };
  }
  if (found.kind === 'unknown')
    return {
      ...common,
      headline: quote
        ? `mcp-doctor cannot tell the cause of this error, or who wrote it: ${clip(quote, 120)}`
        : 'This text shows no sign of an error that mcp-doctor knows. That alone does not show that the server works.',
    };
  const { error, program, moment, isDocker } = found;
  const inDocker = isDocker && moment !== 'call' && error.causeInDocker ? [error.causeInDocker] : [];
  const detail = program
    ? ` ${program}`
    : quote && (error.about === 'vague' || error.kind === 'answer' || error === REMOTE)
      ? `. The text says: ${clip(quote, 160)}`
      : '';
  return {
    ...common,
    headline: capitalize(error.headline + detail),
    meaning: error.means,
    causes: [...((moment && error.causesAt?.[moment]) || error.causes), ...inDocker],
  };
}

function nextCommands(explanation: Explained): string[] {
  const { server, tool } = explanation;
  const about = explanation.kind === 'client-error' ? explanation.error.about : undefined;
  if (about === 'config' || about === 'no-command' || about === 'not-approved' || about === 'nested-key')
    return ['mcp-doctor status'];
  return [shellLine(['mcp-doctor', 'check', ...(server ? [nameWord(server), ...(tool ? ['--call', tool] : [])] : [])])];
}

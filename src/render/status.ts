import chalk from 'chalk';
import { labelOf } from '../hosts/index.js';
import type { ServerAnswer } from '../model/answer.js';
import { ANSWER_MEANINGS } from '../model/answer.js';
import type { Verdict } from '../model/finding.js';
import { localTime, plural, shortenHome } from '../text/format.js';
import { visible } from '../text/visible.js';
import { fit, labelled, labelledLines, paragraphs, statusMark, table, wrapText } from './layout.js';
import type { View } from './report.js';

export interface LastRun {
  verdict: Verdict;
  headline: string;
  fix: string | null;
  startedAt: string;
  failedAt: string | null;
  /** The run failed before the entry or the server's source last changed. */
  isOutdated: boolean;
  /** The proxy's log or the host's. */
  file: string;
}

export interface LastCheck extends Pick<LastRun, 'verdict' | 'headline' | 'fix'> {
  /** `mcp-doctor fix` has a change for the fault. */
  canFix: boolean;
  checkedAt: string;
}

export interface ServerStatus {
  name: string;
  host: string;
  scope: string;
  /** The plugin or extension that the server comes from. */
  plugin: string | null;
  file: string;
  line: number;
  isWrapped: boolean;
  /** Why the host does not start the server as things stand, which is no failure. */
  idle: string | null;
  /** The reason in `idle`, in a word or two. */
  idleKind: string | null;
  /** The host's setting, outside the entry, that switches the server off. */
  offBy: string | null;
  /** The server is idle until the user approves it or trusts its folder. */
  isWaiting: boolean;
  mistakes: {
    code: string;
    fatal: boolean;
    problem: string;
    fix: string | null;
    file: string;
    line: number;
    canFix: boolean;
  }[];
  answer: ServerAnswer;
  lastRun: LastRun | null;
  /** The last check of this entry as it stands, unless a run has come after it. */
  lastCheck: LastCheck | null;
  /** The arguments that select this server in a command. */
  words: string[];
}

export interface Status {
  servers: ServerStatus[];
  /** Config files that could not be read. */
  problems: string[];
  /** What this view cannot show. */
  notes: string[];
  next: string;
}

export function isFailing({ idle, mistakes, answer }: ServerStatus): boolean {
  const isRefused = mistakes.some(({ fatal, code }) => fatal && (idle === null || code !== 'cannot-start'));
  const isStarted = idle === null || idle === 'remote';
  return isRefused || (isStarted && (answer === 'failing' || answer === 'fails-in-host'));
}

export function renderStatus({ servers, problems, notes, next }: Status, view: View): string {
  const failing = servers.filter(isFailing);
  const waiting = servers.filter((server) => server.isWaiting && !isFailing(server));
  const unfilled = servers.filter(
    (server) => !isFailing(server) && server.mistakes.some(({ code }) => code === 'placeholder'),
  );
  const counts = [
    failing.length > 0 &&
      `${failing.length} of ${plural(servers.length, 'server')} ${failing.length > 1 ? 'have' : 'has'} a problem: ${namesOf(failing)}`,
    unfilled.length > 0 &&
      `${plural(unfilled.length, 'server')} still ${unfilled.length > 1 ? 'have' : 'has'} a placeholder: ${namesOf(unfilled)}`,
    problems.length > 0 && `${plural(problems.length, 'config file')} could not be read`,
    waiting.length > 0 &&
      `${plural(waiting.length, 'server')} will not start without your approval or trust: ${namesOf(waiting)}`,
  ].filter(Boolean);
  const calm =
    servers.length > 0
      ? `no known problem in ${plural(servers.length, 'server')}. None was started`
      : 'no MCP server is configured here or in your home folder';
  const rows = servers.map((server) => [
    markOf(server),
    fit(visible(server.name), 22),
    labelOf(server.host),
    (server.plugin ? 'plugin' : server.scope) + (server.isWrapped ? ', wrapped' : ''),
    stateOf(server),
  ]);
  const isAllWell = servers.some(isKnownWell) && servers.every((one) => one.idle !== null || isKnownWell(one));
  const mark =
    failing.length + problems.length > 0
      ? statusMark(false)
      : isAllWell && counts.length === 0
        ? statusMark(true)
        : statusMark(undefined);
  const title = `${mark} ${chalk.bold(visible(counts.join('; ') || calm))}`;
  return paragraphs(
    view.isTerminal ? wrapText(title, view.width) : [title],
    rows.length > 0 ? table([['', 'Server', 'Host', 'Scope', 'Last run'], ...rows], view.width) : [],
    ...servers.map((server) => detailsOf(server, view)),
    problems.flatMap((problem) => labelled('Not read', shortenHome(problem, view.home), view.width)),
    notes.flatMap((note) => labelled('Not shown', note.replaceAll(`${view.home}/`, '~/'), view.width)),
    labelledLines('Run next', [next]),
  );
}

function namesOf(servers: ServerStatus[]): string {
  return [...new Set(servers.map(({ name }) => name))].join(', ');
}

/** Only a run shows that a server works. */
function isKnownWell({ idle, answer, lastRun, lastCheck, mistakes }: ServerStatus): boolean {
  return (
    (idle === null || idle === 'remote') &&
    (answer === 'healthy' || answer === 'works-here') &&
    (lastCheck ?? lastRun)?.verdict === 'healthy' &&
    !mistakes.some(({ code }) => code === 'placeholder')
  );
}

function markOf(server: ServerStatus): string {
  if (isFailing(server)) return statusMark(false);
  return isKnownWell(server) ? statusMark(true) : server.idle ? chalk.dim('-') : statusMark(undefined);
}

function stateOf({ idleKind, mistakes, answer, lastRun, lastCheck }: ServerStatus): string {
  if (mistakes.some(({ fatal }) => fatal)) return 'will not start';
  if (answer === 'fails-in-host' || answer === 'mended-here') return ANSWER_MEANINGS[answer];
  if (lastCheck && (idleKind ?? 'remote') === 'remote')
    return `${lastCheck.verdict}, checked ${localTime(lastCheck.checkedAt).slice(5, 16)}`;
  return (
    idleKind ??
    (lastRun ? `${lastRun.verdict}, ${localTime(lastRun.failedAt ?? lastRun.startedAt).slice(5, 16)}` : 'none recorded')
  );
}

function detailsOf(
  { name, host, file, line, idle, idleKind, offBy, mistakes, lastRun, lastCheck }: ServerStatus,
  { home, width }: View,
): string[] {
  const texts = [
    ...mistakes.map(({ problem, fix, file: where, line: at }) => `${where}:${at}: ${problem}.${fix ? ` ${fix}` : ''}`),
    ...(idle !== idleKind ? [`${file}:${line}: ${idle}.`] : []),
    ...(offBy ? [`It is disabled by ${offBy}.`] : []),
    ...(lastCheck && lastCheck.verdict !== 'healthy' && !mistakes.some(({ fatal }) => fatal)
      ? [`Checked at ${localTime(lastCheck.checkedAt)}: ${lastCheck.headline}`]
      : []),
    ...(lastRun && lastRun.verdict !== 'healthy'
      ? [
          `${lastCheck ? 'In its host, at' : 'At'} ${localTime(lastRun.failedAt ?? lastRun.startedAt)}${lastRun.isOutdated ? ', before its config file or source last changed' : ''}: ${lastRun.headline}`,
        ]
      : []),
  ];
  return texts.length === 0
    ? []
    : [
        `${chalk.bold(visible(name))} ${chalk.dim(`(${labelOf(host)})`)}`,
        ...texts.flatMap((text) => wrapText(visible(text.replaceAll(`${home}/`, '~/')), width, 2)),
      ];
}

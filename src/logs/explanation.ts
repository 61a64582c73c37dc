import { diagnose } from '../diagnose/diagnose.js';
import { matchClientError } from '../diagnose/rules/client-error-match.js';
import type { ClientErrorFacts, Moment } from '../diagnose/rules/client-errors.js';
import { REMOTE } from '../diagnose/rules/client-errors.js';
import { RULES } from '../diagnose/rules/index.js';
import type { ErrorKind } from '../hosts/client.js';
import type { Diagnosis, Finding, Verdict } from '../model/finding.js';
import { VERDICT_MEANINGS } from '../model/finding.js';
import { findComplaint } from '../runtimes/prose.js';
import { clip } from '../text/format.js';
import type { HostAttempt } from './attempts.js';
import { isRemote, readLog } from './attempts.js';
import { isWholeName, rebuildRun } from './rebuild.js';
import { hasClientTrace, isClientsLine } from './speaker.js';

interface Subject {
  /** The server and the tool that the text names. */
  server?: string;
  tool?: string;
  /** When the error came, and whether a container is started, where the text or the entry shows that. */
  moment?: Moment;
  isDocker?: boolean;
}

export type Explained = Subject &
  (
    | { kind: 'term'; term: string; meaning: string; fix?: string }
    | { kind: 'cause'; cause: Finding & { headline: string } }
    /** `printed` is the start of a stray line, and `quote` holds the words that the error does not account for. */
    | { kind: 'client-error'; error: ClientErrorFacts; printed?: string; program?: string; quote?: string }
    | { kind: 'unknown'; quote?: string }
  );

const CHARACTERS_READ = 1_000_000;
/** What --tell-client puts in a client's error. */
const TOLD = /mcp-doctor: ([^\n]{1,450}?)\. More: mcp-doctor report/;
const OVER_HTTP =
  /https?:\/\/\S{1,300}\/(?:mcp|sse)\b(?!-)|\b(?:HTTP|status(?: code)?)\W{1,3}[45]\d\d\b|\b[45]\d\d (?:Unauthorized|Forbidden|Not Found|Method Not|Bad )|\bMethod not allowed\.?"\}, ?"id": ?null|\bfetch failed|\bURL\b|streamable[-_ ]?http|\bsse(?:_client|\.py|\.js)|httpx\./i;
const NAMES_A_TOOL =
  /(?:call(?:ing)?|execut(?:e|ing)) (?:MCP )?tool:? ["'`]?(?!call\b)([\w.-]+)|tool call failed for `(?:[\w-]+\/)?([\w.-]+)|\b[Tt]ool ["'`]([\w.-]+)["'`] (?:failed|timed)/;
const NAMES_A_SERVER = /(?:MCP server|MCP client for|for server|start extension) ["'`]([\w@][\w @/.:-]{0,79})["'`]/g;
const AT_THE_START = /\binitialize\b|Failed to (?:connect|start)|handshak/i;
const QUOTES_A_PRINT =
  /Unexpected token '.{1,2}', "([^\n]{1,40}?)"(?:\.\.\.)? is not valid|Failed to parse message: "([^\n]{1,60}?)(?:\\n)?"?$/m;
const NAMES_A_PROGRAM =
  /(?<=spawn )\S{1,200}(?= E[A-Z]{5})|(?<=extension command \(`|not found in \$PATH: "|posix_spawn ')[^\s`"']{1,200}/;
/** Errors of these kinds are reported even if the connection was sound, or the log shows another fault. */
const BESIDE_THE_LOG: ErrorKind[] = [
  'tool-list',
  'config',
  'not-approved',
  'output-schema',
  'too-many-tokens',
  'too-large',
  'log-level',
  'extension-setting',
  'second-copy',
  'arguments-as-text',
  'nested-key',
  'post-only',
];

/**
 * Explains one of our own terms, a pasted log or a client's error.
 * It settles speaker, transport and phase, and diagnoses once.
 */
export function explanationOf(pasted: string): Explained {
  const term = pasted.trim();
  const rule = RULES.get(term);
  if (rule) return { kind: 'term', term, meaning: rule.meaning, fix: rule.remedy };
  if (Object.hasOwn(VERDICT_MEANINGS, term)) return { kind: 'term', term, meaning: VERDICT_MEANINGS[term as Verdict] };
  const told = TOLD.exec(pasted.slice(-CHARACTERS_READ))?.[1];
  const { attempts, others, unlogged } = readLog(
    told?.replace(/^the server exited \(\d+\): /, 'stderr: ') ?? pasted.slice(-CHARACTERS_READ),
  );
  const words = others.join('\n');
  // A terminal may break a line between words, or in one.
  const error =
    matchClientError(words) ??
    matchClientError(words.replace(/\s+/g, ' ')) ??
    matchClientError(words.replace(/\s*\n\s*/g, ''));
  const hasProcess = attempts.some((one) => !isRemote(one) && (one.host !== undefined || one.notes.length > 0));
  const isHttp =
    attempts.some(isRemote) ||
    (!hasProcess &&
      error?.kind !== 'elsewhere' &&
      !error?.about.startsWith('spawn') &&
      OVER_HTTP.test(words) &&
      (error !== undefined || /mcp|server/i.test(words) || (term.endsWith('fetch failed') && !term.includes('\n'))));
  const [name, otherName] = new Set(Array.from(words.matchAll(NAMES_A_SERVER), (match) => match[1]));
  const subject = { server: otherName ? undefined : name, tool: NAMES_A_TOOL.exec(words)?.slice(1).find(Boolean) };
  const unclaimed = unlogged.filter((line) => !isClientsLine(line));
  const guess: HostAttempt[] =
    unclaimed.length === 0 ||
    attempts.some(({ notes }) =>
      notes.some(({ sign }) => sign === 'stderr' || sign === 'connected' || sign === 'server'),
    ) ||
    isHttp ||
    hasClientTrace(others)
      ? []
      : [
          {
            host: undefined,
            server: undefined,
            isSpeakerUnknown: true,
            notes: unclaimed.map((text) => ({ sign: 'stderr', at: undefined, details: { text } })),
          },
        ];
  const runs = [...attempts.filter((one) => !isRemote(one)), ...guess].map((attempt) => ({
    attempt,
    diagnosis: diagnose(rebuildRun(attempt, (text) => text).history),
  }));
  const failed = runs.find(({ attempt, diagnosis }) => tellsACause(diagnosis, attempt));
  const server =
    (failed ?? runs.find(({ diagnosis }) => diagnosis.verdict !== 'healthy') ?? runs[0])?.attempt.server ??
    subject.server;
  const isAtStart = AT_THE_START.test(words) || runs.some(({ attempt }) => hasOnlyStarted(attempt));
  const about: Subject = {
    ...subject,
    server: server && isWholeName(server) ? server : undefined,
    moment: subject.tool ? 'call' : isAtStart ? 'start' : undefined,
    isDocker: pasted.includes('docker'),
  };
  const isBeside = error !== undefined && BESIDE_THE_LOG.includes(error.about);
  if (failed && (!isBeside || failed.diagnosis.findings[0]?.location))
    return { ...about, kind: 'cause', cause: causeIn(failed.diagnosis) };
  if (told)
    return {
      kind: 'term',
      term: 'mcp-doctor sent this error for the server',
      meaning: told,
      fix: 'Run mcp-doctor report, which has the evidence and the fix.',
    };
  // Later errors often only follow from the one that names the request.
  const quote = searchable(
    findComplaint(isHttp || error === REMOTE ? others.filter((line) => OVER_HTTP.test(line)) : []) ??
      findComplaint(others),
  );
  const showsFailure = quote !== undefined || error !== undefined || /\b[45]\d\d\b/.test(words);
  if (isHttp && showsFailure && !isBeside) return { ...about, kind: 'client-error', error: REMOTE, quote };
  const logged = runs.filter(({ attempt }) => attempt.host);
  const settled = logged.length > 0 && !isBeside ? settle(logged, error, unlogged) : undefined;
  if (settled) return { ...about, ...settled };
  if (!error) return { ...about, kind: 'unknown', quote };
  const printed =
    error.printIsBystander || error.kind === 'elsewhere'
      ? undefined
      : QUOTES_A_PRINT.exec(words)?.slice(1).find(Boolean);
  const program = error.about === 'spawn' ? NAMES_A_PROGRAM.exec(words)?.[0] : undefined;
  const unexplained =
    error.about === 'vague' || error.kind === 'answer' || error === REMOTE
      ? quote
      : searchable(findComplaint(unclaimed));
  return { ...about, kind: 'client-error', error, printed, program, quote: unexplained };
}

function hasOnlyStarted({ notes }: HostAttempt): boolean {
  return notes[0]?.sign === 'start' && !notes.some(({ sign }) => sign === 'connected' || sign === 'server');
}

/** A time would keep a search from finding anyone else's report. */
function searchable(complaint: { line: string } | undefined): string | undefined {
  return complaint && clip(complaint.line.replace(/^\d{4}-\d\d-\d\d[T ][\d:.,]+Z? +(?:\[\w+\] +)?/, ''), 300);
}

/** Any text has a last line, so an error of no known kind only counts if it is known to be the server's. */
function tellsACause({ verdict, findings: [cause], exit }: Diagnosis, { isSpeakerUnknown }: HostAttempt): boolean {
  if (!cause || verdict === 'healthy' || verdict === 'inconclusive') return false;
  if (cause.code === 'unexplained-exit')
    return !isSpeakerUnknown && (typeof exit?.code === 'number' || cause.likely === true);
  // Any program, and any API, can call an argument invalid.
  const isCommonWords =
    cause.code === 'fatal-error' || (cause.code === 'usage-text' && !/usage|\s['"]?--?\w/i.test(cause.evidence));
  return !isCommonWords || !isSpeakerUnknown;
}

function causeIn({ verdict, headline, findings }: Diagnosis): Finding & { headline: string } {
  // The headline of a failed spawn begins with a program's name, which must keep its case.
  return {
    ...(findings[0] as Finding),
    headline: verdict === 'spawn-failed' ? `the server could not be started: ${headline}` : headline,
  };
}

/** The answer for a host's log in which nothing failed. One server's health says nothing of another's. */
function settle(
  runs: { attempt: HostAttempt; diagnosis: Diagnosis }[],
  error: ClientErrorFacts | undefined,
  unlogged: string[],
): Explained | undefined {
  // The user may report an error that the log does not show, and a host's complaint is best explained by its words.
  const hasError = ({ verdict, findings }: Diagnosis): boolean =>
    verdict !== 'healthy' && (verdict !== 'inconclusive' || (error !== undefined && findings[0]?.evidence !== ''));
  if (matchClientError(unlogged.join('\n')) || runs.some(({ diagnosis }) => hasError(diagnosis))) return undefined;
  const doubtful = runs.find(({ diagnosis }) => diagnosis.verdict === 'inconclusive');
  if (doubtful) return { kind: 'term', term: 'inconclusive', meaning: doubtful.diagnosis.headline };
  const earlier = runs.find(({ attempt }) => attempt.earlier)?.attempt.earlier;
  const before = earlier
    ? ` The start before that failed: ${diagnose(rebuildRun(earlier, (text) => text).history).headline}.`
    : '';
  const hasQuit = runs.some(({ attempt }) => attempt.notes.some(({ sign }) => sign === 'quit'));
  return {
    kind: 'term',
    term: 'healthy',
    meaning: `the last start in this log shows no fault. The server connected${hasQuit ? ', and the host itself ended it later, which is normal' : ''}.${before}`,
  };
}

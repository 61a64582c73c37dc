import type { Diagnosis, Finding } from '../model/finding.js';
import type { History } from '../record/history.js';
import { capitalize, plural } from '../text/format.js';
import { CALL_TOOL, DISCOVER } from '../wire/methods.js';
import { clientView } from './client-view.js';
import type { Candidate } from './rules/rule.js';
import type { Worded } from './word.js';

const LEAVES_STRAY_LINES = new Set(['utf16-output', 'content-length-framing', 'sse-framing', 'split-message']);
const STDERR_TAIL_LINES = 20;
const LAST_CALLS = 5;

/** Gives each finding its role, and the run its verdict. The findings come ranked. */
export function summarise(run: History, worded: Worded[], further: History[]): Omit<Diagnosis, 'script'> {
  const { start, exchange, life } = run;
  const cause = worded[0]?.candidate.verdict === 'healthy' ? undefined : worded[0];
  const reason = cause && worded.find(({ candidate }) => candidate.explainsCause);
  const findings = worded.flatMap((one) => (one === cause || one === reason ? [one.finding] : besideCause(one, cause)));
  const headline = cause
    ? [
        cause.headline,
        reason?.headline,
        cause.candidate.run.start.isSecondEra && 'only when it is opened with initialize, as most hosts do',
      ]
        .filter(Boolean)
        .join('; ') + (run.latest('log-outcome')?.isFollowed ? '. A later start shows no outcome' : '')
    : (doubtIn(worded) ?? healthyHeadline(run, findings));
  const isRepairable = worded.every((one) => one.candidate.repairable || (!one.candidate.stops && one !== cause));
  const listed = [run, ...further].map((one) => one.all('listed')).find((lists) => lists.length > 0) ?? [];
  return {
    name: start.name,
    command: start.command,
    cwd: start.cwd,
    versions: start.versions,
    verdict: cause?.candidate.verdict ?? 'healthy',
    headline,
    summary: cause ? [cause.summary, reason?.summary].filter(Boolean).join(' ') : `${capitalize(headline)}.`,
    fix: (reason ?? cause)?.finding.fix.text,
    ...clientView(cause),
    ...(start.isEntryRepaired &&
      cause &&
      isRepairable && { clientSees: 'Nothing wrong: the entry has --repair, which mends this.' }),
    isMendedByEntry: start.isEntryRepaired === true && cause !== undefined && isRepairable,
    repairWouldHelp: !start.repair && !start.plugin && !start.isEntryRepaired && cause !== undefined && isRepairable,
    isRepairing: start.repair,
    isDoubtful: !cause && doubtIn(worded) !== undefined,
    failure: cause && lateFailureOf(cause.candidate),
    findings,
    exit: start.remote ? undefined : life.exit && { code: life.exit.code, signal: life.exit.signal },
    stderrTail: stderrTail(run),
    server: exchange.peers.server,
    protocol: exchange.protocol,
    offers: listed.map(({ what, count }) => plural(count, what)).join(', ') || undefined,
    tools: listed.find(({ what }) => what === 'tool')?.names,
    toolDefinitions: listed.find(({ what }) => what === 'tool')?.definitions,
    trialTools: listed.find(({ what }) => what === 'tool')?.trials ?? [],
    outcomes: [run, ...further].flatMap((one) => one.all('tool-outcome')),
    isOutOfTime: [run, ...further].some((one) => one.remark('out-of-time')),
    eras: [...new Set([run, ...further].flatMap((one) => one.exchange.protocol ?? []))],
  };
}

/** Adds to a healthy headline how many of the tools were called. */
export function withCoverage(diagnosis: Diagnosis): Diagnosis {
  const { verdict, headline, tools = [], outcomes, isDoubtful } = diagnosis;
  if (verdict !== 'healthy' || isDoubtful || tools.length === 0) return diagnosis;
  const calls = outcomes.filter(({ method = CALL_TOOL }) => method === CALL_TOOL);
  const [called, answered] = [calls, calls.filter(({ isError }) => !isError)].map(
    (some) => new Set(some.map(({ tool }) => tool)).size,
  );
  const covered = `${headline}; called ${called} of ${plural(tools.length, 'tool')}${called ? `, ${answered} gave a result` : ''}`;
  return { ...diagnosis, headline: covered, summary: `${capitalize(covered)}.` };
}

function lateFailureOf({ run, at }: Candidate): Diagnosis['failure'] {
  const { recent, count } = run.exchange.calls;
  const before = recent.filter(({ t }) => t < at);
  const lastCalls = before
    .slice(-LAST_CALLS)
    .map(({ request, error }) => `${request.tool ?? request.method}${error === undefined ? '' : ' (error)'}`);
  const after = Math.max(0, at);
  return {
    at: run.start.startedAt + after,
    after,
    calls: count - (recent.length - before.length),
    lastCalls,
    isInHost: run.start.client !== 'check',
  };
}

function besideCause({ candidate, finding, headline }: Worded, cause: Worded | undefined): Finding[] {
  const isStray = candidate.verdict === 'stray-output' && candidate.run === cause?.candidate.run;
  if (isStray && cause.candidate.stops) {
    // Text that is the cause's own evidence, or the rest of its broken line, is no bystander.
    const firstLine = finding.evidence.split('\n')[0]?.trim() ?? '';
    if (LEAVES_STRAY_LINES.has(cause.finding.code)) return [];
    if (firstLine !== '' && cause.finding.evidence.includes(firstLine.slice(0, 60))) return [];
    const message = 'This text on stdout did not cause the failure. Most clients skip it, though it belongs on stderr.';
    return [{ ...finding, role: 'bystander', message }];
  }
  // A warning that casts doubt supplies the run's headline, so its finding keeps the longer message.
  const isHeadline = !cause && candidate.rule.castsDoubt && !candidate.rule.liesInEntry;
  return [
    { ...finding, role: 'warning', message: headline && !isHeadline ? `${capitalize(headline)}.` : finding.message },
  ];
}

function doubtIn(worded: Worded[]): string | undefined {
  const { headline, candidate } = worded.find((one) => one.candidate.rule.castsDoubt) ?? {};
  return candidate?.rule.liesInEntry ? `it opens, but ${headline}` : headline;
}

function healthyHeadline(run: History, findings: Finding[]): string {
  const { lastRequest, messages } = run.exchange;
  const warnings = findings.length > 0 ? `, with ${plural(findings.length, 'warning')}` : '';
  if (lastRequest?.method === DISCOVER && messages <= 2)
    return `no fault; this process only got a client's version probe${warnings}`;
  if (messages === 0) return `no fault, but no message was exchanged${warnings}`;
  return `no fault ${run.latest('end') ? '' : 'so far '}in ${plural(messages, 'message')}${warnings}`;
}

/** Python SDK 1.x answers the discover probe with hundreds of harmless lines, which would crowd out the rest. */
function stderrTail({ stderr }: History): string[] {
  let inProbeWarning = false;
  const lines = stderr.lines().filter(({ text }) => {
    inProbeWarning =
      text.includes('Failed to validate request') || (inProbeWarning && /^(?:\s|\w{1,60}Request\.)/.test(text));
    return !inProbeWarning;
  });
  return lines.slice(-STDERR_TAIL_LINES).map(({ text }) => text);
}

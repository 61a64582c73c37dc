import stripAnsi from 'strip-ansi';
import type { Evidence } from '../../../model/evidence.js';
import type { Site } from '../../../model/finding.js';
import { TOGETHER } from '../../../model/timing.js';
import type { History } from '../../../record/history.js';
import type { TimedLine } from '../../../record/stderr-record.js';
import { clip, formatDuration } from '../../../text/format.js';
import { isHandshake } from '../../../wire/methods.js';
import { Attempts } from '../causes/attempts.js';
import { type Candidate, type Details, type FindingContext, type Rule, raise, type Words } from '../rule.js';
import { messageName, quoted, requestOf } from '../wording.js';
import { silenceHeadline, type Wait } from './waits.js';

export interface OutputLine extends TimedLine {
  stream: 'stdout' | 'stderr';
}

/** A request that went unanswered, and the text that the server had written by then. */
export interface Silence extends Wait {
  run: History;
  said: OutputLine[];
  attempts: Attempts;
}

/** Proposes one reason for a silence, if there is evidence for it. */
export type Detector = (silence: Silence) => Candidate | Candidate[] | undefined;

type SilenceWords = Words & { reason?: string };
type SilenceRule<Facts> = Rule<Facts & { silence: Silence }>;

/** A cause of silence. `reason` completes its headline. */
export function silenceRule<Facts extends object>(
  rule: Omit<SilenceRule<Facts>, 'word'> & {
    word(facts: Facts & { silence: Silence }, context: FindingContext<unknown>): SilenceWords;
  },
): SilenceRule<Facts> {
  return {
    ...rule,
    word(facts, context) {
      const { reason, ...words } = rule.word(facts, context);
      return { headline: silenceHeadline(context.run, facts.silence, reason), ...words };
    },
  };
}

export function because<Facts extends object>(
  rule: SilenceRule<Facts>,
  silence: Silence,
  facts: Facts,
  evidence: Evidence,
  details: Details = {},
): Candidate {
  return raise(rule, silence.run, { ...facts, silence }, evidence, { ...unanswered(silence), ...details });
}

export function unanswered({ request, until }: Wait): Details {
  return {
    verdict: 'no-response',
    request: requestOf(request),
    tool: request.tool,
    at: until,
    effect: 'timeout',
    stops: true,
  };
}

export function silenceOf(run: History, wait: Wait): Silence {
  const { strays, unfinished } = run.stdout;
  const from = (lines: TimedLine[], stream: OutputLine['stream']): OutputLine[] =>
    lines.map(({ t, text }) => ({ t, text: stripAnsi(text), stream }));
  const lines = [
    ...from([...strays.all(), ...(unfinished?.type === 'stray' ? [unfinished] : [])], 'stdout'),
    ...from(run.stderr.lines(), 'stderr'),
  ];
  const said = lines.filter(({ t, text }) => t <= wait.until && text.trim() !== '').sort((a, b) => a.t - b.t);
  return { ...wait, run, said, attempts: new Attempts(run) };
}

/** What the server wrote that may be about this request. */
export function saidSince({ said, request }: Silence): OutputLine[] {
  return isHandshake(request.method) ? said : said.filter(({ t }) => t >= request.at - TOGETHER.streams);
}

export function hangSite({ run, request }: Silence): Site {
  // A long run may have stacks from an earlier call that was only slow.
  const dump = run.all('stacks').findLast(({ t }) => t >= request.at);
  return { stacks: dump?.stacks, runtime: dump?.runtime, isHang: true, tool: request.tool };
}

export function quote({ text, stream }: OutputLine, label: string = stream): Words {
  return quoted(label, clip(text.trim(), 300));
}

export function lastSignOfLife({ run, said, until }: Silence): Words {
  const { lastServerMessage: whole } = run.exchange;
  const { flood } = run.stdout;
  const unquoted = [
    ...run.stdout
      .brokenSoFar()
      .flatMap(({ t }) => (t <= until ? [{ t, name: 'an unreadable message on stdout' }] : [])),
    ...(whole ? [{ t: whole.t, name: messageName(whole) }] : []),
    ...(flood ? [{ t: flood.t, name: 'a flood of text on stdout' }] : []),
  ];
  const latest = unquoted.sort((a, b) => a.t - b.t).at(-1);
  const last = said.at(-1);
  const ago = (t: number): string => formatDuration(Math.max(0, until - t));
  if (last && last.t >= (latest?.t ?? 0))
    return quote(last, `last sign of life, on ${last.stream} ${ago(last.t)} earlier`);
  // A host's log need not hold what the server wrote.
  const nothing = run.start.client === 'text' ? 'The log has no output from it.' : 'It wrote nothing at all.';
  return {
    evidence: latest ? `Last sign of life: ${latest.name}, ${ago(latest.t)} earlier.` : nothing,
  };
}

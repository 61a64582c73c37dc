import stripAnsi from 'strip-ansi';
import type { Code } from '../../model/codes.js';
import type { EventOf } from '../../model/events.js';
import type { History } from '../../record/history.js';
import type { Samples } from '../../record/samples.js';
import { lineShapeOf } from '../../record/stdout-record.js';
import { framesIn } from '../../runtimes/reading.js';
import { clip, plural } from '../../text/format.js';
import { fixForText, isDotenvBanner, isInstallerOutput, launcherBehind, TO_STDERR } from './foreign-text.js';
import { isPrompt, placesByLine, siteOfText, writerOf } from './origins.js';
import { type Candidate, type FindingContext, type Rule, type RuleGroup, raise, type Words } from './rule.js';
import { quoted } from './wording.js';

type Stray = EventOf<'stray'>;
/** Lines that start alike, with the divider lines and empty lines next to them. The first line has the words. */
interface Lines {
  lines: Stray[];
  count: number;
}
type StrayRule = Rule<Lines> & { matches(line: Stray, text: string, run: History): boolean };

const LINES_QUOTED = 4;
const LEVEL = /^.{0,60}\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR)\b|^(?:\S*\d\S* ){0,2}\[?(?:info|debug|warn)[:\] ]/;

/** For each kind of stray text, the less specific kinds that it also matches and wins over. */
const LOOKS_LIKE: Partial<Record<Code, Code[]>> = {
  'stray-not-utf8': [
    'terminal-escape',
    'quoted-message',
    'dotenv-banner',
    'launcher-output',
    'json-log',
    'progress-bar',
    'log-line',
  ],
  'terminal-escape': ['blank-line', 'progress-bar', 'log-line'],
  'blank-line': ['progress-bar'],
  'quoted-message': ['json-log', 'launcher-output', 'log-line'],
  'dotenv-banner': ['log-line'],
  'launcher-output': ['progress-bar', 'log-line'],
  'json-log': ['log-line'],
  'progress-bar': ['log-line'],
};

/** What wrote some text, judging by its looks. */
export const STRAY_KINDS: StrayRule[] = [
  kind(
    'stray-not-utf8',
    'A stray line has bytes that are not UTF-8, which stops Python clients too.',
    TO_STDERR,
    ({ notUtf8 }) => notUtf8 === true,
  ),
  kind(
    'terminal-escape',
    'Terminal control codes are on stdout, often from a shell start-up file.',
    'Write control codes only when stdout is a terminal, or start the server without that shell.',
    ({ text: raw }, text) => raw.includes('\x1b') && (text.trim() === '' || raw.includes('\x1b]')),
  ),
  kind(
    'blank-line',
    'Stdout has an empty line.',
    'Remove the empty print, or the second newline after a message.',
    (_, text) => text.trim() === '',
  ),
  kind(
    'quoted-message',
    'A log line on stdout quotes a message. The message itself was not lost.',
    TO_STDERR,
    (_, text) => /["']jsonrpc\\?["']|\{"(?:result|method)":/.test(text),
  ),
  kind(
    'dotenv-banner',
    'The env-file loader announces itself on stdout.',
    "Silence it: dotenv takes config({ quiet: true }), or DOTENV_CONFIG_QUIET=true in the server's env.",
    (_, text) => isDotenvBanner(text),
  ),
  kind(
    'launcher-output',
    'A launcher or package manager writes to stdout.',
    'Start the built server directly, or quieten the launcher. Send the output of an install step to stderr.',
    (line, text, run) => launcherBehind(run, line.text) !== undefined || isInstallerOutput(text),
  ),
  kind(
    'json-log',
    'A log record on stdout is valid JSON, but not JSON-RPC.',
    'Point the logger at stderr.',
    (_, text) => /^\s*\{\s*"/.test(text),
  ),
  kind('progress-bar', 'A progress bar redraws its line on stdout.', 'Draw it on stderr, or turn it off.', (_, text) =>
    /\r./.test(text),
  ),
  kind('log-line', 'A logger writes to stdout.', "Point the logger's console output at stderr.", (_, text) =>
    LEVEL.test(text),
  ),
  kind('stray-line', 'A line on stdout is not a JSON-RPC message.', TO_STDERR, () => true),
];

const lateOutput: Rule<Lines> = {
  ...kind(
    'late-output',
    'Text reached stdout only after the client hung up, so it did no harm this time. If it sat in a buffer, a flush or more text would put it among the messages.',
    TO_STDERR,
    () => true,
  ),
  word: (facts, context) => quote(facts, context),
};

export const strays: RuleGroup = { title: 'Stray output', rules: [...STRAY_KINDS.toReversed(), lateOutput], detect };

function kind(code: Code, meaning: string, remedy: string, matches: StrayRule['matches']): StrayRule {
  return {
    code,
    meaning,
    remedy,
    matches,
    word,
    fix: ({ lines }, context) => fixForText(lines[0]?.text ?? '', code, context),
  };
}

function detect(run: History): Candidate[] {
  const { strays: whole, lateStrays, unfinished, flood } = run.stdout;
  const groups = groupsOf(run, whole);
  if (groups.length === 0 && unfinished?.type === 'stray' && !run.life.hangUp)
    groups.push({ lines: [unfinished], count: 1 });
  const largest = groups.toSorted((a, b) => b.count - a.count)[0];
  if (largest) largest.count += flood?.count ?? 0;
  const about = ({ lines: [line], count }: Lines) => {
    const text = line?.text ?? '';
    const banner = launcherBehind(run, text)?.launcher?.banner;
    // A runtime's warning may name the line that it is about.
    const frames = banner ? framesIn([text], banner.pattern) : [];
    const site = banner ? { stacks: [frames] } : siteOfText(run, text);
    // A prompt is no bystander: it is reported through the failure that it causes.
    const asks = isPrompt(site.writer);
    return { text, count, at: line?.t ?? 0, site, repairable: !asks, isLooseEnd: asks };
  };
  const fault = {
    verdict: 'stray-output',
    effect: 'skipped-line',
    repaired: run.start.repair,
  } as const;
  return [
    ...groups.flatMap((group) => {
      const [line] = group.lines as [Stray];
      const rules = STRAY_KINDS.filter(({ matches }) => matches(line, stripAnsi(line.text), run));
      // Stray bytes that are not UTF-8 cost the most, and an empty line says least about who wrote it.
      const at = line.notUtf8 ? 0 : line.text.trim() === '' ? run.lastEventAt + 1 : line.t;
      const details = { ...fault, ...about(group), at, incident: group };
      return rules.map((rule) =>
        raise(rule, run, group, line, {
          ...details,
          explains: LOOKS_LIKE[rule.code],
          isFallback: rule.code === 'stray-line',
        }),
      );
    }),
    ...groupsOf(run, lateStrays).map((group) =>
      raise(lateOutput, run, group, group.lines[0] as Stray, { ...about(group), isLooseEnd: true }),
    ),
  ];
}

function groupsOf(run: History, samples: Samples<Stray>): Lines[] {
  const all = byWriter(run, samples);
  const hasWords = ({ lines: [line] }: Lines): boolean => /[\p{L}\d]/u.test(stripAnsi(line?.text ?? ''));
  const hasOwnWriter = ({ lines: [line] }: Lines): boolean => {
    const writer = writerOf(run, line?.text ?? '');
    return writer !== undefined && !writer.package;
  };
  const groups = all.filter((group) => hasWords(group) || hasOwnWriter(group));
  for (const group of all.filter((one) => !groups.includes(one))) {
    const distance = (other: Lines): number => Math.abs((other.lines[0]?.line ?? 0) - (group.lines[0]?.line ?? 0));
    const [nearest] = groups.toSorted((a, b) => distance(a) - distance(b));
    nearest?.lines.push(...group.lines);
    if (nearest) nearest.count += group.count;
    else groups.push(group);
  }
  return groups;
}

/** Lines that look alike are sampled as one kind, though "step 1" and "step 2" may come from two prints. */
function byWriter(run: History, samples: Samples<Stray>): Lines[] {
  const kept = samples.all();
  const places = kept.length > 1 ? placesByLine(run) : undefined;
  const placeOf = ({ text }: Stray): string | undefined => places?.get(text.trim());
  const alike = (one: Stray, other: Stray): boolean =>
    !one.notUtf8 && !other.notUtf8 && lineShapeOf(one.text) === lineShapeOf(other.text);
  return samples.firsts().flatMap(({ item, count }) => {
    const first = { lines: [item], count };
    const groups = new Map([[placeOf(item), first]]);
    for (const line of placeOf(item) ? kept.filter((one) => placeOf(one) && alike(one, item)) : []) {
      const group = groups.get(placeOf(line)) ?? { lines: [line], count: 0 };
      groups.set(placeOf(line), group);
      group.count++;
      first.count--;
    }
    return [...groups.values()];
  });
}

function word(facts: Lines, context: FindingContext<Lines>): Words {
  const lines = [facts, ...context.others].flatMap((group) => group.lines);
  const { text = '', notUtf8 } = lines.find((line) => /\p{L}/u.test(line.text)) ?? lines[0] ?? {};
  const what = text.trim() === '' ? 'an empty line' : `"${clip(text.trim().replace(/\s+/g, ' '), 60)}"`;
  const writer = launcherBehind(context.run, text)?.id ?? 'the server';
  return {
    ...quote(facts, context),
    headline: `${writer} wrote ${what} to stdout`,
    message: `Stdout is only for JSON-RPC messages. This put ${plural(context.count, 'line')} of other text there, and no message was lost.`,
    effectNote: notUtf8
      ? 'TypeScript clients skip the line. Python clients fail with UnicodeDecodeError, and Go and Java clients give up.'
      : undefined,
  };
}

/** A banner's first line is often only a divider, so the evidence goes on for a few lines. */
function quote(facts: Lines, { others }: FindingContext<Lines>): Words {
  const lines = [facts, ...others].flatMap((group) => group.lines).sort((a, b) => a.line - b.line);
  const shown = lines.filter(({ text }) => text.trim() !== '').slice(0, LINES_QUOTED);
  const evidence = clip(shown.map(({ text }) => text).join('\n'), 600);
  return {
    ...quoted(
      (shown[0] ?? lines[0])?.line ? `stdout, line ${(shown[0] ?? lines[0])?.line}` : 'stdout',
      evidence || '(empty)',
    ),
    evidence,
  };
}

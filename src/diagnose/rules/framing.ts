import type { Goal, Verdict } from '../../model/finding.js';
import type { History } from '../../record/history.js';
import { type Broken, brokenLines, consequences, exhibited, lostIn } from './broken-line.js';
import { isMerge } from './merge.js';
import { transportSite } from './origins.js';
import { type Candidate, editFor, fixWith, type Rule, type RuleGroup, raise } from './rule.js';
import { messageName } from './wording.js';

interface Framing extends Pick<Rule, 'code' | 'meaning' | 'remedy'> {
  headline(message: string): string;
  /** The caption under the part of the line that is at fault. */
  note?: string;
  effectNote?: string;
  goal?: Goal;
  verdict?: Verdict;
}

const ONE_PER_LINE = 'Write each message as compact JSON followed by one newline.';

const FRAMINGS: Framing[] = [
  {
    code: 'glued-messages',
    meaning: 'Two messages are on one line.',
    remedy: ONE_PER_LINE,
    headline: (message) => `${message} shares its line with another message`,
    note: 'no newline between these',
  },
  {
    code: 'multi-line-json',
    meaning: 'A message is spread over several lines.',
    remedy: `Turn off pretty-printing. ${ONE_PER_LINE}`,
    headline: (message) => `${message} is spread over several lines`,
    goal: 'compact',
  },
  {
    code: 'missing-newline',
    meaning: 'A message has no newline after it, so the client keeps waiting.',
    remedy: ONE_PER_LINE,
    headline: (message) => `${message} has no newline after it`,
    note: 'its line never ends',
    goal: 'newline',
  },
  {
    code: 'content-length-framing',
    meaning: 'Messages carry Content-Length headers, as in the Language Server Protocol. MCP has none.',
    remedy: `Drop the headers. ${ONE_PER_LINE}`,
    headline: () => 'the server sends Content-Length headers, which MCP does not use',
  },
  {
    code: 'sse-framing',
    meaning: 'Messages are written as server-sent events, which belong to the HTTP transport.',
    remedy: `Drop the "event:" and "data:" prefixes. ${ONE_PER_LINE}`,
    headline: (message) => `${message} is framed as a server-sent event`,
    note: 'not part of the stdio transport',
  },
  {
    code: 'double-encoded',
    meaning: 'A message was serialised twice, so the line is a JSON string and not an object.',
    remedy: 'Serialise each message once.',
    headline: (message) => `${message} is a JSON string, not an object`,
    note: 'encoded twice',
  },
  {
    code: 'byte-order-mark',
    meaning: 'A byte order mark stands before a message.',
    remedy: 'Write UTF-8 without a BOM.',
    headline: (message) => `a byte order mark (BOM) stands before ${message}`,
    note: 'invisible in most editors',
  },
  {
    code: 'utf16-output',
    meaning: 'Stdout is encoded as UTF-16.',
    remedy: 'Set the encoding of stdout to UTF-8.',
    headline: () => 'the server writes UTF-16, and clients read UTF-8',
    note: 'two bytes for each character',
  },
  {
    code: 'non-finite-number',
    meaning: 'A message has NaN or Infinity, which JSON lacks.',
    remedy: 'Send null or a string instead.',
    headline: (message) => `${message} has NaN or Infinity, which is not JSON`,
    note: 'not JSON',
    effectNote: 'MCP error -32001: Request timed out. Python clients accept it, so it can go unnoticed.',
  },
  {
    code: 'invalid-json',
    meaning: 'A message is not valid JSON.',
    remedy: 'Serialise messages with a JSON library.',
    headline: (message) => `${message} is not valid JSON`,
    note: 'parsing fails here',
  },
  {
    code: 'truncated-message',
    meaning: 'A message stops before its end.',
    remedy: 'Write the whole message and its newline, then flush.',
    headline: (message) => `${message} stops before its end`,
  },
  {
    code: 'batch-reply',
    meaning: 'A message is wrapped in an array. Current MCP has no batches, so the verdict is protocol-error.',
    remedy: ONE_PER_LINE,
    headline: (message) => `${message} is inside an array`,
    verdict: 'protocol-error',
  },
];

const RULES = FRAMINGS.map(
  ({ headline, note, effectNote, goal, ...rest }): Rule<Broken> & Pick<Framing, 'verdict'> => ({
    ...rest,
    needsAuthor: true,
    word: (broken, { run }) => ({
      ...exhibited(run, broken, note, effectNote),
      headline: headline(messageName(lostIn(broken))),
    }),
    fix: (_broken, context) => goal && fixWith(rest.remedy, editFor(context, goal)),
  }),
);

export const framing: RuleGroup = {
  title: 'Bad framing',
  rules: RULES,
  detect: (run, now) =>
    brokenLines(run, now).flatMap(({ broken, count }) =>
      isMerge(broken) ? [] : [{ ...detectFraming(run, broken), count }],
    ),
};

export function detectFraming(run: History, broken: Broken): Candidate {
  const rule = RULES.find(({ code }) => code === broken.breakage) as (typeof RULES)[number];
  return raise(rule, run, broken, broken, {
    ...consequences(run, broken),
    verdict: rule.verdict ?? 'bad-framing',
    site: transportSite(run),
  });
}

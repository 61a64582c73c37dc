import { PY1, TYPESCRIPT } from '../../conformance/objection.js';
import { TOOL_LIMITS } from '../../conformance/tool-limits.js';
import { clientOf, labelOf } from '../../hosts/index.js';
import type { EventOf } from '../../model/events.js';
import type { History } from '../../record/history.js';
import { listed } from '../../text/format.js';
import { type Candidate, type Details, type Rule, type RuleGroup, raise } from './rule.js';
import { messageName, requestOf } from './wording.js';

// What MCP allows, and some real client refuses all the same.

type Refusal = Pick<EventOf<'violation'>, 'problem' | 'request' | 'fails'>;

function refusalRule(
  rule: Pick<Rule, 'code' | 'meaning' | 'remedy'>,
  lead: (refusal: Refusal) => string = () => '',
): Rule<Refusal> {
  return {
    ...rule,
    needsAuthor: rule.code !== 'too-many-tools' && rule.code !== 'tool-name-length',
    word: (refusal, { count }) => ({
      headline: `${lead(refusal)}${refusal.problem}${count > 1 ? ` (and ${count - 1} more like it)` : ''}, which fails with ${listed((refusal.fails ?? []).map(labelOf))}`,
      evidence: refusal.problem,
    }),
  };
}

const modernOnly = refusalRule({
  code: 'modern-only',
  meaning: 'The server speaks only MCP 2026-07-28, and refuses initialize, with which most clients still open.',
  remedy: 'Answer initialize too. The official SDKs can serve both eras.',
});

const RULES = [
  refusalRule(
    {
      code: 'refused-by-some',
      meaning: 'A reply is within the protocol, and some real clients refuse it all the same.',
      remedy: 'Change that field as the finding says, or leave it out.',
    },
    ({ request }) => `in ${messageName(request && { kind: 'result', ...request })}, `,
  ),
  modernOnly,
  ...TOOL_LIMITS.map(({ code, meaning, remedy }) => refusalRule({ code, meaning, remedy })),
];

export const acceptance: RuleGroup = {
  title: 'Refused by some clients',
  rules: RULES,
  detect: (run) => [
    ...run.stdout.violations.firsts().flatMap(({ item: seen, count }) => {
      const rule = RULES.find(({ code }) => code === seen.violation);
      const key = seen.violation === 'refused-by-some' ? seen.problem : undefined;
      const isToolLimit = TOOL_LIMITS.some(({ code }) => code === seen.violation);
      // Every SDK accepts a list that breaks a tool limit. The host or its model then refuses the tool.
      const ofTool: Details = isToolLimit ? { effect: 'none', site: { definesTool: seen.tool } } : {};
      return rule
        ? raise(rule, run, seen, seen, { ...outcomeFor(run, seen), ...ofTool, at: seen.t, tool: seen.tool, count, key })
        : [];
    }),
    ...refusedOlderClients(run),
  ],
};

/** Whether the client of this run is known to be among those that fail. */
function failsHere(run: History, fails: string[]): boolean {
  const client = clientOf(run);
  return [client?.id, client?.builtOn].some((id) => id !== undefined && fails.includes(id));
}

export function affected(fails: string[] | undefined): Candidate['clients'] {
  return fails?.map((id) => ({ name: labelOf(id), effect: 'fails' }));
}

function outcomeFor(run: History, { fails = [], request }: Refusal): Details {
  const details = { clients: affected(fails), request };
  // Python SDK 1.x and 2.x send the same client name, so a proxied run does not show which it had.
  const isCertain =
    failsHere(run, fails) && (clientOf(run)?.id !== PY1 || fails.some((id) => id.startsWith(`${PY1}-`)));
  return isCertain ? { ...details, verdict: 'protocol-error', effect: 'rejected', stops: true } : details;
}

function refusedOlderClients(run: History): Candidate[] {
  const { refusedOpening: refusal } = run.exchange;
  if (!run.start.isSecondEra || !refusal?.error) return [];
  const problem = `it speaks only the later protocol, and refuses initialize (${refusal.error.code} ${refusal.error.message})`;
  const facts = { problem, request: requestOf(refusal), fails: [...TYPESCRIPT, PY1] };
  return [
    raise(
      modernOnly,
      run,
      facts,
      refusal,
      clientOf(run)?.probes ? { clients: affected(facts.fails) } : outcomeFor(run, facts),
    ),
  ];
}

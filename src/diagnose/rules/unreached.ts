import type { StdoutUse } from '../../runtimes/runtime.js';
import { TO_STDERR } from './foreign-text.js';
import { editFor, fixWith, type Rule, type RuleGroup } from './rule.js';

export const unreachedWrite: Rule<StdoutUse> = {
  code: 'unreached-write',
  meaning: 'The source writes to stdout in a place that this run did not reach. --scan finds these.',
  remedy: TO_STDERR,
  word: ({ kind }, { location }) => ({
    message: `${{ logger: 'This logger writes to', child: 'This child process shares', write: 'This line writes to', banner: 'This call writes to' }[kind]} stdout. Nothing came of it in this run.`,
    evidence: location?.source,
  }),
  fix: (use, context) => ({
    ...fixWith((context.use ?? use).advice, editFor(context, 'to-stderr')),
    obstacle: context.use?.obstacle,
  }),
};

/** No run shows these, so `locate/scan.ts` raises them. */
export const unreached: RuleGroup = { title: 'Source scan', rules: [unreachedWrite], detect: () => [] };

import type { StdoutUse } from '../../runtimes/runtime.js';
import { TO_STDERR } from './foreign-text.js';
import { editFor, fixWith, type Rule, type RuleGroup } from './rule.js';

const WRITES = {
  logger: 'This logger writes to',
  child: 'This child process shares',
  write: 'This line writes to',
  banner: 'This call writes to',
};

export const unreachedWrite: Rule<{ use: StdoutUse; isReached: boolean }> = {
  code: 'unreached-write',
  meaning: 'The source writes to stdout in a place that this run did not reach. --scan finds these.',
  remedy: TO_STDERR,
  word: ({ use, isReached }, { location }) => ({
    message: `${WRITES[use.kind]} stdout. ${isReached ? 'It can run while the server serves, though nothing came of it in this run.' : 'No call of its function was found, so we cannot tell whether it runs while the server serves.'}`,
    evidence: location?.source,
  }),
  fix({ use, isReached }, context) {
    const { advice, obstacle } = context.use ?? use;
    if (!isReached)
      return `${advice} Or, if it never runs while the server serves, put the comment "mcp-doctor: ignore" on that line.`;
    return { ...fixWith(advice, editFor(context, 'to-stderr')), obstacle };
  },
};

/** No run shows an unreached write, so `locate/scan.ts` raises these candidates. */
export const unreached: RuleGroup = { title: 'Source scan', rules: [unreachedWrite], detect: () => [] };

import type { StdoutUse } from '../../runtimes/runtime.js';
import { TO_STDERR } from './foreign-text.js';
import { editFor, type Family, fixWith, type Rule } from './rule.js';

export const unreachedWrite: Rule<StdoutUse> = {
  code: 'unreached-write',
  meaning: 'The source writes to stdout in a place that this run did not reach. --scan finds these.',
  remedy: TO_STDERR,
  word: ({ kind }, { location }) => ({
    message: `${{ logger: 'This logger writes to', child: 'This child process shares', write: 'This line writes to', banner: 'This call writes to' }[kind]} stdout. Nothing came of it in this run.`,
    evidence: location?.source,
  }),
  fix: (use, setting) => ({
    ...fixWith((setting.use ?? use).advice, editFor(setting, 'to-stderr')),
    obstacle: setting.use?.obstacle,
  }),
};

/** No run shows these, so `locate/scan.ts` raises them. */
export const unreached: Family = { title: 'Source scan', rules: [unreachedWrite], detect: () => [] };

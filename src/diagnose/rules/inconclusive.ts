import { hostWithId } from '../../hosts/index.js';
import type { LogOutcome } from '../../model/events.js';
import type { Rule, RuleGroup } from './rule.js';
import { raise } from './rule.js';

const noOutcome: Rule<LogOutcome | undefined> = {
  code: 'no-outcome',
  meaning: 'A log shows neither that the server works nor why it does not.',
  remedy: 'Start the server with `mcp-doctor check`, which sees what a log leaves out.',
  word(outcome, { run }) {
    const host = hostWithId(run.start.host)?.label ?? 'the host';
    if (outcome?.complaint)
      return {
        headline: `the log has an error whose cause does not show: ${outcome.complaint}`,
        evidence: outcome.complaint,
      };
    return {
      headline: outcome?.hasQuit
        ? `no fault shows, but ${host} itself stopped it, as is normal when it quits, and no line shows that it had connected`
        : 'no fault shows, but no line of the log shows that it connected',
    };
  },
};

/** A log is healthy only where it shows the server at work. */
export const inconclusive: RuleGroup = {
  title: 'Inconclusive',
  rules: [noOutcome],
  detect(run) {
    const outcome = run.latest('log-outcome');
    const isUnproven = outcome
      ? outcome.complaint !== undefined || !outcome.hasConnected
      : run.start.client === 'proxy' && run.latest('end') && run.exchange.messages === 0;
    return isUnproven ? [raise(noOutcome, run, outcome, run.start, { verdict: 'inconclusive', isLooseEnd: true })] : [];
  },
};

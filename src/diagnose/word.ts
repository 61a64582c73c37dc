import type { Finding, Fix } from '../model/finding.js';
import { isBuiltFirst, launcherOf } from '../runtimes/index.js';
import { capitalize } from '../text/format.js';
import type { Merged } from './merge.js';
import { workaround } from './rules/foreign-text.js';
import { adviceFor, type Candidate, type FindingContext, fixWith } from './rules/rule.js';
import { authorOf } from './rules/wording.js';

/** A finding, with the words that a diagnosis needs should it be the cause. */
export interface Worded {
  candidate: Candidate;
  finding: Finding;
  headline: string | undefined;
  summary: string;
  effectNote: string | undefined;
}

export function word({ candidate, ...located }: Merged): Worded {
  const { rule, facts, run, request, basis, repaired, clients, tool } = candidate;
  const likely = basis === 'phrase' || candidate.likely;
  const { command } = run.start;
  const context: FindingContext = {
    ...located,
    run,
    command,
    isLikely: likely === true,
    launcher: launcherOf(command),
  };
  const {
    headline,
    summary,
    effectNote,
    message = rule.meaning,
    evidence = '',
    exhibit,
  } = rule.word?.(facts, context) ?? {};
  const { location, count, stuckAt } = located;
  const fix = withBuild(chooseFix(candidate, context), command);
  return {
    candidate,
    finding: {
      code: rule.code,
      role: 'cause',
      basis,
      isFault: candidate.verdict !== 'healthy',
      message: stuckAt ? `${message} The server was waiting at ${stuckAt.file}:${stuckAt.line}.` : message,
      evidence,
      fix,
      location,
      request,
      tool,
      likely,
      count,
      repaired,
      exhibit,
      clients,
    },
    headline,
    summary: summary ?? (headline ? `${capitalize(headline)}.` : message),
    effectNote,
  };
}

/** Most readers did not write the server, and their fix has to be something that they can do. */
function chooseFix({ rule, facts, repairable, verdict }: Candidate, context: FindingContext): Fix {
  const own = rule.fix?.(facts, context) ?? adviceFor(context, rule.code) ?? rule.remedy;
  const fix = typeof own === 'string' ? fixWith(own) : own;
  if (context.isAuthor || !rule.needsAuthor || fix.changes.length > 0 || fix.isForUser) return fix;
  const forAuthor = `Tell ${authorOf(context)}: ${fix.text}`;
  if (repairable) return workaround(forAuthor, context);
  return fixWith(
    verdict === 'healthy'
      ? forAuthor
      : `This takes a change to its code, so try another version of the server. ${forAuthor}`,
  );
}

function withBuild(fix: Fix, command: string[]): Fix {
  const needsBuild = fix.changes.some((change) => change.kind === 'source' && isBuiltFirst(change.file, command));
  return needsBuild ? { ...fix, text: `${fix.text} Then build the server again.` } : fix;
}

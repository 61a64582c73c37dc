import type { PluginAdvice } from '../model/events.js';
import type { Finding, Fix } from '../model/finding.js';
import { isAutomatic } from '../model/finding.js';
import { isBuiltFirst, launcherOf } from '../runtimes/index.js';
import { capitalize, listed } from '../text/format.js';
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
  const { plugin } = run.start;
  const given = candidate.verdict === 'healthy' ? undefined : run.start.givenFix;
  const usual = (): Fix =>
    plugin ? forPlugin(candidate, context, plugin) : withBuild(chooseFix(candidate, context), command);
  return {
    candidate,
    finding: {
      code: rule.code,
      role: 'cause',
      basis,
      isWaived: candidate.isNote,
      isFault: candidate.verdict !== 'healthy',
      message: stuckAt ? `${message} The server was waiting at ${stuckAt.file}:${stuckAt.line}.` : message,
      evidence,
      fix: given ? fixWith(given) : usual(),
      location: given ? undefined : location,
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
  if (verdict === 'healthy') return fixWith(forAuthor);
  const { installation, location } = context;
  const dependency = installation.package === undefined ? location?.package : undefined;
  return fixWith(
    `${dependency ? `The fault is in ${dependency}, so try a newer version of that` : 'This takes a change to its code, so try another version of the server'}. ${forAuthor}`,
  );
}

/** A host replaces the files of a plugin, so neither its entry nor its code is the user's to edit. */
function forPlugin(candidate: Candidate, context: FindingContext, { label, update, setVariable }: PluginAdvice): Fix {
  const { text, changes } = chooseFix(candidate, { ...context, isAuthor: true });
  const names = changes.flatMap((change) =>
    change.kind === 'value' && 'name' in change.field ? [change.field.name] : [],
  );
  if (names.length > 0 && !candidate.rule.liesInEntry) return fixWith(`Set ${listed(names)} ${setVariable}.`);
  if (candidate.rule.liesWithMachine && changes.every((change) => !isAutomatic(change))) return { text, changes };
  return fixWith(
    `It comes from ${label}, whose files the host replaces. ${update} If it still fails, tell its author: ${text}`,
  );
}

function withBuild(fix: Fix, command: string[]): Fix {
  const needsBuild = fix.changes.some((change) => change.kind === 'source' && isBuiltFirst(change.file, command));
  return needsBuild ? { ...fix, text: `${fix.text} Then build the server again.` } : fix;
}

import type { Finding, Fix } from '../model/finding.js';
import { isBuiltFirst, launcherOf } from '../runtimes/index.js';
import { capitalize } from '../text/format.js';
import type { Merged } from './merge.js';
import { bandage } from './rules/foreign-text.js';
import { adviceFor, type Detection, fixWith, type Setting } from './rules/rule.js';
import { authorOf } from './rules/wording.js';

/** A finding, with the words that a diagnosis needs should it be the cause. */
export interface Worded {
  detection: Detection;
  finding: Finding;
  headline: string | undefined;
  summary: string;
  effectNote: string | undefined;
}

export function word({ detection, ...located }: Merged): Worded {
  const { rule, facts, run, request, likely, repaired, clients, tool } = detection;
  const { command } = run.start;
  const setting: Setting = { ...located, run, command, launcher: launcherOf(command) };
  const {
    headline,
    summary,
    effectNote,
    message = rule.meaning,
    evidence = '',
    exhibit,
  } = rule.word?.(facts, setting) ?? {};
  const { location, count } = located;
  const fix = withBuild(chooseFix(detection, setting), command);
  return {
    detection,
    finding: {
      code: rule.code,
      role: 'cause',
      message,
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
function chooseFix({ rule, facts, repairable, verdict }: Detection, setting: Setting): Fix {
  const own = rule.fix?.(facts, setting) ?? adviceFor(setting, rule.code) ?? rule.remedy;
  const fix = typeof own === 'string' ? fixWith(own) : own;
  if (setting.isAuthor || !rule.needsAuthor || fix.changes.length > 0 || fix.isForUser) return fix;
  const forAuthor = `Tell ${authorOf(setting)}: ${fix.text}`;
  if (repairable) return bandage(forAuthor);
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

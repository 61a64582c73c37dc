// Whether a change did anything for the server, by what a check showed before and after it.
import type { Field } from '../model/events.js';
import type { Diagnosis, Finding } from '../model/finding.js';

/** A server that no longer parses or builds has made no progress. */
export function isProgress(before: Diagnosis, after: Diagnosis): boolean {
  const [was, is] = [before, after].map(({ findings }) => findings[0]?.code);
  const isBroken = (is === 'syntax-error' || is === 'compile-error') && was !== is;
  return !isBroken && before.findings.some((finding) => !persists(finding, after));
}

/** Line numbers move with an edit, so findings are compared by their words. */
export function persists(finding: Finding, { findings }: Diagnosis): boolean {
  const markOf = ({ code, evidence, count, fix }: Finding): string =>
    JSON.stringify([
      code,
      (evidence || (code === 'invalid-entry' ? fix.text : '')).replace(/\d+/g, '0'),
      count,
      fix.changes.filter(({ kind }) => kind === 'value'),
    ]);
  // The same text may come from a second print, which only an exact location from the runtime can show.
  const isTwin = ({ location, fix }: Finding): boolean =>
    location?.certainty === 'exact' &&
    fix.changes.length > 0 &&
    JSON.stringify(fix.changes) !== JSON.stringify(finding.fix.changes) &&
    fix.changes[0]?.kind === 'source';
  return findings.some((other) => markOf(other) === markOf(finding) && !isTwin(other));
}

/** The fields for which a run still wants a value. */
export function wantedFields({ findings }: Diagnosis): Field[] {
  return findings
    .filter(({ role, code }) => role === 'cause' || code === 'placeholder')
    .flatMap(({ fix }) => fix.changes.flatMap((change) => (change.kind === 'value' ? [change.field] : [])));
}

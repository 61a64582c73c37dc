/*
 * The codes that each kind of fault accepts. `right` needs the answer to name the broken thing too, where the fault
 * has `names`. With `namesNoCause`, the most that can be said is the error and its line. `vague` is true as far as it goes, and counts as "could not tell". Any other code is wrong.
 */
const GENERIC = ['fatal-error', 'unexplained-exit', 'error-without-reply', 'request-refused', 'no-reply'];
const REFUSED_VALUE = ['refused-variable', 'refused-argument'];
const ACCEPTED = {
  'dropped-variable': { right: ['missing-variable'], vague: [...GENERIC, 'usage-text'] },
  placeholder: {
    right: ['placeholder', ...REFUSED_VALUE, 'missing-path', 'missing-file'],
    vague: [...GENERIC, 'usage-text', 'connection-failed'],
  },
  'closed-port': { right: ['connection-failed'], vague: GENERIC },
  'wrong-path': {
    right: ['missing-path', 'missing-file', 'program-missing', ...REFUSED_VALUE],
    vague: [...GENERIC, 'usage-text'],
  },
  'unknown-flag': { right: ['refused-argument', 'usage-text'], vague: GENERIC },
  'refused-key': { right: ['refused-credentials'], vague: ['tool-error'] },
  'service-down': { right: ['connection-failed'], vague: ['tool-error'] },
  print: { right: ['stray-line'], vague: [] },
  merge: { right: ['merged-line'], vague: ['no-reply'] },
  exception: { right: ['fatal-error', 'error-without-reply', 'request-refused'], vague: GENERIC, namesNoCause: true },
  'missing-import': { right: ['missing-module'], vague: GENERIC },
  // Without the stuck line, "no reply" says no more than the client's own timeout.
  deadlock: { right: ['no-reply'], vague: [], namesNoCause: true },
  // There is no error here, so `fatal-error` would blame a harmless line of the log.
  'wordless-exit': { right: ['unexplained-exit'], vague: [], namesNoCause: true },
};

/** These warnings are about things that a client which only lists tools cannot see, so they may well be true. */
const UNJUDGED_WARNINGS = new Set([
  'array-without-items',
  'ignores-eof',
  'error-at-shutdown',
  'invalid-input-schema',
  'late-output',
  'list-refused',
  'parameter-name',
  'probe-ignored',
  'refused-by-some',
  'too-many-tools',
  'tool-name-characters',
  'tool-name-length',
  'tool-name-repeated',
  'top-level-choice',
]);

/** A healthy server is judged right if the report raises no alarm. */
export function judgeHealthy(report) {
  const alarm = report.findings.find(({ role, code }) => role === 'cause' || !UNJUDGED_WARNINGS.has(code));
  return { grade: report.verdict === 'healthy' && !alarm ? 'right' : 'wrong', code: alarm?.code };
}

/** A summary may name the fault only because it quotes the server, so the fix gets a score of its own. */
export const fixNamesFault = (fault, report) => fault.names.some((name) => report.fix?.includes(name));

export function judgeFault(fault, report, project) {
  // A failed call with no known cause is shown as a warning.
  const cause = report.verdict === 'healthy' && !fault.call ? undefined : report.findings[0];
  const line = fault.location && judgeLine(fault.location, cause?.location, project);
  return {
    grade: cause && line !== 'wrong' ? gradeCause(fault, report, cause, line) : 'wrong',
    code: cause?.code,
    basis: cause?.basis,
    line,
  };
}

function gradeCause(fault, report, cause, line) {
  const { right, vague, namesNoCause } = ACCEPTED[fault.kind];
  if (!right.includes(cause.code) && cause.code !== fault.also) return vague.includes(cause.code) ? 'unsure' : 'wrong';
  if (namesNoCause) return line === 'found' ? 'located' : 'unsure';
  if (!fault.names) return 'right';
  // An error in the code may stand in the quote. A fault in the entry must be named where the user looks first.
  const quote = fault.location ? [cause.message, cause.evidence] : [];
  const answer = [report.summary, report.fix, ...quote].join('\n');
  if (fault.names.some((name) => answer.includes(name))) return 'right';
  const blamesAnother = Object.keys(fault.change.env ?? {}).some((name) => report.summary.includes(name));
  return blamesAnother ? 'wrong' : 'unsure';
}

function judgeLine(truth, location, project) {
  if (!location) return 'none';
  const isSameFile = [truth.file, `${project}/${truth.file}`].includes(location.file);
  return isSameFile && location.line === truth.line ? 'found' : 'wrong';
}

import { type ClientErrorFacts, matchClientError } from '../diagnose/rules/client-errors.js';
import { RULES } from '../diagnose/rules/index.js';
import { VERDICT_MEANINGS } from '../model/finding.js';
import { namedProgram, quotedPrint } from './mentions.js';
import { type Explanation, type PastedCause, readPaste } from './paste.js';

export type { Explanation };

/** What --tell-client puts in a client's error. */
const TOLD = /mcp-doctor: ([^\n]{1,450}?)\. More: mcp-doctor report/;
const CHARACTERS_READ = 1_000_000;

/** Explains one of our own terms, a pasted log or a client's error. A cause in the text beats the meaning of a code beside it. */
export function explanationOf(pasted: string): Explanation {
  // Long runs of spaces would make several patterns slow.
  const text = pasted.slice(-CHARACTERS_READ).replace(/\s{200,}/g, (run) => (run.includes('\n') ? '\n' : ' '));
  const term = text.trim();
  const rule = RULES.get(term);
  if (rule) return { kind: 'term', term, meaning: rule.meaning, fix: rule.remedy };
  const verdict = Object.entries(VERDICT_MEANINGS).find(([name]) => name === term);
  if (verdict) return { kind: 'term', term, meaning: verdict[1] };

  const told = TOLD.exec(text)?.[1];
  // A terminal may break a line between words, or in one.
  const errors = [text, text.replace(/\s+/g, ' '), text.replace(/\s*\n\s*/g, '')].map(matchClientError);
  const error = errors.find((one) => one?.kind === 'elsewhere') ?? errors.find(Boolean);
  const { cause, settled, doubt } = readPaste(told?.replace(/^the server exited \(\d+\): /, '') ?? text, error);
  if (cause && outranks(cause, error)) return { kind: 'cause', cause };
  if (told)
    return {
      kind: 'term',
      term: 'mcp-doctor sent this error for the server',
      meaning: told,
      fix: 'Run mcp-doctor report, which has the evidence and the fix.',
    };
  if (settled && !isBesideTheLog(error)) return settled;
  return error
    ? {
        kind: 'client-error',
        error,
        printed: error.printIsBystander || error.kind === 'elsewhere' ? undefined : quotedPrint(text),
        program: error.about === 'spawn' ? namedProgram(text) : undefined,
      }
    : (doubt ?? { kind: 'unknown' });
}

function outranks({ location, isLogged, code }: PastedCause, error: ClientErrorFacts | undefined): boolean {
  if (error?.about === 'sign-in' || error?.about === 'dropped-variable') {
    if (isLogged || code !== 'fatal-error') return true;
  }
  return error?.kind !== 'elsewhere' || location !== undefined;
}

/** Such an error can stand in a log whose connection is sound. */
function isBesideTheLog(error: ClientErrorFacts | undefined): boolean {
  const kinds = [
    'tool-list',
    'remote',
    'config',
    'not-approved',
    'output-schema',
    'too-many-tokens',
    'too-large',
    'log-level',
    'extension-setting',
  ];
  return kinds.includes(error?.about ?? '');
}

import type { Diagnosis } from '../model/finding.js';
import type { History } from '../record/history.js';
import { languageOfFile } from '../runtimes/index.js';
import type { HostAttempt } from './attempts.js';

// A server that exits without an error leaves only its status, and how the host started it.

interface Lead {
  /** Follows "the server exited and gave no reason". */
  clause: string;
  fix: string;
}

/** npm exits with 256 less the system's number for its error. */
const NPM_EACCES = 243;

/** The diagnosis with a lead in its first line and its fix, if it has no reason and the log gives one. */
export function withLead(diagnosis: Diagnosis, attempt: HostAttempt, history: History): Diagnosis {
  const [cause, ...others] = diagnosis.findings;
  const lead = cause?.code === 'unexplained-exit' ? leadIn(attempt, history) : undefined;
  if (!cause || !lead) return diagnosis;
  return {
    ...diagnosis,
    headline: `${diagnosis.headline}; ${lead.clause}`,
    fix: lead.fix,
    findings: [{ ...cause, fix: { ...cause.fix, text: lead.fix } }, ...others],
  };
}

function leadIn({ host, notes }: HostAttempt, { start, life, exchange, stderr }: History): Lead | undefined {
  if (exchange.lastReplyAt !== undefined) return undefined;
  const { command, cwd } = start;
  if (life.exit?.code === NPM_EACCES && (command.length < 2 || command.some((word) => /\bnp[mx]\b/.test(word))))
    return {
      clause: 'from npm or npx, that status means permission denied (EACCES)',
      fix: 'If npx starts it, run that command in a terminal to see the path. Likely an earlier sudo left files in npm\'s cache: sudo chown -R "$(id -u)" ~/.npm',
    };
  if (notes.some(({ sign }) => sign === 'own-node'))
    return {
      clause: `it ran on ${host?.label}'s built-in Node, which may be why`,
      fix: "Try it on your own Node: switch off the built-in one in the extensions' advanced settings, or add the server to the config file with the full path of node. If it then works, tell its author.",
    };
  // A script that wrote something was found. Where the folder is known, so is the entry, and check can tell.
  const script = cwd || stderr.lines().length > 0 ? undefined : command.slice(1).find((word) => languageOfFile(word));
  const namesFolder = command.some((word) => /^(?:--directory|--project|--prefix|--cwd|-C|cd|docker)$/.test(word));
  return script && /^[\w.][\w./\\-]*$/.test(script) && !namesFolder
    ? {
        clause: `its script ${script} is a relative path, which may be why`,
        fix: `Give the absolute path of ${script} in the entry: the host need not start in your project's folder.`,
      }
    : undefined;
}

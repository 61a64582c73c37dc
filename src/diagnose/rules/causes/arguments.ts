import type { Setting } from '../../../model/events.js';
import type { Change, Fix } from '../../../model/finding.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { baseName, listed } from '../../../text/format.js';
import { isSecretUnder } from '../../../text/secret-names.js';
import { MASKED } from '../../../text/secrets.js';
import { mendPath } from '../bad-paths.js';
import { type FindingContext, fixWith } from '../rule.js';
import { askForStdio } from '../stdio-mode.js';
import { commandAfter } from '../wording.js';
import type { Failure } from './cause.js';
import { type Cause, cause, mentions, onDisk } from './cause.js';
import { askFor, blamedPath, describeMissingPath, fixMissingPath } from './entry-values.js';

// The server's own message says what is wrong with its arguments.

const FLAG = /(?<![\w-])--[a-z][\w-]*(?:[ =](?:[A-Z][A-Z_]+\b|<[\w -]+>))?/g;
const ASKS = /\b(?:require[sd]?|missing|must|pass|provide|specify|give|use|needs?|no|run again with)\b/i;
const REJECTS =
  /\b(?:unrecognized|unknown|unexpected|unsupported|bad|no such|invalid) (?:argument|option|command|flag|choice)|flag provided but not defined|too many arguments/i;

/** What argparse, yargs, commander, click and Go's flag write. */
const USAGE =
  /^\s{0,8}(?:usage(?: of \S{1,200})?:|commands:)|arguments are required|Not enough non-option|\bmissing (?:required )?(?:argument|command|option)|\bat least one (?:\w+ )?(?:argument|director|folder|path)/im;

export const ARGUMENT_CAUSES: Cause[] = [
  cause({
    code: 'plain-http-refused',
    explains: ['usage-text'],
    stage: 'command',
    meaning: 'A bridge refuses an address without TLS that is not on this machine.',
    remedy: 'Use the https:// address under "args". If the network is your own, add "--allow-http" there instead.',
    fix: (_failure, { command }) =>
      fixWith(
        'If the server has an https:// address, use that under "args". Otherwise add "--allow-http" there, which sends all unencrypted.',
        { kind: 'words', at: command.length, remove: 0, insert: ['--allow-http'] },
      ),
  }),
  cause({
    code: 'missing-argument',
    explains: ['usage-text', 'refused-argument'],
    stage: 'settings',
    meaning: 'The server asks for an option that its command lacks.',
    remedy: 'Add that option to "args" in the entry.',
    suggestedBy: (failure) =>
      ASKS.test(failure.error.line) && !REJECTS.test(failure.error.line) && flagsAskedFor(failure).length > 0,
    fix(failure, context) {
      const flags = flagsAskedFor(failure);
      if (flags.some((flag) => /^--(?:stdio|transport)\b/.test(flag))) return askForStdio(context);
      const lone = failure.settings.find(({ field, value }) => 'at' in field && !field.option && value === MASKED);
      const [keyFlag] = flags
        .map((flag) => flag.split(/[ =]/)[0] ?? '')
        .filter((flag) => isSecretUnder(flag, 'any value'));
      if (lone && 'at' in lone.field && keyFlag)
        return fixWith(`A key stands alone in "args", likely pasted over its option. Put ${keyFlag} before it.`, {
          kind: 'words',
          at: lone.field.at,
          remove: 0,
          insert: [keyFlag],
        });
      const change = flags[0] ? context.launcher?.launcher?.addOption?.(context.command, flags[0]) : undefined;
      // The option widens what the server may do, so `fix` leaves it to the user.
      if (change) return `If you trust it with that, add ${flags[0]}: ${commandAfter(context, change)}`;
      const isChoice = flags.length > 1 && /\bor\b/.test(failure.error.line);
      return flags.length === 0
        ? undefined
        : `Add ${isChoice ? flags.join(' or ') : listed(flags)} to "args" in the entry, with its value as a string of its own.`;
    },
  }),
  cause({
    code: 'refused-argument',
    explains: ['usage-text', 'missing-path'],
    stage: 'settings',
    meaning: 'The server does not accept one of the arguments in its entry.',
    remedy: 'Correct that argument.',
    shownBy: (failure) => absentPathIn(failure) && (failure.run.latest('settings') ?? onDisk(failure)),
    suggestedBy: (failure) =>
      !REJECTS.test(failure.error.line) && !refusedOption(failure) && refusedIn(failure) !== undefined,
    reason(failure) {
      const setting = absentPathIn(failure);
      return setting && describeMissingPath(setting);
    },
    fix: fixRefused,
  }),
  cause({
    code: 'usage-text',
    stage: 'settings',
    meaning: 'The program rejected its arguments, or needs a subcommand to serve MCP.',
    remedy: 'Correct the arguments, as its usage text says.',
    suggestedBy: (failure) =>
      rejectedWord(failure) !== undefined ||
      refusedOption(failure) !== undefined ||
      (REJECTS.test(failure.error.message) && mayHaveArguments(failure) && !mayBeServicesReply(failure)) ||
      USAGE.test(failure.error.message),
    fix(failure, context) {
      const { error } = failure;
      const option = refusedOption(failure);
      const usage = error.quote.find((line) => /^\s*usage\b/i.test(line))?.trim();
      const needless = REJECTS.test(error.line) ? needlessStdio(error.line, context) : undefined;
      if (needless) return needless;
      if (option) {
        const text = `Remove ${option} from the entry: the server does not take it. ${usage ?? ''}`.trim();
        // Any other option, such as --read-only, may be a safeguard: dropping it is the user's decision.
        const at = /^--(?:stdio|transport)$/.test(option) ? context.command.indexOf(option) : -1;
        return at === -1 ? text : fixWith(text, { kind: 'words', at, remove: 1, insert: [] });
      }
      const rejected = rejectedWord(failure);
      const required = /arguments are required: (.*)|required argument '(.+)'/.exec(error.line)?.slice(1).find(Boolean);
      if (rejected) return `Remove or correct the argument ${rejected} in the entry.`;
      return (
        askForStdio(context) ??
        (required
          ? `Add ${required} to "args" in the entry.`
          : usage && `Give it the arguments that it asks for, under "args" in the entry. ${usage}`)
      );
    },
  }),
];

/** The word of the entry that the program's complaint names. Parsers drop or add dashes. */
function rejectedWord({ error, run }: Failure): string | undefined {
  const complaint = error.quote.find((line) => REJECTS.test(line)) ?? '';
  const words = isBug(error) ? [] : run.start.command.slice(1);
  return (
    words.findLast((word) => mentions(complaint, word)) ??
    words.findLast((word) => word.startsWith('-') && mentions(complaint, word.replace(/^-+|=.*/g, '')))
  );
}

/** A database refuses an unknown command too, and its client then throws that reply. */
function mayBeServicesReply({ error }: Failure): boolean {
  return error.type !== undefined && error.message.includes('unknown command');
}

/** If the entry has no arguments, none was refused. Only a check has seen which word is the script. */
function mayHaveArguments({ run: { start }, installation }: Failure): boolean {
  return (
    start.client !== 'check' || start.command.slice(1).some((word) => !installation.script?.endsWith(baseName(word)))
  );
}

/** An argument that is a path to nothing, and that the error quotes or the server tried to open. */
function absentPathIn(failure: Failure): Setting | undefined {
  const setting = blamedPath(failure);
  return setting && 'at' in setting.field && !REJECTS.test(failure.error.line) ? setting : undefined;
}

/** A server that only speaks stdio has no option for it. Go names an option with one dash. */
function needlessStdio(complaint: string, context: FindingContext<unknown>): Fix | undefined {
  const { command } = context;
  const at = command.findIndex(
    (word, index) =>
      (/^--?(?:stdio|transport=stdio)$/.test(word) ||
        (/^--?transport$/.test(word) && command[index + 1] === 'stdio')) &&
      mentions(complaint, word.replace(/^-(?=-)|=.*/g, '')),
  );
  if (at === -1) return undefined;
  const change: Change = { kind: 'words', at, remove: command[at]?.endsWith('stdio') ? 1 : 2, insert: [] };
  return fixWith(`Remove ${command[at]}, which the server does not take: ${commandAfter(context, change)}`, change);
}

/** An option of the entry that the server took for a value, as in `Unknown transport: --transport`. */
function refusedOption({ error, run }: Failure): string | undefined {
  const refusals = [error.message, ...error.quote].filter((line) => !ASKS.test(line));
  const refused = /\b(?:unknown|invalid|unsupported|not an?) [\w ]{1,60}:? ['"]?(--[\w-]+)['"]?$/im.exec(
    refusals.join('\n'),
  )?.[1];
  return run.start.command.find((word) => word === refused);
}

function flagsAskedFor({ error, run }: Failure): string[] {
  const asked = /^\s*usage\b/i.test(error.line) ? [] : (error.line.match(FLAG) ?? []);
  const isGiven = (flag: string): boolean =>
    run.start.command.some((word) => word.split('=')[0] === flag.split(/[ =]/)[0]);
  return [...new Set(asked)].filter((flag) => !isGiven(flag) && !/^--(?:help|verbose|debug)/.test(flag));
}

/** The index of an argument that the error quotes, and that is a path which is absent or a value after an option. */
function refusedIn({ error, run, installation }: Failure): number | undefined {
  const { command } = run.start;
  const isAbsent = (at: number): boolean => installation.badPaths?.some((path) => path.at === at) ?? false;
  const isValue = (at: number): boolean =>
    /^--(?!from|with|package|python|directory|project)\w/.test(command[at - 1] ?? '') && at > 1;
  const at = command.findIndex(
    (word, index) =>
      (isAbsent(index) || (isValue(index) && /\b(?:invalid|not|no|unknown|unsupported)\b/i.test(error.message))) &&
      // A server may quote a path as it has resolved it.
      mentions(error.message, word.replace(/^--[\w-]+=/, '').replace(/^(?:~|\.\.?)(?=[/\\])/, '')),
  );
  return at > 0 ? at : undefined;
}

function fixRefused(failure: Failure, context: FindingContext<unknown>): Fix | string | undefined {
  const { command, installation } = context;
  const absent = absentPathIn(failure);
  if (absent) return mendPath(context) ?? fixMissingPath(absent, failure);
  const at =
    refusedIn(failure) ??
    refusedIn({ ...failure, error: { ...failure.error, message: failure.error.quote.join('\n') } }) ??
    0;
  const flag = command[at - 1]?.startsWith('--') ? ` after ${command[at - 1]}` : '';
  const isAbsent = installation.badPaths?.some((path) => path.at === at);
  const what = isAbsent
    ? 'the absolute path of a file or folder that exists'
    : `a value that meets the server's message${/path|dir|file|repo|root/i.test(flag) ? '; give a path in full' : ''}`;
  const refused = failure.settings.filter(({ field }) => 'at' in field && field.at === at);
  return mendPath(context) ?? askFor(`Replace ${command[at]}${flag} in the entry with ${what}.`, refused);
}

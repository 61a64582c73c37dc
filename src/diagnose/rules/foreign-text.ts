import stripAnsi from 'strip-ansi';
import type { Code } from '../../model/codes.js';
import type { Change, Fix } from '../../model/finding.js';
import type { History } from '../../record/history.js';
import { RUNTIMES, runtimesOf } from '../../runtimes/index.js';
import { insertAfter } from '../../runtimes/reading.js';
import type { Runtime } from '../../runtimes/runtime.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { helperSharing, isPrompt, writerOf } from './origins.js';
import { adviceFor, editFor, type FindingContext, fixWith } from './rule.js';
import { authorOf, commandAfter } from './wording.js';

// Text on stdout that is not a message, whether it has a line to itself or merged with one.

export const TO_STDERR = 'Write it to stderr. Stdout is for protocol messages only.';
const DOTENV = /^\[dotenvx?[@\]]|inject(?:ing|ed) env \(/;
/** What set-up steps in a launcher script say. */
const INSTALLER = /^(?:added|removed) \d+ packages?|^up to date|^Now using node|^Requirement already/;

export function isDotenvBanner(text: string): boolean {
  return DOTENV.test(stripAnsi(text));
}

/** The launcher in the command whose banner this is. A server's own line may look like one. */
export function launcherBehind(run: History, text: string): Runtime | undefined {
  const writer = writerOf(run, text);
  const launcher = [
    ...runtimesOf(run.start.command),
    // A script may start the launcher, and then only the hook shows which launcher it is.
    ...RUNTIMES.filter(({ id }) => id === writer?.package),
    ...RUNTIMES.filter(({ launcher }) => launcher?.banner?.isUnmistakable),
  ].find((runtime) => runtime.launcher?.banner?.pattern.test(stripAnsi(text)));
  return writer?.file !== undefined && !writer.package && !/[/\\](?:yarn|pnpm|npm)\b/.test(writer.file)
    ? undefined
    : launcher;
}

export function isInstallerOutput(text: string): boolean {
  return INSTALLER.test(text) || /^> \S{1,200}@\d/.test(text);
}

/** The fix that gets this text off stdout, fitted to whether the reader can edit the code. */
export function fixForText(text: string, code: Code, context: FindingContext<unknown>): Fix | string | undefined {
  const { run, use, language, location, isAuthor } = context;
  const launcher = launcherBehind(run, text);
  if (launcher) return silence(launcher, context);
  const writer = writerOf(run, text);
  if (isPrompt(writer)) return fixForPrompt(context);
  if (isDotenvBanner(text) && writer?.package && !editFor(context, 'to-stderr')) {
    const quiet = { kind: 'variable', name: 'DOTENV_CONFIG_QUIET', value: 'true' } as const;
    return fixWith('Set DOTENV_CONFIG_QUIET=true under "env" in the entry, which keeps dotenv quiet.', quiet);
  }
  if (!writer && isEchoedBy(context.command, text)) return "Add >&2 to the echo in the entry's own command.";
  const shellAdvice = writer || location ? undefined : adviceFor(context, 'stray-line');
  if (shellAdvice) return shellAdvice;
  if (!isAuthor) return workaround(`Ask ${authorOf(context)} to write it to stderr.`, context);
  const edit = editFor(context, 'to-stderr');
  if (use && (edit || !location?.package)) return { ...fixWith(use.advice, edit), obstacle: use.obstacle };
  if (location?.package) {
    const how = language?.language?.silenceCall;
    return {
      ...workaround('', context),
      text: `The package ${location.package} writes this. Turn its output off${how ? `, or ${how}` : ''}.`,
    };
  }
  if (!writer && location && helperSharing(run, 'sharesStdout')?.line === location.line)
    return `It likely comes from a child process that shares stdout. ${adviceFor(context, 'child-output') ?? ''}`.trim();
  if (writer?.via === 'logging' || (!writer && (code === 'log-line' || code === 'json-log')))
    return adviceFor(context, 'log-line');
  if (!writer && ['blank-line', 'terminal-escape', 'progress-bar', 'launcher-output'].includes(code)) return undefined;
  // A hook that ran and saw no such write means that native code wrote it.
  const isHooked = run.all('origin').some(({ runtime }) => runtime === language?.id);
  if (!writer && isHooked)
    return 'Write it to stderr. For native code, point descriptor 1 at stderr around the call (dup2).';
  return `Write it to stderr${language?.language ? `: ${language.language.printToStderr}` : ''}.`;
}

/** Moving a prompt to stderr is no cure, since the call would still take a request as its answer. */
export function fixForPrompt({ isAuthor, location }: FindingContext<unknown>): Fix {
  const text =
    isAuthor && !location?.package
      ? 'This line asks a question, and takes a request as the answer. Get the value from a variable or an argument. If the line is meant to read the requests, leave out its prompt.'
      : 'The server asks a question, and takes a request as the answer. Give it the value in its entry, or run it once in a terminal to answer.';
  return { ...fixWith(text), isForUser: true };
}

function isEchoedBy(command: string[], text: string): boolean {
  const [start] = /\p{L}{3,}/u.exec(text) ?? [];
  const script = command.find((_, at) => /^-[a-z]{0,3}c$/.test(command[at - 1] ?? '')) ?? '';
  return start !== undefined && /\b(?:echo|printf) /.test(script) && script.includes(start);
}

/** Offers --repair for a fault of framing in code that the reader cannot edit. */
export function workaround(forAuthor: string, { run: { start } }: FindingContext<unknown>): Fix {
  if (start.repair) return fixWith(forAuthor);
  const how =
    start.host && start.isFromEntry
      ? `: \`${shellLine(['mcp-doctor', 'wrap', nameWord(start.name), '--repair'])}\` puts that in its entry`
      : '';
  const text = `Run the server behind \`mcp-doctor proxy --repair\`, a workaround that mends this on the way${how}. ${forAuthor}`;
  return fixWith(text, { kind: 'repair' });
}

function silence({ id, programs, launcher, language }: Runtime, context: FindingContext<unknown>): Fix | string {
  const words = launcher?.banner?.silencer;
  if (!words)
    return (
      launcher?.banner?.advice ?? `Build the server first, and start what was built directly: ${id} writes to stdout.`
    );
  // A script that is started by its shebang takes no option for its interpreter.
  const asInterpreter: Change | undefined = language && {
    kind: 'words',
    at: 0,
    remove: 0,
    insert: [id, ...words.split(' ')],
  };
  const change = insertAfter(context.command, programs, ...words.split(' ')) ?? asInterpreter;
  const variable = launcher.banner?.variable;
  if (!change && variable)
    return fixWith(
      `Give ${id} ${words} where your script starts it, or set ${variable.name}=${variable.value} under "env" in the entry.`,
      { kind: 'variable', ...variable },
    );
  return fixWith(`Give ${id} ${words}, which keeps its own text off stdout: ${commandAfter(context, change)}`, change);
}

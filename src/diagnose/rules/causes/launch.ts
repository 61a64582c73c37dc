import { dirname } from 'node:path';
import type { Setting } from '../../../model/events.js';
import { fieldName, settingLabel } from '../../../model/fields.js';
import type { Change } from '../../../model/finding.js';
import { showsSign } from '../../../runtimes/error-kind.js';
import { languageOf, languageOfFile, launcherOf, RUNTIMES } from '../../../runtimes/index.js';
import { SHELL_WORDS } from '../../../runtimes/shell.js';
import { shellLine, splitWords } from '../../../text/shell.js';
import { mendPath, mendVariables } from '../bad-paths.js';
import { adviceFor, fixWith } from '../rule.js';
import { commandAfter } from '../wording.js';
import type { Failure } from './cause.js';
import { type Cause, cause, onDisk } from './cause.js';
import { askFor } from './entry-values.js';

// The server's own code never ran: its command or its launcher is at fault.

/** Matches a ~, variable or quote inside a path, where the runtime has joined it to the working folder. */
const UNEXPANDED = /[/\\](?:~|\$\{?[A-Za-z_:]+\}?|%\w+%|["'][/~]?\w*)[/\\]/;
/** An option beside another word, or a word such as `run`, a package or a script before one. */
const JOINED = /^--?[a-z][\w-]* \S|^\S+(?: \S+){0,20}? --?[a-z]|^(?:run|exec|@[\w.-]+\/\S+|\S+\.(?:[cm]?[jt]s|py)) \S/i;
const TAKES_CODE = /^(?:-[a-z]{0,3}[ce]|\/[ck]|-Command|--eval|--call)$/i;
const IS_ABSENT = /cannot find|can't open|exist|not found|such file|access|\bopen\b/i;
/** A shell exits with this status for a program that it cannot find. */
const NOT_FOUND_STATUS = 127;
const NO_SCRIPT = /\bMissing script: |\bCommand "[^"]{1,100}" not found/;
const NPX_CACHE = /(?:\/|[A-Z]:\\)[^\s'"(]*[/\\]_npx[/\\][\da-f]{8,}/;

/** A paste has no command, but the quotes in its error show where the argument ends. */
const QUOTED_WHOLE =
  /\b(?:unknown|unexpected|unrecognized|invalid) (?:argument|option|flag):? (['"`])--?[\w-]+ [^'"`\n]{1,300}\1|\b(?:bad option|unknown flag|no such option): --[\w-]+ [^\s(](?!id you)/i;

export const LAUNCH_CAUSES: Cause[] = [
  cause({
    code: 'unexpanded-argument',
    explains: ['launcher-failed', 'missing-file', 'missing-path', 'missing-module', 'refused-argument'],
    stage: 'command',
    meaning: 'An argument or a variable has ~, $NAME or quotes, and no shell is there to deal with them.',
    remedy: 'Write the path out in full: the home folder in place of ~, a value in place of a variable, and no quotes.',
    shownBy: (failure) =>
      ((failure.installation.badVariables ?? []).length > 0 || hasUnexpandedPath(failure)) && onDisk(failure),
    suggestedBy: ({ error }) => UNEXPANDED.test(error.message) && IS_ABSENT.test(error.message),
    fix: (_failure, context) => mendVariables(context) ?? mendPath(context),
  }),
  cause({
    code: 'joined-arguments',
    explains: [
      'package-not-found',
      'launcher-failed',
      'missing-file',
      'missing-module',
      'runtime-too-old',
      'usage-text',
    ],
    stage: 'command',
    meaning: 'Several arguments are in one string, and no shell is there to split them.',
    remedy: 'Give each argument as its own string in "args".',
    shownBy: (failure) => splitting(failure) && failure.run.start,
    suggestedBy: ({ error }) => QUOTED_WHOLE.test(error.line),
    fix(failure, context) {
      const change = splitting(failure);
      return (
        change && fixWith(`Give each argument as its own string in "args": ${commandAfter(context, change)}`, change)
      );
    },
  }),
  cause({
    code: 'no-arguments',
    explains: ['inner-command-not-found', 'usage-text', 'no-reply'],
    stage: 'command',
    meaning: 'The command is a launcher or an interpreter with no arguments, so it starts no server.',
    remedy: 'Name the server\'s package or script under "args" in the entry.',
    shownBy: ({ run: { start } }) =>
      start.client !== 'text' &&
      start.command.length === 1 &&
      RUNTIMES.some(({ programs }) => programs.test(start.command[0] ?? '')) &&
      start,
    reason: ({ run }) => `${run.start.command[0]} has no arguments, so it starts no server`,
  }),
  cause({
    code: 'missing-shebang',
    stage: 'command',
    meaning: "The script's first line is no shebang (#!), so a shell tried to run it.",
    remedy: 'Make its interpreter the command, and the script an argument.',
    shownBy: (failure) =>
      failure.installation.lacksShebang && !failure.run.exchange.lastServerMessage && onDisk(failure),
    fix({ installation: { script = '' } }, context) {
      // A package manager only starts Node programs.
      const interpreter = (languageOfFile(script) ?? languageOf(context.command))?.language?.interpreter;
      if (!interpreter) return undefined;
      const isDirect = !context.launcher;
      const change = isDirect ? { kind: 'words' as const, at: 0, remove: 1, insert: [interpreter, script] } : undefined;
      return fixWith(
        `Make ${interpreter} the command, and the script its argument: ${change ? commandAfter(context, change) : shellLine([interpreter, script])}`,
        change,
      );
    },
  }),
  cause({
    code: 'needs-terminal',
    stage: 'command',
    meaning: 'The command insists on a terminal, and a client gives it a pipe.',
    remedy: 'Turn off whatever asks for a terminal. For docker run, use -i without -t.',
    // A check always gives the server a pipe, so a demand for a terminal is evidence enough.
    suggestedBy: ({ error }) =>
      /\b(?:not an?|requires an?|must be an?|needs an?) (?:interactive )?(?:tty|terminal)\b|Raw mode is not supported/i.test(
        error.message,
      ),
    fix(_failure, context) {
      const change = context.launcher?.launcher?.mendOptions?.(context.command, 'needs-terminal');
      return change && fixWith(`Ask for no terminal: ${commandAfter(context, change)}`, change);
    },
  }),
  cause({
    code: 'docker-unavailable',
    explains: ['permission-denied', 'connection-failed', 'missing-path'],
    liesWithMachine: true,
    stage: 'command',
    meaning: 'The Docker client cannot reach its daemon.',
    remedy: 'Start Docker, and check that `docker ps` works for the user that runs the client.',
  }),
  cause({
    code: 'crlf-script',
    explains: ['missing-shebang', 'unexpanded-argument', 'inner-command-not-found', 'missing-path'],
    stage: 'command',
    meaning: 'A script has Windows line ends, so each line ends in a stray carriage return.',
    remedy: 'Save the script with LF line ends (dos2unix FILE).',
    shownBy: (failure) =>
      failure.installation.isCrlfScript && !failure.run.exchange.lastServerMessage && onDisk(failure),
    fix: ({ installation: { script: file } }) =>
      file &&
      fixWith(`Save the script with LF line ends: ${shellLine(['dos2unix', file])}`, { kind: 'line-ends', file }),
  }),
  cause({
    code: 'damaged-cache',
    liesWithMachine: true,
    stage: 'command',
    meaning:
      "A file is missing from npx's cached copy of the server, as after an interrupted download. npx never repairs that.",
    remedy: "Delete that package's folder under _npx in npm's cache, and start the server again.",
    explains: ['missing-module', 'missing-file', 'missing-path'],
    suggestedBy: ({ error }) =>
      /^Cannot find (?:module|package)|\bENOTEMPTY\b|Could not read package\.json/.test(error.message),
    requires: (failure) =>
      cacheFolder(failure) !== undefined &&
      !failure.installation.moved &&
      !showsSign('native-addon', failure.error, []),
    isInferred: () => true,
    fix(failure) {
      const folder = cacheFolder(failure) ?? '';
      const text = `Delete the folder ${folder} from npx's cache, and the next start downloads it again. If the error comes back, the package itself is broken: pin an earlier version.`;
      return fixWith(text, { kind: 'remove-folder', folder });
    },
  }),
  cause({
    code: 'launcher-failed',
    stage: 'command',
    meaning: 'The launcher failed by itself, before it started the server.',
    remedy: "Start from the launcher's error. The server's own code has not run.",
    shownBy: (failure) => launchersMissingPath(failure) && failure.run.latest('settings'),
    reason(failure) {
      const path = launchersMissingPath(failure);
      return path && `${failure.error.runtime?.id} cannot find ${path.value}, which ${settingLabel(path)} names`;
    },
    fix(failure, context) {
      const path = launchersMissingPath(failure);
      if (path)
        return askFor(
          `Put the absolute path of the server's folder in place of ${path.value}, after ${settingLabel(path)} in the entry.`,
          [path],
        );
      const change = context.launcher?.launcher?.mendOptions?.(context.command, 'launcher-failed');
      const advice = adviceFor(context, 'launcher-failed');
      return advice && fixWith(change ? `${advice}: ${commandAfter(context, change)}` : `${advice}.`, change);
    },
  }),
  cause({
    code: 'package-not-found',
    stage: 'command',
    meaning: 'The launcher could not get the package, program or image that the command names.',
    remedy: 'Check the spelling and version of the package or image, and that you are signed in to its registry.',

    requires: ({ error }) => !/Python ?>|satisfy Python/.test(error.message),
    fix({ error, run }, { command }) {
      if (NO_SCRIPT.test(error.message))
        return `Name a script that is in the package.json of ${run.start.cwd}, or start the server in its own folder.`;
      const [, wanted, offered] = /executable named `(.+?)`.*?available: +(?:- )?([\w.-]+)/s.exec(error.message) ?? [];
      const at = command.findIndex((word, index) => index > 0 && word.split(/[@=]/)[0] === wanted);
      if (!offered || at === -1) return undefined;
      const change = {
        kind: 'words' as const,
        at,
        remove: 1,
        insert: command.includes('--from') ? [offered] : ['--from', command[at] ?? '', offered],
      };
      return fixWith(
        `The package's program is named ${offered}: ${shellLine(command.toSpliced(at, 1, ...change.insert))}`,
        change,
      );
    },
  }),
  cause({
    code: 'inner-command-not-found',
    liesWithMachine: true,
    explains: ['missing-path'],
    stage: 'loading',
    meaning: 'The command started, but could not find a program that it runs.',
    remedy: 'Install that program, or add its folder to PATH under "env" in the server\'s entry.',
    shownBy: ({ exit, error }) =>
      exit?.code === NOT_FOUND_STATUS && showsSign('inner-command-not-found', error, []) && exit,
    fix: ({ installation: { interpreter }, error }) =>
      /not found: \/|(?:^|: )\/\S*: command not found/.test(error.line.replace(/^\S+sh: /, ''))
        ? 'Correct that path: nothing is there. If it was cut at a space, quote it.'
        : (SHELL_WORDS.get(/(\S+): (?:command )?not found$/.exec(error.line)?.[1] ?? '') ??
          (interpreter &&
            fixWith(`That program is at ${interpreter}. Add its folder to PATH under "env" in the entry.`, {
              kind: 'path-entry',
              folder: dirname(interpreter),
            }))),
  }),
];

function hasUnexpandedPath({ installation: { badPaths = [] }, error, run }: Failure): boolean {
  const isBlamed = (at: number): boolean =>
    error.quote.join().includes(run.start.command[at]?.replace(/^--[\w-]+=/, '') ?? '') ||
    IS_ABSENT.test(error.message);
  return badPaths.some(({ at, why }) => why !== undefined && why !== 'relative' && isBlamed(at));
}

function launchersMissingPath({ error, run, settings }: Failure): Setting | undefined {
  const isOwnError =
    error.runtime !== undefined && error.runtime === launcherOf(run.start.command) && !error.runtime.language;
  const isFolderOption = ({ field }: Setting): boolean =>
    /^--(?:directory|project|prefix|cwd|dir)$/.test(fieldName(field) ?? '');
  return isOwnError ? settings.find((one) => one.isMissingPath && isFolderOption(one)) : undefined;
}

function cacheFolder({ error }: Failure): string | undefined {
  return NPX_CACHE.exec([error.message, ...error.quote, ...error.frames.map(({ file }) => file)].join('\n'))?.[0];
}

/** A value may rightly hold spaces, so the program has to have refused this very word, or an option in it. */
function splitting({ error, run }: Failure): Change | undefined {
  const { command } = run.start;
  const said = [error.message, ...error.quote].join('\n');
  const isRefused = (word: string): boolean =>
    said.includes(word) || (word.startsWith('-') && /unknown option|bad option|unrecognized|^usage/im.test(said));
  const at = command.findIndex(
    (word, index) => index > 0 && JOINED.test(word) && !TAKES_CODE.test(command[index - 1] ?? '') && isRefused(word),
  );
  const insert = at === -1 || run.exchange.lastServerMessage ? undefined : splitWords(command[at] ?? '');
  return insert && !command[at]?.includes('***') ? { kind: 'words', at, remove: 1, insert, isSplit: true } : undefined;
}

import type { Code } from '../../model/codes.js';
import type { EventOf, TrackedRequest } from '../../model/events.js';
import type { Evidence } from '../../model/evidence.js';
import { placeholderFix } from '../../model/fields.js';
import type { Fix } from '../../model/finding.js';
import { PATIENCE } from '../../model/timing.js';
import type { History } from '../../record/history.js';
import { isBug } from '../../runtimes/fatal-error.js';
import { languageOf, launcherOf } from '../../runtimes/index.js';
import { baseName, capitalize, listed } from '../../text/format.js';
import { DISCOVER, isOpenEnded } from '../../wire/methods.js';
import { killedChildOf } from './causes/attempts.js';
import { type Failure, failureOf, statusText, wordFailure } from './causes/cause.js';
import { askFor, VALUE_NAME } from './causes/entry-values.js';
import { CAUSES, proposeCauses, siteOfFailure } from './causes/index.js';
import { lastWords } from './causes/last-words.js';
import { placeholdersIn } from './causes/placeholder.js';
import { fixVariableRead } from './causes/variables.js';
import { CRASH_STATUSES } from './causes/windows.js';
import { helped, proofOf } from './experiments.js';
import { leadOf } from './leads.js';
import type { Details, Words } from './rule.js';
import { fixWith, type Rule, type RuleGroup, raise } from './rule.js';
import { isAbandoned } from './silence/waits.js';
import { askForStdio } from './stdio-mode.js';
import { authorOf, commandAfter, ONLY_PROBING_CLIENTS, requestOf } from './wording.js';

type Exit = EventOf<'exit'>;

const NATIVE_SIGNALS = new Set(['SIGSEGV', 'SIGBUS', 'SIGILL', 'SIGFPE', 'SIGABRT', 'SIGTRAP']);
/** A shell or a container reports its child's signal as 128 plus the number. */
const SIGNAL_BY_STATUS = new Map([
  [134, 'SIGABRT'],
  [137, 'SIGKILL'],
  [139, 'SIGSEGV'],
  [143, 'SIGTERM'],
]);
const UNSETTLED_AWAIT_STATUS = 13;
const START_AGAIN =
  'Do what that message asks, if anything, and start the server again: it failed only on its first start.';

const AT_THE_EXIT = 'It ends itself on purpose. Read the code above its exit for the condition that leads there.';

const diesOnProbe: Rule<Failure> = {
  code: 'dies-on-probe',
  meaning: 'The server dies on server/discover, which newer clients send before initialize.',
  remedy: 'Answer an unknown method with error -32601 and keep running, or update the SDK.',
  needsAuthor: true,
  word(failure) {
    const message = proofOf(failure.run, 'no-probe')
      ? `Started again without ${DISCOVER}, which newer clients send first, it answered initialize. With it, it died again.`
      : `It likely died on ${DISCOVER}, which newer clients send before initialize.`;
    return { ...wordFailure(failure, message, ` on ${DISCOVER}`), effectNote: ONLY_PROBING_CLIENTS };
  },
};

const dockerWithoutStdin: Rule<Failure> = {
  code: 'docker-without-stdin',
  meaning: 'docker run has no -i, so the server sees its input end at once.',
  remedy: 'Add -i to docker run.',
  word: (failure) => wordFailure(failure, dockerWithoutStdin.meaning, ', and docker run has no -i'),
  fix(_failure, context) {
    const change = context.launcher?.launcher?.mendOptions?.(context.command, 'docker-without-stdin');
    return fixWith(`Add -i: ${commandAfter(context, change)}`, change);
  },
};

function bySignal(code: Code, meaning: string, remedy: string): Rule<Failure> {
  const word = (failure: Failure): Words => {
    const { exit, run } = failure;
    const child = exit?.signal ? undefined : killedChildOf(run);
    if (child) {
      const headline = `the program that it starts, ${baseName(child.subject)}, was killed by ${child.outcome}`;
      return { ...wordFailure(failure, meaning), headline, summary: `${capitalize(headline)}.` };
    }
    const status = exit?.code ?? 0;
    const inferred = `Status ${statusText(status)} usually stands for ${CRASH_STATUSES.get(status) ?? SIGNAL_BY_STATUS.get(status)}. `;
    return wordFailure(failure, (exit?.signal ? '' : inferred) + meaning);
  };
  return { code, meaning, remedy, word };
}

const killedBySignal = bySignal(
  'killed-by-signal',
  'A signal that did not come from the client ended the server.',
  'Look in the system log for who sent it. SIGKILL often comes from the out-of-memory killer or a container limit.',
);
const nativeCrash = bySignal(
  'native-crash',
  'Native code crashed the process.',
  'Update or rebuild the native library that was in use, and check what the server passed to it.',
);

const silentExit: Rule<Failure> = {
  code: 'silent-exit',
  meaning: 'The server ended with status 0 and no error, so its main loop never ran or its input was closed.',
  remedy:
    'Check that the entry point starts the server (a main guard can fail behind a symlink or npx), that it waits for the server, and that any launcher passes stdin on.',
  word: (failure) =>
    wordFailure(failure, 'It wrote no error, so likely its main loop never ran or its input was closed.'),
  fix: ({ installation }, context) =>
    askForStdio(context) ??
    (context.location ? AT_THE_EXIT : undefined) ??
    (context.isAuthor
      ? undefined
      : `Look in its README or --help for a subcommand that serves MCP${installation.script ? `, or start ${installation.script} by that real path: a main guard can fail behind a link` : ''}.`),
};

const fatalError: Rule<Failure> = {
  code: 'fatal-error',
  meaning: 'The server stopped with an error, and nothing shows a deeper cause.',
  remedy: 'Fix the error quoted here. The rest of stderr may say more.',
  word: (failure) => wordFailure(failure, 'This is the last error that it wrote.'),
  fix: (failure, context) =>
    helped(failure.run, 'unchanged')
      ? START_AGAIN
      : (fixVariableRead(context) ??
        fixKeyword(failure) ??
        nextStepInEntry(failure) ??
        (context.isAuthor
          ? undefined
          : `Check the entry's arguments and variables against that message. If they are right, try an earlier version, and send this report to ${authorOf({ ...context, location: undefined })}.`)),
};

function fixKeyword({ installation: { lacking } }: Failure): string | undefined {
  return (
    lacking &&
    `${lacking.name} ${lacking.installed} is installed, and does not take that keyword. Change the call for this version, or pin the ${lacking.name} that the server was written for.`
  );
}

const unexplainedExit: Rule<Failure> = {
  code: 'unexplained-exit',
  meaning: 'The server ended and did not say why.',
  remedy: "Turn on the server's own logging, to stderr, and look for code that exits without a message.",
  word(failure) {
    const lead = leadOf(failure);
    const plain = wordFailure(failure, unexplainedExit.meaning);
    if (lead) return { ...plain, headline: `${plain.headline}; ${lead.clause}` };
    if (isUnsettledAwait(failure))
      return wordFailure(failure, 'Node ends with 13 when a top-level await can never finish.');
    return wordFailure(
      failure,
      failure.error.line && failure.exit?.code
        ? 'This is the last thing that it wrote, which may or may not be the reason.'
        : unexplainedExit.meaning,
    );
  },
  fix(failure, { isAuthor, location }) {
    if (helped(failure.run, 'unchanged')) return START_AGAIN;
    if (isUnsettledAwait(failure))
      return 'Look for an await at the top level, before the server starts, on a promise that nothing settles.';
    const nextStep = nextStepInEntry(failure) ?? leadOf(failure)?.fix;
    if (nextStep) return nextStep;
    if (location) return AT_THE_EXIT;
    if (failure.error.line && failure.exit?.code)
      return "If that line is the reason, start there. Otherwise turn on the server's own logging, to stderr.";
    if (!isAuthor)
      return 'Look in its README for a variable or argument that it needs, and for a switch that makes it log to stderr.';
    return failure.exit?.code === 0
      ? 'Keep reading stdin until it ends, and look for a call that exits the process.'
      : undefined;
  },
};

export const exits: RuleGroup = {
  title: 'Server exited',
  rules: [
    ...CAUSES,
    dockerWithoutStdin,
    diesOnProbe,
    killedBySignal,
    nativeCrash,
    silentExit,
    fatalError,
    unexplainedExit,
  ],
  detect(run) {
    const { exit } = run.life;
    if (!exit || run.start.remote || !endedWhileNeeded(run, exit)) return [];
    const open = run.exchange.openRequests().filter(({ method }) => !isOpenEnded(method));
    const pending = open.find(({ method }) => method !== DISCOVER) ?? open[0];
    const words = lastWords(run);
    const failure = failureOf(run, words?.isError || exit.code ? words : undefined, { exit, pending });
    const details: Details = {
      verdict: 'server-exited',
      incident: exit,
      // The line on which a launcher exits says nothing of its child's death.
      site: killedChildOf(run) ? undefined : siteOfFailure(failure),
      request: requestOf(pending),
      tool: pending?.tool,
      at: exit.t,
      effect: exit.stdoutHeld ? 'timeout' : 'closed',
      stops: true,
    };
    // What is said of a clean exit may still quote the server's last line.
    const shown = words ? { ...failure, error: words } : failure;
    return [
      ...proposeCauses(failure, details),
      ...fromEnding(failure, exit).map(([rule, evidence, more]) =>
        raise(rule, run, shown, evidence, { ...details, ...more }),
      ),
    ];
  },
};

/** A shutdown that the client began is no crash, unless the server failed on a request sent just before it. */
function endedWhileNeeded(run: History, exit: Exit): boolean {
  const { hangUp, firstSignal } = run.life;
  if (!hangUp || isAbandoned(run)) return true;
  if (firstSignal || hangUp.how !== 'eof' || exit.code === 0) return false;
  const isFresh = (request: TrackedRequest): boolean => !request.outcome && hangUp.t - request.at < PATIENCE.hangUp;
  return (
    hangUp.open.some(isFresh) ||
    run.remark('stdout-closed') !== undefined ||
    (run.exchange.messages === 0 && exit.signal === null)
  );
}

/** The causes that the exit's status or signal shows, and the fallbacks. */
function fromEnding(failure: Failure, exit: Exit): [Rule<Failure>, Evidence, Details][] {
  const { run, error } = failure;
  const { command } = run.start;
  const signal = exit.signal ?? killedChildOf(run)?.outcome ?? SIGNAL_BY_STATUS.get(exit.code ?? 0);
  const isNative = CRASH_STATUSES.has(exit.code ?? 0) || NATIVE_SIGNALS.has(signal ?? '');
  const blamesProbe =
    run.exchange.lastRequest?.method === DISCOVER &&
    /\bdiscover\b|initialized? request/i.test(error.message) &&
    run.all('experiment').length === 0;
  const neverAnswered = run.exchange.lastReplyAt === undefined && !error.isError;
  const lacksStdin = launcherOf(command)?.launcher?.mendOptions?.(command, 'docker-without-stdin') !== undefined;
  const isClean = exit.code === 0 && neverAnswered && !helped(run, 'unchanged');

  const isKilled = signal !== undefined && !isNative && !(error.isError && error.fate !== 'aftermath');
  const isInferred = !exit.signal && !killedChildOf(run);
  const tests: [Rule<Failure>, Evidence | false | undefined, Details][] = [
    [diesOnProbe, proofOf(run, 'no-probe'), { effect: 'none' }],
    [diesOnProbe, blamesProbe && error.line, { stage: 'wire', effect: 'none' }],
    [nativeCrash, isNative && exit, { likely: signal !== undefined && isInferred }],
    [killedBySignal, isKilled && exit, { likely: isInferred }],
    [dockerWithoutStdin, neverAnswered && lacksStdin && !signal && exit, { likely: true }],
    [fatalError, error.isError && exit, { isFallback: true }],
    [silentExit, isClean && exit, { isFallback: true, likely: true }],
    [
      unexplainedExit,
      !error.isError && !isClean && exit,
      { isFallback: true, likely: isUnsettledAwait(failure) || leadOf(failure) !== undefined },
    ],
  ];
  return tests.flatMap(([rule, evidence, details]) => (evidence ? [[rule, evidence, details]] : []));
}

/** Where no cause is known, what is visibly unfinished in the entry is still the thing to do first. */
function nextStepInEntry(failure: Failure): Fix | undefined {
  const { installation, run, error, attempts } = failure;
  if (isBug(error)) return undefined;
  const placeholders = placeholdersIn(failure);
  if (placeholders.length > 0) return askFor(`${placeholderFix(placeholders)} Then check again.`, placeholders);

  const setting = (names: string[], text: string): Fix =>
    askFor(
      text,
      names.map((name) => ({ field: { name } })),
    );
  const required = (installation.described ?? []).flatMap(({ name, isRequired }) =>
    isRequired && !run.start.variables?.includes(name) ? [name] : [],
  );
  if (required.length > 0)
    return setting(
      required,
      `Set ${listed(required)} under "env" in the entry, which the package's server.json calls required. Then check again.`,
    );
  // A server that says nothing has often just found a variable unset.
  const read = attempts.unset
    .map(({ subject }) => subject)
    .filter((name) => VALUE_NAME.test(name))
    .slice(-3);
  return read.length > 0 && !error.isError
    ? setting(
        read,
        `Before it ended, it looked for ${listed(read)}, which the entry does not set. If you have that, set it under "env" in the entry.`,
      )
    : undefined;
}

function isUnsettledAwait({ exit, run }: Failure): boolean {
  return exit?.code === UNSETTLED_AWAIT_STATUS && languageOf(run.start.command)?.id === 'node';
}

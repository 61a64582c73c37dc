import { languageOf, launcherOf } from '../../../runtimes/index.js';
import { isLaunchersOwn } from '../../../runtimes/npm.js';
import { helped } from '../experiments.js';
import { because, type Detector, type OutputLine, quote, silenceRule } from './silence.js';

// The server was not ready yet.

const STARTING =
  /\b(?:download(?:ing|ed)|install(?:ing|ed \d)|resolving|pulling|fetching|(?:re)?building|compiling|loading|indexing|warming|Unable to find image)/i;

export const stillStarting = silenceRule<{ line?: OutputLine; isDownloading?: boolean }>({
  code: 'still-starting',
  liesWithMachine: true,
  meaning: 'The server was still downloading or starting when the client gave up.',
  remedy:
    "Run its command once in a terminal, so that it is installed and warm. If every start is this slow, raise the host's start-up timeout.",
  word: ({ line, isDownloading }) =>
    isDownloading
      ? {
          reason: 'its launcher was likely still downloading it',
          message: 'No server had begun to read requests.',
          evidence: 'Only the launcher was running.',
        }
      : line
        ? {
            reason: 'the server was likely still starting',
            message: 'Its last output is about setting up.',
            ...quote(line),
          }
        : {
            reason: 'it answered on a second start',
            message: 'Nothing that matters was changed, so the first start was likely slow.',
            evidence: 'A second start answered.',
          },
});

/** A server that is just slower than the timeout answers some starts and not others, whatever was changed. */
export const answeredByLuck: Detector = (silence) => {
  const { run, request } = silence;
  const isPython =
    run.all('origin').some(({ runtime }) => runtime === 'python') || languageOf(run.start.command)?.id === 'python';
  const wasLuck =
    (helped(run, 'unbuffered') && !isPython) || (helped(run, 'no-probe') && request.answeredAt !== undefined);
  const answered = run.all('experiment').find((one) => one.answered);
  return answered && (helped(run, 'unchanged') || wasLuck)
    ? because(stillStarting, silence, {}, answered, { stage: 'command', likely: true })
    : undefined;
};

export const settingUp: Detector = (silence) => {
  // In a host's log the last four lines count, as a server may announce itself after its set-up, but too late.
  const line = silence.said
    .slice(silence.run.start.client === 'text' ? -4 : -1)
    .findLast(({ text }) => STARTING.test(text));
  const { waitingOn, hasChild, hasConnection } = silence.run.latest('stacks') ?? {};
  // An event loop with nothing under way is loading nothing.
  const isIdle = waitingOn !== undefined && !hasChild && !hasConnection;
  const isStarting = !silence.run.exchange.lastServerMessage && !isIdle && line;
  return isStarting ? because(stillStarting, silence, { line }, line.text) : undefined;
};

/** A launcher downloads in silence. The sign is that only the launcher is running, with no server yet. */
export const downloading: Detector = (silence) => {
  const { run } = silence;
  const { command } = run.start;
  const { language, launcher } = launcherOf(command) ?? {};
  const dump = run.latest('stacks');

  const isAbsent = dump && !dump.hasChild && run.all('origin').every(({ file = '' }) => isLaunchersOwn(file));
  const isWaiting =
    !language && launcher?.runs && launcher.fetches?.(command) && isAbsent && !run.exchange.lastServerMessage;
  return isWaiting
    ? because(stillStarting, silence, { isDownloading: true }, dump, { stage: 'loading', likely: true })
    : undefined;
};

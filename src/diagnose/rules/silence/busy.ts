import { formatDuration } from '../../../text/format.js';
import { siteOfText } from '../origins.js';
import { fixWith } from '../rule.js';
import { askForStdio, changeTransportVariable } from '../stdio-mode.js';
import { commandAfter } from '../wording.js';
import { because, type Detector, type OutputLine, quote, saidSince, silenceRule } from './silence.js';

// The server was doing something other than answering.

const HTTP =
  /(?:listening|running|serving|started|starting|available|bound)\b.{0,80}(?:https?:\/\/|\bport\b\D{0,6}\d|(?:localhost|\d\.\d{1,3}|\]| ):\d{2,5}\b)|transport\W{1,4}(?:sse|http|streamable)/i;
const PROMPTS = [
  /[[(](?:y(?:es)?\/no?|y)[^\])]{0,20}[\])]|\?\s{0,4}$|press (?:enter|any key)/i,
  /\b(?:password|passphrase|enter|choose|select|paste|token|key|code|username)\b.{0,80}[:>]\s{0,4}$/i,
  /\b(?:visit|open|go to)\b.{0,80}(?:authori[sz]|sign in|log ?in|authenticat)|waiting for (?:auth|login|sign)|(?:authori[sz]e|sign in|log ?in)\b.{0,80}(?:visit|https:)/i,
];

export const servingHttp = silenceRule<{ line: OutputLine }>({
  code: 'serving-http',
  meaning: 'The server listens on a port instead of reading stdin.',
  remedy:
    'Start it in stdio mode: most servers take --stdio, stdio or --transport stdio. Or give the client its URL instead of a command.',
  word: ({ line }) => ({
    reason: 'the server is likely serving HTTP, not stdio',
    message: 'It announced a network address, and never wrote a message to stdout.',
    ...quote(line),
  }),
  fix: (_facts, context) => askForStdio(context) ?? changeTransportVariable(context),
});

export const waitingAtPrompt = silenceRule<{ line: OutputLine }>({
  code: 'waiting-at-prompt',
  meaning: 'The server asks a question or waits for a sign-in, and takes requests as the answer.',
  remedy: 'Run it once in a terminal to answer, or pass the option that skips the question.',
  word: ({ line }) => ({
    reason: 'the server is likely waiting at a prompt',
    message: 'It asked a question that nobody can answer: its stdin carries the requests.',
    ...quote(line),
  }),
  fix({ line }, context) {
    const change = /Ok to proceed/.test(line.text)
      ? context.launcher?.launcher?.mendOptions?.(context.command, 'waiting-at-prompt')
      : undefined;
    return change && fixWith(`Let it install without asking: ${commandAfter(context, change)}`, change);
  },
});

export const slowReply = silenceRule({
  code: 'slow-reply',
  meaning: 'The server was working, but took longer than the client waits.',
  remedy:
    "Raise the host's timeout, or make the call faster, or report progress to a client that restarts its timer on it.",
  word: ({ silence: { request } }) => ({
    reason: 'the server is slow',
    message: 'The client gave up before the server was done.',
    evidence:
      request.answeredAt === undefined
        ? `It last reported progress after ${formatDuration((request.progressAt ?? request.at) - request.at)}.`
        : `The reply came after ${formatDuration(request.answeredAt - request.at)}.`,
  }),
});

export const atPrompt: Detector = (silence) => {
  const line = saidSince(silence)
    .slice(-3)
    .findLast(({ text }) => PROMPTS.some((prompt) => prompt.test(text)));
  const site =
    line &&
    (line.stream === 'stdout' ? { ...siteOfText(silence.run, line.text), seeks: undefined } : { clue: line.text });
  return line && because(waitingAtPrompt, silence, { line }, { likely: true, site });
};

export const tooSlow: Detector = (silence) =>
  silence.request.answeredAt === undefined && silence.request.progressAt === undefined
    ? undefined
    : because(slowReply, silence, {});

export const onPort: Detector = (silence) => {
  const line = silence.run.exchange.lastServerMessage
    ? undefined
    : silence.said.findLast(({ text }) => HTTP.test(text) && !/stdio/i.test(text));
  return line && because(servingHttp, silence, { line }, { likely: true });
};

import type { Address } from '../../../model/addresses.js';
import { addressText, parseAddress } from '../../../model/addresses.js';
import type { Code } from '../../../model/codes.js';
import { docker } from '../../../runtimes/docker.js';
import { runtimesOf } from '../../../runtimes/index.js';
import { WAITS_FOR_DEBUGGER, withoutDebugger } from '../../../runtimes/node/options.js';
import { formatDuration } from '../../../text/format.js';
import { siteOfText } from '../origins.js';
import type { Details } from '../rule.js';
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
];
const SIGN_IN =
  /\b(?:visit|open|go to)\b.{0,80}(?:authori[sz]|sign in|log ?in|authenticat)|waiting for (?:auth|login|sign)|(?:authori[sz]e|sign in|log ?in)\b.{0,80}(?:visit|https:)/i;

export const servingHttp = silenceRule<{ line?: OutputLine; port?: Address }>({
  code: 'serving-http',
  meaning: 'The server listens on a port instead of reading stdin.',
  remedy:
    'Start it in stdio mode: most servers take --stdio, stdio or --transport stdio. Or give the client its URL instead of a command.',
  word: ({ line, port }, { isLikely }) => ({
    reason: `the server is ${isLikely ? 'likely ' : ''}serving HTTP, not stdio`,
    message: `It ${port ? `listens on port ${port.port}` : 'announced a network address'}, and never wrote a message to stdout.`,
    ...(line ? quote(line) : { evidence: port && `listening on ${addressText(port)}` }),
  }),
  fix(_facts, context) {
    const endpoint = context.run.latest('endpoint');
    const entry = endpoint && JSON.stringify({ type: endpoint.transport, url: endpoint.url });
    const otherwise =
      entry &&
      `If it has a stdio mode, ask for that: most servers take --stdio or --transport stdio. If not, keep it running yourself, and use this entry, at which it answered: ${entry}`;
    return askForStdio(context) ?? changeTransportVariable(context) ?? otherwise;
  },
});

export const waitingAtPrompt = silenceRule<{ line: OutputLine; isSignIn: boolean; address?: string }>({
  code: 'waiting-at-prompt',
  liesWithMachine: true,
  meaning: 'The server asks a question or waits for a sign-in, and takes requests as the answer.',
  remedy: 'Run it once in a terminal to answer, or pass the option that skips the question.',
  word: ({ line, isSignIn }) => ({
    reason: `the server is likely waiting ${isSignIn ? 'for you to sign in, in a browser' : 'at a prompt'}`,
    message: isSignIn
      ? 'It wrote that where a host shows nothing.'
      : 'It asked a question that nobody can answer: its stdin carries the requests.',
    ...quote(line),
  }),
  fix({ line, isSignIn, address }, context) {
    if (isSignIn)
      return `Run its command once in a terminal, and sign in at the address that it shows${address ? `. This time that was ${address}` : '.'}`;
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

export const waitingForDebugger = silenceRule<{ line: OutputLine }>({
  code: 'waiting-for-debugger',
  meaning: 'The runtime was told to wait for a debugger before it runs the server.',
  remedy: 'Remove --inspect-brk or --inspect-wait from the entry, in its arguments or in NODE_OPTIONS.',
  word: ({ line }) => ({ reason: 'Node is waiting for a debugger', ...quote(line) }),
  fix(_facts, context) {
    const change = withoutDebugger(context.command);
    return change && fixWith(`Start it without waiting for a debugger: ${commandAfter(context, change)}`, change);
  },
});

export const awaitsDebugger: Detector = (silence) => {
  const { run, said } = silence;
  const line = said.find(({ text }) => text.startsWith('Debugger listening on ws:'));
  const values = [...run.start.command, ...(run.latest('settings')?.settings ?? []).map(({ value }) => value)];
  const isTold = values.some((value) => WAITS_FOR_DEBUGGER.test(value));
  // A log seldom shows --inspect-brk, so there a server that says nothing more is likely waiting.
  const isLikely = run.start.client === 'text' && said.length <= 2;
  return line && (isTold || isLikely)
    ? because(waitingForDebugger, silence, { line }, isTold ? run.start : line.text, { stage: 'command' })
    : undefined;
};

export const atPrompt: Detector = (silence) => {
  const last = saidSince(silence).slice(-6);
  const signIn = last.findLast(({ text }) => SIGN_IN.test(text));
  const line = signIn ?? last.slice(-3).findLast(({ text }) => PROMPTS.some((prompt) => prompt.test(text)));
  if (!line) return undefined;
  const addresses = last.flatMap(({ text }) => text.match(/https?:\/\/\S+/g) ?? []);
  const address = addresses.toSorted((a, b) => b.length - a.length)[0];
  const site =
    line.stream === 'stdout' ? { ...siteOfText(silence.run, line.text), seeks: undefined } : { clue: line.text };
  // Such a server is stuck on its question, listens for the browser's answer, and may go on once its stdin ends.
  const explains: Code[] = ['no-reply', 'serving-http', 'reply-not-flushed', 'slow-reply', 'still-starting'];
  return because(waitingAtPrompt, silence, { line, isSignIn: signIn !== undefined, address }, line.text, {
    stage: 'wire',
    explains,
    site,
  });
};

export const tooSlow: Detector = (silence) =>
  silence.request.answeredAt === undefined && silence.request.progressAt === undefined
    ? undefined
    : because(slowReply, silence, {}, silence.request, { stage: 'wire' });

export const onPort: Detector = (silence) => {
  const { run, said, attempts } = silence;
  const { client, command, versions } = run.start;
  const line = said.findLast(({ text }) => HTTP.test(text) && !/stdio/i.test(text));
  const endpoint = run.latest('endpoint');
  const port = endpoint ? parseAddress(new URL(endpoint.url).host) : attempts.ports[0];
  // A container's ports are not those of the process that was started.
  const wouldShow =
    client === 'check' && versions.platform.startsWith('linux') && !runtimesOf(command).includes(docker);
  if (run.exchange.lastServerMessage || (!port && (wouldShow || !line))) return undefined;
  // An open port and a request that got no reply are both observed.
  const listening = port && silence.request;
  const details: Details = !port
    ? { stage: 'settings' }
    : line || endpoint
      ? { stage: 'settings', explains: ['no-reply'] }
      : { likely: true };
  return because(servingHttp, silence, { line, port }, listening ?? line?.text ?? '', details);
};

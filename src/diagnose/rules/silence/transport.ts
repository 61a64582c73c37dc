import type { Origin } from '../../../model/events.js';
import type { Fix } from '../../../model/finding.js';
import { TOGETHER } from '../../../model/timing.js';
import { formatDuration } from '../../../text/format.js';
import { isHandshake } from '../../../wire/methods.js';
import { proofOf } from '../experiments.js';
import { helperSharing, siteOfOrigin, transportSite } from '../origins.js';
import type { Candidate, Details } from '../rule.js';
import { adviceFor, editFor, type FindingContext, fixWith } from '../rule.js';
import { authorOf } from '../wording.js';
import type { Silence } from './silence.js';
import { because, type Detector, type OutputLine, quote, silenceRule } from './silence.js';

// The server may well have answered, or would have: its stdin or stdout is at fault.

const HELD_BACK: Details = { stage: 'wire', explains: ['slow-reply'], likely: true };

const stdoutClosed = silenceRule({
  code: 'stdout-closed',
  meaning: 'The server closed its stdout and kept running.',
  remedy: 'Keep stdout open: do not close it, redirect it or run as a daemon.',
  needsAuthor: true,
  word: () => ({
    reason: 'the server closed its stdout',
    message: 'The process kept running, but had no way left to answer.',
    evidence: 'end of file on stdout',
  }),
});

export const replyOnStderr = silenceRule<{ reply: OutputLine }>({
  code: 'reply-on-stderr',
  meaning: 'A reply went to stderr.',
  remedy:
    'Write every reply to the real stdout, errors too. If stdout is redirected to stderr, keep the original for the transport.',
  needsAuthor: true,
  word: ({ reply }) => ({
    reason: 'the reply went to stderr',
    message: 'Clients read replies only from stdout.',
    ...quote(reply),
  }),
});

const notFlushed = silenceRule<{ evidence: string; isProven: boolean }>({
  code: 'reply-not-flushed',
  meaning: "Replies wait in the server's output buffer.",
  remedy: 'Flush stdout after each message.',
  word: ({ evidence, isProven }) => ({
    evidence,
    reason: isProven ? 'the server does not flush stdout' : 'the reply was held back, likely in a buffer',
    message: isProven
      ? 'Output to a pipe waits in a buffer until that is full or the process ends.'
      : 'The server does not flush stdout, reads all its input before it answers, writes through a filter such as grep, or was just too slow.',
  }),
  fix({ isProven }, context) {
    const how = context.language?.language?.flush;
    const edit = editFor(context, 'flush');
    if (isProven && !edit) {
      const text = `Set PYTHONUNBUFFERED=1 under "env" in the entry. ${context.isAuthor ? 'Better, flush' : `Ask ${authorOf(context)} to flush`} stdout after each message.`;
      return { ...fixWith(text, { kind: 'variable', name: 'PYTHONUNBUFFERED', value: '1' }), proven: true };
    }
    const otherwise = isProven ? '' : ' Failing that, read stdin line by line, and take filters out of any launcher.';
    return fixWith(`Flush stdout after each message${how ? `: ${how}` : ''}.${otherwise}`, edit);
  },
});

const childTookStdin = silenceRule<{ child: Origin }>({
  code: 'child-took-stdin',
  meaning: "A child process shares the server's stdin, and can swallow requests.",
  remedy: 'Give the child a stdin of its own, such as /dev/null.',
  needsAuthor: true,
  word: ({ child }) => ({
    reason: 'a child process likely took stdin',
    message: "The server started a child process that shares its stdin, where the client's requests arrive.",
    evidence: child.via,
  }),
  fix: (_facts, context) => keepChildOffStdin(context),
});

const stdinPaused = silenceRule({
  code: 'stdin-paused',
  meaning: 'The server has paused its stdin, so requests wait there unread.',
  remedy: 'Resume stdin once the transport is connected.',
  needsAuthor: true,
  word: () => ({
    reason: 'the server has paused its stdin',
    message: 'Its event loop is idle, and it is not reading requests.',
    evidence: 'process.stdin is paused',
  }),
});

const expectsContentLength = silenceRule({
  code: 'expects-content-length',
  meaning: 'The server waits for Content-Length headers, which MCP does not send.',
  remedy: 'Read one JSON message per line.',
  needsAuthor: true,
  word: () => ({
    reason: 'the server waits for Content-Length headers',
    message: 'That is the framing of the Language Server Protocol. MCP sends one message per line.',
    evidence: 'Started again and sent such a header, it answered.',
  }),
});

export const TRANSPORT_RULES = [
  stdoutClosed,
  replyOnStderr,
  notFlushed,
  childTookStdin,
  stdinPaused,
  expectsContentLength,
];

export const closedOrMisdirected: Detector = (silence) => {
  const closed = silence.run.remark('stdout-closed');
  if (closed) return because(stdoutClosed, silence, {}, closed, { stage: 'wire' });
  const reply = findReplyOnStderr(silence.said, silence.request.at);
  return reply && because(replyOnStderr, silence, { reply }, silence.request, { stage: 'wire' });
};

export const provenTransportFault: Detector = (silence) => {
  const { run } = silence;
  const [framed, unbuffered] = [proofOf(run, 'content-length'), proofOf(run, 'unbuffered')];
  if (framed) return because(expectsContentLength, silence, {}, framed);
  const evidence = 'Started again with PYTHONUNBUFFERED=1, it answered.';
  return unbuffered
    ? because(notFlushed, silence, { evidence, isProven: true }, unbuffered, {
        stage: 'wire',
        site: transportSite(run),
      })
    : undefined;
};

/** A slow server answers whenever it is ready. One that does not flush answers just as it exits. */
export const flushedAtExit: Detector = (silence) => {
  const { run, request } = silence;
  const { hangUp, exit } = run.life;
  const heldBack = (evidence: string) =>
    because(notFlushed, silence, { evidence, isProven: false }, request, { ...HELD_BACK, site: transportSite(run) });
  const halfSent = run.stdout
    .brokenSoFar()
    .some(({ lost, breakage }) => lost.length === 0 && breakage === 'truncated-message');
  if (halfSent) return heldBack('The first part of a message arrived, and the rest did not.');
  const { answeredAt } = request;
  const closedAt = run.latest('stacks')?.t ?? hangUp?.t;
  if (closedAt === undefined || !exit || answeredAt === undefined || answeredAt < closedAt) return undefined;
  if (Math.max(answeredAt - closedAt, exit.t - answeredAt) >= TOGETHER.flushAndExit) return undefined;
  // Closing stdin also unblocks a child that reads it, which gives the same timing.
  const child = isHandshake(request.method) ? undefined : sharedStdin(silence);
  return child
    ? { ...child, ...HELD_BACK }
    : heldBack(`The reply came ${formatDuration(answeredAt - closedAt)} after stdin closed.`);
};

export const sharedStdin = (silence: Silence): Candidate | undefined => {
  const child = silence.run.exchange.lastServerMessage && helperSharing(silence.run, 'sharesStdin');
  return (
    child &&
    because(childTookStdin, silence, { child }, silence.request, {
      likely: true,
      stage: 'resources',
      site: { ...siteOfOrigin(child), isGuess: true },
    })
  );
};

export const pausedStdin: Detector = (silence) =>
  silence.run.latest('stacks')?.isStdinPaused
    ? because(stdinPaused, silence, {}, silence.request, { stage: 'settings' })
    : undefined;

export function findReplyOnStderr(said: OutputLine[], since: number): OutputLine | undefined {
  const isReply = (text: string): boolean =>
    /^\{\s?"(?:jsonrpc|result|error|id)":/.test(text) &&
    /"(?:result|error)": ?\{/.test(text) &&
    /"(?:jsonrpc|id)":/.test(text);
  return said.find(({ text, stream, t }) => stream === 'stderr' && t >= since && isReply(text));
}

export function keepChildOffStdin(context: FindingContext<unknown>): Fix | undefined {
  const advice = adviceFor(context, 'child-took-stdin');
  return advice === undefined ? undefined : fixWith(advice, editFor(context, 'own-stdin'));
}

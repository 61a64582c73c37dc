import type { Breakage, BrokenSeen, Excerpt } from '../model/events.js';
import { isBlank, LINE_FEED, withoutLineEnd } from '../wire/bytes.js';
import type { Damage } from '../wire/damage.js';
import { isFramingHeader } from '../wire/headers.js';
import { type Id, isReply } from '../wire/message.js';
import { gapsAround, type Piece } from '../wire/recover.js';
import type { Quoter } from './quoter.js';

type Description = Pick<BrokenSeen, 'breakage' | 'excerpt' | 'foreign' | 'foreignSize'>;

const BYTE_ORDER_MARK = '\ufeff';
const CONTEXT_CHARACTERS = 40;
const FOREIGN_CHARACTERS = 200;

export function holdsReplyTo({ lost }: BrokenSeen, id: Id | undefined): boolean {
  return lost.some((message) => isReply(message) && message.id === id);
}

/** Why a client cannot read these whole messages. */
export function breakageOf(bytes: Buffer, pieces: Piece[]): Breakage {
  const foreign = gapsAround(bytes, pieces).filter((gap) => !isBlank(gap));
  const marks = foreign.map((gap) => gap.toString('utf8', 0, 16).replace(/[ \t\r\n]/g, '')).join('');
  if (foreign.length > 0) {
    if (marks === BYTE_ORDER_MARK) return 'byte-order-mark';
    if (marks === 'data:') return 'sse-framing';
    // An escape that was written out as two characters.
    if (/^(?:\\n)+$/.test(marks)) return 'missing-newline';
    if (/^\[,*\]$/.test(marks)) return 'batch-reply';
    return foreign.every(isFramingHeader) ? 'content-length-framing' : 'merged-line';
  }
  if (withoutLineEnd(bytes).includes(LINE_FEED)) return 'multi-line-json';
  return bytes.at(-1) === LINE_FEED ? 'glued-messages' : 'missing-newline';
}

export function describeTangle(bytes: Buffer, pieces: Piece[], quoter: Quoter): Description {
  const breakage = breakageOf(bytes, pieces);
  const gaps = gapsAround(withoutLineEnd(bytes), pieces);
  const envelope = (at: number): string => {
    const piece = pieces[at];
    return piece ? quoter.envelope(bytes.subarray(piece.start, piece.end)) : '';
  };
  const at = gaps.findIndex((gap) => !isBlank(gap));
  const gap = gaps[at];
  if (!gap) {
    const excerpt = pieces.length > 1 ? { before: envelope(0), marked: '}{', after: envelope(1).slice(1) } : undefined;
    return { breakage, excerpt: excerpt ?? { before: '', marked: envelope(0), after: '' } };
  }
  const marked = at === 0 ? quoter.end(gap, FOREIGN_CHARACTERS) : quoter.start(gap, FOREIGN_CHARACTERS);
  const excerpt: Excerpt = { before: at === 0 ? '' : `${envelope(at - 1)}}`, marked, after: envelope(at) };
  return { breakage, excerpt, foreign: at === 0 ? 'before' : 'after', foreignSize: gap.length };
}

export function describeDamage(whole: Buffer, damage: Damage, quoter: Quoter): Description {
  const bytes = withoutLineEnd(whole);
  const { start, from, to } = damage;
  const breakage = from === to && whole.at(-1) !== LINE_FEED ? 'truncated-message' : damage.kind;
  const lead = bytes.subarray(0, start);
  if (!isBlank(lead)) {
    const excerpt = {
      before: '',
      marked: quoter.end(lead, FOREIGN_CHARACTERS),
      after: quoter.envelope(bytes.subarray(start)),
    };
    return { breakage: 'merged-line', excerpt, foreign: 'before', foreignSize: lead.length };
  }
  const foreign = breakage === 'split-message' ? 'within' : undefined;
  // Where a line ends inside a string, nothing shows where the message stops and the other text starts.
  if (from === to) return { breakage, foreign, excerpt: { before: '', marked: quoter.end(bytes, 120), after: '' } };
  const excerpt = {
    before: quoter.end(bytes.subarray(0, from), CONTEXT_CHARACTERS),
    marked: quoter.start(bytes.subarray(from, to), FOREIGN_CHARACTERS),
    after: quoter.start(bytes.subarray(to), CONTEXT_CHARACTERS / 2),
  };
  return { breakage, foreign, excerpt };
}

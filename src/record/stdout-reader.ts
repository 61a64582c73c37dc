import { isUtf8 } from 'node:buffer';
import type { BrokenSeen, MessageRef, RunEvent, StraySeen, Timed, ViolationSeen } from '../model/events.js';
import { PATIENCE } from '../model/timing.js';
import { formatSize } from '../text/format.js';
import { LINE_FEED, withoutLineEnd } from '../wire/bytes.js';
import type { WireFrame } from '../wire/framer.js';
import { isFramingHeader } from '../wire/headers.js';
import { MAX_LINE_BYTES } from '../wire/limits.js';
import { isReply, type Message } from '../wire/message.js';
import { isClientMethod } from '../wire/methods.js';
import type { Piece } from '../wire/recover.js';
import { breakageOf, describeDamage, describeTangle } from './breakage.js';
import { type MessageDescriber, shortId } from './describe-message.js';
import { type EchoJudge, identity } from './echoes.js';
import type { History } from './history.js';
import type { Quoter } from './quoter.js';
import type { ProtocolChecker, ViolationKind } from './violations.js';

/** What a frame of stdout turned out to be, for whoever acts on it. */
export type Reading = { bytes: Buffer } & (
  | { kind: 'message'; message: Message; violation: Timed<ViolationSeen> | undefined; quotedOnLine: number | undefined }
  | { kind: 'stray' }
  | { kind: 'broken'; seen: Timed<BrokenSeen>; pieces: Piece[] }
  | { kind: 'late-newline' }
  | { kind: 'overflow' }
  | { kind: 'batch' }
);

export interface ReaderParts {
  history: History;
  quoter: Quoter;
  describer: MessageDescriber;
  judge: EchoJudge;
  checker: ProtocolChecker;
  emit(event: RunEvent): void;
}

/** Later faults are still checked and counted, but not quoted: quoting is what a flood would make costly. */
const BREACHES_PER_MESSAGE = 1000;
const QUOTED_FAULTS = 1000;
const LOST_NAMED = 20;
const SUSPECTS_KEPT = 100;
const NO_EXCERPT = { before: '', marked: '', after: '' };

/** Decides what each frame means, given the requests that are open, and records it. */
export class StdoutReader {
  private readonly counts = { stray: 0, broken: 0, violation: 0 };
  private omittedStrays = 0;
  /** Broken lines by the identity of their message: if that message arrives whole, the line only quoted it. */
  private readonly suspects = new Map<string, Timed<BrokenSeen>>();
  private lastBroken: Timed<BrokenSeen> | undefined;

  constructor(private readonly parts: ReaderParts) {}

  /** Stray lines are only counted from here on. */
  get isFlooded(): boolean {
    return this.counts.stray >= QUOTED_FAULTS;
  }

  read(frame: WireFrame, t: number): Reading {
    const { bytes, line } = frame;
    if (frame.kind === 'message' && !this.parts.judge.isEcho(frame.message, bytes.length))
      return this.readMessage(frame.message, frame, t);
    if (frame.kind === 'flood') {
      this.omittedStrays += frame.count;
      return { kind: 'stray', bytes };
    }
    if (frame.kind === 'overflow') return this.readOverflow(frame.isFirst, frame, t);
    if (frame.kind === 'late-newline') {
      const wasWhole = this.lastBroken?.line === line && this.lastBroken.breakage === 'missing-newline';
      if (wasWhole) this.parts.emit({ type: 'retraction', t, line, was: 'whole', text: '' });
      return { kind: 'late-newline', bytes };
    }
    const pieces = this.realPieces(frame);
    const seen = this.describeBroken(frame, pieces, this.counts.broken < QUOTED_FAULTS);
    if (seen) {
      this.counts.broken++;
      const event = { ...seen, t };
      this.suspect(event, pieces);
      this.parts.emit(event);
      return { kind: 'broken', bytes, seen: event, pieces };
    }
    if (++this.counts.stray <= QUOTED_FAULTS) this.parts.emit({ ...this.describeStray(frame), t });
    else this.omittedStrays++;
    return { kind: 'stray', bytes };
  }

  /** What a frame would be, without recording it. */
  preview(frame: WireFrame): StraySeen | BrokenSeen {
    return this.describeBroken(frame, this.realPieces(frame), true) ?? this.describeStray(frame);
  }

  reportOmitted(t: number): void {
    if (this.omittedStrays > 0) this.parts.emit({ type: 'strays-omitted', t, count: this.omittedStrays });
    this.omittedStrays = 0;
  }

  private readMessage(message: Message, { bytes, line }: WireFrame, t: number): Reading {
    const { checker, describer, judge, emit } = this.parts;
    const quotedOnLine = this.suspects.size > 0 ? this.retractQuote(message, bytes.length, t) : undefined;
    const breaches = checker.check(message, bytes);
    emit(describer.describe('server', message, bytes, t));
    judge.remember('server', message, bytes.length);
    const [violation] = breaches.slice(0, BREACHES_PER_MESSAGE).map((breach) => {
      const problem = this.parts.quoter.text(breach.problem, 200);
      const evidence = ++this.counts.violation <= QUOTED_FAULTS ? this.evidenceOf(breach, bytes) : '';
      const seen: Timed<ViolationSeen> = { type: 'violation', t, line, ...breach, problem, evidence };
      emit(seen);
      return seen;
    });
    return { kind: 'message', bytes, message, violation, quotedOnLine };
  }

  private evidenceOf({ violation }: ViolationKind, bytes: Buffer): string {
    const { quoter } = this.parts;
    if (violation !== 'not-utf8') return quoter.envelope(withoutLineEnd(bytes));
    const text = bytes.toString();
    const at = Buffer.byteLength(text.slice(0, text.indexOf('\ufffd')));
    return quoter.end(bytes.subarray(0, at), 30) + quoter.start(withoutLineEnd(bytes.subarray(at)), 30);
  }

  private readOverflow(isFirst: boolean, { bytes, line }: WireFrame, t: number): Reading {
    if (isFirst) {
      const { history, quoter, emit } = this.parts;
      const opening = quoter.envelope(bytes);
      emit({
        type: 'remark',
        t,
        remark: 'not-inspected',
        detail: `stdout line ${line}, past ${formatSize(MAX_LINE_BYTES)}`,
      });
      const id = opening.startsWith('{') ? history.exchange.requests.client.sole()?.id : undefined;
      const method = history.exchange.requests.client.find(id)?.method;
      const kind = id === undefined ? 'notification' : 'result';
      emit({ type: 'message', t, from: 'server', kind, id, method, size: MAX_LINE_BYTES });
      history.exchange.requests.client.incomplete = true;
    }
    return { kind: 'overflow', bytes };
  }

  private realPieces(frame: WireFrame): Piece[] {
    if (frame.kind !== 'tangled') return [];
    const { bytes, pieces } = frame;
    if (breakageOf(bytes, pieces) === 'glued-messages')
      return pieces.filter(({ message }) => !isClientMethod(message.method));
    const seen = new Set<string>();
    return pieces.filter(({ start, end, message }, at) => {
      const before = bytes.subarray(pieces[at - 1]?.end ?? 0, start);
      const isRepeat = isReply(message) && seen.size === seen.add(identity(message, 0)).size;
      return !isRepeat && !this.parts.judge.isQuote(message, end - start, before);
    });
  }

  private describeBroken(frame: WireFrame, pieces: Piece[], quoted: boolean): BrokenSeen | undefined {
    const { bytes, line } = frame;
    const { quoter } = this.parts;
    if (pieces.length > 0) {
      const description = quoted
        ? describeTangle(bytes, pieces, quoter)
        : { breakage: breakageOf(bytes, pieces), excerpt: NO_EXCERPT };
      const lost = pieces.slice(0, LOST_NAMED).map(({ message }) => this.reference(message));
      return { type: 'broken', line, ...description, lost, recoverable: true };
    }
    if (frame.kind === 'damaged') {
      const lost = this.lostInDamage(frame);
      if (!lost) return undefined;
      const description = quoted
        ? describeDamage(bytes, frame.damage, quoter)
        : { breakage: frame.damage.kind, excerpt: NO_EXCERPT };
      // Output that just stops leaves the request open, for the exit or the silence to explain. So does a merged
      // line that stops before it shows what it holds, which may be no reply at all.
      const { from, to, isReply: holdsReply } = frame.damage;
      const isUndecided = from === to && holdsReply === undefined;
      const justStops = bytes.at(-1) !== LINE_FEED && (description.breakage === 'truncated-message' || isUndecided);
      return { type: 'broken', line, ...description, lost: justStops ? [] : [lost], recoverable: false };
    }
    if (!isFramingHeader(bytes)) return undefined;
    const excerpt = { ...NO_EXCERPT, marked: bytes.toString('latin1').trim() };
    return { type: 'broken', line, breakage: 'content-length-framing', excerpt, lost: [], recoverable: true };
  }

  /** A damaged message that nobody waits for is most likely a log line with a shortened quote. */
  private lostInDamage({ damage, bytes }: WireFrame & { kind: 'damaged' }): MessageRef | undefined {
    if (damage.isReply === false) {
      const isOwnLine = damage.start === 0 && !bytes.subarray(0, 64).includes("'");
      return isOwnLine && damage.id === undefined ? { kind: 'notification' } : undefined;
    }
    const ledger = this.parts.history.exchange.requests.client;
    const request = damage.id === undefined ? ledger.sole() : ledger.findLoosely(damage.id);
    return request && request.outcome === undefined
      ? { kind: 'result', id: request.id, method: request.method }
      : undefined;
  }

  private reference(message: Message): MessageRef {
    const request = isReply(message) ? this.parts.history.exchange.requests.client.findLoosely(message.id) : undefined;
    const method = request?.method ?? this.parts.describer.name(message.method);
    return { kind: message.kind, id: request?.id ?? shortId(message.id), method };
  }

  private describeStray({ bytes, line }: WireFrame): StraySeen {
    const text = this.parts.quoter.line(bytes);
    return { type: 'stray', line, text, size: bytes.length, notUtf8: isUtf8(bytes) ? undefined : true };
  }

  private suspect(seen: Timed<BrokenSeen>, pieces: Piece[]): void {
    this.lastBroken = seen;
    const [piece] = pieces;
    const [lost] = seen.lost;
    if (!lost || pieces.length > 1 || (!piece && !isReply(lost))) return;
    if (this.suspects.size >= SUSPECTS_KEPT) this.suspects.delete(this.suspects.keys().next().value as string);
    this.suspects.set(piece ? identity(piece.message, piece.end - piece.start) : identity(lost, 0), seen);
  }

  private retractQuote(message: Message, size: number, t: number): number | undefined {
    const key = identity(message, size);
    const seen = this.suspects.get(key);
    this.suspects.delete(key);
    // A client may reuse an id, and a server may send the same notification again much later.
    const isSame = isReply(message)
      ? this.parts.history.exchange.requests.client.findLoosely(message.id)?.outcome === 'lost'
      : t - (seen?.t ?? 0) <= PATIENCE.labelledQuote;
    if (!seen || !isSame) return undefined;
    const { before, marked, after } = seen.excerpt;
    this.parts.emit({ type: 'retraction', t, line: seen.line, was: 'quote', text: before + marked + after });
    return seen.line;
  }
}

import type { BrokenSeen, EventOf, RunEvent, Side, StraySeen } from '../model/events.js';
import type { Mask } from '../text/secrets.js';
import { secretsUnderKeys } from '../text/secrets.js';
import { isBlank } from '../wire/bytes.js';
import { Framer } from '../wire/framer.js';
import { LineSplitter } from '../wire/lines.js';
import { type Message, readMessage, valueAt } from '../wire/message.js';
import { recoverMessages } from '../wire/recover.js';
import { breakageOf } from './breakage.js';
import { MessageDescriber } from './describe-message.js';
import { EchoJudge } from './echoes.js';
import { History } from './history.js';
import { Quoter } from './quoter.js';
import { StderrCapture } from './stderr-capture.js';
import { type Reading, StdoutReader } from './stdout-reader.js';
import { ProtocolChecker } from './violations.js';

export interface ObserverOptions {
  mask: Mask;
  keepPayloads?: boolean;
  /** Called for each event, once the history has it. */
  onEvent?(event: RunEvent): void;
  onReading?(reading: Reading): void;
}

/** Turns the bytes of a run into events, and keeps their history. It touches no process, file or clock. */
export class Observer {
  readonly history: History;
  readonly quoter: Quoter;
  private readonly describer: MessageDescriber;
  private readonly judge: EchoJudge;
  private readonly checker: ProtocolChecker;
  private readonly reader: StdoutReader;
  private readonly stderr: StderrCapture;
  private readonly framer = new Framer((frame) => {
    const batch =
      this.clientSentBatch && frame.kind === 'tangled' && breakageOf(frame.bytes, frame.pieces) === 'batch-reply';
    if (batch) this.recordBatch('server', frame.bytes);
    const reading: Reading = batch ? { kind: 'batch', bytes: frame.bytes } : this.reader.read(frame, this.t);
    this.options.onReading?.(reading);
  });
  private readonly clientLines = new LineSplitter({
    line: (bytes) => this.onClientLine(bytes),
    overflow: (_bytes, isFirst) =>
      isFirst && this.onUnreadClientLine('not-inspected', 'a very long line from the client'),
  });
  /** Only protocol 2025-03-26 has batches, and there only a batch is answered with one. */
  private clientSentBatch = false;
  private stdoutAt = 0;
  private t = 0;

  constructor(
    start: EventOf<'start'>,
    private readonly options: ObserverOptions,
  ) {
    this.history = new History(start);
    this.quoter = new Quoter(options.mask);
    this.describer = new MessageDescriber(this.history, this.quoter, options.keepPayloads ?? false);
    this.judge = new EchoJudge(this.history.exchange.requests.client);
    this.checker = new ProtocolChecker(this.history);
    this.stderr = new StderrCapture(this.quoter);
    const { history, quoter, describer, judge, checker } = this;
    this.reader = new StdoutReader({ history, quoter, describer, judge, checker, emit: (event) => this.record(event) });
  }

  clientOutput(chunk: Buffer, t: number): void {
    this.t = t;
    this.clientLines.push(chunk);
  }

  serverOutput(chunk: Buffer, t: number): void {
    this.t = t;
    this.stdoutAt = t;
    this.framer.push(chunk, this.reader.isFlooded);
  }

  /** Takes back the bytes of a reading that nobody will read again. */
  recycle({ bytes }: Reading): void {
    this.framer.recycle(bytes);
  }

  serverErrors(chunk: Buffer, t: number): void {
    this.stderr.push(chunk, t);
  }

  record(event: RunEvent): void {
    this.recordStderr();
    this.emit(event);
  }

  /** Records what is gathered rather than recorded one by one: stderr, and the count of a flood of stray lines. */
  catchUp(): void {
    this.recordStderr();
    this.reader.reportOmitted(this.t);
  }

  get hasUnfinishedOutput(): boolean {
    return this.framer.isWaiting;
  }

  /** If stdout has been quiet since this time, records what it has left without a newline, and leaves it there. */
  noteUnfinished(quietSince: number): StraySeen | BrokenSeen | undefined {
    const frame = this.stdoutAt <= quietSince ? this.framer.peek() : undefined;
    if (!frame) return undefined;
    const seen = this.reader.preview(frame);
    this.record({ type: 'unfinished', t: this.stdoutAt, seen });
    return seen;
  }

  /** Stops waiting for a newline. */
  flushStdout(): void {
    this.t = this.stdoutAt;
    this.framer.flush();
    this.catchUp();
  }

  private recordStderr(): void {
    const event = this.stderr.take();
    if (event) this.emit(event);
  }

  private emit(event: RunEvent): void {
    this.history.apply(event);
    this.options.onEvent?.(event);
  }

  private onClientLine(bytes: Buffer): void {
    const message = readMessage(bytes);
    if (message) this.recordMessage('client', message, bytes);
    else if (bytes[0] === 0x5b && this.recordBatch('client', bytes)) this.clientSentBatch = true;
    else if (!isBlank(bytes)) this.onUnreadClientLine('client-not-json', this.quoter.envelope(bytes).trimEnd());
  }

  private onUnreadClientLine(remark: 'client-not-json' | 'not-inspected', detail: string): void {
    this.history.exchange.requests.client.incomplete = true;
    if (!this.history.remark(remark)) this.record({ type: 'remark', t: this.t, remark, detail });
  }

  private recordBatch(from: Side, bytes: Buffer): boolean {
    const { pieces } = recoverMessages(bytes);
    for (const { message, start, end } of pieces) this.recordMessage(from, message, bytes.subarray(start, end));
    return pieces.length > 0;
  }

  private recordMessage(from: Side, message: Message, bytes: Buffer): void {
    if (from === 'client') {
      this.checker.noteClientMessage(message);
      // A server may echo the password that a call, or the user's answer to its question, gave it.
      const given = valueAt(message.body, 'params', 'arguments') ?? valueAt(message.body, 'result', 'content');
      if (given) this.options.mask.learn?.(secretsUnderKeys(given));
    }
    this.judge.remember(from, message, bytes.length);
    this.record(this.describer.describe(from, message, bytes, this.t));
  }
}

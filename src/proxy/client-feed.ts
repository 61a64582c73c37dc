import type { TrackedRequest } from '../model/events.js';
import { KIB } from '../text/format.js';
import type { Mask } from '../text/secrets.js';
import { visibleLines } from '../text/visible.js';
import { isBlank, LINE_FEED, NEWLINE } from '../wire/bytes.js';
import { ByteBatch } from './byte-batch.js';

export interface Outlets {
  client: { write(bytes: Buffer): void; isMidLine: boolean };
  stderr: { write(bytes: Buffer): void; isFull: boolean };
}

const MAX_MOVED_BYTES = 256 * KIB;

/** Where the filter and its policies write. The feed batches writes, and never lets one line land inside another. */
export class ClientFeed {
  /** Whether any request has had its response from us, so that the server's own could be a second one. */
  hasResponded = false;
  private readonly responded = new WeakSet<TrackedRequest>();
  private readonly forClient = new ByteBatch();
  private readonly forStderr = new ByteBatch();
  /** Responses wait here while a line too long to hold is passing. */
  private readonly postponed: Buffer[] = [];
  private batchEndsMidLine: boolean | undefined;
  private unendedText: Buffer | undefined;

  constructor(
    private readonly outlets: Outlets,
    private readonly mask: Mask,
  ) {}

  get isMidLine(): boolean {
    return this.batchEndsMidLine ?? this.outlets.client.isMidLine;
  }

  pass(bytes: Buffer): void {
    this.forClient.add(bytes);
    this.batchEndsMidLine = bytes[bytes.length - 1] !== LINE_FEED;
    if (!this.batchEndsMidLine) for (const line of this.postponed.splice(0)) this.forClient.add(line);
  }

  /** Text with no newline goes out last, so that no response lands on its line. */
  passText(bytes: Buffer): void {
    if (bytes.at(-1) === LINE_FEED) this.pass(bytes);
    else this.unendedText = bytes;
  }

  /** Gives a request its one response. */
  respond(request: TrackedRequest, line: Buffer): void {
    this.hasResponded = true;
    this.responded.add(request);
    if (this.isMidLine) this.postponed.push(line);
    else this.pass(line);
  }

  hasRespondedTo(request: TrackedRequest): boolean {
    return this.responded.has(request);
  }

  moveToStderr(bytes: Buffer): void {
    if (this.outlets.stderr.isFull || isBlank(bytes)) return;
    const isWholeLine = bytes[bytes.length - 1] === LINE_FEED && bytes.length <= MAX_MOVED_BYTES;
    this.forStderr.add(isWholeLine ? bytes : Buffer.concat([bytes.subarray(0, MAX_MOVED_BYTES), NEWLINE]));
  }

  /** Call when the server can write no more, and before any response that explains why. */
  endLine(): void {
    if (this.isMidLine) this.pass(NEWLINE);
  }

  flush(): void {
    const passed = this.forClient.take();
    this.batchEndsMidLine = undefined;
    if (passed) this.outlets.client.write(passed);
    const moved = this.forStderr.take();
    if (moved) this.outlets.stderr.write(Buffer.from(visibleLines(this.mask(moved.toString()))));
  }

  close(): void {
    if (this.unendedText) this.pass(this.unendedText);
    this.unendedText = undefined;
    this.flush();
  }
}

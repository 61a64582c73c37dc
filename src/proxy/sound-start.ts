import { KIB } from '../text/format.js';
import { LINE_FEED } from '../wire/bytes.js';
import type { Id, Message } from '../wire/message.js';
import { isReply, readMessage } from '../wire/message.js';

/** A longer chunk is left to the filter, which reads it only once. */
const PARSED_BYTES = 64 * KIB;

/** Spares --repair the wait for the analysis, for as long as the server has written nothing but awaited messages. */
export class SoundStart {
  private readonly awaited = new Set<Id | undefined>();
  private isOver = false;

  noteClient(chunk: Buffer): void {
    for (const { kind, id } of this.messagesIn(chunk)) if (kind === 'request') this.awaited.add(id);
  }

  /** Whether the filter would pass this chunk on as it is. After one doubtful chunk, the filter gets all the rest. */
  clears(chunk: Buffer): boolean {
    const isAwaited = (message: Message): boolean => !isReply(message) || this.awaited.delete(message.id);
    const areAllAwaited = this.messagesIn(chunk).every(isAwaited);
    this.isOver ||= !areAllAwaited;
    return !this.isOver;
  }

  private messagesIn(chunk: Buffer): Message[] {
    this.isOver ||= chunk.length > PARSED_BYTES || chunk.at(-1) !== LINE_FEED;
    const messages: Message[] = [];
    for (let start = 0; !this.isOver && start < chunk.length; ) {
      const end = chunk.indexOf(LINE_FEED, start) + 1;
      const message = readMessage(chunk.subarray(start, end));
      if (message && !message.flaw) messages.push(message);
      else this.isOver = true;
      start = end;
    }
    return messages;
  }
}

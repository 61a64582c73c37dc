import { messageName } from '../diagnose/rules/wording.js';
import type { EventOf, Excerpt, RunEvent } from '../model/events.js';
import { formatDuration, formatSize, plural } from '../text/format.js';
import { idToJson, isReply } from '../wire/message.js';

/** One row of a run's sequence, in the terminal or on a page. */
export interface TimelineStep {
  t: number;
  kind: 'to-server' | 'to-client' | 'lost' | 'repaired' | 'stray' | 'stderr' | 'note';
  text: string;
  detail?: string;
  excerpt?: Excerpt;
}

const HANG_UPS = {
  eof: 'the client closed stdin',
  gone: 'the client stopped reading',
  timeout: 'the client gave up',
  interrupt: 'the check was stopped',
};

/** The steps of a whole run, in order of time. */
export function stepsOf(events: RunEvent[], isRepaired: boolean): TimelineStep[] {
  const quotes = new Map(events.flatMap((event) => (event.type === 'retraction' ? [[event.line, event]] : [])));
  const sequencer = new Sequencer(isRepaired);
  const steps = events.flatMap((event): TimelineStep[] => {
    const retraction = event.type === 'broken' ? quotes.get(event.line) : undefined;
    if (retraction?.was === 'quote') return [{ t: event.t, kind: 'stray', text: retraction.text }];
    return event.type === 'retraction' && event.was === 'quote' ? [] : sequencer.add(event);
  });
  return steps.sort((a, b) => a.t - b.t);
}

/** Turns events into steps as they come. */
export class Sequencer {
  private readonly askedAt = new Map<string, number>();

  constructor(private readonly isRepaired: boolean) {}

  add(event: RunEvent): TimelineStep[] {
    const { t } = event;
    if (event.type === 'message') return [this.message(event)];
    if (event.type === 'stray') return [{ t, kind: 'stray', text: event.text }];
    if (event.type === 'stderr') {
      const skipped = event.skippedBytes ? [`(${formatSize(event.skippedBytes)} left out)`] : [];
      return [...skipped, ...event.lines].map((text) => ({ t, kind: 'stderr', text }));
    }
    if (event.type === 'broken') {
      const kind = event.lost.length === 0 ? 'stray' : this.isRepaired && event.recoverable ? 'repaired' : 'lost';
      const text = event.lost.map(messageName).join(', ') || event.excerpt.marked;
      return [{ t, kind, text, detail: event.breakage, excerpt: kind === 'stray' ? undefined : event.excerpt }];
    }
    const note = noteOf(event);
    return note ? [{ t, kind: 'note', text: note }] : [];
  }

  private message(event: EventOf<'message'>): TimelineStep {
    const { t, from, id, method, tool, error, size, payload } = event;
    const asker = isReply(event) === (from === 'server') ? 'client' : 'server';
    const key = `${asker} ${id}`;
    const askedAt = isReply(event) ? this.askedAt.get(key) : undefined;
    if (event.kind === 'request') this.askedAt.set(key, t);
    else if (askedAt !== undefined) this.askedAt.delete(key);
    const what = error ? `error ${error.code} for` : isReply(event) ? 'reply to' : '';
    const text = [what, method ?? 'no request', tool, id !== undefined && `#${idToJson(id)}`].filter(Boolean).join(' ');
    const detail = [askedAt !== undefined && formatDuration(t - askedAt), formatSize(size)].filter(Boolean).join(', ');
    const excerpt = payload === undefined ? undefined : { before: payload, marked: '', after: '' };
    return { t, kind: from === 'client' ? 'to-server' : 'to-client', text, detail, excerpt };
  }
}

function noteOf(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'violation':
      return `${event.violation}: ${event.problem}`;
    case 'retraction':
      return `stdout line ${event.line} ${event.was === 'quote' ? 'only quoted a message' : 'got its newline'}`;
    case 'strays-omitted':
      return `${plural(event.count, 'more stray line')}`;
    case 'spawn-error':
      return `the server could not be started (${event.errno})`;
    case 'hang-up':
      return HANG_UPS[event.how];
    case 'signal':
      return `the client sent ${event.signal}`;
    case 'exit':
      return event.signal ? `the server was ended by ${event.signal}` : `the server exited with status ${event.code}`;
    case 'told-client':
      return `mcp-doctor answered #${idToJson(event.id)} with the diagnosis`;
    case 'remark':
      return [event.remark, event.detail].filter(Boolean).join(': ');
    case 'capped':
      return 'the log is full, and leaves out routine events from here on';
    default:
      return undefined;
  }
}

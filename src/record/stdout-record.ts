import type { EventOf, RunEvent } from '../model/events.js';
import { isReply } from '../wire/message.js';
import { DISCOVER } from '../wire/methods.js';
import { Samples } from './samples.js';

type Stray = EventOf<'stray'>;
type Broken = EventOf<'broken'>;

const SHAPE_CHARACTERS = 24;

/**
 * What was wrong on stdout, by kind. Stray lines that start alike are of one kind, so a loop crowds out no other print.
 */
export class StdoutRecord {
  readonly strays = new Samples<Stray>(strayKind);
  /** Stray lines after the client's hang-up and after the last reply, which no client reads. */
  readonly lateStrays = new Samples<Stray>(strayKind);
  readonly broken = new Samples<Broken>(
    ({ breakage, lost, excerpt }) =>
      `${breakage} ${lost.some(isReply)} ${lost[0]?.method === DISCOVER} ${breakage === 'merged-line' && lineShapeOf(excerpt.marked)}`,
  );
  readonly violations = new Samples<EventOf<'violation'>>(
    ({ violation, fatal, tool, fails, request }) =>
      `${violation} ${fatal} ${fails} ${fails && `${request?.method} ${tool}`}`,
  );
  /** The line that stdout has stopped in the middle of. */
  unfinished: Stray | Broken | undefined;
  /** The lines of a flood that were only counted. */
  flood: { count: number; t: number } | undefined;

  /** The broken lines, with one that has not ended yet. */
  brokenSoFar(): Broken[] {
    return [...this.broken.all(), ...(this.unfinished?.type === 'broken' ? [this.unfinished] : [])];
  }

  brokenAt(line: number): Broken | undefined {
    return this.broken.all().find((event) => event.line === line);
  }

  /** A server that sends Content-Length headers ends no message with a newline. */
  sendsHeaders(): boolean {
    return this.broken.all().some(({ breakage }) => breakage === 'content-length-framing');
  }

  /** The client turned out to be reading after all. */
  admitLateStrays(): void {
    for (const stray of this.lateStrays.takeAll()) this.strays.add(stray);
  }

  apply(event: RunEvent, hungUpAt: number | undefined): void {
    switch (event.type) {
      case 'message':
        if (event.from === 'server') this.unfinished = undefined;
        // `echo REQUEST | server` hangs up first and reads afterwards.
        if (hungUpAt !== undefined && event.from === 'server' && isReply(event)) this.admitLateStrays();
        break;
      case 'stray':
        this.unfinished = undefined;
        (event.t > (hungUpAt ?? Infinity) ? this.lateStrays : this.strays).add(event);
        break;
      case 'broken':
        this.unfinished = undefined;
        this.broken.add(event);
        break;
      case 'retraction': {
        const { line, text, was } = event;
        const broken = this.broken.remove((seen) => seen.line === line);
        if (broken && was === 'quote') this.strays.add({ type: 'stray', t: broken.t, line, text, size: text.length });
        break;
      }
      case 'violation':
        this.violations.add(event);
        break;
      case 'unfinished':
        this.unfinished = { ...event.seen, t: event.t };
        break;
      case 'strays-omitted':
        this.flood = { count: (this.flood?.count ?? 0) + event.count, t: event.t };
        break;
    }
  }
}

function strayKind({ text, notUtf8 }: Stray): string {
  return notUtf8 ? 'not-utf8' : lineShapeOf(text);
}

/** What lines from one print have in common. */
export function lineShapeOf(text: string): string {
  return text.replace(/\d+/g, '0').trim().slice(0, SHAPE_CHARACTERS);
}

import type { EventOf, Remark, RunEvent } from '../model/events.js';
import { Exchange } from './exchange.js';
import { Lifetime } from './lifetime.js';
import { StderrRecord } from './stderr-record.js';
import { StdoutRecord } from './stdout-record.js';

const NOTES_KEPT = 2000;
const NOTE_TYPES = [
  'origin',
  'attempt',
  'settings',
  'log-outcome',
  'http-fault',
  'endpoint',
  'retrial',
  'discovery',
  'stacks',
  'installation',
  'experiment',
  'listed',
  'tool-outcome',
  'entry-mistake',
  'environment-gap',
  'host-failure',
  'spawn-error',
  'told-client',
  'capped',
  'end',
] as const;
type NoteType = (typeof NOTE_TYPES)[number];

/** Everything that a diagnosis needs from a run's events, in bounded memory. Each part answers one kind of question. */
export class History {
  /** Who asked what, and what came of it. */
  readonly exchange: Exchange;
  /** What was on stdout that should not have been. */
  readonly stdout = new StdoutRecord();
  readonly stderr = new StderrRecord();
  /** Who ended the run, and how. */
  readonly life = new Lifetime();
  private readonly notes = new Map<string, RunEvent[]>(NOTE_TYPES.map((type) => [type, []]));
  private readonly remarks = new Map<Remark, EventOf<'remark'>>();
  private latestAt = 0;

  constructor(readonly start: EventOf<'start'>) {
    this.exchange = new Exchange(start.repair);
  }

  get lastEventAt(): number {
    return this.latestAt;
  }

  /** The events of a type that is kept as it came. */
  all<Type extends NoteType>(type: Type): EventOf<Type>[] {
    return this.notes.get(type) as EventOf<Type>[];
  }

  latest<Type extends NoteType>(type: Type): EventOf<Type> | undefined {
    return this.all(type).at(-1);
  }

  /** The first remark of this kind. */
  remark(kind: Remark): EventOf<'remark'> | undefined {
    return this.remarks.get(kind);
  }

  apply(event: RunEvent): void {
    const { exchange, stdout, stderr, life } = this;
    const wasConnected = !life.hangUp;
    this.latestAt = Math.max(this.latestAt, event.t);
    exchange.apply(event, event.type === 'retraction' ? stdout.brokenAt(event.line) : undefined);
    stdout.apply(event, life.hangUp?.t);
    stderr.apply(event);
    life.apply(event, exchange);
    if (!wasConnected && !life.hangUp) stdout.admitLateStrays();
    if (event.type === 'remark' && !this.remarks.has(event.remark)) this.remarks.set(event.remark, event);
    const notes = this.notes.get(event.type);
    if (notes && notes.length < NOTES_KEPT) notes.push(event);
  }

  /** What a reader needs to carry on from here without the routine events so far. */
  checkpoint(stderrLines: number): EventOf<'checkpoint'> {
    const { exchange, stderr, life, latestAt } = this;
    return {
      type: 'checkpoint',
      t: latestAt,
      ...exchange.save(),
      ...stderr.save(stderrLines),
      isConnected: !life.hangUp,
    };
  }
}

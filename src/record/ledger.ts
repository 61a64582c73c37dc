import type { TrackedRequest } from '../model/events.js';
import type { Id } from '../wire/message.js';

export const MAX_OPEN_REQUESTS = 10_000;
const SETTLED_KEPT = 256;

/** The requests of one direction: those still open, and the latest that are not. */
export class RequestLedger {
  readonly open = new Map<Id, TrackedRequest>();
  /** Some requests went untracked, so an id that is unknown here proves nothing. */
  incomplete = false;
  private readonly settled = new Map<Id, TrackedRequest>();

  add(request: TrackedRequest): void {
    const earlier = this.find(request.id);
    if (earlier && earlier.outcome !== 'answered' && earlier.outcome !== 'lost') request.sharesId = true;
    this.settled.delete(request.id);
    if (this.open.size < MAX_OPEN_REQUESTS) this.open.set(request.id, request);
    else this.incomplete = true;
  }

  find(id: Id | undefined): TrackedRequest | undefined {
    return id === undefined ? undefined : (this.open.get(id) ?? this.settled.get(id));
  }

  /** The open request that a reply means, also where it turned `1` into `"1"` or back. */
  findLoosely(id: Id | undefined): TrackedRequest | undefined {
    if (id === undefined) return undefined;
    const twin = typeof id === 'number' ? String(id) : /^-?\d+$/.test(id) ? Number(id) : id;
    return this.find(id) ?? this.open.get(twin);
  }

  settle(request: TrackedRequest, outcome: TrackedRequest['outcome']): void {
    request.outcome = outcome;
    this.open.delete(request.id);
    this.settled.set(request.id, request);
    if (this.settled.size > SETTLED_KEPT) this.settled.delete(this.settled.keys().next().value as Id);
  }

  oldest(count: number): TrackedRequest[] {
    const requests: TrackedRequest[] = [];
    for (const request of this.open.values()) if (requests.push(request) === count) break;
    return requests;
  }

  /** The open request, if there is exactly one. */
  sole(): TrackedRequest | undefined {
    return this.open.size === 1 ? this.oldest(1)[0] : undefined;
  }
}

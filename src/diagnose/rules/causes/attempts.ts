import type { Address } from '../../../model/addresses.js';
import { parseAddress } from '../../../model/addresses.js';
import type { Attempt, EventOf, Setting } from '../../../model/events.js';
import { fieldName } from '../../../model/fields.js';
import type { History } from '../../../record/history.js';
import type { ServerError } from '../../../runtimes/runtime.js';

export interface Connection {
  address: Address;
  /** The name of the last error, or `pending` or `ok`. */
  outcome: string;
  failures: number;
  isOurs?: boolean;
}

/** What a check saw the server try. If `isWatched` is set, an attempt that is absent here did not happen. */
export class Attempts {
  readonly isWatched: boolean;
  /** The variables that the server read and found unset. */
  readonly unset: EventOf<'attempt'>[];
  readonly missingFiles: string[];
  /** The missing files that the server meant to create. */
  readonly unwritten: string[];
  readonly ports: Address[];
  readonly connections: Connection[];
  /** The server read the whole environment, so it may have looked for any variable. */
  readonly readsAllVariables: boolean;

  /** For a failed call, `during` leaves out the connections and files that the server tried at other times. */
  constructor(
    private readonly run: History,
    error?: ServerError,
    private readonly during: (t: number) => boolean = () => true,
  ) {
    const of = (kind: Attempt['kind']): EventOf<'attempt'>[] => this.of(kind);
    // A watched process may only be the launcher of a program that no hook reaches.
    this.isWatched = of('hook').some(({ runtime, pid }) =>
      error?.runtime ? runtime === error.runtime.id : !of('child').some((child) => child.pid === pid),
    );
    this.unset = of('variable').filter(({ subject }) => !run.start.variables?.includes(subject));
    this.readsAllVariables = of('all-variables').length > 0;
    this.missingFiles = of('file').map(({ subject }) => subject);
    this.unwritten = of('file').flatMap(({ subject, isWrite }) => (isWrite ? [subject] : []));
    this.ports = of('listen').flatMap(({ subject, outcome }) => (outcome ? [] : [parseAddress(subject)]));
    this.connections = connectionsIn(of('connection'));
  }

  of(kind: Attempt['kind']): EventOf<'attempt'>[] {
    const isLasting = kind === 'hook' || kind === 'variable' || kind === 'all-variables' || kind === 'child';
    return this.run.all('attempt').filter((one) => one.kind === kind && (isLasting || this.during(one.t)));
  }
}

/** A child that shared the server's stdio and died by a signal, after which its launcher may well exit with 0. */
export function killedChildOf(run: History): EventOf<'attempt'> | undefined {
  return run.all('attempt').findLast(({ kind }) => kind === 'killed-child');
}

/** A retry that is under way does not undo the error before it. */
function connectionsIn(attempts: Attempt[]): Connection[] {
  const byAddress = new Map<string, Connection>();
  for (const { subject, outcome = 'pending', isOurs } of attempts) {
    const known = byAddress.get(subject) ?? { address: parseAddress(subject), outcome, failures: 0, isOurs };
    const isError = outcome !== 'pending' && outcome !== 'ok';
    byAddress.delete(subject);
    byAddress.set(subject, {
      ...known,
      outcome: outcome === 'pending' ? known.outcome : outcome,
      failures: known.failures + Number(isError),
    });
  }
  return [...byAddress.values()];
}

/** The HTTP requests that got an error, where no later one to that host got through. The latest comes first. */
export function failedRequests(attempts: Attempts): EventOf<'attempt'>[] {
  const last = new Map(attempts.of('http').map((request) => [request.subject, request]));
  return [...last.values()].filter(({ outcome }) => Number(outcome) >= 400).sort((a, b) => b.t - a.t);
}

/** A hook names a variable, or an argument by the word before it. */
export function settingsCarried({ carried = [] }: Attempt, settings: Setting[]): Setting[] {
  return settings.filter(({ field }) => carried.includes(fieldName(field) ?? ''));
}

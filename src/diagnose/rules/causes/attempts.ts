import type { Address } from '../../../model/addresses.js';
import { parseAddress } from '../../../model/addresses.js';
import type { Attempt } from '../../../model/events.js';
import type { History } from '../../../record/history.js';
import type { ServerError } from '../../../runtimes/runtime.js';

export interface Connection {
  address: Address;
  /** The name of the last error, or `pending` or `ok`. */
  outcome: string;
  failures: number;
  isOurs?: boolean;
}

/** What a check saw the server try. Where `isWatched`, what is absent here did not happen. */
export class Attempts {
  readonly isWatched: boolean;
  /** The variables that it read and found unset. */
  readonly unset: Attempt[];
  readonly missingFiles: string[];
  /** Those of them that it meant to create. */
  readonly unwritten: string[];
  readonly ports: Address[];
  readonly connections: Connection[];
  /** It read the whole environment, so any variable may have been looked for. */
  readonly readsAllVariables: boolean;

  constructor(run: History, error?: ServerError) {
    const of = (kind: Attempt['kind']): Attempt[] => run.all('attempt').filter((one) => one.kind === kind);
    // A watched process may only be the launcher of a program that no hook reaches.
    this.isWatched = of('hook').some(({ runtime, pid }) =>
      error?.runtime ? runtime === error.runtime.id : !of('child').some((child) => child.pid === pid),
    );
    this.unset = of('variable').filter(({ subject }) => !run.start.variables?.includes(subject));
    this.readsAllVariables = of('all-variables').length > 0;
    this.missingFiles = of('file').map(({ subject }) => subject);
    this.unwritten = of('file').flatMap(({ subject, isWrite }) => (isWrite ? [subject] : []));
    this.ports = of('listen').map(({ subject }) => parseAddress(subject));
    this.connections = connectionsIn(of('connection'));
  }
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

import { showsRefusedCredential } from '../diagnose/rules/causes/credentials.js';
import type { Launch } from '../platform/child.js';
import type { History } from '../record/history.js';
import type { SessionOptions } from './session.js';
import { Session } from './session.js';

/** Each start may sign in somewhere, or cost a download, so a plain check makes only a few. */
const MAX_STARTS = 4;

/** The one place that starts a server for a check. It refuses once the budget is spent or a credential was refused. */
export class Starts {
  private readonly made: History[] = [];

  constructor(private left = MAX_STARTS) {}

  /** The first start is the check itself, and is always granted. */
  first(launch: Launch, options: SessionOptions): Session {
    const session = new Session(launch, options);
    this.made.push(session.history);
    this.left--;
    return session;
  }

  further(launch: Launch, options: SessionOptions): Session | undefined {
    return this.left > 0 ? this.forCalls(launch, options) : undefined;
  }

  /** A start for calls that the user asked for is granted even when the budget is spent. */
  forCalls(launch: Launch, options: SessionOptions): Session | undefined {
    // A few wrong passwords in a row lock an account.
    const mustStop = options.signal.aborted || this.made.some(showsRefusedCredential);
    return mustStop ? undefined : this.first(launch, options);
  }
}

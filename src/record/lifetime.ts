import type { EventOf, RunEvent, TrackedRequest } from '../model/events.js';
import { TOGETHER } from '../model/timing.js';
import type { Exchange } from './exchange.js';

const INTERRUPTED_STATUS = 130;

export interface HangUp {
  t: number;
  how: EventOf<'hang-up'>['how'] | 'signal';
  /** The requests that were open then. */
  open: TrackedRequest[];
  waitingOnClient: boolean;
}

/** Whether the client or the server ended the run. A signal that the server survived is forgotten. */
export class Lifetime {
  hangUp: HangUp | undefined;
  firstSignal: EventOf<'signal'> | undefined;
  exit: EventOf<'exit'> | undefined;
  /** When the process ended with 0 and left its pipes to a child. */
  handedOverAt: number | undefined;
  private lastSignal: EventOf<'signal'> | undefined;
  private hasClientLeft = false;
  private hasExited = false;

  /** Whether the server exited with an error status after its stdin closed, without having been signalled. */
  get failedAfterEof(): boolean {
    return Boolean(this.exit?.code) && this.hangUp?.how === 'eof' && !this.firstSignal;
  }

  apply(event: RunEvent, exchange: Exchange): void {
    switch (event.type) {
      case 'message':
        // A client that goes on asking did not mean its signal to end the run.
        if (this.hangUp && event.from === 'client' && event.kind === 'request' && !this.hasClientLeft) this.reconnect();
        break;
      case 'hang-up':
        this.hasClientLeft ||= !this.hasExited;
        this.onHangUp(event.t, event.how, exchange);
        break;
      case 'signal':
        if (this.hasExited) break;
        this.firstSignal ??= event;
        this.lastSignal = event;
        this.onHangUp(event.t, 'signal', exchange);
        break;
      case 'exiting':
        this.hasExited = true;
        break;
      case 'handed-over':
        this.hasExited = false;
        this.handedOverAt = event.t;
        break;
      case 'exit':
        if (this.outlivedSignal(event)) this.reconnect();
        this.exit = event;
        break;
      case 'checkpoint':
        if (event.isConnected) this.reconnect();
        if (this.hangUp) this.hangUp.open = exchange.openRequests();
        break;
    }
  }

  private onHangUp(t: number, how: HangUp['how'], exchange: Exchange): void {
    if (this.hangUp || this.hasExited || this.exit) return;
    this.hangUp = { t, how, open: exchange.openRequests(), waitingOnClient: exchange.isWaitingOnClient() };
  }

  private outlivedSignal({ code, signal, t }: EventOf<'exit'>): boolean {
    const last = this.lastSignal;
    if (!last || this.hasClientLeft || code === 0 || signal === last.signal) return false;
    // A client that means SIGINT to end the run soon closes stdin or sends SIGTERM too.
    const isOftenSurvived = last.signal === 'SIGHUP' || (last.signal === 'SIGINT' && code !== INTERRUPTED_STATUS);
    return t - last.t > (isOftenSurvived ? TOGETHER.hangUpSignalAndExit : TOGETHER.signalAndExit);
  }

  private reconnect(): void {
    this.hangUp = undefined;
    this.firstSignal = undefined;
  }
}

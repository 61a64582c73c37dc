import { CALL_TOOL, METHOD_NOT_FOUND } from '../../wire/methods.js';
import { METHODS } from './methods.js';
import { FIRST_STATE, type Handler, type Json, type Notification, RpcError } from './state.js';

/** The ways to send that a transport gives the runner. */
export interface Outlet {
  notify(notification: Notification): void;
  ping(): void;
}

export interface RunnerOptions {
  keepaliveMs: number;
  onToolCall(tool: string): void;
}

export type Run = (method: string, params: Json) => Json;

const HANDLERS = new Map<string, Handler>(Object.entries(METHODS));

/** The impure part that both transports share: the current state, and the keepalive while someone is subscribed. */
export function createRunner(outlet: Outlet, { keepaliveMs, onToolCall }: RunnerOptions): Run {
  let state = FIRST_STATE;
  setInterval(() => state.subscriptions.length > 0 && outlet.ping(), keepaliveMs).unref();
  return (method, params) => {
    const handler = HANDLERS.get(method);
    if (!handler) throw new RpcError(METHOD_NOT_FOUND, `Method not found: ${method}`);
    if (method === CALL_TOOL) onToolCall(String(params.name));
    const step = handler(state, params);
    state = step.state ?? state;
    for (const notification of step.notifications ?? []) outlet.notify(notification);
    return step.result;
  };
}

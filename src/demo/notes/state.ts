export type Json = Record<string, unknown>;

export interface Note {
  id: string;
  title: string;
  body: string;
  tags: string[];
}

/** All that the server knows. Handlers never change a state: they return the next one. */
export interface State {
  notes: readonly Note[];
  nextId: number;
  subscriptions: readonly string[];
}

export interface Notification {
  method: string;
  params?: Json;
}

/** What a request leads to. */
export interface NoteStep {
  result: Json;
  state?: State;
  notifications?: Notification[];
}

export type Handler = (state: State, params: Json) => NoteStep;

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const INVALID_PARAMS = -32602;
export const RESOURCE_NOT_FOUND = -32002;

/** A fault in the request itself, which becomes a JSON-RPC error. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export const FIRST_STATE: State = {
  notes: [
    { id: '1', title: 'Stdout is the wire', body: 'Write only JSON-RPC messages to stdout.', tags: ['mcp'] },
    { id: '2', title: 'Logs go to stderr', body: 'A host may hide stderr, but never parses it.', tags: ['mcp'] },
    { id: '3', title: 'Groceries', body: 'Rice, tofu and green tea.', tags: ['home'] },
  ],
  nextId: 4,
  subscriptions: [],
};

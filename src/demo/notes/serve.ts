import { isBlank, NEWLINE } from '../../wire/bytes.js';
import { LineSplitter } from '../../wire/lines.js';
import { asId, isObject } from '../../wire/message.js';
import { INTERNAL_ERROR } from '../../wire/methods.js';
import { createRunner, type Run, type RunnerOptions } from './runner.js';
import { INVALID_PARAMS, INVALID_REQUEST, type Json, PARSE_ERROR, RpcError } from './state.js';

/** The dispatch loop, with no SDK: one JSON-RPC message for each line, in and out. */
export function serveNotes(options: RunnerOptions): void {
  let pings = 0;
  const ping = (): void => send({ id: `keepalive-${++pings}`, method: 'ping' });
  const run = createRunner({ notify: send, ping }, options);
  const lines = new LineSplitter({
    line(bytes) {
      const response = isBlank(bytes) ? undefined : respondTo(bytes.toString(), run);
      if (response) send(response);
    },
    overflow: (_bytes, isFirst) => isFirst && send(failure(null, INVALID_REQUEST, 'The message is too large')),
  });
  process.stdin.on('data', (chunk) => lines.push(chunk)).on('end', () => lines.push(NEWLINE));
}

/** A request gets exactly one response. A notification gets none, and nor does the reply to our ping. */
function respondTo(line: string, run: Run): Json | undefined {
  let message: unknown;
  try {
    message = JSON.parse(line);
  } catch {
    return failure(null, PARSE_ERROR, 'Parse error');
  }
  if (!isObject(message)) return failure(null, INVALID_REQUEST, 'A message must be an object');
  const { jsonrpc, method, params = {} } = message;
  const id = asId(message.id) ?? null;
  const isNotification = typeof method === 'string' && !('id' in message);
  if (isNotification || (method === undefined && ('result' in message || 'error' in message))) return undefined;
  if (jsonrpc !== '2.0' || typeof method !== 'string' || id === null)
    return failure(id, INVALID_REQUEST, 'Invalid request');
  if (!isObject(params)) return failure(id, INVALID_PARAMS, 'params must be an object');
  try {
    return { id, result: run(method, params) };
  } catch (error) {
    if (error instanceof RpcError) return failure(id, error.code, error.message);
    console.error(error);
    return failure(id, INTERNAL_ERROR, 'Internal error');
  }
}

function failure(id: string | number | null, code: number, message: string): Json {
  return { id, error: { code, message } };
}

function send(message: object): void {
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
}

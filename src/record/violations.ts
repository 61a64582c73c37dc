import { isUtf8 } from 'node:buffer';
import { judgeRequest, judgeSurrogates } from '../conformance/any-message.js';
import { type Objection, PY2 } from '../conformance/objection.js';
import { ResultJudge } from '../conformance/result-judge.js';
import type { TrackedRequest, ViolationSeen } from '../model/events.js';
import { type Id, idToJson, isObject, isReply, type Message, valueAt } from '../wire/message.js';
import type { History } from './history.js';

export type ViolationKind = Pick<ViolationSeen, 'violation' | 'problem' | 'fatal' | 'request' | 'fails' | 'tool'>;

/** Checks each well-framed message from the server against JSON-RPC and MCP. */
export class ProtocolChecker {
  private readonly results: ResultJudge;
  /** When the client sent a notification that a server could still be answering. */
  private notifiedAfter: { request: TrackedRequest | undefined } | undefined;

  constructor(private readonly history: History) {
    this.results = new ResultJudge(history.start.name, history.start.remote !== undefined);
  }

  noteClientMessage(message: Message): void {
    if (message.kind === 'request') this.results.noteRequest(message);
    if (message.kind === 'notification') this.notifiedAfter = { request: this.history.exchange.lastRequest };
  }

  /** Returns the message's violations, the worst first. */
  check(message: Message, bytes: Buffer): ViolationKind[] {
    const request = isReply(message) ? this.history.exchange.requests.client.findLoosely(message.id) : undefined;
    const breach = this.findBreach(message, request) ?? checkEncoding(bytes);
    if (request && request !== this.notifiedAfter?.request) this.notifiedAfter = undefined;
    const breaches = breach ? [breach] : this.judge(message, request, bytes);
    return request
      ? breaches.map((one) => ({
          ...one,
          request: { id: request.id, method: request.method },
          tool: one.tool ?? request.tool,
        }))
      : breaches;
  }

  private judge(message: Message, request: TrackedRequest | undefined, bytes: Buffer): ViolationKind[] {
    if (message.shallow || message.kind === 'notification') return [];
    return [...(request ? this.judgeReply(message, request) : []), judgeSurrogates(message, bytes)]
      .flatMap((objection) => (objection ? breachOf(this.inThisEra(objection)) : []))
      .sort((a, b) => Number(b.fatal) - Number(a.fatal));
  }

  /** The Python SDK 2.x picks the modern era where a server offers both, so it never meets the earlier era's faults. */
  private inThisEra(objection: Objection): Objection {
    const others = objection.fails.filter((id) => id !== PY2);
    return this.history.start.isSecondEra && others.length > 0 ? { ...objection, fails: others } : objection;
  }

  private judgeReply({ body: { result, error } }: Message, request: TrackedRequest): Objection[] {
    const { method, tool, sharesId, outcome } = request;
    // Of two requests with one id, it is unknown which the reply answers.
    if (sharesId) return [];
    if (isObject(result)) return this.results.judge(method, tool, result);
    // A check records a refusal itself, and Python servers acknowledge a cancellation with an error.
    const isRefusal = isObject(error) && outcome !== 'cancelled' && this.history.start.client !== 'check';
    return isRefusal ? this.results.judgeError(method, error) : [];
  }

  private findBreach(message: Message, request: TrackedRequest | undefined): ViolationKind | undefined {
    if (request?.outcome === 'answered' && !request.sharesId)
      return { violation: 'repeated-id', problem: 'it was already answered', fatal: false };
    const dropped =
      message.kind === 'request' && message.flaw?.tolerated !== false && !message.shallow && judgeRequest(message);
    if (dropped) return breachOf(dropped);
    if (message.flaw && !isPassedOver(message))
      return { violation: 'malformed-message', problem: message.flaw.problem, fatal: !message.flaw.tolerated };
    if (!isReply(message)) return undefined;
    if (!request) return this.checkUnmatched(message);
    if (message.id !== undefined && request.id !== message.id) {
      const problem = `id ${idToJson(request.id)} came back as ${idToJson(message.id)}`;
      return { violation: 'changed-id', problem, fatal: false };
    }
    return undefined;
  }

  private checkUnmatched({ id, body }: Message): ViolationKind | undefined {
    const ledger = this.history.exchange.requests.client;
    const isParseError = valueAt(body, 'error', 'code') === -32700;
    if (ledger.incomplete) return undefined;
    if (id === undefined && this.notifiedAfter && !isParseError) {
      return { violation: 'reply-to-notification', problem: 'it has no id', fatal: false };
    }
    const waiting = ledger.sole();
    const rounded = ledger.oldest(20).find((open) => isRoundedId(open.id, id));
    if (rounded && id !== undefined) {
      const problem = `id ${idToJson(rounded.id)} came back as ${idToJson(id)}, rounded as a floating-point number`;
      return { violation: 'changed-id', problem, request: { id: rounded.id, method: rounded.method }, fatal: true };
    }
    const sent =
      id === undefined
        ? 'id' in body
          ? `its id is ${JSON.stringify(body.id).slice(0, 40)}`
          : 'it has no id'
        : `its id is ${idToJson(id)}`;
    return {
      violation: 'unknown-id',
      problem: waiting
        ? `${sent}, and the open request's is ${idToJson(waiting.id)}`
        : `${sent}, which no open request has`,
      request: waiting && { id: waiting.id, method: waiting.method },
      fatal: waiting !== undefined,
    };
  }
}

function breachOf({ isLegal, ...objection }: Objection): ViolationKind {
  return { ...objection, fatal: !isLegal };
}

/** PHP writes no params as [], and Go as null. Every client carries on after such a notification. */
function isPassedOver({ kind, flaw, body: { params } }: Message): boolean {
  return kind === 'notification' && flaw?.tolerated === true && (params === null || Array.isArray(params));
}

function isRoundedId(sent: Id, returned: Id | undefined): boolean {
  return (
    returned !== undefined &&
    /^-?\d{16,}$/.test(idToJson(sent)) &&
    Number(idToJson(sent)) === Number(idToJson(returned))
  );
}

function checkEncoding(bytes: Buffer): ViolationKind | undefined {
  return isUtf8(bytes)
    ? undefined
    : { violation: 'not-utf8', problem: 'it has bytes that are not UTF-8', fatal: false };
}

import type { TrackedRequest, Violation } from '../model/events.js';
import { CHECK, TOGETHER } from '../model/timing.js';
import { ownVersion } from '../platform/installation.js';
import { isObject, type JsonObject, type Message, textAt, valueAt } from '../wire/message.js';
import {
  CALL_TOOL,
  DISCOVER,
  INITIALIZE,
  LEGACY_VERSION,
  LEGACY_VERSIONS,
  META_PREFIX,
  MODERN_VERSION,
  UNSUPPORTED_VERSION,
} from '../wire/methods.js';
import type { Session } from './session.js';
import { MAX_LINES_OF_A_CALL } from './session.js';
import { type Offers, type Step, subjectOf, trialTools } from './steps.js';
import { hostOrProgramOf, maskedList, toolOutcomeOf } from './tool-outcome.js';

const MAX_PAGES = 1000;
/** A server's SDK refuses elicitation and sampling if the client has not declared them. */
const WANTS_MORE_OF_A_CLIENT =
  /(?:not support|not declare|lacks).{0,40}(?:elicitation|sampling)|(?:elicitation|sampling).{0,20}not supported/i;
const LISTS = [
  { capability: 'tools', method: 'tools/list', key: 'tools', what: 'tool' },
  { capability: 'resources', method: 'resources/list', key: 'resources', what: 'resource' },
  { capability: 'resources', method: 'resources/templates/list', key: 'resourceTemplates', what: 'resource template' },
  { capability: 'prompts', method: 'prompts/list', key: 'prompts', what: 'prompt' },
] as const;

/** What the check says to a server. Each step returns whether the conversation can go on. */
export class McpClient {
  /** The request that was sent last. */
  request: TrackedRequest | undefined;
  readonly offers: Offers = {};
  private capabilities: unknown;
  /** The `_meta` that each request carries in the modern era. */
  private meta: JsonObject | undefined;
  private probe: TrackedRequest | undefined;

  constructor(
    private readonly session: Session,
    private readonly timeout: number,
  ) {}

  /** Opens as a modern client does. The whole opening, start-up included, has one timeout. */
  async open(): Promise<boolean> {
    const reply = await this.discover(MODERN_VERSION, Math.min(CHECK.probe, this.timeout / 2));
    if (this.meta) return true;
    if (!reply) this.probe = this.request;
    if (!reply && (this.session.isOver || (this.request && this.session.isLost(this.request)))) return false;
    return (await this.discoverAgain(reply)) ?? this.initialize();
  }

  async initialize(): Promise<boolean> {
    const reply = await this.ask(INITIALIZE, initializeParams(), () => this.timeout);
    // A server that was slow to read the probe has by now settled on the modern era.
    const lateProbe = reply?.kind === 'error' && this.probe && (await this.session.replyTo(this.probe, () => 0));
    if (lateProbe && lateProbe.kind === 'result') await this.discover(MODERN_VERSION, this.session.now + this.timeout);
    if (reply?.kind !== 'result' && this.session.history.start.isSecondEra) return false;
    if (reply?.kind !== 'result') return this.meta !== undefined || ((await this.discoverAgain(reply)) ?? false);
    this.capabilities = valueAt(reply.body, 'result', 'capabilities');
    this.session.notify('notifications/initialized');
    return true;
  }

  async listAll(): Promise<boolean> {
    for (const list of LISTS) if (valueAt(this.capabilities, list.capability) && !(await this.list(list))) return false;
    return true;
  }

  async take(step: Step, timeout: number): Promise<boolean> {
    const { session } = this;
    const { method, params, source } = step;
    if (method === CALL_TOOL) await session.inspector?.watchExceptions();
    const startedAt = session.now;
    session.duringCall = { logged: [], refused: [] };
    const logLevel = this.meta && source === 'asked' ? { [`${META_PREFIX}logLevel`]: 'debug' } : {};
    const deadline = (): number =>
      Math.min((this.request?.progressAt ?? startedAt) + timeout, startedAt + CHECK.extensions * timeout);
    const reply = await this.ask(
      method,
      { ...params, _meta: { ...this.meta, ...logLevel, progressToken: `call-${startedAt}` } },
      deadline,
    );
    const outcome = toolOutcomeOf(reply, source !== 'made-up', session.mask);
    const ms = Math.round(session.now - startedAt);
    const said = source === 'asked' && reply ? await this.saidSince(startedAt) : undefined;
    const values = Object.values(valueAt(params, 'arguments') ?? {}).flat();
    const parts = values.flatMap((value) => (typeof value === 'string' ? [hostOrProgramOf(value)] : []));
    session.record({
      type: 'tool-outcome',
      tool: session.observer.quoter.text(subjectOf(step)),
      method,
      ...outcome,
      quotesArgument: parts.some((part) => part.length > 2 && outcome.text.includes(part)),
      argumentHosts: parts.map((part) => session.mask(part)),
      hasArguments: Object.keys(valueAt(params, 'arguments') ?? {}).length > 0,
      ms,
      said,
      needsClient:
        outcome.isError && (session.duringCall.refused.length > 0 || WANTS_MORE_OF_A_CLIENT.test(outcome.text)),
      isMadeUp: source === 'made-up',
      isLost: !reply,
    });
    return reply !== undefined;
  }

  private async saidSince(t: number): Promise<string[]> {
    const { session } = this;
    // Stderr is another pipe, and may arrive just after the reply.
    await session.pause(TOGETHER.streams);
    const written = session.history.stderr
      .lines()
      .flatMap((line) => (line.t >= t && line.text.trim() ? [line.text] : []));
    return [...written.slice(-MAX_LINES_OF_A_CALL), ...session.duringCall.logged];
  }

  /** Tests whether string ids survive, and whether there are undeclared tools. No reply here counts as no fault. */
  async askOnTheWayOut(): Promise<void> {
    const { session } = this;
    const deadline = session.now + CHECK.settle;
    if (session.isOver || (this.probe && !this.probe.outcome)) return;
    const requests = [
      ...(this.meta ? [] : [session.ask('ping', {}, '1000')]),
      ...(valueAt(this.capabilities, 'tools') ? [] : [session.ask('tools/list', { _meta: this.meta })]),
    ];
    for (const request of requests) await session.replyTo(request, () => deadline);
  }

  private async discover(version: string, deadline: number): Promise<Message | undefined> {
    const params = discoverParams(version);
    const reply = await this.ask(DISCOVER, params, () => deadline);
    const supported = valueAt(reply?.body, 'result', 'supportedVersions');
    // Clients go on to initialize when a server answers the probe with earlier versions only.
    if (Array.isArray(supported) && supported.includes(version)) {
      this.meta = params._meta;
      this.session.isModern = true;
      this.capabilities = valueAt(reply?.body, 'result', 'capabilities');
    }
    return reply;
  }

  /** Probes again if a refusal names a modern version. Returns undefined for any other reply. */
  private async discoverAgain(refusal: Message | undefined): Promise<boolean | undefined> {
    if (valueAt(refusal?.body, 'error', 'code') !== UNSUPPORTED_VERSION) return undefined;
    const supported = valueAt(refusal?.body, 'error', 'data', 'supported');
    const version = (Array.isArray(supported) ? supported : [MODERN_VERSION]).find(
      (offered) => typeof offered === 'string' && !LEGACY_VERSIONS.includes(offered),
    );
    if (!version) return undefined;
    const reply = await this.discover(version, this.session.now + this.timeout);
    if (reply && !this.meta) this.refuse('request-refused', errorOf(reply));
    return this.meta !== undefined;
  }

  private async list({ method, key, what }: (typeof LISTS)[number]): Promise<boolean> {
    const cursors = new Set<string>();
    const all: JsonObject[] = [];
    let cursor: string | undefined;
    do {
      if (cursor) cursors.add(cursor);
      const deadline = this.session.now + this.timeout;
      const reply = await this.ask(method, { cursor, _meta: this.meta }, () => deadline);
      if (!reply) return false;
      if (reply.kind === 'error') return this.listRefused(method, reply);
      // A very large page is checked without being built, so its items and its cursor are unknown.
      if (reply.shallow) return true;
      const items = valueAt(reply.body, 'result', key);
      for (const item of Array.isArray(items) ? items : []) if (isObject(item)) all.push(item);
      cursor = textAt(reply.body, 'result', 'nextCursor');
      if (cursor && cursors.has(cursor)) return this.refuse('endless-pages', 'it gave the same cursor twice');
    } while (cursor && cursors.size < MAX_PAGES);
    if (cursor)
      this.session.record({ type: 'remark', remark: 'not-inspected', detail: `${method} past ${MAX_PAGES} pages` });
    const names =
      key === 'tools' ? all.map(({ name }) => this.session.observer.quoter.text(String(name), 120)) : undefined;
    if (!this.offers[key] && (all.length > 0 || names))
      this.session.record({
        type: 'listed',
        what,
        count: all.length,
        names,
        definitions: names && maskedList(all, this.session.mask),
        trials: names && trialTools(all).filter(({ name }) => names.includes(name)),
      });
    this.offers[key] = all;
    return true;
  }

  /** Hosts give up on a server that cannot list its tools. They do without the other lists. */
  private listRefused(method: string, reply: Message): boolean {
    if (method === 'tools/list') return this.refuse('request-refused', errorOf(reply));
    const detail = this.session.observer.quoter.text(`${method}: ${errorOf(reply)}`);
    if (method !== 'resources/templates/list') this.session.record({ type: 'remark', remark: 'list-refused', detail });
    return true;
  }

  private refuse(violation: Violation, reason: string): false {
    const problem = this.session.observer.quoter.text(reason, 200);
    const request = this.request && { id: this.request.id, method: this.request.method };
    this.session.record({ type: 'violation', violation, problem, evidence: problem, request, fatal: true });
    return false;
  }

  private ask(method: string, params: JsonObject, deadline: () => number): Promise<Message | undefined> {
    this.request = this.session.ask(method, params);
    return this.session.replyTo(this.request, deadline);
  }
}

export function initializeParams(): JsonObject {
  return { protocolVersion: LEGACY_VERSION, capabilities: {}, clientInfo: clientInfo() };
}

export function discoverParams(version: string): { _meta: JsonObject } {
  const fields = Object.entries({ protocolVersion: version, clientInfo: clientInfo(), clientCapabilities: {} });
  return { _meta: Object.fromEntries(fields.map(([name, value]) => [META_PREFIX + name, value])) };
}

function clientInfo(): JsonObject {
  return { name: 'mcp-doctor', version: ownVersion() };
}

function errorOf({ body }: Message): string {
  return `${valueAt(body, 'error', 'code') || ''} ${textAt(body, 'error', 'message') ?? 'no usable result'}`.trim();
}

import { isObject, type JsonObject, type Message, textAt, valueAt } from '../wire/message.js';
import {
  CALL_TOOL,
  DISCOVER,
  INITIALIZE,
  isHandshake,
  LEGACY_VERSIONS,
  META_PREFIX,
  UNSUPPORTED_VERSION,
} from '../wire/methods.js';
import { EVERY_SDK, type Objection, PYTHON, refused, TYPESCRIPT } from './objection.js';
import { OutputSchema } from './output.js';
import { isOtherThanResult, judgeShape } from './shape-judge.js';
import { TOOL_LIMITS } from './tool-limits.js';

const MAX_TOOLS_JUDGED = 1000;
const INVALID_PARAMS = -32602;
const UNPUBLISHED_VERSION = '2024-10-07';

/** Checks the results of one connection against what real clients accept. */
export class ResultJudge {
  private readonly outputs = new Map<string, { text: string; id: string | undefined; schema: OutputSchema }>();
  private names: string[] = [];
  private requestedVersion: string | undefined;
  private isModern = false;
  /** Unknown until a handshake is answered. */
  private declaresTools: boolean | undefined;

  /** `server` is the server's name in the config, which hosts put before each tool's name. */
  constructor(
    private readonly server: string,
    private readonly isOverHttp = false,
  ) {}

  noteRequest({ method, body: { params } }: Message): void {
    if (method === INITIALIZE) this.requestedVersion = textAt(params, 'protocolVersion');
    if (method === 'tools/list' && !textAt(params, 'cursor')) this.names = [];
    if (method !== 'ping') this.isModern = valueAt(params, '_meta', `${META_PREFIX}protocolVersion`) !== undefined;
  }

  judge(method: string, tool: string | undefined, result: JsonObject): Objection[] {
    const isModern = method === DISCOVER || (this.isModern && method !== INITIALIZE);
    if (isOtherThanResult(method, result, isModern)) return [];
    const shape = judgeShape(method, result, isModern);
    if (isHandshake(method)) this.declaresTools = valueAt(result, 'capabilities', 'tools') !== undefined;
    if (shape && !shape.isLegal) return [shape];
    const found = [
      shape,
      method === INITIALIZE ? this.judgeVersion(textAt(result, 'protocolVersion') ?? '') : undefined,
      result.nextCursor === ''
        ? refused('result.nextCursor is empty, where it should be left out', ['codex', 'opencode'])
        : undefined,
      method === CALL_TOOL ? this.outputs.get(tool ?? '')?.schema.judge(result) : undefined,
      ...(method === 'tools/list' && Array.isArray(result.tools)
        ? result.tools.flatMap((one) => this.judgeTool(one))
        : []),
    ];
    return found.filter((one) => one !== undefined);
  }

  /** Hosts give up on a server that cannot list its tools. Two of the codes blame the client's request. */
  judgeError(method: string, error: JsonObject): Objection[] {
    const isClientsFault = error.code === INVALID_PARAMS || error.code === UNSUPPORTED_VERSION;
    return method === 'tools/list' && this.declaresTools && !isClientsFault
      ? [{ violation: 'request-refused', problem: `${error.code} ${error.message}`, fails: EVERY_SDK }]
      : [];
  }

  private judgeVersion(version: string): Objection | undefined {
    const isUnpublished = version === UNPUBLISHED_VERSION;
    if (version === this.requestedVersion || (LEGACY_VERSIONS.includes(version) && !isUnpublished)) return undefined;
    return {
      violation: 'unsupported-version',
      problem: `"${version}" is not a published version of MCP that has initialize`,
      fails: isUnpublished ? PYTHON : EVERY_SDK,
    };
  }

  private judgeTool({
    name,
    inputSchema,
    outputSchema,
  }: {
    name: string;
    inputSchema: JsonObject;
    outputSchema?: unknown;
  }): (Objection | undefined)[] {
    if (this.names.length >= MAX_TOOLS_JUDGED) return [];
    const tool = {
      name,
      inputSchema,
      index: this.names.length,
      isRepeat: this.names.includes(name),
      server: this.server,
      isDeclared: this.declaresTools ?? true,
      isOverHttp: this.isOverHttp,
    };
    this.names.push(name);
    const limits = TOOL_LIMITS.map(({ code, find, isInSchema }): Objection | undefined => {
      const [problem, ...fails] = find(tool) || [];
      return problem === undefined
        ? undefined
        : { violation: code, problem, fails, isLegal: true, tool: isInSchema ? name.slice(0, 120) : undefined };
    });
    return [this.remember(name, outputSchema)?.objection ?? this.judgeSchemaId(name), ...limits];
  }

  /** TypeScript clients cache schemas by $id, and so validate a tool against the first schema with the same $id. */
  private judgeSchemaId(name: string): Objection | undefined {
    const own = this.outputs.get(name);
    const rival = own?.id && this.names.find((other) => this.outputs.get(other)?.id === own.id);
    return rival && this.outputs.get(rival)?.text !== own.text
      ? refused(`the outputSchema of ${name} has the $id of another, that of ${rival}`, TYPESCRIPT)
      : undefined;
  }

  /** Hosts list again and again, and compiling is slow. */
  private remember(name: string, schema: unknown): OutputSchema | undefined {
    const text = JSON.stringify(schema);
    if (this.outputs.get(name)?.text !== text) this.outputs.delete(name);
    if (isObject(schema) && !this.outputs.has(name) && this.outputs.size < MAX_TOOLS_JUDGED)
      this.outputs.set(name, { text, id: textAt(schema, '$id'), schema: new OutputSchema(name, schema) });
    return this.outputs.get(name)?.schema;
  }
}

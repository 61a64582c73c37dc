import { type JsonObject, textAt } from '../wire/message.js';
import { compile, type Draft, draftOf, type Validate, whyInvalid } from './json-schema.js';
import { EVERY_SDK, illegal, type Objection, PYTHON, refused, TS1, TS2, TYPESCRIPT } from './objection.js';
import { subschemas } from './subschemas.js';

const KNOWN_DRAFT = /json-schema\.org\/(?:draft\/20(?:20-12|19-09)|draft-0[67])\//;
/** The keywords that clients read in different ways, formats aside. */
const DISPUTED =
  /^(?:prefixItems|unevaluated\w+|dependent(?:Required|Schemas)|m(?:in|ax)Contains|nullable|dependencies)$/;
/** Ajv's and V8's messages for a schema that no validator could compile. */
const BEYOND_ALL = /can't resolve reference|Unterminated|Unmatched|out of order|expression: \/\*/;
/** A Unicode class, or a named group without Python's P. */
const JAVASCRIPT_PATTERN = /(?<!\\)(?:\\[pP]\{|\(\?<\w)/;
const ROOT = 'result.structuredContent';

/** A tool's outputSchema, as each client reads it. */
export class OutputSchema {
  /** What clients have against the schema itself, whether or not the tool is called. */
  readonly objection: Objection | undefined;
  private readonly draft: Draft;
  private readonly isDisputed: boolean;
  /** The TypeScript SDK 1.x takes every schema for draft-07. */
  private readonly asTs1: Validate | string;
  private asTs2: Validate | string | undefined;
  private asPython: Validate | string | undefined;

  constructor(
    tool: string,
    private readonly schema: JsonObject,
  ) {
    this.draft = draftOf(schema);
    this.asTs1 = compile(schema, 'draft-07', { validateFormats: true });
    this.isDisputed = subschemas(schema).some(([, part]) => Object.keys(part).some((key) => DISPUTED.test(key)));
    this.objection = this.judgeSchema(`the outputSchema of ${tool}`);
  }

  judge(result: JsonObject): Objection | undefined {
    const { structuredContent: value, isError } = result;
    if (value === undefined)
      return isError ? undefined : illegal(`${ROOT} is missing, though the tool declares an outputSchema`, EVERY_SDK);
    const problemWith = (validate: Validate | string): string | undefined =>
      typeof validate === 'string' ? undefined : validate(value, ROOT);
    const inTs1 = problemWith(this.asTs1);
    if (isError) return inTs1 ? refused(`${inTs1}, in a result that is marked as an error`, [TS1]) : undefined;
    if (!inTs1 && !this.isDisputed) return undefined;
    this.asTs2 ??= compile(this.schema, this.draft, { validateFormats: true });
    // Python reads the schema as the specification does: a format only annotates.
    this.asPython ??= compile(withoutExtras(this.schema, this.draft), this.draft, { validateFormats: false });
    const [inTs2, inPython] = [this.asTs2, this.asPython].map(problemWith);
    const fails = [...(inTs1 ? [TS1] : []), ...(inTs2 ? [TS2] : []), ...(inPython ? PYTHON : [])];
    const problem = inPython ?? inTs2 ?? inTs1;
    return problem === undefined ? undefined : (inPython ? illegal : refused)(problem, fails);
  }

  /** The TypeScript SDK 1.x compiles every schema as it lists, so one bad schema costs it all the tools. */
  private judgeSchema(subject: string): Objection | undefined {
    const { asTs1, schema } = this;
    const declared = textAt(schema, '$schema');
    const isKnown = !declared || KNOWN_DRAFT.test(declared);
    const flaw = isKnown ? whyInvalid(schema, this.draft) : undefined;
    if (typeof asTs1 === 'string') {
      const problem = `${subject} does not compile: ${asTs1}`;
      // The other clients fail only on a call to this tool.
      return flaw || BEYOND_ALL.test(asTs1) ? illegal(problem, EVERY_SDK) : refused(problem, TYPESCRIPT);
    }
    if (flaw) {
      this.asTs2 = compile(schema, this.draft, { validateFormats: true });
      const fails = typeof this.asTs2 === 'string' ? [TS2, ...PYTHON] : PYTHON;
      return illegal(`${subject} is not valid JSON Schema ${this.draft}: schema${flaw}`, fails);
    }
    if (!isKnown) return refused(`${subject} declares the draft ${declared}`, [TS2]);
    const found = subschemas(schema).find(([, part]) => JAVASCRIPT_PATTERN.test(textAt(part, 'pattern') ?? ''));
    return found && refused(`${subject} has a pattern that Python cannot read, at schema${found[0]}`, PYTHON);
  }
}

/** Ajv obeys OpenAPI's "nullable", and a keyword that drafts after the seventh have dropped. */
function withoutExtras(schema: JsonObject, draft: Draft): JsonObject {
  try {
    const copy = structuredClone(schema);
    for (const [, part] of subschemas(copy)) {
      delete part.nullable;
      if (draft !== 'draft-07') delete part.dependencies;
    }
    return copy;
  } catch {
    // The schema is nested too deeply to copy.
    return schema;
  }
}

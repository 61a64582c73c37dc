import { InvalidArgumentError } from 'commander';
import { parseHeader } from '../model/addresses.js';
import { CODES } from '../model/codes.js';
import type { Environment } from '../text/secrets.js';
import { UsageError } from '../text/usage-error.js';
import { isObject, type JsonObject } from '../wire/message.js';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const LONGEST_MS = 24 * 3_600_000;

export function parseDuration(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)(ms|s|m|h)$/.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError('Give a number and its unit, such as 500ms, 4s or 2m.');
  const ms = Number(amount) * (UNIT_MS[unit] ?? 0);
  if (ms < 1 || ms > LONGEST_MS) throw new InvalidArgumentError('It must be between 1ms and 24h.');
  return ms;
}

export function collectVariable(text: string, variables: Environment = {}): Environment {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as KEY=VALUE.');
  return { ...variables, [text.slice(0, at)]: text.slice(at + 1) };
}

/** Each --args belongs to the --call before it. An --args before any --call belongs to the first. */
export class CallList {
  private readonly calls: { name: string; arguments?: JsonObject }[] = [];
  private early: JsonObject | undefined;

  addCall(name: string): object {
    this.calls.push({ name, arguments: this.early });
    this.early = undefined;
    return this.calls;
  }

  addArguments(json: string): string {
    const last = this.calls.at(-1);
    if (last?.arguments ?? this.early) throw new InvalidArgumentError('Each --call takes one --args.');
    if (last) last.arguments = parseToolArguments(json);
    else this.early = parseToolArguments(json);
    return json;
  }

  finish(): void {
    if (this.early) throw new UsageError('--args needs --call TOOL');
  }
}

function parseToolArguments(text: string): JsonObject {
  try {
    const value: unknown = JSON.parse(text);
    if (isObject(value)) return value;
  } catch {
    // The same advice serves for text that is not JSON at all.
  }
  throw new InvalidArgumentError(`Give a JSON object, such as '{"a":2,"b":3}'.`);
}

export function collectHeader(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const header = parseHeader(text);
  // Commander's own error would repeat the value.
  if (!header) throw new UsageError("--header takes 'NAME: VALUE', in ASCII");
  return { ...earlier, [header[0]]: header[1] };
}

export function collectCode(code: string, earlier: string[] = []): string[] {
  if (!(CODES as readonly string[]).includes(code))
    throw new InvalidArgumentError(
      'It takes the code of a warning, as docs/codes.md lists them. A verdict cannot be waived.',
    );
  return [...earlier, code];
}

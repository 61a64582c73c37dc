import { isUtf8 } from 'node:buffer';
import { readInput } from '../../platform/read-input.js';
import { MIB } from '../../text/format.js';
import { UsageError } from '../../text/usage-error.js';
import { parseJsonTree } from './parse-json.js';
import { parseToml } from './parse-toml.js';
import { parseYaml } from './parse-yaml.js';
import { type LooseSyntax, type Node, SyntaxProblem } from './tree.js';

const MAX_CONFIG_BYTES = 256 * MIB;

/** A file that is not valid in its format, as opposed to one that is beyond our limits. */
export class InvalidSyntax extends UsageError {
  constructor(
    path: string,
    readonly line: number,
    readonly problem: string,
  ) {
    super(`${path}:${line}: ${problem}`);
  }
}

/** A parsed config file. Offsets count in `text`, which keeps any byte order mark. */
export class ConfigDocument {
  readonly root: Node;
  readonly format: 'json' | 'toml' | 'yaml';
  readonly oddities: LooseSyntax[] = [];
  private lineStarts: number[] | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
  ) {
    const isToml = /\.toml$/i.test(path) || (!/\.jsonc?$/i.test(path) && !/^\s*(?:[{/]|$)/.test(text));
    this.format = /\.ya?ml$/i.test(path) ? 'yaml' : isToml ? 'toml' : 'json';
    if (text.startsWith('\ufeff')) this.oddities.push({ kind: 'byte order mark', start: 0, end: 1 });
    try {
      const bare = text.replace(/^\ufeff/, ' ');
      this.root =
        this.format === 'yaml'
          ? parseYaml(text)
          : this.format === 'toml'
            ? parseToml(bare)
            : parseJsonTree(bare, this.oddities);
    } catch (error) {
      if (error instanceof RangeError)
        throw new UsageError(`${path}: it is nested too deeply, or has too long a value, to read`);
      if (!(error instanceof SyntaxProblem)) throw error;
      const problem = `not valid ${this.format.toUpperCase()}: ${error.message}${culprit(text, error.offset)}`;
      throw new InvalidSyntax(path, this.lineOf(error.offset), problem);
    }
  }

  lineOf(offset: number): number {
    this.lineStarts ??= [0].concat(Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length));
    let [low, high] = [0, this.lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  slice({ start, end }: { start: number; end: number }): string {
    return this.text.slice(start, end);
  }
}

/** Names the character at fault, which may look like another or like nothing. The rest of its line may be a secret. */
function culprit(text: string, offset: number): string {
  const point = text.codePointAt(offset);
  if (point === undefined) return ', at the end of the file';
  const isPlain = point > 0x20 && point < 0x7f;
  return `, at ${isPlain ? String.fromCodePoint(point) : `U+${point.toString(16).toUpperCase().padStart(4, '0')}`}`;
}

export function readDocument(path: string): ConfigDocument {
  const bytes = readInput(path, 'config file', MAX_CONFIG_BYTES);
  if (!isUtf8(bytes))
    throw new UsageError(`${path} is not UTF-8. It may be UTF-16 or a Windows code page: save it as UTF-8.`);
  return new ConfigDocument(path, bytes.toString());
}

import { basename, dirname, join, resolve, sep } from 'node:path';
import { readInput } from '../../platform/read-input.js';
import { literally, MIB } from '../../text/format.js';
import type { Environment } from '../../text/secrets.js';
import { splitWords } from '../../text/shell.js';
import { textAt, valueAt } from '../../wire/message.js';
import type { Dialect, Place, VariableSyntax } from '../client.js';
import { listAt } from '../common.js';
import { currentPlace } from './discover.js';
import type { Entry } from './entries.js';
import { settingsIn } from './settings.js';

const REFERENCE = /\$\{([^{}]{1,500})\}|\$([A-Za-z_]\w*)|\{((?:env|file):[^{}]{1,500})\}/g;

/** Expands variables in an entry as its host would, and remembers those that have no value. */
export class Expander {
  readonly unset = new Set<string>();
  /** References in another host's syntax, each with what this host does to it. */
  readonly misread = new Map<string, string>();
  /** What was read from files, under names that mark it as secret. */
  readonly secrets: Environment = {};

  constructor(
    private readonly entry: Entry,
    private readonly place: Place,
  ) {}

  expand(text: string, keepsUnset = this.entry.file.dialect.keepsUnset): string {
    const { env } = this.place;
    const withSecrets = this.entry.file.dialect.variables.includes('secrets')
      ? text.replace(
          /\$\{\{ ?secrets\.(\w+) ?\}\}/g,
          (written, name) => env[name] ?? (this.unset.add(written) && written),
        )
      : text;
    return withSecrets.replace(REFERENCE, (written, braced?: string, bare?: string, plain?: string) => {
      const own = this.entry.file.plugin?.values[braced ?? ''];
      if (own !== undefined) return own;
      const [syntax, value] = this.lookUp(braced, bare, plain);
      if (!this.entry.file.dialect.variables.includes(syntax)) return this.foreign(written, keepsUnset);
      const found = value();
      if (found === undefined) this.unset.add(written);
      return found ?? (keepsUnset ? written : '');
    });
  }

  /** A reference in another host's syntax stays as written, unless this host takes it for something of its own. */
  private foreign(written: string, keepsUnset: boolean | undefined): string {
    const { dialect, host } = this.entry.file;
    const holdsBraces = dialect.variables.includes('braces') && /^\$\{(?:env|file):/.test(written);
    const isEmptied = !keepsUnset && host.quirks?.includes('empties-unset-in-env') && written.startsWith('$');
    if (!holdsBraces && !isEmptied) return written;
    this.misread.set(written, holdsBraces ? 'leaves the $ before its value' : 'makes it empty');
    return holdsBraces ? `$${this.expand(written.slice(1))}` : '';
  }

  private lookUp(braced = '', bare?: string, plain?: string): [VariableSyntax, () => string | undefined] {
    const { env } = this.place;
    if (bare) return ['bare', () => env[bare]];
    const [, source, name = ''] = /^(env|file|input):(?!-)(.*)$/s.exec(plain ?? braced) ?? [];
    if (source === 'env') return [plain ? 'braces' : 'env', () => env[name]];
    if (source === 'file') return [plain ? 'braces' : 'file', () => this.readFile(name)];
    const [, variable, fallback] = /^([A-Za-z_]\w*)(?::-(.*))?$/s.exec(braced) ?? [];
    if (variable && this.entry.file.dialect.variables.includes('shell'))
      return ['shell', () => this.withDefault(env[variable], fallback, `\${${braced}}`)];
    const known =
      this.editorVariables().get(braced.replace(/^(workspaceFolder\w*):.*/, '$1')) ?? this.editorSetting(braced);
    // Editors leave a name that they do not know as it is, for a shell to expand.
    return ['editor', () => known ?? (source === 'input' ? undefined : `\${${braced}}`)];
  }

  private withDefault(value: string | undefined, fallback: string | undefined, written: string): string | undefined {
    const { quirks } = this.entry.file.host;
    if (fallback === undefined) return value;
    if (quirks?.includes('has-no-defaults')) return written;
    return quirks?.includes('defaults-when-empty') ? value || fallback : (value ?? fallback);
  }

  private editorVariables(): Map<string, string> {
    const { project } = this.entry;
    return new Map([
      ['userHome', this.place.home],
      ['workspaceFolder', project],
      ['workspaceRoot', project],
      ['cwd', project],
      ['workspaceFolderBasename', basename(project)],
      ['pathSeparator', sep],
      ['/', sep],
    ]);
  }

  /** VS Code's `${config:KEY}`, and the default of an input. */
  private editorSetting(reference: string): string | undefined {
    const { file, project } = this.entry;
    const [, source, key = ''] = /^(config|input):(.+)/.exec(reference) ?? [];
    const { read } = settingsIn(project, this.place, [file]);
    const older = file.host.olderFiles;
    const values =
      source === 'input'
        ? listAt(read(file.document.path), 'inputs').flatMap((input) =>
            textAt(input, 'id') === key ? [valueAt(input, 'default')] : [],
          )
        : source && older
          ? [join(project, older.project), older.user(this.place)].map((path) => valueAt(read(path), key))
          : [];
    return values.flatMap((value) => (value === undefined ? [] : [String(value)]))[0];
  }

  private readFile(name: string): string | undefined {
    try {
      const path = resolve(dirname(this.entry.file.document.path), expandTilde(name, this.place.home));
      const content = readInput(path, 'file', MIB).toString().trim();
      this.secrets[`SECRET_${Object.keys(this.secrets).length}`] = content;
      return content;
    } catch {
      return undefined;
    }
  }
}

export function expandTilde(text: string, home: string): string {
  return /^~(?:[/\\]|$)/.test(text) ? home + text.slice(1) : text;
}

/** Puts back the references of these written texts, where a new text has their values. A config file may be shared. */
export function withReferences(text: string, written: string[], entry: Entry, place: Place = currentPlace()): string {
  const expander = new Expander(entry, place);
  const references = written.flatMap((one) => one.match(REFERENCE) ?? []);
  const byValue = new Map(references.map((reference) => [expander.expand(reference), reference]));
  const values = [...byValue.keys()].filter(Boolean).sort((a, b) => b.length - a.length);
  const anyValue = new RegExp(`(?<!\\w)(?:${values.map(literally).join('|')})(?!\\w)`, 'g');
  return values.length === 0 ? text : text.replace(anyValue, (value) => byValue.get(value) ?? value);
}

/** Splits a command line as it is written. Each reference stays whole, whatever its value. */
export function splitWritten(line: string): string[] | undefined {
  const references = line.match(REFERENCE) ?? [];
  return splitWords(line.replace(REFERENCE, '\0'))?.map((word) =>
    word.replaceAll('\0', () => references.shift() ?? ''),
  );
}

/** How a file of this dialect refers to a variable of the host's environment, if it can. */
export function referenceTo(name: string, { variables }: Dialect): string | undefined {
  const forms: Partial<Record<VariableSyntax, string>> = {
    shell: `\${${name}}`,
    env: `\${env:${name}}`,
    braces: `{env:${name}}`,
    secrets: `\${{ secrets.${name} }}`,
  };
  return variables.map((syntax) => forms[syntax]).find(Boolean);
}

/** Whether an edit has written out the value of a reference that the entry had. A config file may be shared. */
export function spellsOutReference(before: Entry, after: Entry, place: Place = currentPlace()): boolean {
  const expander = new Expander(before, place);
  const [old, now] = [before, after].map(({ fields }) => JSON.stringify(fields)) as [string, string];
  const isSpeltOut = (value: string): boolean => value.length > 3 && now.includes(value) && !old.includes(value);
  const isGone = (reference: string): boolean => now.split(reference).length < old.split(reference).length;
  return (old.match(REFERENCE) ?? []).some((reference) => isGone(reference) && isSpeltOut(expander.expand(reference)));
}

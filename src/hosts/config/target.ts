import { delimiter, isAbsolute, parse, resolve } from 'node:path';
import { parse as parseEnvFile } from 'dotenv';
import which from 'which';
import type { CheckTarget } from '../../check/target.js';
import type { EntryMistake, MistakeCode } from '../../model/events.js';
import { CHECK } from '../../model/timing.js';
import type { Launch, Remote } from '../../platform/child.js';
import { platformNamed } from '../../platform/index.js';
import { readInput } from '../../platform/read-input.js';
import { serversEnvironment } from '../../proxy/options.js';
import { listed, MIB } from '../../text/format.js';
import { isPlaceholder } from '../../text/placeholders.js';
import type { Environment } from '../../text/secrets.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { messageOf, UsageError } from '../../text/usage-error.js';
import { isObject, textAt } from '../../wire/message.js';
import type { Host, Place } from '../client.js';
import { only, splitAsHost } from '../common.js';
import { type Entry, envKeyOf, isRemoteEntry, scopeOf, wordsOf } from './entries.js';
import { mistakesOf, mistakesOfRemote, placed } from './mistakes.js';
import { remoteOf, whyUnreachable } from './remote-entry.js';
import { settingsIn } from './settings.js';
import { settingField } from './splices.js';
import { memberOf } from './tree.js';
import { Expander, expandTilde, referenceTo } from './variables.js';
import { findWrapper, hasRepair, stalePathOf, wrapperOf } from './wrapper.js';

/** What the command line says, which wins over the entry. */
export interface Overrides {
  env?: Environment;
  cwd?: string;
  timeout?: number;
}

const ENCRYPTED = '__encrypted__:';
const UNEXPANDED = /^\$?\{(?:env:|user_config\.)?[A-Za-z_]\w*\}$|^\$[A-Z_]{3,}$/;

/** A typed command, started as from this terminal or as a host would start it. */
export function targetOfCommand(
  command: string[],
  host: Host | undefined,
  place: Place,
  overrides: Overrides,
): CheckTarget {
  const env = merged(place, host ? baseEnvironment(host, place, place.cwd) : place.env, overrides.env);
  const usual = host ? (host.timeouts({}, place.env).start ?? CHECK.patientHostTimeout) : CHECK.defaultTimeout;
  return {
    launch: { command, cwd: resolve(place.cwd, overrides.cwd ?? '.'), env },
    timeout: overrides.timeout ?? usual,
    secrets: place.env,
    entryEnv: overrides.env,
    host,
    home: place.cwd,
    terminalEnv: host && merged(place, place.env, overrides.env),
  };
}

/** An address that was typed, tried over either transport. */
export function targetOfUrl(
  url: string,
  headers: Record<string, string>,
  place: Place,
  overrides: Overrides,
): CheckTarget {
  const remote: Remote = { url, transport: 'http', fallsBack: true, headers };
  if (whyUnreachable(remote))
    throw new UsageError('--url takes an http or https address, with no user or password in it');
  const target = targetOfCommand([url], undefined, place, overrides);
  return { ...target, entryEnv: {}, launch: { ...target.launch, remote } };
}

/** A config entry, started as its host would start it. */
export function targetOfEntry(entry: Entry, place: Place, overrides: Overrides): CheckTarget {
  const { host, startedIn } = entry.file;
  const { own, servers = {} } = host.loads?.(settingsIn(startedIn, place, [entry.file])) ?? {};
  return new EntryReader(
    entry,
    { ...place, env: merged(place, place.env, own, isRemoteEntry(entry) ? overrides.env : undefined) },
    overrides,
    servers,
  ).target();
}

function merged({ platform }: Place, ...layers: (Environment | undefined)[]): Environment {
  return platformNamed(platform).mergeEnvironments(...layers);
}

function baseEnvironment(host: Host, place: Place, project: string): Environment {
  return { ...(host.passes?.(place) ?? place.env), ...host.adds?.(project) };
}

class EntryReader {
  private readonly mistakes: EntryMistake[];
  private readonly host: Host;
  private readonly expander: Expander;
  private readonly envKey: string;
  private readonly ownNames = new Set<string>();

  constructor(
    private readonly entry: Entry,
    private readonly place: Place,
    private readonly overrides: Overrides,
    private readonly fromSettings: Environment,
  ) {
    this.host = entry.file.host;
    this.envKey = envKeyOf(entry);
    this.mistakes = (isRemoteEntry(entry) ? mistakesOfRemote : mistakesOf)(entry).map((found) => placed(entry, found));
    if (entry.blocker) this.mistakes.push(entry.blocker);
    this.expander = new Expander(entry, place);
  }

  target(): CheckTarget {
    const { entry, host, place, overrides } = this;
    const isRemote = isRemoteEntry(entry);
    const env = merged(place, isRemote ? place.env : serversEnvironment(this.environment()), overrides.env);
    const launch = isRemote ? this.remoteLaunch(env) : { command: this.command(env), cwd: this.cwd(), env };
    const { start = CHECK.patientHostTimeout, call } = host.timeouts(entry.fields, place.env);
    this.noteUnset();
    this.noteMisread();
    this.noteSettings(launch);
    return {
      name: entry.name,
      launch,
      timeout: overrides.timeout ?? start,
      callTimeout: overrides.timeout ?? call,
      host,
      home: entry.project,
      isFromEntry: true,
      isWrapped: wrapperOf(entry) !== undefined,
      plugin: entry.file.plugin?.advice,
      isEntryRepaired: hasRepair(entry),
      entryEnv: only(env, (name) => this.ownNames.has(name) || overrides.env?.[name] !== undefined),
      mistakes: this.mistakes,
      isUnstartable: this.mistakes.some(
        ({ code, fatal }) => (fatal && code !== 'stale-wrapper') || code === 'unreadable-setting',
      ),
      secrets: { ...place.env, ...this.expander.secrets },
      terminalEnv: merged(place, place.env, overrides.env),
    };
  }

  private remoteLaunch(env: Environment): Launch {
    const remote = remoteOf(this.entry, (text) => this.expander.expand(text), env);
    const placeholder = isPlaceholder(remote.url.replace(/[?#].*/, ''), undefined);
    const problem = placeholder ? `its "url" is still the placeholder ${remote.url}` : whyUnreachable(remote);
    if (problem && !this.mistakes.some(({ fatal }) => fatal))
      this.note('invalid-entry', true, problem, 'Correct that in the entry.', this.offsetOf('url'));
    return { command: [remote.url], cwd: this.entry.file.startedIn, env, remote };
  }

  private command(env: Environment): string[] {
    const words = wordsOf(this.entry);
    if (!Array.isArray(words)) return [textAt(this.entry.fields, 'command') ?? ''];
    const expanded = splitAsHost(
      this.host,
      words.map((word) => this.path(word)),
    );
    const wrapper = findWrapper(expanded);
    const stale = wrapper && stalePathOf(wrapper);
    if (stale)
      this.note(
        'stale-wrapper',
        true,
        `the entry starts mcp-doctor through ${stale}, which no longer exists`,
        `Renew the path: ${shellLine(['mcp-doctor', 'wrap', nameWord(this.entry.name), '--config', this.entry.file.document.path])}`,
      );
    if (wrapper && !stale && !which.sync(expanded[0] ?? '', { path: env.PATH, nothrow: true })) {
      const fix = 'Install mcp-doctor where the host finds it, or unwrap and wrap again for absolute paths.';
      this.note('stale-wrapper', false, `the entry starts ${expanded[0]}, which is not on the PATH here`, fix);
    }
    return [...(wrapper?.settings ?? []), ...expanded.slice(wrapper?.length)];
  }

  private cwd(): string {
    const { entry, host, overrides, place } = this;
    if (overrides.cwd !== undefined) return resolve(place.cwd, overrides.cwd);
    const own = host.fields.includes('cwd') || host.cwdField ? textAt(entry.fields, host.cwdField ?? 'cwd') : undefined;
    const isAtHome = scopeOf(entry) === 'user' && host.quirks?.includes('starts-user-servers-at-home');
    const folder = isAtHome
      ? place.home
      : scopeOf(entry) === 'local' && entry.file.allProjects
        ? entry.project
        : entry.file.startedIn;
    const expanded = own === undefined ? undefined : this.path(own);
    const base = (host.variables.length === 0 && entry.file.plugin?.root) || folder;
    if (expanded !== undefined)
      return resolve(
        base,
        host.quirks?.includes('expands-tilde-in-cwd') ? expandTilde(expanded, place.home) : expanded,
      );
    return host.quirks?.includes('no-cwd') ? parse(place.cwd).root : folder;
  }

  private environment(): Environment {
    const { entry, host, place } = this;
    const listed =
      host.fields.includes('env_vars') && Array.isArray(entry.fields.env_vars) ? entry.fields.env_vars : [];
    const passed = listed.map((item) => textAt(item, 'name') ?? item);
    const fromFile = this.envFile();
    const env = {
      ...baseEnvironment(host, place, entry.project),
      ...only(place.env, (name) => passed.includes(name)),
      ...this.fromSettings,
      ...only(entry.file.plugin?.values ?? {}, (name) => entry.file.plugin?.exported?.includes(name) === true),
      ...fromFile,
    };
    const key = this.envKey;
    const own = entry.fields[key] ?? {};
    for (const name of [...Object.keys(fromFile), ...Object.keys(isObject(own) ? own : {})]) this.ownNames.add(name);
    for (const [name, value] of Object.entries(isObject(own) ? own : {})) {
      if (value === null) delete env[name];
      else if (this.overrides.env?.[name] === undefined && !host.drops?.test(name))
        env[name] = this.variable(name, typeof value === 'string' ? value : JSON.stringify(value), env.PATH);
    }
    return env;
  }

  private variable(name: string, written: string, inherited: string | undefined): string {
    const { host, expander, entry } = this;
    const value = expander.expand(
      written,
      entry.file.dialect.keepsUnset && !host.quirks?.includes('empties-unset-in-env'),
    );
    if (entry.isManifest && written.includes('${user_config.')) {
      const problem = `${written} has no value here, so the server gets that very text as ${name}`;
      this.note('unset-variable', false, problem, `Set it in the extension's settings, or here: --env ${name}=VALUE`);
    } else if (value === written && UNEXPANDED.test(written) && !expander.unset.has(written)) {
      const problem = `${host.label} does not expand ${written}, so the server gets that very text as ${name}`;
      this.note('unset-variable', false, problem, 'Write the value itself into the entry.', this.offsetOf('env'));
    }
    return /^path$/i.test(name) && host.quirks?.includes('appends-path') && inherited
      ? inherited + delimiter + value
      : value;
  }

  private envFile(): Environment {
    const written = this.host.fields.includes('envFile') ? textAt(this.entry.fields, 'envFile') : undefined;
    if (written === undefined) return {};
    if (this.host.quirks?.includes('opens-env-file-as-written') && !isAbsolute(this.path(written))) {
      const right = `\${workspaceFolder}/${written.replace(/^\.\//, '')}`;
      const edits = settingField(this.entry.file.document, this.entry.launchNode, 'envFile', right);
      const problem = `${this.host.label} does not look for a relative envFile in the workspace`;
      this.mistakes.push(
        placed(this.entry, {
          code: 'missing-env-file',
          fatal: true,
          problem,
          fix: `Write it as ${right}.`,
          at: this.offsetOf('envFile'),
          edits,
        }),
      );
      return {};
    }
    try {
      const bytes = readInput(resolve(this.entry.project, this.path(written)), 'env file', MIB);
      return parseEnvFile(new TextDecoder().decode(bytes));
    } catch (error) {
      this.note(
        'missing-env-file',
        this.host.quirks?.includes('needs-env-file') ?? false,
        messageOf(error),
        undefined,
        this.offsetOf('envFile'),
      );
      return {};
    }
  }

  private noteUnset(): void {
    const unset = [...this.expander.unset];
    const [first] = unset;
    if (first === undefined) return;
    const fix = first.startsWith('${input:')
      ? `${this.host.label} asks you for it, and the check leaves it empty. If a variable takes it, set that one with --env.`
      : undefined;
    const offset = this.entry.file.document.text.indexOf(first, this.entry.launchNode.start);
    this.note(
      'unset-variable',
      false,
      `${unset.join(', ')} ${unset.length > 1 ? 'have' : 'has'} no value here`,
      fix,
      offset,
    );
  }

  private noteSettings({ command, env }: Launch): void {
    const { entry, host } = this;
    const lacking = listed(entry.lackingSettings ?? []);
    if (lacking)
      this.note(
        'unset-variable',
        true,
        `its required setting ${lacking} has no value, so ${host.label} does not start it`,
        "Fill it in, in the extension's settings under Settings > Extensions.",
      );
    const names = [...this.ownNames].filter((name) => env[name]?.includes(ENCRYPTED));
    if (names.length === 0 && !command.some((word) => word.includes(ENCRYPTED))) return;
    const flags = names.map((name) => `--env ${name}=VALUE`).join(' ');
    this.note(
      'unreadable-setting',
      false,
      `we cannot check it: ${host.label} keeps ${listed(names) || 'one of its settings'} encrypted, which we cannot read`,
      flags ? `To check it, give the value here: ${flags}` : undefined,
    );
  }

  private noteMisread(): void {
    const { file, launchNode } = this.entry;
    for (const [written, outcome] of this.expander.misread) {
      const name = /^\$\{env:(\w+)\}$/.exec(written)?.[1];
      const right = name && referenceTo(name, file.dialect);
      const problem = `${written} is another host's syntax, and ${this.host.label} ${outcome}`;
      const fix = right ? `Write ${right} instead.` : 'Write the value itself into the entry.';
      this.note('unset-variable', false, problem, fix, file.document.text.indexOf(written, launchNode.start));
    }
  }

  private path(text: string): string {
    const expanded = this.expander.expand(text);
    return this.host.quirks?.includes('expands-tilde') ? expandTilde(expanded, this.place.home) : expanded;
  }

  private offsetOf(key: string): number | undefined {
    return memberOf(this.entry.launchNode, key)?.start;
  }

  private note(code: MistakeCode, fatal: boolean, problem: string, fix?: string, offset = -1): void {
    this.mistakes.push(placed(this.entry, { code, fatal, problem, fix, at: offset }));
  }
}

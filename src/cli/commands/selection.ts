import { existsSync } from 'node:fs';
import which from 'which';
import type { Host } from '../../hosts/client.js';
import { confirmStart, narrowNamesakes } from '../../hosts/config/consent.js';
import { currentPlace, findEntries, selectEntries } from '../../hosts/config/discover.js';
import type { Entry } from '../../hosts/config/entries.js';
import { type EntryState, statesOf } from '../../hosts/config/entry-state.js';
import type { Overrides } from '../../hosts/config/target.js';
import { targetOfEntry } from '../../hosts/config/target.js';
import { OTHER_HOSTS } from '../../hosts/index.js';
import { rememberEntry } from '../../logs/files/entry-age.js';
import { saveLastCheck } from '../../logs/files/last-check.js';
import type { DiagnosedRun, Format, Report } from '../../render/report.js';
import { shellLine } from '../../text/shell.js';
import { ForgottenDashes, UsageError } from '../../text/usage-error.js';
import type { CallOptions } from './calls.js';

// Which servers `check` and `fix` work on.

export interface CheckFlags extends Overrides, CallOptions {
  host?: Host;
  config?: string;
  rerun?: string | true;
  logDir?: string;
  strict?: boolean;
  ignore?: string[];
  tools?: boolean;
  watch?: boolean;
  url?: string;
  header?: Record<string, string>;
  locate: boolean;
  yes?: boolean;
  format: Format;
}

export function requireLoneCommand(verb: string, names: string[], command: string[], { config }: CheckFlags): void {
  if (command.length === 0)
    throw new UsageError(`give the server's command after --, as in: mcp-doctor ${verb} -- node server.js`);
  if (names.length > 0 || config !== undefined)
    throw new UsageError(`${verb} takes a command after --, or servers from config files, but not both`);
}

/** The entries to start, once the user has agreed to that. */
export async function chooseEntries(
  verb: string,
  names: string[],
  options: CheckFlags,
): Promise<Omit<Report, 'runs'> & { entries: Entry[]; states: EntryState[] }> {
  const { host, yes } = options;

  if (isBundle(options.config) && verb === 'fix') throw new UsageError('fix edits no bundle. To test it, use check.');
  const config = isBundle(options.config)
    ? (await import('../../hosts/config/bundle.js')).unpackBundle(options.config ?? '')
    : options.config;
  const place = currentPlace();
  const found = findEntries({ config, host, withUserFiles: true }, place);
  const [first] = names;
  const isName = found.entries.some(({ name }) => name === first);
  if (first && !isName && /\.(?:jsonc?|toml|ya?ml)$/.test(first))
    throw new UsageError(
      `a file goes after --config. Did you mean:\n  ${shellLine(['mcp-doctor', verb, '--config', first])}`,
    );
  if (first && !isName && !config && (existsSync(first) || which.sync(first, { nothrow: true })))
    throw new ForgottenDashes();
  if (found.files.length + found.problems.length === 0) {
    throw new UsageError(
      'no MCP config file was found here or in your home folder. To test one server: mcp-doctor check -- COMMAND\n' +
        OTHER_HOSTS,
    );
  }

  const all = statesOf(selectEntries(found, names), found.files, place);
  const selected = names.length > 0 && config === undefined ? await narrowNamesakes(all, place.home, yes) : all;
  const entries = selected.flatMap(({ entry, reason }) => (reason ? [] : [entry]));
  if ((options.call || options.calls !== undefined) && entries.length > 1) {
    throw new UsageError(
      `--call runs a tool once, and ${entries.length} servers match. Name one, with --config if need be.`,
    );
  }
  if (!yes && config === undefined && names.length === 0 && entries.length > 0)
    await confirmStart(
      selected.filter(({ reason }) => !reason),
      place.home,
    );

  const skipped = selected.flatMap(({ entry: { name, file }, reason }) =>
    reason ? [{ name, file: file.document.path, reason }] : [],
  );
  return { entries, states: selected.filter(({ reason }) => !reason), skipped, problems: found.problems };
}

/** A check with other variables, another folder or another timeout than the host's says nothing of the entry. */
export function rememberCheck(
  entry: Entry,
  { diagnosis, events }: DiagnosedRun,
  { env, cwd, timeout }: Overrides,
): void {
  const hangUp = events.find((event) => event.type === 'hang-up');
  const hostsLimit = targetOfEntry(entry, currentPlace(), {}).timeout;
  const openedAt = events.findLast((event) => event.type === 'message' && event.protocol)?.t ?? 0;
  const gaveUpEarly = hangUp?.how === 'timeout' && timeout !== undefined && timeout < hostsLimit;
  const isTooSlowForHost = diagnosis.verdict === 'healthy' && openedAt > hostsLimit;
  const isFair = !env && cwd === undefined && hangUp?.how !== 'interrupt' && !gaveUpEarly && !isTooSlowForHost;
  if (isFair) saveLastCheck(entry, diagnosis);
  rememberEntry(entry);
}

export function isBundle(config: string | undefined): boolean {
  return /\.(?:mcpb|dxt)$/i.test(config ?? '');
}

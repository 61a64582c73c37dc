import { resolve } from 'node:path';
import chalk from 'chalk';
import type { Host } from '../../hosts/client.js';
import { currentPlace, findEntries, selectEntries } from '../../hosts/config/discover.js';
import { editFile, type FileEdit, type PrefixChooser, UNWRAP, wrapWith } from '../../hosts/config/edit.js';
import { type ConfigFile, type Entry, entriesOfOtherProjects, wordsOf } from '../../hosts/config/entries.js';
import { entryDiff } from '../../hosts/config/entry-diff.js';
import { isTrackedByGit } from '../../hosts/config/repository.js';
import { saveConfig } from '../../hosts/config/save.js';
import { findWrapper } from '../../hosts/config/wrapper.js';
import { rememberEntry } from '../../logs/files/entry-age.js';
import { ownCommand } from '../../platform/installation.js';
import { currentView } from '../../platform/terminal.js';
import type { ProxyOptions } from '../../proxy/options.js';
import { paragraphs, statusMark, wrapText } from '../../render/layout.js';
import type { View } from '../../render/report.js';
import { plural, shortenHome } from '../../text/format.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { UsageError } from '../../text/usage-error.js';
import { visible } from '../../text/visible.js';

interface UnwrapOptions {
  config?: string;
  host?: Host;
  dryRun?: boolean;
}

type WrapOptions = UnwrapOptions & ProxyOptions & { portable?: boolean; server?: string };

interface Outcome {
  edits: (FileEdit & { file: ConfigFile })[];
  problems: string[];
  read: ConfigFile[];
}

export function wrap(names: string[], options: WrapOptions): number {
  const { config: _config, host: _host, server: _server, dryRun, portable = false, ...flags } = options;
  const logDir = flags.logDir && !portable ? resolve(flags.logDir) : flags.logDir;
  // Commander gives --no-log a default, which must not undo an earlier wrap's choice.
  const proxyOptions = { ...flags, logDir, log: flags.log === false ? false : undefined };
  const outcome = change(names, options, wrapWith(portable ? ['mcp-doctor'] : ownCommand(), proxyOptions, portable));
  const files = changedFiles(outcome);
  const shared = portable ? [] : files.filter(({ document }) => isTrackedByGit(document.path));
  const report = shellLine(['mcp-doctor', 'report', ...(logDir ? ['--log-dir', logDir] : [])]);
  const advice = [
    ...(dryRun || files.length === 0 || flags.log === false ? [] : [`When a server fails after that, run: ${report}`]),
    ...shared.map(
      ({ document }) =>
        `Git tracks ${document.path}, and these paths hold only on this machine. For a shared file, use --portable.`,
    ),
  ];
  return show(outcome, dryRun ? 'would wrap' : 'wrapped', dryRun, [
    ...advice,
    ...leftOut('wrap', names, options, outcome.read),
  ]);
}

export function unwrap(names: string[], options: UnwrapOptions): number {
  const outcome = change(names, options, UNWRAP);
  return show(
    outcome,
    options.dryRun ? 'would unwrap' : 'unwrapped',
    options.dryRun,
    leftOut('unwrap', names, options, outcome.read),
  );
}

function change(names: string[], { config, host, dryRun }: UnwrapOptions, choosePrefix: PrefixChooser): Outcome {
  const withUserFiles = host !== undefined || names.length > 0;
  const found = findEntries({ config, host, withUserFiles }, currentPlace());
  if (config === undefined && !withUserFiles && found.files.length + found.problems.length === 0) {
    throw new UsageError(
      [
        "this folder has no MCP config file. For a user-wide one, give --host HOST, --config FILE or a server's name.",
        ...leftOut(choosePrefix === UNWRAP ? 'unwrap' : 'wrap', [], {}, []),
      ].join('\n'),
    );
  }
  const byFile = new Map<ConfigFile, Entry[]>();
  for (const entry of selectEntries(found, names)) {
    const entries = byFile.get(entry.file) ?? [];
    byFile.set(entry.file, entries);
    entries.push(entry);
  }
  const outcome: Outcome = { edits: [], problems: found.problems, read: found.files };
  for (const [file, entries] of byFile) {
    try {
      const edit = editFile(file, entries, choosePrefix);
      if (!dryRun) for (const { before } of edit.changed) rememberEntry(before);
      if (!dryRun && edit.changed.length > 0) saveConfig(file.document, edit.text);
      outcome.edits.push({ ...edit, file });
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      outcome.problems.push(error.message);
    }
  }
  return outcome;
}

/** User-wide files and other projects' entries are changed only on request, so the user is told what was left. */
function leftOut(
  verb: 'wrap' | 'unwrap',
  names: string[],
  { config, host }: UnwrapOptions,
  read: ConfigFile[],
): string[] {
  if (config !== undefined) return [];
  const isUndone = (entry: Entry): boolean => {
    const words = wordsOf(entry);
    const isAsked = names.length === 0 || names.includes(entry.name);
    return isAsked && Array.isArray(words) && (findWrapper(words) === undefined) === (verb === 'wrap');
  };
  const advice = (entries: Entry[], where: string, flags: string[]): string[] => {
    const left = [...new Set(entries.filter(isUndone).map(({ name }) => name))];
    const command = shellLine([
      'mcp-doctor',
      verb,
      ...names.filter((name) => left.includes(name)).map(nameWord),
      ...flags,
    ]);
    return left.length > 0 ? [`Left as they are, in ${where}: ${left.join(', ')}. For those, run: ${command}`] : [];
  };
  const { entries, files } =
    names.length > 0 || host ? { entries: [], files: read } : findEntries({ withUserFiles: true }, currentPlace());
  const userWide = entries.filter(({ file }) => file.isUserWide && !file.belongsIn);
  return [
    ...[...new Set(userWide.map(({ file }) => file.host))].flatMap((its) =>
      advice(
        userWide.filter(({ file }) => file.host === its),
        `${its.label}'s user-wide file`,
        ['--host', its.id],
      ),
    ),
    ...files.flatMap((file) =>
      advice(entriesOfOtherProjects(file), `${file.host.label}'s other projects`, ['--config', file.document.path]),
    ),
  ];
}

function changedFiles({ edits }: Outcome): ConfigFile[] {
  return edits.filter(({ changed }) => changed.length > 0).map(({ file }) => file);
}

function show(outcome: Outcome, verb: string, dryRun: boolean | undefined, advice: string[]): number {
  const view = currentView();
  const { edits } = outcome;
  const refusals = edits.flatMap(({ left }) => left.filter(({ isRefusal }) => isRefusal));
  const problems = [
    ...outcome.problems,
    ...refusals.map(({ entry, reason }) => `${entry.file.document.path}:${entry.line}: ${entry.name}: ${reason}`),
  ];
  const count = edits.reduce((sum, { changed }) => sum + changed.length, 0);
  const files = changedFiles(outcome);
  const done =
    count === 0 ? 'nothing was changed' : `${verb} ${plural(count, 'server')} in ${plural(files.length, 'file')}`;
  const restarts = dryRun ? [] : [...new Set(files.map(({ host }) => host.restart))];
  const mark = statusMark(problems.length > 0 ? false : count > 0 || undefined);
  process.stdout.write(
    paragraphs(
      [`${mark} ${chalk.bold(done + (problems.length > 0 ? `, with ${plural(problems.length, 'problem')}` : ''))}`],
      ...edits.map((edit) => editLines(edit, view)),
      [...restarts, ...advice].flatMap((text) => wrapText(visible(shortenHome(text, view.home)), view.width)),
    ),
  );
  for (const problem of problems) process.stderr.write(`mcp-doctor: left untouched: ${visible(problem)}\n`);
  return problems.length > 0 ? 2 : 0;
}

function editLines({ file, changed, left }: Outcome['edits'][number], view: View): string[] {
  const { home } = view;
  const path = visible(shortenHome(file.document.path, home));
  const skipped = left.filter(({ isRefusal }) => !isRefusal);
  return [
    ...changed.flatMap(({ before, after }) => [
      chalk.bold(`${path}:${before.line}: ${visible(before.name)}`),
      ...entryDiff(before, after, view),
    ]),
    ...skipped.map(({ entry, reason }) =>
      chalk.dim(`${path}:${entry.line}: ${visible(entry.name)}: skipped (${reason})`),
    ),
  ];
}

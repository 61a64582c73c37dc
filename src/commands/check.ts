import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import which from 'which';
import { confirmStart } from '../hosts/consent.js';
import { currentPlace, findEntries, selectEntries } from '../hosts/discover.js';
import { type Entry, wordsOf } from '../hosts/entries.js';
import { seenBy } from '../hosts/host-view.js';
import { whySkipped } from '../hosts/skipped.js';
import { type Overrides, subjectOfCommand, subjectOfEntry } from '../hosts/subject.js';
import { HOSTS, type HostId } from '../hosts/table.js';
import { findWrapper } from '../hosts/wrapper.js';
import { examine, type Subject } from '../probe/examine.js';
import { render } from '../render/render.js';
import { type DiagnosedRun, exitStatusOf, type Format, type Report } from '../render/report.js';
import { currentView, interruptible, startProgress } from '../terminal.js';
import { createMask, maskCommand } from '../text/secrets.js';
import { shellLine } from '../text/shell.js';
import { ForgottenDashes, UsageError } from '../usage-error.js';
import type { JsonObject } from '../wire/message.js';

export interface CheckOptions extends Overrides {
  call?: string;
  args?: JsonObject;
  host?: HostId;
  config?: string;
  locate: boolean;
  yes?: boolean;
  format: Format;
}

const AT_A_TIME = 3;

export async function check(names: string[], server: string[] | undefined, options: CheckOptions): Promise<number> {
  if (options.args && options.call === undefined) throw new UsageError('--args needs --call TOOL');
  const report = server ? await checkCommand(names, server, options) : await checkConfigs(names, options);
  process.stdout.write(render(report, options.format, currentView()));
  return exitStatusOf(report);
}

async function checkCommand(names: string[], command: string[], options: CheckOptions): Promise<Report> {
  if (command.length === 0)
    throw new UsageError("give the server's command after --, as in: mcp-doctor check -- node server.js");
  if (names.length > 0 || options.config !== undefined) {
    throw new UsageError('check takes a command after --, or servers from config files, but not both');
  }
  const host = options.host && HOSTS[options.host];
  const runs = await examineAll([subjectOfCommand(command, host, currentPlace(), options)], options);
  return { runs: runs.map((run) => (host ? seenBy(host, run, false) : run)) };
}

async function checkConfigs(names: string[], options: CheckOptions): Promise<Report> {
  const { config, host, yes } = options;
  const place = currentPlace();
  const found = findEntries({ config, host, withUserFiles: true }, place);
  const [first] = names;
  const isName = found.entries.some(({ name }) => name === first);
  if (first && !isName && /\.(?:jsonc?|toml)$/.test(first))
    throw new UsageError(
      `a file goes after --config. Did you mean:\n  ${shellLine(['mcp-doctor', 'check', '--config', first])}`,
    );
  if (first && !isName && !config && (existsSync(first) || which.sync(first, { nothrow: true })))
    throw new ForgottenDashes();
  if (found.files.length + found.problems.length === 0) {
    throw new UsageError(
      'no MCP config file was found here or in your home folder. To test one server: mcp-doctor check -- COMMAND',
    );
  }

  const selected = whySkipped(selectEntries(found, names), found.files);
  const entries = selected.flatMap(({ entry, reason }) => (reason ? [] : [entry]));
  if (options.call !== undefined && entries.length > 1) {
    throw new UsageError(
      `--call runs a tool once, and ${entries.length} servers match. Name one, with --config if need be.`,
    );
  }
  if (!yes && config === undefined && names.length === 0 && entries.length > 0) await confirmStart(entries, place.home);

  const runs = await examineAll(
    entries.map((entry) => subjectOfEntry(entry, place, options)),
    options,
  );
  return {
    runs: entries.flatMap((entry, at) => (runs[at] ? [forEntry(runs[at], entry)] : [])),
    skipped: selected.flatMap(({ entry: { name, file }, reason }) =>
      reason ? [{ name, file: file.document.path, reason }] : [],
    ),
    problems: found.problems,
  };
}

function forEntry(run: DiagnosedRun, entry: Entry): DiagnosedRun {
  const { document, host } = entry.file;
  const words = wordsOf(entry);
  const hasRepair = Array.isArray(words) && findWrapper(words)?.options.repair === true;
  return { ...seenBy(HOSTS[host], run, hasRepair), config: { file: document.path, host } };
}

/** After Ctrl-C, gives the runs that had begun, which are the first ones. */
async function examineAll(subjects: Subject[], options: CheckOptions): Promise<DiagnosedRun[]> {
  const call = options.call === undefined ? undefined : { name: options.call, arguments: options.args ?? {} };
  const progress = startProgress();
  const running: Subject[] = [];
  let done = 0;
  const examineOne = async (subject: Subject, signal: AbortSignal): Promise<DiagnosedRun[]> => {
    if (signal.aborted) return [];
    running.push(subject);
    const onProgress = (text: string): void => {
      if (running[0] === subject)
        progress.show(subjects.length > 1 ? `${done}/${subjects.length} done · ${text}` : text);
    };
    const run = await examine(subject, { call, locate: options.locate, signal, onProgress });
    running.splice(running.indexOf(subject), 1);
    done++;
    return [{ ...run, checkFlags: flagsOf(subject, options) }];
  };
  try {
    const limit = pLimit(AT_A_TIME);
    const runs = await interruptible((signal) =>
      Promise.all(subjects.map((subject) => limit(examineOne, subject, signal))),
    );
    return runs.flat();
  } finally {
    progress.stop();
  }
}

function flagsOf({ entry, secrets }: Subject, { call, args, ...options }: CheckOptions): string[] {
  const host = entry?.host ?? options.host;
  const env = { ...entry?.env, ...options.env };
  const flags = [
    ...(host ? ['--host', host] : []),
    ...Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
    ...(call === undefined ? [] : ['--call', call]),
    ...(args ? ['--args', JSON.stringify(args)] : []),
  ];
  return maskCommand(flags, createMask({ ...secrets, ...env }));
}

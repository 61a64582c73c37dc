import { isDeepStrictEqual } from 'node:util';
import chalk from 'chalk';
import type { Host } from '../../hosts/client.js';
import { currentPlace, findEntries, selectEntries } from '../../hosts/config/discover.js';
import { readDocument } from '../../hosts/config/document.js';
import { editFile, UNWRAP, wrapWith } from '../../hosts/config/edit.js';
import type { Entry } from '../../hosts/config/entries.js';
import { entriesOf, wordsOf } from '../../hosts/config/entries.js';
import { statesOf } from '../../hosts/config/entry-state.js';
import { saveConfig } from '../../hosts/config/save.js';
import { wrapperOf } from '../../hosts/config/wrapper.js';
import { rememberEntry } from '../../logs/files/entry-age.js';
import { diagnoseRecord } from '../../logs/files/host-run.js';
import { ownCommand } from '../../platform/installation.js';
import { canAsk, currentView, interruptible, onEnter } from '../../platform/terminal.js';
import { labelled, labelledLines, paragraphs, statusMark, wrapText } from '../../render/layout.js';
import { render } from '../../render/render.js';
import type { Format, View } from '../../render/report.js';
import { exitStatusOf } from '../../render/report.js';
import { shortenHome } from '../../text/format.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { messageOf, UsageError } from '../../text/usage-error.js';
import { visible } from '../../text/visible.js';
import { followRuns } from '../follow-runs.js';

export interface RecordOptions {
  config?: string;
  host?: Host;
  format: Format;
}

/** Wraps an entry, shows its next run in the host, diagnoses the first failure, and puts the entry back. */
export async function record(name: string | undefined, options: RecordOptions): Promise<number> {
  if (name === undefined) throw new UsageError('name the server to record, as in: mcp-doctor record notes');
  return recordEntry(chooseEntry(name, options), options.format);
}

export async function recordEntry(entry: Entry, format: Format): Promise<number> {
  const out = format === 'text' ? process.stdout : process.stderr;
  const view = currentView();
  const say = (text: string): void => void out.write(`${wrapText(visible(text), view.width, 2).join('\n')}\n`);
  const since = Date.now();
  rememberEntry(entry);

  const recorded = await interruptible(async (signal) => {
    const restore = wrapForRecording(entry, say);
    const enter = new AbortController();
    const stopListening = onEnter(() => enter.abort());
    try {
      const ending = canAsk() ? 'Enter ends this.' : 'Ctrl-C ends this.';
      say(`Recording ${entry.name}. ${entry.file.host.restart} Then do what failed. ${ending}`);
      out.write('\n');
      return await followRuns(entry, since, AbortSignal.any([signal, enter.signal]), say);
    } finally {
      stopListening();
      restore();
    }
  });

  out.write('\n');
  if (!recorded) {
    out.write(renderNeverStarted(entry, view));
    return 1;
  }
  const diagnosis = await diagnoseRecord(recorded);
  const run = {
    diagnosis,
    events: recorded.events,
    config: { file: entry.file.document.path, host: entry.file.host.id },
  };
  process.stdout.write(render({ runs: [run] }, format, view));
  return exitStatusOf({ runs: [run] });
}

function chooseEntry(name: string, { config, host }: RecordOptions): Entry {
  const place = currentPlace();
  const found = findEntries({ config, host, withUserFiles: true }, place);
  const states = statesOf(selectEntries(found, [name]), found.files, place);
  const [state, another] = states.some(({ reason }) => !reason) ? states.filter(({ reason }) => !reason) : states;
  if (another) {
    const choices = states.map(
      ({ entry }) => `  ${shellLine(['mcp-doctor', 'record', nameWord(name), '--config', entry.file.document.path])}`,
    );
    throw new UsageError(`several hosts have a server named ${name}. Choose one:\n${choices.join('\n')}`);
  }
  if (!state || state.reason) throw new UsageError(`its host does not start ${name}: ${state?.reason}`);
  return state.entry;
}

/** Returns a function that restores the entry. It rereads the file, so whatever the host wrote meanwhile stays. */
function wrapForRecording(entry: Entry, say: (text: string) => void): () => void {
  const words = wordsOf(entry);
  const original = Array.isArray(words) ? words.slice(0, wrapperOf(entry)?.length ?? 0) : [];
  const options = { record: true, log: true, tellClient: wrapperOf(entry)?.options.tellClient ?? false };
  const edit = editFile(entry.file, [entry], wrapWith(ownCommand(), options, false));
  const reason = edit.left.find((one) => one.reason !== 'already wrapped')?.reason;
  if (reason)
    throw new UsageError(
      `${entry.name} cannot be recorded (${reason}). To start it as its host would: ${shellLine(['mcp-doctor', 'check', nameWord(entry.name)])}`,
    );
  saveConfig(entry.file.document, edit.text);

  return () => {
    try {
      const file = { ...entry.file, document: readDocument(entry.file.document.path) };
      // The user may have renamed the entry meanwhile, and its proxy still has the old name.
      const isRecorded = (one: Entry): boolean =>
        wrapperOf(one)?.options.record === true &&
        wrapperOf(one)?.options.name === entry.name &&
        one.project === entry.project;
      const entries = entriesOf(file).filter((one) => isDeepStrictEqual(one.path, entry.path) || isRecorded(one));
      // An entry that an earlier recording left behind is put back too.
      const keepsWrapper = original.length > 0 && !wrapperOf(entry)?.options.record;
      saveConfig(file.document, editFile(file, entries, keepsWrapper ? () => original : UNWRAP).text);
    } catch (error) {
      say(
        `The entry is still wrapped: ${messageOf(error)}. To put it back: ${shellLine(['mcp-doctor', 'unwrap', nameWord(entry.name)])}`,
      );
    }
  };
}

function renderNeverStarted({ name, file }: Entry, { width, home }: View): string {
  const { label, restart } = file.host;
  const causes = [
    `It was not restarted. ${restart}`,
    `It has the server switched off, waits for your approval, or starts it only at its first use.`,
    `It reads another file than ${shortenHome(file.document.path, home)}, or refuses that one.`,
  ];
  return paragraphs(
    [`${statusMark(undefined)} ${chalk.bold(visible(`${name}: ${label} did not start it, so nothing was recorded`))}`],
    causes.flatMap((cause, at) => labelled(at === 0 ? 'Can be that' : '', cause, width)),
    labelledLines('Run next', ['mcp-doctor status']),
  );
}

import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import chalk from 'chalk';
import type { FileResult } from '../../fix/closing.js';
import type { FileChange, FileState } from '../../fix/journal.js';
import { patchOf } from '../../fix/patch.js';
import { diffLines } from '../../fix/show.js';
import { ConfigDocument } from '../../hosts/config/document.js';
import { lostComments } from '../../hosts/config/repair/comments.js';
import type { FileFault } from '../../hosts/config/repair/faults.js';
import { givenValues, secretsOfConfig, valuesInComment } from '../../hosts/config/repair/secrets.js';
import { saveConfig } from '../../hosts/config/save.js';
import { plainValue } from '../../hosts/config/tree.js';
import { ask, canAsk, currentView } from '../../platform/terminal.js';
import { defaultLogFolder } from '../../record/files/log-folder.js';
import { paragraphs, statusMark, wrapText } from '../../render/layout.js';
import { literally, shortenHome } from '../../text/format.js';
import { createMask, MASKED } from '../../text/secrets.js';
import { visible } from '../../text/visible.js';
import type { FixOptions } from '../commands/fix.js';
import { outputOf, printPatches } from './servers.js';

/** Shows the edit for each fault that has one, and makes it if the user agrees. The only proof is that it parses. */
export async function mendFiles(faults: FileFault[], options: FixOptions): Promise<FileResult[]> {
  const { yes, dryRun, format } = options;
  const out = outputOf(options);
  const view = currentView();
  const results: FileResult[] = [];
  for (const fault of faults) {
    const values = fault.edits.map(({ path, after }) => plainValue(new ConfigDocument(path, after).root));
    const comments = lostComments(fault.text, fault.edits.map(({ after }) => after).join('\n'));
    const hidden = [...givenValues(values), ...comments.flatMap(valuesInComment)];
    const changes = fault.edits.map((edit) => changeOf(edit, hidden));
    const mask = createMask(process.env, [], secretsOfConfig(values));

    const title = `${statusMark(false)} ${chalk.bold(visible(`${fault.host.label}'s ${basename(fault.path)}: ${fault.what}`))}`;
    const details =
      changes.length > 0
        ? changes.map((change) => diffLines(change, mask, view))
        : [wrapText(visible(shortenHome(fault.problem, view.home)), view.width, 2)];
    out.write(`${paragraphs(wrapText(title, view.width), ...details)}\n`);
    const patches = changes.map((change) => patchOf(change, process.cwd(), mask));
    if (dryRun && format !== 'json') printPatches(patches);

    const isMended =
      changes.length > 0 && !dryRun && (yes === true || (canAsk() && (await ask('  Apply this change?'))));
    if (isMended && comments.length > 0)
      out.write(`  The file with its comments is kept as ${visible(shortenHome(keepCopy(fault), view.home))}\n`);
    if (isMended) for (const edit of fault.edits) write(edit);
    if (isMended) out.write(`${statusMark(true)} ${chalk.bold(`${fault.host.label} can read it now.`)}\n\n`);
    results.push({ fault, isMended, diffs: patches.map(({ bytes }) => bytes.toString()) });
  }
  return results;
}

/** A mended line may hold any value of an entry's variables or headers, so the diff shows none of those. */
function changeOf({ path, before = '', after }: FileFault['edits'][number], hidden: string[]): FileChange {
  const latin1 = (text: string): string => Buffer.from(text).toString('latin1');
  const hide = (text: string, value: string): string =>
    [JSON.stringify(value).slice(1, -1), value].reduce(
      (shown, form) => shown.replace(new RegExp(`(?<=["“”'])${literally(form)}(?=["“”'])`, 'g'), MASKED),
      text,
    );
  const stateOf = (text: string): FileState => ({
    bytes: latin1(text),
    mode: 0o600,
    shown: latin1(hidden.reduce(hide, text)),
  });
  return { path, before: stateOf(before), after: stateOf(after) };
}

/** A comment may be the only record of a server that was switched off, and of its key. */
function keepCopy({ path, text }: FileFault): string {
  const copy = join(defaultLogFolder(), 'originals', `${Date.now()}-${basename(path)}`);
  mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
  writeFileSync(copy, text, { flag: 'wx', mode: 0o600 });
  return copy;
}

function write({ path, before, after }: FileFault['edits'][number]): void {
  if (before !== undefined) saveConfig({ path, text: before }, after);
  else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, after, { flag: 'wx', mode: 0o600 });
  }
}

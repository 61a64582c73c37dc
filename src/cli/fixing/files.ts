import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import chalk from 'chalk';
import type { FileResult } from '../../fix/closing.js';
import type { FileChange, FileState } from '../../fix/journal.js';
import { patchOf } from '../../fix/patch.js';
import { diffLines } from '../../fix/show.js';
import type { FileFault } from '../../hosts/config/repair/faults.js';
import { jsonValue } from '../../hosts/config/repair/json-syntax.js';
import { saveConfig } from '../../hosts/config/save.js';
import { paragraphs, statusMark, wrapText } from '../../render/layout.js';
import { ask, canAsk, currentView } from '../../terminal.js';
import { shortenHome } from '../../text/format.js';
import { createMask, secretsUnderKeys } from '../../text/secrets.js';
import { visible } from '../../text/visible.js';
import type { FixOptions } from '../commands/fix.js';
import { outputOf } from './servers.js';

/** Shows the edit for each fault that has one, and makes it if the user agrees. Its proof is that the new text parses. */
export async function mendFiles(faults: FileFault[], options: FixOptions): Promise<FileResult[]> {
  const { yes, dryRun, format } = options;
  const out = outputOf(options);
  const view = currentView();
  const results: FileResult[] = [];
  for (const fault of faults) {
    const changes = fault.edits.map(changeOf);
    const mask = createMask(
      process.env,
      [],
      fault.edits.flatMap(({ after }) => secretsUnderKeys(jsonValue(after))),
    );
    const title = `${statusMark(false)} ${chalk.bold(visible(`${fault.host.label}'s ${basename(fault.path)}: ${fault.what}`))}`;
    const details =
      changes.length > 0
        ? changes.map((change) => diffLines(change, mask, view))
        : [wrapText(visible(shortenHome(fault.problem, view.home)), view.width, 2)];
    out.write(`${paragraphs(wrapText(title, view.width), ...details)}\n`);
    if (dryRun && format !== 'json')
      for (const change of changes) process.stdout.write(patchOf(change, process.cwd(), mask).bytes);

    const isMended =
      changes.length > 0 && !dryRun && (yes === true || (canAsk() && (await ask('  Apply this change?'))));
    if (isMended) for (const edit of fault.edits) write(edit);
    if (isMended) out.write(`${statusMark(true)} ${chalk.bold(`${fault.host.label} can read it now.`)}\n\n`);
    results.push({ fault, isMended });
  }
  return results;
}

function changeOf({ path, before = '', after }: FileFault['edits'][number]): FileChange {
  const stateOf = (text: string): FileState => ({ bytes: Buffer.from(text).toString('latin1'), mode: 0o600 });
  return { path, before: stateOf(before), after: stateOf(after) };
}

function write({ path, before, after }: FileFault['edits'][number]): void {
  if (before !== undefined) saveConfig({ path, text: before }, after);
  else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, after, { flag: 'wx', mode: 0o600 });
  }
}

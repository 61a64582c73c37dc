import { subjectOf } from '../../check/steps.js';
import { isWorking, showClosing } from '../../fix/closing.js';
import { resultJson } from '../../fix/show.js';
import type { FixSubject } from '../../fix/subject.js';
import { commandSubject } from '../../fix/subject.js';
import { currentPlace } from '../../hosts/config/discover.js';
import type { FileFault } from '../../hosts/config/repair/faults.js';
import { findFileFaults, mentionsServer } from '../../hosts/config/repair/faults.js';
import { targetOfCommand } from '../../hosts/config/target.js';
import { currentView } from '../../platform/terminal.js';
import { toJson } from '../../render/json.js';
import { notesOf } from '../../render/phrases.js';
import { visible } from '../../text/visible.js';
import { mendFiles } from '../fixing/files.js';
import { blockedLast, fixServers, outputOf, subjectOfEntry } from '../fixing/servers.js';
import { askedSteps } from './calls.js';
import type { CheckFlags } from './selection.js';
import { chooseEntries, isBundle, requireLoneCommand } from './selection.js';

export interface FixOptions extends CheckFlags {
  build?: string;
  dryRun?: boolean;
  keepPartial?: boolean;
}

export async function fix(names: string[], server: string[] | undefined, options: FixOptions): Promise<number> {
  if (server) requireLoneCommand('fix', names, server, options);
  const steps = askedSteps(options);
  const out = outputOf(options);

  const files = server || isBundle(options.config) ? [] : await mendFiles(faultsInTheWay(names, options), options);
  const unmended = files.flatMap(({ fault, isMended }) => (isMended ? [] : [fault]));
  const isBlocked = unmended.length > 0 && (names.length > 0 || options.config !== undefined);
  const chosen = server || isBlocked ? undefined : await chooseEntries('fix', names, options);
  const { entries = [], skipped = [], problems = unmended.map(({ problem }) => problem) } = chosen ?? {};
  const subjects = server
    ? [(): FixSubject => commandSubject(targetOfCommand(server, options.host, currentPlace(), options))]
    : entries.toSorted(blockedLast).map((entry) => (): FixSubject => subjectOfEntry(entry, options));
  if (steps.length > 0 && !options.dryRun)
    process.stderr.write(
      `${visible([...new Set(steps.map(subjectOf))].join(', '))} will be called once in each round of checking.\n`,
    );

  const results = await fixServers(
    subjects.map((subject) => ({ subject, steps })),
    options,
  );
  const unshown = problems.filter((problem) => !unmended.some(({ path }) => problem.includes(path)));
  for (const note of notesOf({ runs: [], skipped, problems: unshown })) out.write(`${visible(note)}\n`);
  if (files.length + results.length > 1 && !options.dryRun)
    out.write(`\n${showClosing({ files, results }, currentView())}`);
  else if (unmended[0]?.edits.length && !options.dryRun)
    out.write('Nothing was changed. To apply this without a question, add --yes.\n');
  if (options.format === 'json') {
    const mended = files.map(({ fault, isMended, diffs }) => ({
      file: fault.path,
      fault: fault.what,
      isMended,
      diffs,
    }));
    process.stdout.write(
      toJson({ schemaVersion: 1, servers: results.map(resultJson), files: mended, skipped, problems }),
    );
  }

  const isWell = results.length === subjects.length && results.every(isWorking);
  const wasDeclined = unmended.some(({ edits }) => edits.length > 0);
  return !isWell || wasDeclined ? 1 : problems.length > 0 ? 2 : 0;
}

/** A NAME is consent only for the file that holds it. */
function faultsInTheWay(names: string[], { config, host }: FixOptions): FileFault[] {
  const faults = findFileFaults({ config, host, withUserFiles: true }, currentPlace());
  return faults.filter((fault) => names.length === 0 || names.some((name) => mentionsServer(fault, name)));
}

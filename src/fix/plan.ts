import { basename, dirname, isAbsolute, relative, resolve } from 'node:path';
import { projectAround } from '../check/facts/survey.js';
import { isBuilt, Project } from '../diagnose/locate/project.js';
import type { Entry } from '../hosts/config/entries.js';
import { hidingOtherValues } from '../hosts/config/entry-diff.js';
import type { Change, Diagnosis, Finding } from '../model/finding.js';
import { isAutomatic } from '../model/finding.js';
import { REAL_DISK } from '../platform/disk.js';
import { isBuiltFirst } from '../runtimes/index.js';
import { shellLine } from '../text/shell.js';
import type { FileState } from './journal.js';
import { type FileChange, readState } from './journal.js';
import { type FileFix, mendFile } from './source.js';
import type { FixSubject, LaunchFix } from './subject.js';
import { suspectsOf } from './suspects.js';

/** One round's changes, worked out and not yet made. */
export interface Plan {
  subject: FixSubject;
  files: FileChange[];
  /** What the plan does, in a sentence for each finding. */
  steps: string[];
  /** The key identifies these changes, so that none is tried twice. */
  key: string;
  editsSource: boolean;
  /** The plan moves one of several writes that could be at fault. */
  isTrial?: boolean;
  /** The findings whose lines the plan edits. */
  edited?: Finding[];
}

export interface Limits {
  tried: Set<string>;
  /** The edits that were made beside others, and did not remove their own finding. */
  useless: Set<string>;
  canBuild: boolean;
  canAsk: boolean;
  /** The user can be asked to keep an edit though another fault remains, or has agreed to that. */
  mayKeepPartial: boolean;
  /** Under --scan, a write that can run while serving is moved though the check does not need it. */
  isScanning: boolean;
  /** Takes the reason why a change that would likely work is not ours to make. */
  onObstacle(reason: string): void;
}

/** Trials leave some rounds for other changes. */
const LAST_TRIAL_ROUND = 7;
const WORKAROUND =
  'Run it behind mcp-doctor --repair. That is a workaround: the server still writes what it should not.';

/**
 * Plans the cause's own fix, with every other write that can be moved in the same round. If there is no such plan, or
 * it has been tried, the next choices are a trial edit and then --repair.
 */
export async function planRound(diagnosis: Diagnosis, subject: FixSubject, limits: Limits): Promise<Plan | undefined> {
  const { verdict, isMendedByEntry } = diagnosis;
  const findings = diagnosis.findings.filter(({ fix }) => !limits.useless.has(JSON.stringify(fix.changes)));
  const repairWouldHelp = diagnosis.repairWouldHelp || isMendedByEntry;
  // No check can prove the mending of a value with which the server opens, so only a person agrees to that.
  const isToMend = ({ role, fix }: Finding): boolean =>
    role === 'cause' || (limits.canAsk && fix.changes[0]?.kind === 'in-field');
  const cause = findings.findLast((finding) => isToMend(finding) && finding.fix.changes.some(isAutomatic));
  for (const { fix } of findings) if (fix.obstacle) limits.onObstacle(fix.obstacle);
  const isEdit = ({ fix }: Finding): boolean =>
    fix.changes.length > 0 && fix.changes.every(({ kind }) => kind === 'source');
  const isWanted = ({ code, isFault }: Finding): boolean =>
    isFault || (limits.isScanning && (code === 'unreached-write' || code === 'late-output'));
  const others = findings.filter((finding) => finding !== cause && isEdit(finding) && isWanted(finding));
  let needsBuild = false;
  const isAllowed = ({ fix }: Finding): boolean =>
    fix.changes.every((change) => {
      if (!('file' in change)) return change.kind !== 'repair';
      const isUnbuilt =
        change.kind === 'source' && !limits.canBuild && isBuiltFirst(change.file, subject.target.launch.command);
      const obstacle =
        whyNotOurs(change.file, subject) ??
        (isUnbuilt
          ? `An edit to ${change.file} only counts after a build. Add --build ${shellLine([shellLine(projectAround(change.file)?.build ?? ['COMMAND'])])}`
          : undefined);
      needsBuild ||= isUnbuilt;
      if (obstacle) limits.onObstacle(obstacle);
      return !obstacle;
    });
  const isCurable = verdict === 'healthy' || (cause !== undefined && isAllowed(cause));
  // A fault that we cannot mend need not block the repair of another.
  const mayFixPartly =
    limits.mayKeepPartial && findings.every(({ role, fix }) => role !== 'cause' || fix.changes.length === 0);
  const chosen = [
    ...(cause && isCurable ? [cause] : []),
    ...(isCurable || repairWouldHelp || mayFixPartly ? others.filter(isAllowed) : []),
  ];
  const plan = await planOf(
    chosen.flatMap(({ fix }) => fix.changes),
    chosen.map(({ fix }) => fix.text),
    subject,
  );
  if (plan && !limits.tried.has(plan.key)) return { ...plan, edited: chosen.filter(isEdit) };
  const trial = needsBuild ? undefined : await planTrial(diagnosis, subject, limits);
  if (trial) return trial;
  const workaround =
    repairWouldHelp && !needsBuild && !subject.hasRepair
      ? await planOf([{ kind: 'repair' }], [WORKAROUND], subject)
      : undefined;
  return workaround && !limits.tried.has(workaround.key) ? workaround : undefined;
}

async function planTrial(diagnosis: Diagnosis, subject: FixSubject, limits: Limits): Promise<Plan | undefined> {
  const { launch } = subject.target;
  if (limits.tried.size >= LAST_TRIAL_ROUND || subject.hasRepair) return undefined;
  for (const { file, line, advice, edits } of await suspectsOf(diagnosis, launch)) {
    if (whyNotOurs(file, subject) || (!limits.canBuild && isBuiltFirst(file, launch.command))) continue;
    const step = `Try line ${line} of ${basename(file)}, which could be the writer. ${advice}`;
    const plan = await planOf([{ kind: 'source', file, edits: edits['to-stderr'] ?? [] }], [step], subject);
    if (plan && !limits.tried.has(plan.key)) return { ...plan, isTrial: true };
  }
  return undefined;
}

async function planOf(changes: Change[], steps: string[], first: FixSubject): Promise<Plan | undefined> {
  const byFile = new Map<string, FileFix[]>();
  for (const change of changes) {
    const path = 'file' in change && REAL_DISK.realPath(resolve(first.target.launch.cwd, change.file));
    if (path) byFile.set(path, [...(byFile.get(path) ?? []), change]);
  }
  const files: FileChange[] = [];
  for (const [path, fixes] of byFile) {
    const before = readState(path);
    const after = await mendFile(path, before, fixes);
    if (after && (after.bytes !== before.bytes || after.mode !== before.mode)) files.push({ path, before, after });
  }
  // The command's words are changed from right to left, so that each index still holds.
  const launchFixes = changes.filter(isAutomatic).filter((change): change is LaunchFix => !('file' in change));
  const subject = launchFixes.toReversed().reduce((current, fix) => current.changed(fix) ?? current, first);
  if (files.length === 0 && subject === first) return undefined;
  return {
    subject,
    files: [...files, ...configChange(first, subject)],
    steps: [...new Set(steps)],
    key: JSON.stringify(changes),
    editsSource: files.length > 0,
  };
}

export function configChange({ entry: old }: FixSubject, { entry }: FixSubject): FileChange[] {
  if (!old || !entry || old.file.document.text === entry.file.document.text) return [];
  const { path } = entry.file.document;
  const { mode } = readState(path);
  const latin1 = (text: string): string => Buffer.from(text).toString('latin1');
  const stateOf = (one: Entry): FileState => ({
    bytes: latin1(one.file.document.text),
    mode,
    shown: latin1(hidingOtherValues(one)),
  });
  return [{ path, before: stateOf(old), after: stateOf(entry) }];
}

function whyNotOurs(file: string, { root, target: { launch } }: FixSubject): string | undefined {
  const path = REAL_DISK.realPath(resolve(launch.cwd, file)) ?? file;
  const inside = relative(REAL_DISK.realPath(root) ?? root, path);
  if (inside.startsWith('..') || isAbsolute(inside))
    return `${path} is outside ${root}, so it was not edited. To edit it, run this again in ${projectAround(path)?.folder ?? dirname(path)}.`;
  if (isBuilt(path) && projectAround(path)?.build)
    return `${path} is build output, which the next build would replace, so it was not edited. Make the change in its source.`;
  const name = new Project(launch.command, launch.cwd, REAL_DISK).packageOf(path);
  return name && `${path} belongs to the package ${name}, so it was not edited.`;
}

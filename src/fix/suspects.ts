import { Callers } from '../diagnose/locate/callers.js';
import { Project } from '../diagnose/locate/project.js';
import { type FileUse, Uses } from '../diagnose/locate/uses.js';
import type { Diagnosis } from '../model/finding.js';
import type { Launch } from '../platform/child.js';
import { REAL_DISK } from '../platform/disk.js';

const STRAY = /^(?:stray-output|line-merge)$/;

/** The writes that could be behind stray text for which no line was found. Only a trial tells them apart. */
export async function suspectsOf({ verdict, findings }: Diagnosis, { command, cwd }: Launch): Promise<FileUse[]> {
  const unplaced = findings.filter(({ role, location, fix }) => role !== 'warning' && !location && !fix.changes.length);
  if (!STRAY.test(verdict) || unplaced.length === 0) return [];
  const project = new Project(command, cwd, REAL_DISK);
  const callers = new Callers(project);
  const uses = await new Uses(project, callers).couldWrite(unplaced.map(({ evidence }) => evidence).join('\n'));
  const others = await Promise.all(uses.map((use) => callers.otherUseOf(use)));
  return uses.filter((_, at) => !others[at]);
}

/** Moving the write that carries the protocol also ends the noise, so the server has to get as far as before. */
export function isQuieter(before: Diagnosis, after: Diagnosis): boolean {
  const lines = ({ findings }: Diagnosis): number =>
    findings.reduce((sum, { role, count = 1 }) => sum + (role === 'warning' ? 0 : count), 0);
  return after.verdict === 'healthy' || (STRAY.test(after.verdict) && lines(after) < lines(before));
}

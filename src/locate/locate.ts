import { isAbsolute, relative, resolve } from 'node:path';
import type { Diagnosis, Finding, Location } from '../diagnose/types.js';
import { clip } from '../text/format.js';
import type { Mask } from '../text/secrets.js';
import { findLiteral } from './search.js';
import { projectSources, readSource, type SourceFile } from './source-files.js';

export interface LocateOptions {
  /** Search the project for text that has no exact location. */
  search: boolean;
  mask: Mask;
}

/** Completes a diagnosis from the server's source: the text of each line, and likely lines where none is known. */
export function locate(diagnosis: Diagnosis, options: LocateOptions): Diagnosis {
  return { ...diagnosis, findings: locateFindings(diagnosis.findings, diagnosis, options) };
}

export function locateFindings(
  findings: Finding[],
  { command, cwd }: Pick<Diagnosis, 'command' | 'cwd'>,
  { search, mask }: LocateOptions,
): Finding[] {
  let sources: SourceFile[] | undefined;
  const bestLocation = ({ location, clue }: Finding): Location | undefined => {
    if (!search || location?.certainty === 'exact') return location;
    if (!clue?.trim()) return location;
    sources ??= projectSources(command, cwd);
    const match = findLiteral(clue, sources);
    return match ? { ...match, certainty: 'likely' } : location;
  };
  return findings.map((finding) => {
    const location = bestLocation(finding);
    return { ...finding, location: location && withSource(location, cwd, mask) };
  });
}

function withSource(location: Location, cwd: string, mask: Mask): Location {
  const path = resolve(cwd, location.file);
  const text = readSource(path)?.split('\n')[location.line - 1]?.trim();
  const inside = relative(cwd, path);
  const file = inside.startsWith('..') || isAbsolute(inside) ? path : inside;
  return { ...location, file, source: text ? clip(mask(text.slice(0, 1000)), 200) : undefined };
}

import type { Installation } from '../../model/events.js';
import type { Fix } from '../../model/finding.js';
import { type FindingContext, fixWith } from './rule.js';

export type BadPath = NonNullable<Installation['badPaths']>[number];

const REASONS = {
  tilde: 'No shell is there to expand ~, so write the home folder out',
  variable: 'No shell is there to expand the variable, so write its value out',
  quotes: 'No shell is there to remove the quotes, so leave them out',
  relative: 'The host starts the server in another folder, so make the path absolute',
};

export function mendVariables({ installation: { badVariables = [] } }: FindingContext<unknown>): Fix | undefined {
  const [first] = badVariables;
  const settings = badVariables.map(({ name, meant }) => `${name}=${meant}`).join(', ');
  const changes = badVariables.map(({ name, meant }) => ({ kind: 'variable' as const, name, value: meant }));
  return first && fixWith(`${REASONS[first.why]} under "env" in the entry: ${settings}`, ...changes);
}

/** The fix for the words of a command that a shell, or another folder, would have made into real paths. */
export function mendPath({ installation }: FindingContext<unknown>): Fix | undefined {
  const mendable = (installation.badPaths ?? []).flatMap(({ at, why, meant }) =>
    why && meant ? [{ at, why, meant }] : [],
  );
  const [first] = mendable;
  const changes = mendable.map(({ at, meant }) => ({ kind: 'words' as const, at, remove: 1, insert: [meant] }));
  return first && fixWith(`${REASONS[first.why]}: ${mendable.map(({ meant }) => meant).join(', ')}`, ...changes);
}

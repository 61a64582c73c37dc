import { isDeepStrictEqual } from 'node:util';

const TARGET = 0.97;
const agrees = ({ real, ours }) => isDeepStrictEqual(real, ours);

export const meetsTarget = (trials) => trials.filter(agrees).length >= TARGET * trials.length;

/** Where both sides started the server, only the parts that differ are shown. */
function shown(start, other) {
  if (!start) return other === 'works' ? 'fails' : 'not started';
  if (!other) return start === 'works' ? start : 'started';
  const parts = Object.entries(start).filter(([part, value]) => !isDeepStrictEqual(value, other[part]));
  return JSON.stringify(Object.fromEntries(parts));
}

export function disagreements(trials) {
  return trials
    .filter((trial) => !agrees(trial))
    .map(
      ({ host, scene, name, real, ours }) =>
        `${host}, ${scene}: ${name}\n  the host    ${shown(real, ours)}\n  mcp-doctor  ${shown(ours, real)}`,
    );
}

export function score(label, trials) {
  const count = trials.filter(agrees).length;
  const percent = ((100 * count) / trials.length).toFixed(1);
  const started = trials.filter(({ real }) => real).length;
  return `${label.padEnd(22)}${count} of ${trials.length} agree (${percent}%). The host started ${started}.`;
}

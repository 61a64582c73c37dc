import { CALL_FAULTS } from './call-faults.js';
import { CODE_KINDS, codeFault } from './code-faults.js';
import { CONFIG_FAULTS } from './config-faults.js';
import { ENTRY_FAULTS } from './entry-faults.js';
import { pick, shuffled } from './random.js';
import { callOf, confirm, reachedSites } from './truth.js';

export const KINDS = ['healthy', ...Object.keys({ ...ENTRY_FAULTS, ...CALL_FAULTS }), ...CODE_KINDS, 'broken-config'];
const CODE_KINDS_PER_SERVER = 3;
const TRIES = 3;

/** Gives at most one fault of each kind: the first of the seeded draws that a real client confirms. */
export async function plan(server, { seed, kinds }, timeoutFor) {
  const faults = [];
  const codeKinds = shuffled(CODE_KINDS, seed, server.name).slice(0, CODE_KINDS_PER_SERVER);
  for (const kind of kinds.filter((name) => name in ENTRY_FAULTS || name in CALL_FAULTS || codeKinds.includes(name))) {
    for (const draw of await draws(server, kind, seed)) {
      const fault = { kind, ...draw };
      const truth = await confirm(server, fault, timeoutFor(kind));
      if (!truth.counts) continue;
      faults.push({ ...fault, truth });
      break;
    }
  }
  // Such a fault is the same for any server, so only one in four gets it.
  const damage = pick(Object.keys(CONFIG_FAULTS), seed, server.name);
  if (kinds.includes('broken-config') && pick([0, 1, 2, 3], seed, server.name, 'config') === 0)
    faults.push({ kind: 'broken-config', detail: damage, change: { damage } });
  return faults;
}

async function draws(server, kind, seed) {
  const labels = [seed, server.name, kind];
  if (kind in ENTRY_FAULTS) return shuffled(ENTRY_FAULTS[kind](server, seed), ...labels);
  if (kind in CALL_FAULTS) {
    const fault = CALL_FAULTS[kind](server);
    const call = fault.names.length > 0 && (await callOf(server));
    return call ? [{ ...fault, call }] : [];
  }
  const sites = await reachedSites(server);
  return Array.from({ length: TRIES }, (_, turn) => codeFault(server, kind, sites, ...labels, turn)).filter(Boolean);
}

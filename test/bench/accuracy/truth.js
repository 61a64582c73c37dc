import { remembered } from './cache.js';
import { sandboxed } from './sandbox.js';
import { findSites, markers, reachedOnce } from './sites.js';
import { withWorkspace } from './workspace.js';

export const PATIENT_MS = 30_000;

export const askClient = (workspace, timeoutMs) => sandboxed(workspace, { config: workspace.config, timeoutMs });
export const observe = (server, change, timeoutMs) =>
  withWorkspace(server, change, (workspace) => askClient(workspace, timeoutMs));

export const isHealthy = (seen) => seen.tools > 0 && seen.unreadableLines === 0 && !seen.closed;

const hasFailed = (seen) => seen.error !== null;
const showsError = (seen, { names }) =>
  hasFailed(seen) && names.some((name) => `${seen.error}\n${seen.stderr}`.includes(name));

/** What the client must see for a fault to count. A fault in the entry counts if the opening or the list fails. */
const SYMPTOMS = {
  'refused-key': (seen) => isHealthy(seen),
  'service-down': (seen) => isHealthy(seen),
  print: (seen) => seen.unreadableLines > 0 && !hasFailed(seen),
  merge: (seen) => seen.unreadableLines > 0 && seen.timedOut,
  // An error that the server swallows leaves nothing to diagnose.
  exception: showsError,
  'missing-import': showsError,
  deadlock: (seen) => seen.timedOut && seen.unreadableLines === 0,
  'wordless-exit': (seen) => hasFailed(seen) && seen.closed && !seen.stderr.includes('SystemExit'),
};

const identity = ({ folder, command, args, env, isLaunched }) => [folder, command, args, env, isLaunched];

/** Says whether a real client sees this fault, and whether it sees it as a timeout. */
export function confirm(server, fault, timeoutMs) {
  return remembered([identity(server), fault.kind, fault.change], async () => {
    const seen = await observe(server, fault.change, timeoutMs);
    const counts = (SYMPTOMS[fault.kind] ?? hasFailed)(seen, fault);
    return { counts, timedOut: seen.timedOut, error: seen.error, stderr: seen.stderr.slice(-600) };
  });
}

/** A tool that needs no arguments, and whose call reaches the stand-in for the server's service. */
export function callOf(server) {
  const find = (workspace) =>
    sandboxed(workspace, { config: workspace.config, timeoutMs: PATIENT_MS, findsCall: true });
  return remembered([identity(server), 'call'], async () => (await withWorkspace(server, {}, find)).call ?? null);
}

/** Finds the lines that run before the tool list is sent. The same run is the control: the copy itself must work. */
export function reachedSites(server) {
  return remembered([identity(server), 'sites'], async () => {
    const sites = await withWorkspace(server, { insertions: [] }, ({ project }) => findSites(server, project));
    const seen = await observe(server, { insertions: markers(server, sites) }, PATIENT_MS);
    return isHealthy(seen) ? reachedOnce(sites, seen.stderr) : [];
  });
}

import { readFileSync } from 'node:fs';
import { ENTRY_FAULTS } from './entry-faults.js';
import { install } from './install.js';
import { fixNamesFault, judgeFault, judgeHealthy } from './judge.js';
import { plan } from './plan.js';
import { pick } from './random.js';
import { sandboxed } from './sandbox.js';
import { askClient, isHealthy, observe, PATIENT_MS } from './truth.js';
import { withWorkspace } from './workspace.js';

/** Only these can be cured by an edit that needs nothing from the user. */
const CURABLE = new Set(['print', 'merge', 'broken-config']);
const HANGING = new Set(['merge', 'deadlock']);

/** Tries one server on each build. It gives a list of rows for each, or the reason why the server was skipped. */
export async function tryServer(listed, options) {
  const installed = await install(listed);
  const launched = { ...installed, isLaunched: true };
  const usesLauncher =
    pick([true, false], options.seed, listed.name, 'launcher') && isHealthy(await observe(launched, {}, PATIENT_MS));
  const server = usesLauncher ? launched : installed;
  const seen = await observe(server, {}, PATIENT_MS);
  if (!isHealthy(seen)) return { skipped: `the client cannot use it: ${seen.error ?? 'no tools, or stray output'}` };
  // A hang costs its whole timeout, so the wait is fitted to how fast this server opens under the present load.
  const shortMs = Math.max(4_000, 3 * seen.ms);
  const timeoutFor = (kind) => (HANGING.has(kind) ? shortMs : PATIENT_MS);
  const faults = await plan(server, options, timeoutFor);
  if (options.kinds.includes('healthy')) faults.unshift({ kind: 'healthy', change: {} });
  const rows = options.builds.map(() => []);
  for (const fault of faults) {
    for (const [index, build] of options.builds.entries()) {
      const trial = (workspace) => tryFault(workspace, fault, build, timeoutFor(fault.kind));
      const row = {
        server: `${server.registry}:${server.name}`,
        kind: fault.kind,
        detail: fault.detail,
        isLaunched: usesLauncher && !fault.location,
      };
      rows[index].push({ ...row, at: fault.location, ...(await withWorkspace(server, fault.change, trial)) });
    }
  }
  return { rows };
}

async function tryFault(workspace, fault, build, timeoutMs) {
  const common = ['--config', workspace.config, '--format', 'json', '--timeout', `${timeoutMs}ms`];
  const doctor = (...args) => sandboxed(workspace, { build, args: [...args, ...common] });
  const start = performance.now();
  const output = await doctor('check', ...(fault.call ? ['--call', fault.call] : []));
  const ms = Math.round(performance.now() - start);
  const report = output.servers?.[0];
  const cure = CURABLE.has(fault.kind) ? await tryCure(workspace, doctor) : undefined;
  if (fault.change.damage)
    return { grade: output.failure?.includes(fault.detail) ? 'right' : 'unsure', summary: output.failure, cure, ms };
  if (!report) return { grade: 'wrong', summary: output.failure ?? 'It checked no server.', cure, ms };
  const judged = fault.kind === 'healthy' ? judgeHealthy(report) : judgeFault(fault, report, workspace.project);
  const { verdict, summary, fix } = report;
  const location = report.findings[0]?.location ?? undefined;
  const isNamedInFix = fault.kind in ENTRY_FAULTS || fault.call ? fixNamesFault(fault, report) : undefined;
  return { ...judged, isNamedInFix, verdict, summary, fix, location, cure, ms, client: fault.truth };
}

/** The client has the last word on a cure. Putting the proxy into the entry hides the fault, and is no cure. */
async function tryCure(workspace, doctor) {
  const outcome = (await doctor('fix', '--yes')).servers?.[0]?.outcome;
  if (outcome !== 'fixed' && outcome !== 'works') return 'not fixed';
  if (readFileSync(workspace.config, 'utf8').includes('--repair')) return 'bandaged';
  return isHealthy(await askClient(workspace, PATIENT_MS)) ? 'cured' : 'falsely claimed';
}

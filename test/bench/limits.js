// Puts the proxy under each flood, in each mode. Ends with 1 if it passes its bound on memory or on the log. Linux only.
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FLOOD_NAMES } from './flood-server.js';
import { BARE_PIPE, launch, NODE, printTable, proxy, request } from './harness.js';

const MODES = {
  'bare pipe': BARE_PIPE,
  proxy: proxy(),
  '--tell-client': proxy('--tell-client'),
  '--repair': proxy('--repair'),
  'all flags': proxy('--tell-client', '--repair', '--locate', '--log-payloads'),
};

async function endure(prefix, flood) {
  const before = performance.now();
  const run = launch([...prefix, NODE, resolve('test/bench/flood-server.js'), 'flood', flood]);
  let peak = 0;
  const sampler = setInterval(() => {
    peak = Math.max(peak, run.peakMegabytes() || 0);
  }, 5);
  run.child.on('exit', () => clearInterval(sampler));
  for (let id = 0; id < (flood.includes('unanswered') ? 1e5 : 1); id++) run.child.stdin.write(request(id));
  if (flood.includes('stops reading')) {
    run.child.stdout.pause();
    await sleep(2000);
    run.child.stdout.resume();
  }
  const log = await run.end();
  if (prefix !== BARE_PIPE && (peak >= 256 || log > 16 || run.child.exitCode !== 0)) process.exitCode = 1;
  return `${((performance.now() - before) / 1000).toFixed(1)} s, ${peak.toFixed(0)} MB, log ${log.toFixed(1)}`;
}

const rows = [['', ...Object.keys(MODES)]];
for (const flood of FLOOD_NAMES) {
  rows.push([flood]);
  for (const prefix of Object.values(MODES)) rows.at(-1).push(await endure(prefix, flood));
}
printTable(rows);

import { readFileSync, writeFileSync } from 'node:fs';
import pLimit from 'p-limit';
import { readOptions } from './options.js';
import { changes, misses, score } from './report.js';
import { tryServer } from './trial.js';

const SERVERS_AT_ONCE = 2;

/** Gives one result for each build. */
async function measure(options) {
  const { servers, builds, seed } = options;
  let done = 0;
  const attempt = async (server) => {
    const trial = await tryServer(server, options).catch((error) => ({ skipped: error.stderr || error.stack }));
    console.error(`${++done}/${servers.length} ${server.name}${trial.skipped ? ` is skipped: ${trial.skipped}` : ''}`);
    return trial;
  };
  const limit = pLimit(SERVERS_AT_ONCE);
  const trials = await Promise.all(servers.map((server) => limit(attempt, server)));
  const skipped = servers.filter((_, index) => trials[index].skipped).map(({ name }) => name);
  return builds.map((build, index) => ({
    build,
    seed,
    skipped,
    rows: trials.flatMap(({ rows }) => rows?.[index] ?? []),
  }));
}

const load = (file) => JSON.parse(readFileSync(file, 'utf8'));
const options = readOptions();
const results = options.load ? [load(options.load)] : await measure(options);
const latest = results.at(-1);
if (options.save) writeFileSync(options.save, JSON.stringify(latest, null, 2));
if (options.verbose) console.log(`\n${misses(latest.rows)}`);
const earlier = options.against ? load(options.against) : results.at(-2);
if (earlier) console.log(`\n${changes(earlier.rows, latest.rows)}`);
for (const { build, seed, rows } of results) console.log(`\n${build}, seed ${seed}\n\n${score(rows)}`);
if (latest.skipped.length > 0) {
  console.log(`Skipped: ${latest.skipped.join(', ')}`);
  process.exitCode = 1;
}

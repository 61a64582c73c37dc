import { join, resolve } from 'node:path';
import { Argument, Command } from 'commander';
import { faultTrials } from './faults.js';
import { HOSTS } from './hosts.js';
import { install } from './install.js';
import { askDoctor, askHost } from './observe.js';
import { disagreements, meetsTarget, score } from './report.js';
import { control, scenesFor } from './scenes.js';

const cli = new Command('npm run test:hosts --')
  .description('Compares what real hosts start with what mcp-doctor says. See docs/host-agreement.md.')
  .addArgument(new Argument('[hosts...]', 'only these hosts').choices(HOSTS.map(({ id }) => id)))
  .option('--seed <seed>', 'draw other trials', '1')
  .option('--scene <text>', 'only the scenes whose name has this text', '')
  .option('--build <cli.js>', 'score this build', join(import.meta.dirname, '../../../dist/cli.js'))
  .option('--keep-logs <folder>', "save the desktop hosts' logs of the broken servers")
  .option('--verbose', "print each host's output")
  .parse();
const options = cli.opts();
if (process.platform !== 'linux') cli.error('This needs the namespaces of Linux.');

function tryHost(pinned) {
  const host = { ...pinned, program: install(pinned) };
  const plain = askHost(host, control);
  if (plain.starts.size === 0) cli.error(`${host.id} did not start a plain entry:\n${plain.stdout}${plain.stderr}`);
  const scenes = scenesFor(host, options.seed).filter(([scene]) => scene.includes(options.scene));
  const faults =
    host.logs && 'faults'.includes(options.scene) ? faultTrials(host, resolve(options.build), options.keepLogs) : [];
  const starts = scenes.flatMap(([scene, arrange]) => {
    console.error(`${host.id}, ${scene}`);
    const { names, starts: real, stdout, stderr } = askHost(host, arrange);
    if (options.verbose) console.error(stdout + stderr);
    const ours = askDoctor(host, arrange, resolve(options.build));
    return names.map((name) => ({ host: host.id, scene, name, real: real.get(name), ours: ours.get(name) }));
  });
  return [...faults, ...starts];
}

const hosts = HOSTS.filter(({ id }) => cli.args.length === 0 || cli.args.includes(id));
const results = hosts.map(tryHost);
const trials = results.flat();
if (trials.length === 0) cli.error('No scene matches.');
console.log([...disagreements(trials), ''].join('\n'));
for (const [index, { id, version }] of hosts.entries()) {
  if (results[index].length > 0) console.log(score(`${id} ${version}`, results[index]));
}
console.log(score(`All, seed ${options.seed}`, trials));
if (!meetsTarget(trials)) process.exitCode = 1;

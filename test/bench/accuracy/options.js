import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { KINDS } from './plan.js';

const SERVERS = JSON.parse(readFileSync(join(import.meta.dirname, 'servers.json'), 'utf8'));
const OWN_BUILD = join(import.meta.dirname, '../../../dist/cli.js');
const SUBSET_STEP = 4;

function file(path) {
  if (!existsSync(path)) throw new InvalidArgumentError('There is no such file.');
  return resolve(path);
}

export function readOptions() {
  const program = new Command('npm run bench:accuracy --')
    .description('Breaks published MCP servers in known ways, and scores the diagnoses. See docs/accuracy.md.')
    .argument('[names...]', 'only servers whose REGISTRY:NAME has one of these')
    .option('--seed <seed>', 'choose other faults', '1')
    .addOption(new Option('--kinds <kinds...>', 'only these kinds').choices(KINDS).default(KINDS, 'all'))
    .option('--subset', 'only every fourth server')
    .option('--held-out', 'only the servers that other runs skip')
    .option('--build <cli.js>', 'score this build; give it twice to compare', (path, all = []) => [...all, file(path)])
    .option('--against <results.json>', 'list what changed since these saved results', file)
    .option('--load <results.json>', 'report saved results, and run nothing', file)
    .option('--save <results.json>', "save the last build's results")
    .option('--verbose', 'print each miss, with its summary and fix')
    .parse();
  const options = program.opts();
  const isNamed = (server) => program.args.some((name) => `${server.registry}:${server.name}`.includes(name));
  const servers = SERVERS.filter((server) => Boolean(server.heldOut) === Boolean(options.heldOut))
    .filter((_, index) => !options.subset || index % SUBSET_STEP === 0)
    .filter((server) => program.args.length === 0 || isNamed(server));
  const builds = options.build ?? [OWN_BUILD];
  if (servers.length === 0) program.error('No server matches.');
  if (builds.length + (options.against ? 1 : 0) > 2) program.error('Compare two builds, or one with saved results.');
  if (!options.load && process.platform !== 'linux') program.error('This needs the namespaces of Linux.');
  return { ...options, servers, builds };
}

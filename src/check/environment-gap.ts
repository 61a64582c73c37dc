import { delimiter, dirname } from 'node:path';
import which from 'which';
import type { Failure } from '../diagnose/rules/causes/cause.js';
import { mentions } from '../diagnose/rules/causes/cause.js';
import { suspectedVariables } from '../diagnose/rules/causes/variables.js';
import { only } from '../hosts/common.js';
import type { EnvironmentGap } from '../model/events.js';
import { showsSign } from '../runtimes/error-kind.js';
import type { ServerError } from '../runtimes/runtime.js';
import type { Environment } from '../text/secrets.js';
import type { StartOutcome } from './experiments.js';
import { type Conditions, tryHandshake } from './experiments.js';
import { MODULE_PATH } from './facts/unexpanded.js';
import type { CheckTarget } from './target.js';

/** These variables locate programs and libraries. No other variable of the terminal's is passed to a server. */
const TOOLCHAIN =
  /^(?:PATH|LANG|LC_(?:ALL|CTYPE)|(?:LD_|DYLD_)LIBRARY_PATH|(?:PYTHON|NODE_|GO|CLASS|GEM_)PATH|VIRTUAL_ENV|CONDA_PREFIX|(?:JAVA|GEM|CARGO|RUSTUP|VOLTA|PNPM|PYTHON)_?HOME|(?:PYENV|RBENV|DOTNET|GO)_?ROOT|(?:PYENV|RBENV)_VERSION|(?:NVM|ASDF|ASDF_DATA)_DIR|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|SYSTEMROOT|(?:LOCAL)?APPDATA|TMPDIR)$/i;

/** Programs that a launcher or a script's first line starts without naming them. */
const INTERPRETERS = ['node', 'python3', 'python', 'java'];
const WORDS_LOOKED_UP = 60;

type Gap = Omit<EnvironmentGap, 'host'>;

/** Finds which of the terminal's toolchain variables let a server start that failed in its host's environment. */
export async function findToolchainGap(
  target: CheckTarget,
  failure: Failure,
  conditions: Conditions,
): Promise<Gap | undefined> {
  const { launch, timeout, terminalEnv = {}, entryEnv = {} } = target;
  const differing = Object.keys(terminalEnv).filter(
    (name) => TOOLCHAIN.test(name) && !(name in entryEnv) && terminalEnv[name] !== launch.env[name],
  );
  const folder = differing.includes('PATH') ? missingFolder(target, failure) : undefined;
  const suspects = differing.filter((name) => isSuspect(name, failure));
  const likeliest = folder ? { variables: ['PATH'], pathEntry: folder } : { variables: suspects };
  const isAll = !folder && suspects.length === differing.length;
  const start = (lent: Environment): Promise<StartOutcome> =>
    tryHandshake({ ...launch, env: { ...launch.env, ...lent } }, timeout, conditions);

  for (const gap of [likeliest, ...(isAll ? [] : [{ variables: differing }])]) {
    if (gap.variables.length === 0 || (await start(lentFor(gap, target))) !== 'answered') continue;
    // A second start can succeed by itself, once a download is cached.
    return (await start({})) === 'answered' || conditions.signal.aborted ? undefined : gap;
  }
  return undefined;
}

/** The variables that the server looked for or asked for, and that its host keeps from it. No start is made with them. */
export function findWithheld({ launch, terminalEnv = {} }: CheckTarget, failure: Failure): Gap | undefined {
  const variables = suspectedVariables(failure).filter((name) => terminalEnv[name] && !launch.env[name]);
  return variables.length > 0 ? { variables, isUntried: true } : undefined;
}

function lentFor({ variables, pathEntry }: Gap, { launch, terminalEnv = {} }: CheckTarget): Environment {
  if (pathEntry) return { PATH: [pathEntry, launch.env.PATH].join(delimiter) };
  return only(terminalEnv, (name) => variables.includes(name));
}

/** The folder in which the terminal finds a program that the failure is about, and the host does not. */
function missingFolder({ launch, terminalEnv = {} }: CheckTarget, { error, run }: Failure): string | undefined {
  const find = (program: string, { PATH = '' }: Environment): string | null =>
    which.sync(program, { path: PATH, nothrow: true });
  const [program = ''] = launch.command;
  const named = [...new Set(error.message.match(/[\w.+-]{2,}/g))].slice(0, WORDS_LOOKED_UP);
  const absent = [program, ...named].filter((name) => !find(name, launch.env));
  const started = run.latest('spawn-error') ? [] : [program, ...INTERPRETERS.filter((name) => isRunBy(name, error))];
  const other = [...absent, ...started].find(
    (name) => ![null, find(name, launch.env)].includes(find(name, terminalEnv)),
  );
  return other && dirname(find(other, terminalEnv) ?? '');
}

function isRunBy(interpreter: string, { runtime }: ServerError): boolean {
  return runtime?.programs.test(interpreter) === true;
}

function isSuspect(name: string, { attempts, error }: Failure): boolean {
  const isAboutImports = error.runtime !== undefined && showsSign('missing-module', error, []);
  return (
    mentions(error.message, name) ||
    attempts.unset.some(({ subject }) => subject === name) ||
    (isAboutImports && MODULE_PATH.test(name))
  );
}
